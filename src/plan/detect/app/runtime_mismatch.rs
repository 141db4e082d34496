//! A README or a Dockerfile names an older language version than the manifest allows.

use super::*;
use crate::sys::pattern::Pattern;

/// Compiled only for a project that has the manifest.
type Declaration = fn() -> &'static Pattern;

struct Minimum<'a> {
    language: &'static str,
    version: String,
    manifest: &'a str,
    line: u32,
}

pub struct RuntimeMismatch;

impl Detector for RuntimeMismatch {
    fn name(&self) -> &'static str {
        "runtime_mismatch"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        let mut leads = Leads::new();
        for minimum in minimums(parts) {
            let dir = path::parent(minimum.manifest);
            let files =
                ["README.md", "CONTRIBUTING.md", "Dockerfile"].map(|name| path::join(dir, name));
            for file in files.iter().filter(|file| parts.is_maintained(file)) {
                let key = format!("{file}\0{}", minimum.language);
                leads.extend(inspect(parts, file, &minimum).map(|lead| (key, lead)));
            }
        }
        leads
    }
}

fn minimums<'a>(parts: &Parts<'a>) -> Vec<Minimum<'a>> {
    let declarations: [(&str, &str, Declaration); 5] = [
        ("Go", "go.mod", || pattern!(r"^go (\d+\.\d+)")),
        ("Rust", "Cargo.toml", || pattern!(r#"^rust-version *= *"(\d+\.\d+)"#)),
        ("Python", "pyproject.toml", || {
            pattern!(r#"^(?:requires-python|python) *= *"(?:>=|\^|~=) *(\d+\.\d+)"#)
        }),
        ("Node", "package.json", || pattern!(r#""node": *"(?:>=|\^) *(\d+)[\d.x]*""#)),
        ("Java", "pom.xml", || pattern!(r"<java\.version>(\d\d)<")),
    ];
    let mut minimums = Vec::new();
    for (language, name, declaration) in declarations {
        minimums.extend(parts.named(name).filter_map(|manifest| {
            let dir = path::parent(manifest);
            (["README.md", "Dockerfile"].iter())
                .find(|name| parts.survey.files.contains(&path::join(dir, name)))?;
            let text = parts.survey.files.text(manifest)?;
            let (at, [_, version]) = declaration().all(&text).next()?;
            Some(Minimum {
                language,
                version: version.to_owned(),
                manifest,
                line: text.get(..at)?.matches('\n').count() as u32 + 1,
            })
        }));
    }
    minimums
}

fn inspect(parts: &Parts<'_>, file: &str, minimum: &Minimum<'_>) -> Option<Lead> {
    let Minimum { language, version, manifest, .. } = minimum;
    let is_image = file.ends_with("Dockerfile");
    let claim = if is_image {
        pattern!(
            r"\AFROM (?:--\S+ )?(go)lang:(\d+\.\d+)|\AFROM (?:--\S+ )?(python|rust|node):(\d[\d.]*)"
        )
    } else {
        pattern!(
            r"(?i)\b(go|rust|python|node|java)(?:lang|\.?js)?(?:\]\([^)]*\))?[*`: (]+(?:version |>= ?)?[*`v]*(\d[\d.]*)"
        )
    };
    let is_requirement = pattern!(
        r"(?i)requir|need|minimum|at least|or (higher|later|newer|above)|\d\+|>=|\A\s*[-*] [^ ]+ v?[\d.]+\s*\z"
    );
    let is_history = pattern!(
        r"(?i)\A#|\([^)]*\+\)|since|introduc|drop|older|previous|legacy|last |until|before|no longer|if you|\bfor (go|rust|python|node|java)"
    );
    let least = numbers(version);
    let is_older = |[_, a, b, c, d]: [&str; 5]| {
        let stated = numbers(&format!("{b}{d}"));
        format!("{a}{c}").eq_ignore_ascii_case(language)
            && stated.len() >= least.len()
            && stated < least
    };
    let text = parts.survey.files.text(file)?;
    let notes: Vec<(u32, String)> = ((1..).zip(text.lines()))
        .filter(|(_, line)| claim.first(line).is_some_and(is_older))
        .filter(|(_, line)| is_image || (is_requirement.is_in(line) && !is_history.is_in(line)))
        .map(|(line, _)| (line, format!("is older than {language} {version}")))
        .collect();
    notes.first()?;
    let places = notes.len();
    let mut evidence = parts.survey.quote(file, notes);
    evidence.extend(
        parts.survey.quote(manifest, [(minimum.line, "is the least that is allowed".into())]),
    );
    let proposal = Proposal {
        work_type: WorkType::Repair,
        title: format!("Name {language} {version} in {file}, as {} does", path::name(manifest)),
        commit_type: if is_image { "build" } else { "docs" },
        why: format!("{file} names a version of {language} that {manifest} does not allow."),
        instructions: format!(
            "`{manifest}` needs {language} {version} or later. Make each line of `{file}` in the evidence agree."
        ),
        evidence,
        write: vec![file.to_owned()],
        non_goals: vec!["Changing the manifest.".into()],
    };
    Some(Lead {
        proposal,
        real_problem: Rating::new(
            2,
            "The two files disagree; nothing was built with the older version.",
        ),
        user_value: Rating::new(2, "Whoever uses that version meets an error."),
        reach: if is_image { Reach::Tooling } else { Reach::Prose },
        places,
    })
}
