//! Code names a path in one person's home folder.

use super::*;
use crate::analysis::app::LiteralKind;

pub struct PersonalPath;

impl Detector for PersonalPath {
    fn name(&self) -> &'static str {
        "personal_path"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        let mut leads = Leads::new();
        for file in parts.files() {
            let notes: Vec<_> = (file.facts.app.literals.iter())
                .filter(|literal| literal.kind == LiteralKind::Home)
                .map(|literal| (literal.line, "exists on one person's machine".to_owned()))
                .collect();
            let places = notes.len();
            if places == 0 {
                continue;
            }
            let proposal = Proposal {
                work_type: WorkType::Repair,
                title: format!("Remove one machine's paths from {}", path::label(&file.path)),
                commit_type: "fix",
                why: format!("{} names a home folder that nobody else has.", file.path),
                instructions: format!(
                    "Replace each path that the evidence shows in `{}` with one that works anywhere: relative \
                 to the project, found from the home folder or `PATH`, or given by a setting.",
                    file.path
                ),
                evidence: parts.survey.quote(&file.path, notes),
                write: vec![file.path.clone()],
                non_goals: vec!["Changing what the code does with the path.".into()],
            };
            let lead = Lead {
                proposal,
                real_problem: Rating::new(
                    2,
                    "A line that runs names a user's home; it may have a fallback.",
                ),
                user_value: Rating::new(2, "On any other machine the path is not there."),
                reach: Reach::Code,
                places,
            };
            leads.push((file.path.clone(), lead));
        }
        leads
    }
}
