//! The cmux backend. cmux reports neither cursor nor colours, and sends text as keystrokes.

use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::mux::{self, Mux, Pane, Placement};
use super::screen::Screen;
use super::{Launch, Reason};
use crate::store::Context;
use crate::sys::text;

pub struct Cmux<'a> {
    context: &'a Context,
    own: String,
}

#[derive(Deserialize)]
struct Identity {
    caller: Option<Identified>,
}

#[derive(Deserialize)]
struct Identified {
    surface_ref: Option<String>,
}

#[derive(Deserialize)]
struct Tree {
    windows: Vec<Window>,
}

#[derive(Deserialize)]
struct Window {
    workspaces: Vec<Workspace>,
}

#[derive(Deserialize)]
struct Workspace {
    r#ref: String,
    panes: Vec<Split>,
}

#[derive(Deserialize)]
struct Split {
    surfaces: Vec<Surface>,
}

#[derive(Deserialize)]
struct Surface {
    r#ref: String,
    r#type: String,
    title: Option<String>,
    tty: Option<String>,
}

impl<'a> Cmux<'a> {
    pub fn detect(context: &'a Context) -> Result<Option<Self>> {
        if context.env.find_program("cmux").is_none() {
            return Ok(None);
        }
        let mut cmux = Self { context, own: String::new() };
        let Some(caller) = cmux.json::<Identity>(&["identify", "--json"])?.caller else {
            return Ok(None);
        };
        cmux.own = caller.surface_ref.unwrap_or_default();
        Ok(Some(cmux))
    }

    fn run(&self, args: &[&str]) -> Result<String> {
        mux::stdout_of("cmux", mux::command("cmux", self.context, None).args(args))
    }

    fn json<T: DeserializeOwned>(&self, args: &[&str]) -> Result<T> {
        let printed = self.run(args)?;
        serde_json::from_str(&printed).map_err(|_| mux::unexpected("cmux", &printed))
    }

    /// Runs a cmux command on a pane. Without `--workspace`, cmux would look only in the caller's
    /// workspace.
    fn on(&self, pane: &Pane, verb: &str, args: &[&str]) -> Result<String> {
        let address = [verb, "--workspace", &pane.place, "--surface", &pane.id];
        self.run(&[&address, args].concat())
    }
}

impl Mux for Cmux<'_> {
    fn server(&self) -> &str {
        "cmux"
    }

    fn panes(&self) -> Result<Vec<Pane>> {
        let tree: Tree = self.json(&["tree", "--all", "--json"])?;
        let mut panes = Vec::new();
        for workspace in tree.windows.into_iter().flat_map(|window| window.workspaces) {
            for surface in workspace.panes.into_iter().flat_map(|pane| pane.surfaces) {
                if !is_ref(&surface.r#ref) {
                    return Err(mux::unexpected("cmux", &surface.r#ref));
                }
                panes.push(Pane {
                    id: surface.r#ref,
                    place: workspace.r#ref.clone(),
                    title: surface.title.unwrap_or_default(),
                    tty: (surface.tty).map(|tty| tty.trim_start_matches("/dev/").to_owned()),
                    is_terminal: surface.r#type == "terminal",
                });
            }
        }
        Ok(panes)
    }

    fn inherited_pane(&self) -> Option<&str> {
        Some(&self.own)
    }

    /// Resolves an index or a UUID. cmux fails on an unknown one, which here means that there is no
    /// such pane.
    fn canonical(&self, name: &str) -> Result<Option<String>> {
        let is_handle = name.starts_with(|c: char| c.is_ascii_hexdigit())
            && name.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
        if !is_handle {
            return Ok(None);
        }
        let found = self.json::<Identity>(&["identify", "--surface", name, "--json"]);
        self.context.stop.check()?;
        Ok(found.ok().and_then(|found| found.caller?.surface_ref))
    }

    fn can_paste(&self) -> bool {
        false
    }

    fn screen(&self, pane: &Pane) -> Result<Screen> {
        Ok(Screen::new(&self.on(pane, "read-screen", &[])?, None))
    }

    fn read(&self, pane: &Pane, lines: u16) -> Result<String> {
        self.on(pane, "read-screen", &["--lines", &lines.to_string()])
    }

    fn insert(&self, pane: &Pane, _: &Screen, text: &str) -> Result<bool> {
        self.on(pane, "send", &["--", without_keys(text)?])?;

        Ok(true)
    }

    fn enter(&self, pane: &Pane, _: &Screen) -> Result<bool> {
        self.on(pane, "send-key", &["--", "enter"]).map(|_| true)
    }

    fn open(&self, beside: &Pane, launch: &Launch) -> Result<String> {
        let dir = launch.dir.to_string_lossy();
        let dir = text::shell_word(without_keys(&dir)?);
        let line = format!("cd {dir} && exec {}", launch.command.join(" "));
        let how: &[&str] = match launch.placement {
            Placement::Pane => &["new-pane", "--direction", "right", "--focus", "false"],
            Placement::Tab => &["new-surface"],
        };
        let place = ["--type", "terminal", "--workspace", &beside.place];
        let printed = self.run(&[how, &place].concat())?;
        let id = (printed.split_whitespace().nth(1).filter(|id| is_ref(id)))
            .ok_or_else(|| mux::unexpected("cmux", &printed))?;
        let opened = Pane { id: id.to_owned(), ..beside.clone() };
        // A pane without its title still works.
        let _ = self.on(&opened, "rename-tab", &[&launch.title]);
        self.on(&opened, "send", &["--", without_keys(&line)?])?;
        self.on(&opened, "send-key", &["--", "enter"])?;
        Ok(opened.id)
    }
}

fn is_ref(word: &str) -> bool {
    (word.strip_prefix("surface:")).is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Refuses text that cmux would read as a key. Message bodies were checked earlier, so this catches
/// the paths that are typed with them.
fn without_keys(text: &str) -> Result<&str> {
    match super::message::key_in(text) {
        None => Ok(text),
        Some(key) => Err(Reason::BadSetting.because(
            format!("cmux would take {key} in {text:?} for a key"),
            "Use a folder whose path has none.",
        )),
    }
}
