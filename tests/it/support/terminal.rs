//! A person at a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};

pub struct Terminal {
    child: Child,
    keys: File,
    printed: Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

impl Terminal {
    pub fn start(mut command: Command) -> Self {
        let main =
            pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        pty::unlockpt(&main).unwrap();
        tcsetwinsize(&main, Winsize { ws_row: 50, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 })
            .unwrap();
        let name = pty::ptsname(&main, Vec::new()).unwrap().into_string().unwrap();
        let end = || File::options().read(true).write(true).open(&name).unwrap();
        let child =
            command.env("TERM", "xterm").stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();

        let keys = File::from(main);
        let mut screen = keys.try_clone().unwrap();
        let (sender, printed) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        Self { child, keys, printed, unread: Vec::new() }
    }

    /// Waits for the text, and returns all that was printed since the last call.
    #[track_caller]
    pub fn sees(&mut self, text: &str) -> String {
        loop {
            let screen =
                console::strip_ansi_codes(&String::from_utf8_lossy(&self.unread)).into_owned();
            if screen.contains(text) {
                self.unread.clear();
                return screen;
            }
            let more = self.printed.recv_timeout(Duration::from_secs(90));
            self.unread.extend(more.unwrap_or_else(|_| panic!("no {text:?} in:\n{screen}")));
        }
    }

    pub fn types(&mut self, line: &str) {
        writeln!(self.keys, "{line}").unwrap();
    }

    /// Waits for the question and answers it. Returns what was printed up to there.
    #[track_caller]
    pub fn answers(&mut self, question: &str, line: &str) -> String {
        let screen = self.sees(question);
        self.types(line);
        screen
    }

    pub fn exit_code(mut self) -> i32 {
        self.child.wait().unwrap().code().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
