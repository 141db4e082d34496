//! A workflow uses an action or a runner that GitHub has retired.

use super::*;

/// Each action, the last major version that GitHub refuses to run, and the last that is built for
/// a Node.js that runners no longer have.
const ACTIONS: [(&str, u32, u32); 11] = [
    ("actions/upload-artifact", 3, 3),
    ("actions/download-artifact", 3, 3),
    ("actions/cache", 2, 3),
    ("actions/upload-pages-artifact", 2, 2),
    ("actions/checkout", 0, 3),
    ("actions/setup-node", 0, 3),
    ("actions/setup-python", 0, 4),
    ("actions/setup-go", 0, 4),
    ("actions/setup-java", 0, 3),
    ("codecov/codecov-action", 0, 3),
    ("github/codeql-action", 0, 2),
];

struct Hit {
    line: u32,
    name: String,
    fails: bool,
}

pub fn inspect(parts: &Parts<'_>) -> Option<Proposal> {
    let survey = parts.survey;
    let workflows: Vec<(&str, Vec<Hit>)> = (survey.files.under(".github/workflows"))
        .filter(|file| parts.is_maintained(file))
        .filter_map(|file| Some((file, hits(&survey.files.text(file)?))))
        .filter(|(_, hits)| !hits.is_empty())
        .collect();
    let all = || workflows.iter().flat_map(|(_, hits)| hits);
    let fails = all().any(|hit| hit.fails);
    let evidence = workflows.iter().flat_map(|(file, hits)| {
        let note = |hit: &Hit| {
            if hit.fails {
                "GitHub no longer runs this"
            } else {
                "is built for a Node.js that GitHub has retired"
            }
        };
        survey.quote(file, hits.iter().map(|hit| (hit.line, note(hit))))
    });
    let names = unique((all().filter(|hit| hit.fails).chain(all())).map(|hit| &hit.name));
    let title = match names.as_slice() {
        [] => return None,
        [_] => format!("Move CI off {}", name_list(&names)),
        [first, ..] => format!("Move CI off `{first}` and other retired versions"),
    };
    let (work_type, real_problem, user_value) = if fails {
        (
            WorkType::Repair,
            Rating::new(3, "GitHub refuses to run a job that has it."),
            Rating::new(2, "The job fails whatever the change."),
        )
    } else {
        (
            WorkType::Automation,
            Rating::new(2, "It is out of support, and still runs."),
            Rating::new(1, "CI rests on versions that get no fixes."),
        )
    };
    Some(Proposal {
        work_type,
        impact: if fails { Impact::Maintainers } else { Impact::Tidy },
        title,
        commit_type: "ci",
        why: format!("The workflows use {}, which GitHub has retired.", name_list(&names)),
        instructions: "Move each action and runner in the evidence to a supported version, and adapt its inputs. \
             From version 4 on, two uploads may not share an artifact name, and Codecov may need a token: \
             if so, say that a maintainer has to add it."
            .into(),
        evidence: evidence.collect(),
        write: unique(workflows.iter().map(|(file, _)| *file)),
        non_goals: vec!["Changing triggers, permissions, or what the jobs do."],
        real_problem,
        user_value,
        reach: Reach::Tooling,
        scope: scope_of_places(names.len()),
    })
}

fn hits(workflow: &str) -> Vec<Hit> {
    let action = pattern!(r#"\A[\s-]*uses: *["']?([\w-]+/[\w-]+)[\w/-]*@v(\d+)"#);
    let runner = pattern!(
        r#"\A[\s-]*(?:runs-on|os):[^#]*\b(ubuntu-(?:16|18|20)\.04|macos-(?:10\.15|1[123])|windows-201[69])(?:[\s,"'\]]|\z)"#
    );
    let hit = |(line, text): (u32, &str)| {
        let (name, fails) = match action.first(text) {
            Some([_, action, major]) => {
                let (_, refused, outdated) = ACTIONS.iter().find(|known| known.0 == action)?;
                let major: u32 = major.parse().ok().filter(|major| major <= outdated)?;
                (format!("{action}@v{major}"), major <= *refused)
            }
            None => runner.first(text).map(|[_, name]| (name.to_owned(), true))?,
        };
        Some(Hit { line, name, fails })
    };
    (1..).zip(workflow.lines()).filter_map(hit).collect()
}
