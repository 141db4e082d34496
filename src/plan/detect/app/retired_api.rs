//! Code uses a part of its language's library that is deprecated or gone, and has a successor.

use super::*;
use crate::analysis::RetiredApi as Api;

const APIS: [(Api, &str, &str); 4] = [
    (
        Api::PythonModule,
        "modules that Python has dropped",
        "Python 3.12 or 3.13 no longer has it; use the successor that its documentation names",
    ),
    (
        Api::NodeBuffer,
        "`new Buffer`",
        "Node deprecates it as unsafe; use `Buffer.from` or `Buffer.alloc`",
    ),
    (
        Api::PythonUtcNow,
        "`datetime.utcnow`",
        "Python deprecates it since 3.12; use `datetime.now(timezone.utc)` and its like, and keep a value naive where it meets naive ones",
    ),
    (Api::GoIoutil, "`io/ioutil`", "Go deprecates it since 1.16; use `io` and `os`"),
];

pub struct RetiredApi;

impl Detector for RetiredApi {
    fn name(&self) -> &'static str {
        "retired_api"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        let lead = |part: &Part<'_>, api: (Api, &str, &str)| {
            Some((format!("{}\0{:?}", part.dir, api.0), inspect(parts, part, api)?))
        };
        (parts.all.values())
            .flat_map(|part| APIS.into_iter().filter_map(|api| lead(part, api)))
            .collect()
    }
}

/// A project that supports versions without the successor uses the old form on purpose.
fn has_successor(parts: &Parts<'_>, part: &Part<'_>, api: Api) -> bool {
    let manifest = |name| parts.survey.files.text(&path::join(part.dir, name)).unwrap_or_default();
    match api {
        Api::GoIoutil => (pattern!(r"^go (\S+)").first(&manifest("go.mod")))
            .is_some_and(|[_, go]| numbers(go) >= vec![1, 16]),
        Api::NodeBuffer => !parts.is_library(part),
        Api::PythonUtcNow => !manifest("setup.py").contains("Python :: 2"),
        // Each has a backport on PyPI under such a name.
        Api::PythonModule => !["pyproject.toml", "requirements.txt", "setup.py"]
            .iter()
            .any(|name| pattern!("legacy-cgi|standard-[a-z]|pyasyncore").is_in(&manifest(name))),
    }
}

fn inspect(
    parts: &Parts<'_>,
    part: &Part<'_>,
    (api, name, advice): (Api, &str, &str),
) -> Option<Lead> {
    let hits = part.diagnostics(|kind| (kind == DiagnosticKind::Retired(api)).then_some(()));
    let (first, _) = hits.first().filter(|_| has_successor(parts, part, api))?;
    let (fact, _) = advice.split_once(';')?;
    let evidence = (hits.iter().take(30)).flat_map(|(file, uses)| {
        parts.survey.quote(&file.path, uses.iter().map(|(line, ())| (*line, fact.to_owned())))
    });
    let place = place_of(&first.path, hits.len());
    let proposal = Proposal {
        work_type: WorkType::Improvement,
        title: format!("Replace {name} in {place}"),
        commit_type: "refactor",
        why: format!("The code uses {name}, and {fact}."),
        instructions: format!(
            "Replace {name} at each place in the evidence. {advice}. Keep the behaviour."
        ),
        evidence: evidence.collect(),
        write: boundary(hits.iter().map(|(file, _)| &file.path)),
        non_goals: vec!["Raising the oldest supported version, or other modernising.".into()],
    };
    Some(Lead {
        proposal,
        real_problem: Rating::new(2, format!("{fact}.")),
        user_value: match api {
            Api::PythonModule => Rating::new(2, "On a current Python the import fails."),
            _ => Rating::new(1, "It draws warnings now, and may be removed."),
        },
        reach: Reach::Code,
        places: hits.iter().map(|(_, uses)| uses.len()).sum(),
    })
}
