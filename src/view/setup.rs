//! What the doctor found.

use super::page::{Line, Page};
use crate::install::{Check, Diagnosis, Health};

pub fn diagnosis(diagnosis: &Diagnosis) -> Page {
    let groups = [
        (Health::Pass, "Passed"),
        (Health::NotChecked, "Not checked"),
        (Health::ManualAction, "Yours to do"),
        (Health::Fail, "Failed"),
    ];
    let title = if diagnosis.is_sound() { "Selfdex is ready" } else { "Selfdex is not ready" };
    Page::titled(title).sections(groups.map(|(health, label)| {
        let checks = diagnosis.checks.iter().filter(|check| check.status == health);
        Page::default().field(label, checks.flat_map(lines))
    }))
}

fn lines(check: &Check) -> impl Iterator<Item = Line> {
    let summary = format!("{}: {}", check.id.replace('_', " "), check.summary);
    let summary = Line::alert_if(check.status == Health::Fail, summary);
    [summary].into_iter().chain(check.fix.clone().map(Line::Quote))
}
