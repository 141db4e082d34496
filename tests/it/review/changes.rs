//! Which change is reviewed, and that reading it changes nothing.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use super::{APPROVE, INJECTS};
use crate::support::world::{Said, World, contents, has, put, put_script};

#[test]
fn each_scope_takes_its_own_change_and_no_byte_of_the_checkout_changes() {
    let world = World::clean(&[(".gitattributes", "*.txt filter=mark\n")]);
    world.git(&["switch", "--quiet", "--create", "topic"]);
    world.put("committed.txt", "1\n");
    world.commit("feat: one");
    world.by_rules(&[]).exits(0).covers(&["committed.txt"]);

    world.put("staged.txt", "as staged\n");
    world.git(&["add", "staged.txt"]);
    world.put("staged.txt", "as edited\n");
    world.put("새 파일.txt", "new\n");
    fs::remove_file(world.project.join("README.md")).unwrap();
    put_script(&world.project.join(".git/hooks/post-index-change"), "touch ran");
    world.git(&["config", "filter.mark.clean", "touch ran; cat"]);
    world.git(&["config", "core.fsmonitor", "touch ran"]);
    world.git(&["config", "core.splitIndex", "true"]);
    world.critics(&[("critic", APPROVE)]);
    let before = contents(&world.project);

    let review = |flags: &[&str]| {
        world.json(&[&["review", "--reviewer", "critic"], flags].concat()).exits(0)
    };
    review(&[]).covers(&["README.md", "staged.txt", "새 파일.txt"]);
    review(&["--scope", "staged"]).covers(&["staged.txt"]);
    review(&["--scope", "branch"]).covers(&["committed.txt"]).mentions("3 uncommitted files");
    review(&["--base", "main"]).covers(&["committed.txt"]);
    review(&["--base", "main", "--scope", "staged"]).covers(&["committed.txt", "staged.txt"]);

    let prompts = world.prompts("critic");
    has(&prompts[0], &["+as edited", "+++ b/새 파일.txt", "-# App"]);
    has(&prompts[1], &["+as staged"]);
    assert!(contents(&world.project) == before);
    for copies in ["rooms", "snapshots"] {
        assert!(contents(&world.home().join(copies)).is_empty());
    }
}

#[test]
fn a_branch_is_compared_with_where_it_left_its_base() {
    let world = World::clean(&[]);
    world.git(&["branch", "topic"]);
    world.put("later.py", INJECTS);
    world.commit("feat: on main");
    world.git(&["worktree", "add", "--quiet", "../linked", "topic"]);
    let linked = world.dir.join("linked");
    put(&linked.join("src/mine.txt"), "1\n");
    world.git(&["-C", "../linked", "add", "--all"]);
    world.git(&["-C", "../linked", "commit", "--quiet", "--message", "feat: mine"]);

    let mut review = world.selfdex(&["review", "--rules-only", "--format", "json"]);
    Said::of(review.current_dir(linked.join("src"))).exits(0).covers(&["src/mine.txt"]);
}

#[test]
fn nothing_to_review_costs_no_call_and_bad_input_says_what_to_do() {
    let world = World::clean(&[]);
    world.critics(&[("critic", APPROVE)]);
    world.json(&["review", "--reviewer", "critic"]).exits(0).mentions("nothing to review");
    assert!(world.prompts("critic").is_empty());

    world.by_rules(&["--base=--output=x"]).exits(2).mentions("is not a commit");
    world.json(&["review", "--reviewer", "nobody"]).exits(2).mentions("Choose one of");
    world.json(&["review", "--reviewer", "manual"]).exits(2).mentions("--rules-only");
    world.text(&["plan", "--format", "sarif"]).exits(2).mentions("only a review");
    world.git(&["branch", "--move", "other"]);
    world.by_rules(&[]).exits(2).mentions("--base REF");
    fs::remove_dir_all(world.project.join(".git")).unwrap();
    world.by_rules(&[]).exits(2).mentions("git init");
}

