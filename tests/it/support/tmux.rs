//! A tmux server of the test's own, for programs that draw a whole screen.

use std::time::{Duration, Instant};

use super::world::{Said, World, eventually};

pub struct Tmux<'a> {
    world: &'a World,
}

impl<'a> Tmux<'a> {
    pub fn start(world: &'a World, command: &[&str]) -> Self {
        Self::sized(world, (140, 70), command)
    }

    pub fn sized(world: &'a World, (width, height): (u16, u16), command: &[&str]) -> Self {
        let (tmux, width, height) = (Self { world }, width.to_string(), height.to_string());
        tmux.run(&[&["new-session", "-d", "-x", &width, "-y", &height, "--"], command].concat());
        tmux
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        Said::of(self.command().args(args)).exits(0).stdout
    }

    pub fn screen(&self) -> String {
        self.run(&["capture-pane", "-p", "-J"])
    }

    /// Waits until the text is on the screen, and returns the screen.
    #[track_caller]
    pub fn sees(&self, text: &str) -> String {
        let started = Instant::now();
        loop {
            let screen = self.screen();
            if screen.contains(text) {
                return screen;
            }
            assert!(started.elapsed() < Duration::from_secs(60), "no {text:?} on:\n{screen}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// As a paste, since a TUI takes Enter after a burst of keys for part of the text.
    pub fn types(&self, text: &str) {
        self.run(&["set-buffer", "--", text, ";", "paste-buffer", "-p", "-d"]);
    }

    pub fn presses(&self, key: &str) {
        self.run(&["send-keys", key]);
    }

    /// For a program that drops a key which comes just as it has drawn. Pressing twice must be harmless.
    #[track_caller]
    pub fn presses_until(&self, key: &str, text: &str) {
        let mut pressed: Option<Instant> = None;
        eventually(text, || {
            let is_there = self.screen().contains(text);
            if !is_there && pressed.is_none_or(|at| at.elapsed() > Duration::from_secs(5)) {
                self.presses(key);
                pressed = Some(Instant::now());
            }
            is_there
        });
    }

    fn command(&self) -> std::process::Command {
        let mut tmux = self.world.command("tmux", &["-u", "-f", "/dev/null", "-S"]);
        tmux.arg(self.world.dir.join("tmux")).env("LANG", "C.UTF-8");
        tmux
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").output();
    }
}
