//! What test runners report, and the settings that decide what they run.

pub mod junit;
pub mod name;
pub mod one_file;
mod request;
pub mod settings;
mod sign;
pub mod tally;
pub mod tap;

use std::path::Path;

pub use self::one_file::OneFile;
pub use self::request::Request;
use self::settings::SettingsFile;
pub use self::sign::Sign;
use self::tally::{Case, Reader};

/// A check may run anything, so the readers and signs of every language apply to all of its output.
pub trait Runners {
    fn readers(&self) -> Vec<Box<dyn Reader>>;

    /// The lines of output that tell something about a run, each as a regular expression.
    fn signs(&self) -> &'static [(Sign, &'static str)];

    /// Asks the runners to name every test, without changing which tests they run.
    fn ask_for_reports(&self, request: &mut Request);

    fn one_file(&self) -> &'static [OneFile];

    /// A command that runs the tests with these titles, if `runner` is one of the language's that
    /// can. `runner` is the part of a check that [`OneFile`] keeps, with or without its arguments.
    fn only_titles(&self, _runner: &str, _titles: &[&str]) -> Option<String> {
        None
    }

    /// The files in which a runner's settings stand beside other things. A file that holds nothing
    /// else is listed in the language's `ZoneFiles` instead.
    fn settings_files(&self) -> &'static [SettingsFile];
}

/// A file in which a runner lists its tests. It is believed before the console.
pub struct Report {
    pub place: Place,
    /// Takes a file's path from that place.
    pub is_named: fn(&str) -> bool,
    /// Takes the file's text and the project's folder. `None` if the text is no such report.
    pub read: fn(&str, &Path) -> Option<Vec<Case>>,
}

pub enum Place {
    /// The folder that the [`Request`] named.
    Requested,
    Project,
}