#[test]
fn a_repository_without_a_commit_is_reviewed_in_either_hash() {
    for format in ["sha1", "sha256"] {
        let world = World::new();
        fs::remove_dir_all(world.project.join(".git")).unwrap();
        world.git(&["init", "--quiet", "--object-format", format]);
        world.put("a.py", INJECTS);
        world.by_rules(&[]).exits(1).flags(&["high sql-from-strings a.py 1"]);
    }
}

#[test]
fn odd_files_are_named_and_never_followed() {
    let world = World::clean(&[]);
    let at = |name: &str| world.project.join(name);
    put(&world.dir.join("outside"), "not of this project\n");
    symlink(world.dir.join("outside"), at("link")).unwrap();
    symlink("loop", at("loop")).unwrap();
    fs::remove_file(at("notes.txt")).unwrap();
    Said::of(&mut world.command("mkfifo", &["notes.txt", "pipe"])).exits(0);
    world.git(&["init", "--quiet", "nested"]);
    world.put("nested/a.txt", "1\n");
    fs::write(at("logo.png"), b"\x89PNG\0\0").unwrap();
    fs::write(world.project.join(OsStr::from_bytes(b"latin\xe9\n.txt")), "in an odd name\n")
        .unwrap();
    world.critics(&[("critic", &format!("cat link > $OUT/read; {APPROVE}"))]);

    let review = world.json(&["review", "--reviewer", "critic"]).exits(0);
    review.lists("/unshown", &["path", "why"], &["logo.png binary", "nested/ repository"]);
    let prompt = &world.prompts("critic")[0];
    has(prompt, &["new file mode 120000", "+in an odd name", "`logo.png`: binary"]);
    assert!(!prompt.contains("not of this project"));
    assert_eq!(fs::read_to_string(world.out().join("read")).unwrap(), "");
}

#[test]
fn a_sparse_checkout_has_deleted_nothing_and_a_conflict_is_found() {
    let world = World::clean(&[("other/a.txt", "1\n")]);
    world.git(&["sparse-checkout", "set", "--sparse-index", "src"]);
    world.git(&["switch", "--quiet", "--create", "topic"]);
    world.put("src/app.txt", "ours\n");
    world.by_rules(&[]).exits(0).covers(&["src/app.txt"]);

    world.commit("feat: ours");
    world.git(&["switch", "--quiet", "main"]);
    world.put("src/app.txt", "theirs\n");
    world.commit("feat: theirs");
    Said::of(&mut world.command("git", &["merge", "topic"])).exits(1);
    world.by_rules(&[]).exits(1).flags(&["high conflict-marker src/app.txt 1"]);
    world.by_rules(&["--scope", "staged"]).exits(2).mentions("has a conflict");
}

#[test]
fn the_rules_need_no_home() {
    let mut world = World::clean(&[]);
    world.env.insert("SELFDEX_HOME", world.project.join("README.md/home").into());
    world.put("a.py", INJECTS);
    world.by_rules(&[]).exits(1).flags(&["high sql-from-strings a.py 1"]);
    world.json(&["review"]).exits(2).mentions("SELFDEX_HOME");
}

#[test]
fn in_a_commit_hook_the_staged_change_is_the_one_being_committed() {
    let world = World::clean(&[("a.py", "")]);
    let hook = format!("'{}' review --rules-only --scope staged", env!("CARGO_BIN_EXE_selfdex"));
    put_script(&world.project.join(".git/hooks/pre-commit"), &hook);
    world.put("a.py", INJECTS);
    world.put("README.md", "# More\n");
    Said::of(&mut world.command("git", &["commit", "--all", "--message", "x"]))
        .exits(1)
        .mentions("a.py:1");
    world.git(&["commit", "--message", "docs: more", "README.md"]);
}

#[test]
fn a_stray_repository_does_not_take_the_place_of_the_branch() {
    let world = World::clean(&[]);
    world.git(&["switch", "--quiet", "--create", "work"]);
    world.put("a.py", super::INJECTS);
    world.commit("feat: look users up");
    world.git(&["init", "--quiet", "nested"]);
    world.by_rules(&[]).exits(1).covers(&["a.py"]);
}
