//! Showing a long page through the pager that git would use.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;
use console::Term;

use super::Session;
use super::output::width;
use crate::sys::{Cmd, Exit, Git, Stream};
use crate::view::Page;

/// What a shell ends with when it cannot find or run a program.
const NOT_STARTED: [Exit; 2] = [Exit::Code(126), Exit::Code(127)];

impl Session {
    /// Prints the page, through the pager if `stream` is a terminal. Git's settings are those of
    /// `checkout`, which is the user's own: a workspace's settings could name any program.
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
        let dir = if checkout.is_dir() { checkout } else { Path::new("/") };
        let mut env = Git::without_redirects(self.context.env.clone());
        // `Git` turns the pager off, and so cannot be asked which it is.
        let asked = Git::from(Cmd::new(env.find_program("git")?, dir, &env));
        let pager = asked.args(["var", "GIT_PAGER"]).line().ok()?;
        // With these, as with git, a pager keeps colours and ends at once if the page fits.
        for (name, value) in [("LESS", "FRX"), ("LV", "-c")] {
            if env.get(name).is_none() {
                env = env.with(name, value);
            }
        }
        let is_off = ["", "cat"].contains(&pager.as_str());
        (!is_off)
            .then(|| Cmd::new("/bin/sh", dir, &env).args(["-c", &pager]).stop(&self.context.stop))
    }
}
