//! An error is made and not thrown, or is sent by a handler that then carries on.

use super::*;

pub struct LostError;

impl Detector for LostError {
    fn name(&self) -> &'static str {
        "lost_error"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        parts.by_file(inspect)
    }
}

fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Lead> {
    let hits = file.diagnostics(|kind| match kind {
        DiagnosticKind::UnthrownError => Some(("makes an error and drops it", None)),
        DiagnosticKind::NoReturn(next) => {
            Some(("answers with an error and does not return", Some(next)))
        }
        _ => None,
    });
    let &(line, (effect, _)) = hits.first().filter(|_| is_product(file))?;
    let notes = hits.iter().flat_map(|&(line, (effect, next))| {
        let next = next.map(|line| (line, "runs all the same".to_owned()));
        [(line, effect.to_owned())].into_iter().chain(next)
    });
    let proposal = Proposal {
        work_type: WorkType::Repair,
        title: format!("Stop at the error in {}", path::label(&file.path)),
        commit_type: "fix",
        why: format!(
            "Line {line} of {} {effect}, so the code goes on as if all were well.",
            file.path
        ),
        instructions: format!(
            "At each place in the evidence, `{}` notices a failure and carries on. Raise or return the \
             error, as the code around it does, and see that its callers cope. If the boundary holds \
             tests for this code, add one that fails without your change.",
            file.path
        ),
        evidence: survey.quote(&file.path, notes),
        write: survey.with_tests(&file.path),
        non_goals: vec!["Changing how other errors are handled.".into()],
    };
    Some(Lead {
        proposal,
        real_problem: Rating::new(3, "The syntax shows it: nothing ends the function there."),
        user_value: Rating::new(3, "A failure turns into a wrong result."),
        reach: Reach::Code,
        places: hits.len(),
    })
}
