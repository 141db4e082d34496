//! The person's pager and editor, as git would choose them.
//!
//! Git is asked in the user's own checkout, since a workspace's settings could name any program.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context as _, Result};
use console::Term;

use super::Session;
use super::output::width;
use crate::sys::{Cmd, Env, Exit, Git, Hint, Stop, Stream, fs};
use crate::view::Page;

/// What a shell ends with when it cannot find or run a program.
const NOT_STARTED: [Exit; 2] = [Exit::Code(126), Exit::Code(127)];
/// Git's own mark. Unlike its comments, this spares a line such as `#12 Fix it`.
const CUT: &str = "# ------------------------ >8 ------------------------";
const BELOW_THE_CUT: &str =
    "# Only what is above that line counts. An empty message keeps the old one.";

impl Session {
    /// Prints the page, through the pager if `stream` is a terminal.
    pub(super) fn paged(&self, page: &Page, stream: Stream, checkout: &Path) -> Result<()> {
        let (text, is_terminal) = match stream {
            Stream::Stdout => (
                page.to_text(width(&Term::stdout()), console::colors_enabled()),
                std::io::stdout().is_terminal(),
            ),
            Stream::Stderr => (
                page.to_text(width(&Term::stderr()), console::colors_enabled_stderr()),
                std::io::stderr().is_terminal(),
            ),
        };
        if is_terminal
            && let Some(pager) = self.pager(checkout)
            && !NOT_STARTED.contains(&pager.input(text.as_str()).attached(stream)?)
        {
            return Ok(());
        }
        match stream {
            Stream::Stdout => self.out.raw(&text)?,
            Stream::Stderr => self.out.show(page),
        }
        Ok(())
    }

    fn pager(&self, checkout: &Path) -> Option<Cmd> {
        let pager = self.git_var("GIT_PAGER", checkout).ok()?;
        let mut env = self.context.env.clone();
        // With these, as with git, a pager keeps colours and ends at once if the page fits.
        for (name, value) in [("LESS", "FRX"), ("LV", "-c")] {
            if env.get(name).is_none() {
                env = env.with(name, value);
            }
        }
        let is_off = ["", "cat"].contains(&pager.as_str());
        (!is_off).then(|| shell(&pager, checkout, &env).stop(&self.context.stop))
    }

    /// Gives `None` if the editor failed or the person emptied the message.
    pub(super) fn edit_message(
        &self,
        message: &str,
        checkout: &Path,
        stop: &Stop,
    ) -> Result<Option<String>> {
        let editor = (self.git_var("GIT_EDITOR", checkout))
            .hint("Set EDITOR, or give the message with `selfdex gate -m`.")?;
        let folder = tempfile::tempdir()?;
        // Editors know a commit message by this name.
        let file = folder.path().join("COMMIT_EDITMSG");
        std::fs::write(&file, format!("{message}\n\n{CUT}\n{BELOW_THE_CUT}\n"))?;
        let editing = shell(&format!("{editor} \"$1\""), checkout, &self.context.env);
        if !editing.arg(&editor).arg(&file).stop(stop).attached(Stream::Stderr)?.success() {
            return Ok(None);
        }
        let edited = fs::read_text(&file)?.unwrap_or_default();
        let kept = edited.split(CUT).next().unwrap_or_default().trim();
        Ok((!kept.is_empty()).then(|| kept.to_owned()))
    }

    fn git_var(&self, name: &str, checkout: &Path) -> Result<String> {
        let env = Git::without_redirects(self.context.env.clone());
        let git = env.find_program("git").context("git is not on PATH")?;
        // `Git::new` turns the pager off, and so cannot be asked which it is.
        Git::from(Cmd::new(git, or_root(checkout), &env)).args(["var", name]).line()
    }
}

fn shell(script: &str, checkout: &Path, env: &Env) -> Cmd {
    Cmd::new("/bin/sh", or_root(checkout), env).args(["-c", script])
}

fn or_root(checkout: &Path) -> &Path {
    if checkout.is_dir() { checkout } else { Path::new("/") }
}
