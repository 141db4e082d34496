//! Asking runners for a report, without changing what the project's command means, and reading it.
//!
//! The code under test can write to the same folders, so nothing here follows a link.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use walkdir::WalkDir;

use crate::contract::Boundary;
use crate::lang::LANGUAGES;
use crate::lang::api::build::is_downloaded;
use crate::lang::api::runners::tally::Case;
use crate::lang::api::runners::{Place, Report, Request, junit};
use crate::sys::fs;
use crate::verify::lines::LineSplitter;

const MAX_REPORT_BYTES: u64 = 128 << 20;

/// The reports of one run of one check.
pub struct Reports {
    pub request: Request,
    /// Where runners are asked to write.
    dir: PathBuf,
    project: PathBuf,
    /// The JUnit files that the project's settings name.
    junit: Option<Boundary>,
    started: SystemTime,
}

impl Reports {
    /// The check must be able to write `cache`.
    pub fn new(cache: &Path, project: &Path, junit: Option<Boundary>) -> Result<Self> {
        fs::vacate_below(cache, "reports")?;
        let dir = fs::create_dir_below(cache, "reports")?;
        let mut request = Request::new(dir.clone());
        LANGUAGES.iter().for_each(|language| language.ask_for_reports(&mut request));
        for (name, text) in &request.files {
            fs::write_below(&dir, name, text)?;
        }
        // File times come from a coarser clock than the system's.
        let started = dir.metadata()?.modified()?;
        let project = fs::resolve(project)?;
        Ok(Self { request, dir, project, junit, started })
    }

    /// A function that takes the console as it arrives, and renames each report that is complete.
    /// It does nothing else, so that it is done before the runner's next run writes over the report.
    pub fn keeper(&self) -> impl FnMut(&[u8]) + Send + 'static {
        let (dir, rewritten) = (self.dir.clone(), self.request.rewritten.clone());
        let (mut lines, mut kept) = (LineSplitter::default(), 0_u64);
        move |bytes| {
            for line in lines.split(bytes) {
                for (name, follows) in &rewritten {
                    if follows.is_in(&line) && fs::is_real_dir(&dir) {
                        kept += 1;
                        let _ = std::fs::rename(dir.join(name), dir.join(format!("{kept}-{name}")));
                    }
                }
            }
        }
    }

    pub(super) fn read(&self, report: &Report) -> Option<Vec<Case>> {
        let root = match report.place {
            Place::Requested => &self.dir,
            Place::Project => &self.project,
        };
        let is_named = |path: &Path| path.to_str().is_some_and(report.is_named);
        self.cases(root, is_named, |text| (report.read)(text, &self.project))
    }

    pub(super) fn named_by_the_project(&self) -> Option<Vec<Case>> {
        let named = self.junit.as_ref()?;
        self.cases(&self.project, |path| named.contains(path), junit::read)
    }

    /// The tests in the wanted files below `root` that this run wrote. `None` if there is no such
    /// report.
    fn cases(
        &self,
        root: &Path,
        is_wanted: impl Fn(&Path) -> bool,
        read: impl Fn(&str) -> Option<Vec<Case>>,
    ) -> Option<Vec<Case>> {
        let entries = WalkDir::new(root).follow_root_links(false).sort_by_file_name().into_iter();
        let entries = entries.filter_entry(|entry| !is_downloaded(entry.file_name()));
        let is_new_report = |entry: &walkdir::DirEntry| {
            entry.path().strip_prefix(root).is_ok_and(&is_wanted)
                && entry.metadata().is_ok_and(|found| {
                    found.is_file()
                        && found.len() <= MAX_REPORT_BYTES
                        && found.modified().is_ok_and(|time| time >= self.started)
                })
        };
        let files = entries.flatten().filter(is_new_report);
        let reports = files.filter_map(|file| read(&fs::read_text(file.path()).ok()??));
        reports.reduce(|mut all, more| {
            all.extend(more);
            all
        })
    }
}
