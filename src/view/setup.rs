//! What `install` and `uninstall` will do, and what the doctor found.

use super::page::{Line, Page};
use crate::install::{Diagnosis, Health};

pub fn changes(title: &str, steps: &[String], kept: &[String]) -> Page {
    let mut page = Page::default();
    page.title(title)
        .code("Steps", steps)
        .field("Left alone", kept.iter().cloned().map(Line::Prose));
    page
}

pub fn diagnosis(diagnosis: &Diagnosis) -> Page {
    let mut page = Page::default();
    page.title(if diagnosis.is_sound() { "Selfdex is ready" } else { "Selfdex is not ready" });
    for (health, label) in [
        (Health::Pass, "Passed"),
        (Health::NotChecked, "Not checked"),
        (Health::ManualAction, "Yours to do"),
        (Health::Fail, "Failed"),
    ] {
        let checks = diagnosis.checks.iter().filter(|check| check.status == health);
        page.gap().field(
            label,
            checks.flat_map(|check| {
                let line = format!("{}: {}", check.id.replace('_', " "), check.summary);
                let line =
                    if health == Health::Fail { Line::Alert(line) } else { Line::Prose(line) };
                [line].into_iter().chain(check.fix.clone().map(Line::Quote))
            }),
        );
    }
    page
}
