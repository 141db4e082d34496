//! Two hundred kills at random moments. Half take Selfdex alone, and half all of its children too.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::*;
use crate::gate::hosted::{add_remote, refs};
use crate::support::world::{eventually, put_script};

const KILLS_EACH: usize = 100;
const FILES: usize = 40;

struct Killer {
    random: fastrand::Rng,
    takes_children: bool,
    /// How long each command took when it was left alone.
    lengths: BTreeMap<&'static str, Duration>,
    kills: BTreeMap<&'static str, usize>,
}

impl Killer {
    /// The first time, a command runs to its end. Returns whether it was killed.
    fn strike(&mut self, world: &World, name: &'static str, args: &[&str]) -> bool {
        let mut command =
            if self.takes_children { in_own_namespace(world, args) } else { world.selfdex(args) };
        let mut process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let started = Instant::now();
        let moment = self.lengths.get(name).map(|length| length.mul_f64(self.random.f64()));
        while process.try_wait().unwrap().is_none() {
            if moment.is_some_and(|moment| started.elapsed() >= moment) {
                process.kill().unwrap();
                process.wait().unwrap();
                *self.kills.entry(name).or_default() += 1;
                return true;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        assert!(process.wait().unwrap().success(), "{name} failed by itself");
        self.lengths.insert(name, started.elapsed());
        false
    }

    /// Kills a command, resumes the run, and gives the command again if the kill came before it began.
    fn interrupt(&mut self, world: &World, id: &str, name: &'static str, args: &[&str]) -> Said {
        if self.strike(world, name, args) {
            let lock = world.home().join(format!("journals/{id}/lock"));
            eventually("the end of the killed command", || !selfdex::sys::Lock::is_held(&lock));
            let resumed = world.json(&["resume", id]);
            assert!([0, 3].contains(&resumed.code), "after a kill in {name}: {resumed:#?}");
        }
        let versions = world.sh("cat src/files/* | sort -u");
        assert_eq!(versions, world.git(&["show", "HEAD:src/files/1"]), "after a kill in {name}");
        world.json(args)
    }
}

fn survives(seed: u64, takes_children: bool) {
    let world = World::new();
    world.sh(&format!("mkdir src/files; for n in $(seq {FILES}); do echo 0 > src/files/$n; done; git add src; git commit -qm 'chore: files' src"));
    add_remote(&world, "origin");
    for hook in ["pre-commit", "pre-push"] {
        put_script(&world.project.join(".git/hooks").join(hook), "test -f build/tool");
    }
    world.agents(&[(
        "worker",
        "next=$(git rev-list --count HEAD); for file in src/files/*; do echo $next > $file; done",
    )]);
    let dirt = world.git(&["status", "--porcelain"]);
    let mut killer = Killer {
        random: fastrand::Rng::with_seed(seed),
        takes_children,
        lengths: BTreeMap::new(),
        kills: BTreeMap::new(),
    };

    while killer.kills.values().sum::<usize>() < KILLS_EACH {
        let id = &world.approved(&[
            "--agent",
            "worker",
            "--reviewer",
            "manual",
            "--setup",
            "mkdir -p build; touch build/tool",
        ]);
        let before = world.checkout();
        killer.interrupt(&world, id, "run", &["run", id]).is(0, "ready", "open");
        put(&world.workspace(id).join("src/app.txt"), id);
        killer.interrupt(&world, id, "verify", &["verify", id]).is(0, "ready", "open");
        world.is_untouched_since(&before);

        let gate = killer.interrupt(&world, id, "gate", &["gate", id, "--yes"]);
        let commit = gate.is(0, "closed", "completed").string("/commit");
        killer.interrupt(&world, id, "push", &["gate", id, "--yes", "--push"]).is(
            0,
            "closed",
            "completed",
        );
        assert!(refs(&world, "origin").contains(&commit));
        killer.interrupt(&world, id, "merge", &["gate", id, "--yes", "--merge"]).is(
            0,
            "closed",
            "completed",
        );
        assert_eq!(
            (world.git(&["rev-parse", "HEAD"]), world.git(&["status", "--porcelain"])),
            (commit, dirt.clone())
        );

        assert_eq!(
            killer.interrupt(&world, id, "clean", &["clean"]).exits(0).at("/kept"),
            serde_json::json!([])
        );
        let left = "find .git -name '*.lock' -o -name selfdex-merge; git branch --list 'selfdex/*'; ls ~/selfdex-trees/worktrees";
        assert_eq!(world.sh(left), "");
        world.text(&["show", id, "--diff"]).mentions(&format!("+{id}"));
    }
    assert_eq!(killer.kills.len(), 6, "{:?}", killer.kills);
    world.git(&["fsck", "--no-dangling"]);
}

#[test]
fn a_hundred_kills_of_selfdex_alone_all_resume() {
    survives(1, false);
}

#[test]
fn a_hundred_kills_of_selfdex_and_its_children_all_resume() {
    survives(2, true);
}
