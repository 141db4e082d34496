//! An app writes values into the text of its SQL.

use super::*;

pub struct SplicedSql;

impl Detector for SplicedSql {
    fn name(&self) -> &'static str {
        "spliced_sql"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        let lead =
            |part: &Part<'_>, file: &Parsed| Some((file.path.clone(), inspect(parts, part, file)?));
        (parts.all.values())
            .flat_map(|part| part.files.iter().filter_map(|file| lead(part, file)))
            .collect()
    }
}

fn inspect(parts: &Parts<'_>, part: &Part<'_>, file: &Parsed) -> Option<Lead> {
    let hits = file.diagnostics(|kind| (kind == DiagnosticKind::SplicedSql).then_some(()));
    // A library that builds SQL does so knowingly, and a script's values are its author's.
    hits.first().filter(|_| {
        !is_tool(&file.path) && !file.path.contains("migrat") && !parts.is_library(part)
    })?;
    let notes =
        (hits.iter()).map(|(line, ())| (*line, "puts a value between SQL's quotes".to_owned()));
    let proposal = Proposal {
        work_type: WorkType::Hardening,
        title: format!("Pass values to SQL as parameters in {}", path::label(&file.path)),
        commit_type: "fix",
        why: format!(
            "{} writes values into its SQL, so one with a quote in it breaks or rewrites the query.",
            file.path
        ),
        instructions: format!(
            "Give each query of `{}` in the evidence placeholders, and pass its values to the driver as \
             parameters. Keep what each query does.",
            file.path
        ),
        evidence: parts.survey.quote(&file.path, notes),
        write: parts.survey.with_tests(&file.path),
        non_goals: vec!["Adding an ORM, or changing the schema.".into()],
    };
    Some(Lead {
        proposal,
        real_problem: Rating::new(
            2,
            "The value is spliced in; where it comes from was not traced.",
        ),
        user_value: Rating::new(3, "Whoever controls the value can read or change the data."),
        reach: Reach::Code,
        places: hits.len(),
    })
}
