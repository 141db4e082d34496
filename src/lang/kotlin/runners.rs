//! Kotlin's tests run under Maven or Gradle, whose results and settings are read with Java's.

use super::Kotlin;
use crate::lang::api::runners::settings::SettingsFile;
use crate::lang::api::runners::tally::Reader;
use crate::lang::api::runners::{OneFile, Request, Runners, Sign};

impl Runners for Kotlin {
    fn readers(&self) -> Vec<Box<dyn Reader>> {
        Vec::new()
    }

    fn signs(&self) -> &'static [(Sign, &'static str)] {
        &[(Sign::Unbuilt, r"^\[ERROR\] Failed to execute goal \S*kotlin-maven-plugin")]
    }

    fn ask_for_reports(&self, _: &mut Request) {}

    fn one_file(&self) -> &'static [OneFile] {
        &[]
    }

    fn settings_files(&self) -> &'static [SettingsFile] {
        &[]
    }
}
