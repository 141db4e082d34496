//! A message names a variable in braces, in a string that fills in none.

use super::*;

pub struct UnfilledMessage;

impl Detector for UnfilledMessage {
    fn name(&self) -> &'static str {
        "unfilled_message"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        parts.by_file(inspect)
    }
}

fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Lead> {
    let hits = file.diagnostics(|kind| (kind == DiagnosticKind::UnfilledPlaceholder).then_some(()));
    let (line, ()) = hits.first().filter(|_| is_product(file))?;
    let notes =
        (hits.iter()).map(|(line, ())| (*line, "shows the braces, and not the value".to_owned()));
    let proposal = Proposal {
        work_type: WorkType::Repair,
        title: format!("Fill in the placeholder of a message in {}", path::label(&file.path)),
        commit_type: "fix",
        why: format!(
            "The message at line {line} of {} shows a variable's name where its value was meant.",
            file.path
        ),
        instructions: format!(
            "Each message of `{}` in the evidence has a placeholder in a plain string. Make it an \
             f-string, a template or a formatted message, and check that each name is in scope there.",
            file.path
        ),
        evidence: survey.quote(&file.path, notes),
        write: survey.with_tests(&file.path),
        non_goals: vec!["Rewording messages, or showing a secret in one.".into()],
    };
    Some(Lead {
        proposal,
        real_problem: Rating::new(
            3,
            "The string is plain, and the code above it has that variable.",
        ),
        user_value: Rating::new(
            2,
            "Whoever meets the message lacks the one fact that it was to give.",
        ),
        reach: Reach::Code,
        places: hits.len(),
    })
}
