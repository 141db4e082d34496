//! The code reads an environment variable that no example file or document names.

use std::collections::{BTreeMap, HashSet};

use super::*;
use crate::analysis::app::Variable;
use crate::lang::api::build::{all_planning, matches_name};

pub fn find(parts: &Parts<'_>) -> Proposals {
    // A workflow that sets a variable tells a newcomer nothing, but a compose file does.
    let mut named: HashSet<&str> = (parts.survey.content.files.iter())
        .filter(|file| file.class == Class::Docs || file.path.contains("compose"))
        .flat_map(|file| &file.facts.app.named_variables)
        .map(String::as_str)
        .collect();
    named.extend(parts.files().flat_map(set_by_config));
    parts.by_part(|parts, part| inspect(parts, part, &named))
}

/// The variables that a config script names without reading them, and so gives a value.
fn set_by_config(file: &Parsed) -> impl Iterator<Item = &str> {
    let app = &file.facts.app;
    let is_script = file.class == Class::Config && Language::of(&file.path).is_some();
    (app.named_variables.iter().map(String::as_str))
        .filter(move |name| is_script && app.variables.iter().all(|read| read.name != *name))
}

/// Whether the system, a host or a toolchain sets the variable.
fn is_provided(name: &str) -> bool {
    let by_host = pattern!(
        r"\A(GITHUB_(ACTION|OUTPUT|ENV|REF|SHA|REPO|EVENT|STEP|WORK|RUN)|RUNNER_|XDG_|LC_|VERCEL|NETLIFY|RENDER|RAILWAY_|AWS_LAMBDA)|",
        r"\A(CI|HOME|PATH|PWD|USER|USERNAME|USERPROFILE|SHELL|TERM|LANG|TZ|TMP|TEMP|TMPDIR|EDITOR|HOSTNAME|(LOCAL)?APPDATA|COMSPEC|",
        r"PROGRAM\w+|SYSTEMROOT|NO_COLOR|DEV|PROD|MODE|BASE_URL|PUBLIC_URL|HTTPS?_PROXY)\z",
    );
    by_host.is_in(name)
        || all_planning().any(|planning| matches_name(planning.provided_variables, name))
}

/// The variables that no code reads, each with the first file that names it.
/// Example files come before documents.
fn documented_but_unread<'a>(parts: &Parts<'a>, examples: &[&'a str]) -> BTreeMap<String, &'a str> {
    let mut names = BTreeMap::new();
    for &example in examples {
        let text = parts.survey.files.text(example).unwrap_or_default();
        for (_, [_, name]) in pattern!(r"^(?:# *|export )?(\w+) *=").all(&text) {
            names.entry(name.to_owned()).or_insert(example);
        }
    }
    let files = &parts.survey.content.files;
    for file in files.iter().filter(|file| file.class == Class::Docs) {
        for name in &file.facts.app.named_variables {
            names.entry(name.clone()).or_insert(file.path.as_str());
        }
    }
    for read in files.iter().flat_map(|file| &file.facts.app.variables) {
        names.remove(&read.name);
    }
    names
}

/// Whether two names have the same words, but for one that is cut short or is one letter off.
fn is_near_miss(one: &str, other: &str) -> bool {
    let mut differing = (one.split('_').zip(other.split('_'))).filter(|(a, b)| a != b);
    let is_close = |(a, b): (&str, &str)| {
        a.len().min(b.len()) >= 3
            && !a.chars().chain(b.chars()).any(char::is_numeric)
            && (a.starts_with(b) || b.starts_with(a) || strsim::osa_distance(a, b) == 1)
    };
    let words = one.split('_').count();
    words > 1
        && words == other.split('_').count()
        && differing.next().is_some_and(is_close)
        && differing.next().is_none()
}

fn inspect(parts: &Parts<'_>, part: &Part<'_>, named: &HashSet<&str>) -> Option<Proposal> {
    let mut reads: BTreeMap<&str, (&Parsed, &Variable)> = BTreeMap::new();
    for file in part.files.iter().filter(|file| !is_helper_script(&file.path)) {
        for read in &file.facts.app.variables {
            let is_first = (reads.get(read.name.as_str()))
                .is_none_or(|(_, earlier)| earlier.is_optional && !read.is_optional);
            if is_first && !named.contains(read.name.as_str()) && !is_provided(&read.name) {
                reads.insert(&read.name, (file, read));
            }
        }
    }
    reads.first_key_value()?;
    let examples = parts.examples(part.dir);
    for example in &examples {
        let text = parts.survey.files.text(example)?;
        let words: HashSet<&str> = pattern!(r"\w+").matches(&text).map(|(_, word)| word).collect();
        reads.retain(|name, _| !words.contains(name));
    }
    let mut reads: Vec<_> = reads.into_values().collect();
    reads.sort_by_key(|(_, read)| read.is_optional);
    let is_required = !reads.first()?.1.is_optional;
    // With no example file, only what an app cannot start without is worth one.
    let is_setting = pattern!(r"KEY|SECRET|TOKEN|PASS|UR[IL]|DSN|DB|DATABASE|MONGO|_ID\z|HOST");
    let is_needed =
        (reads.iter()).any(|(_, read)| !read.is_optional && is_setting.is_in(&read.name));
    let loads_dotenv = || part.imports(|name| name.starts_with("dotenv")).is_some();
    if examples.is_empty() && !(is_needed && (part.is_web_app() || loads_dotenv())) {
        return None;
    }

    let unread = documented_but_unread(parts, &examples);
    let (mut evidence, mut misnamed) = (Vec::new(), Vec::new());
    for (file, read) in reads.iter().take(30) {
        let need = if read.is_optional { "is optional" } else { "has no default here" };
        let mut note = format!("`{}` {need}, and is documented nowhere", read.name);
        if let Some((near, document)) =
            unread.iter().find(|(documented, _)| is_near_miss(documented, &read.name))
        {
            note += &format!("; {document} has `{near}`, which no code reads");
            misnamed.push((&read.name, near, *document));
        }
        evidence.extend(parts.survey.quote(&file.path, [(read.line, note)]));
    }
    evidence.extend(examples.first().map(|example| cite(example, "lists the other variables")));
    let documents = misnamed.iter().map(|(.., document)| document.to_string());
    let write = unique(parts.settings_boundary(part.dir).into_iter().chain(documents));
    let (problem, correction) = match misnamed.first() {
        Some((read, near, document)) => (
            format!("{document} says `{near}` where the code has `{read}`"),
            " Where the evidence names a near miss, correct that name instead, if it means the same setting.",
        ),
        None => ("nothing tells a newcomer so".to_owned(), ""),
    };
    let impact = match (misnamed.is_empty(), is_required) {
        // Whoever follows the document sets a variable that has no effect.
        (false, _) => Impact::Users,
        (true, true) => Impact::Maintainers,
        (true, false) => Impact::Tidy,
    };
    let example = write.first()?;
    let names = name_list(reads.iter().map(|(_, read)| &read.name));
    Some(Proposal {
        work_type: WorkType::Improvement,
        impact,
        title: format!("Document {names} in {example}"),
        commit_type: "docs",
        why: format!("The code reads {names} from the environment, and {problem}."),
        instructions: format!(
            "List each variable in the evidence in `{example}`, with a comment on what it is for, whether \
             it is required, and its default. Learn that from the code. Leave secrets blank. See that git \
             does not ignore the file, and that the README, if there is one, points to it.{correction}"
        ),
        evidence,
        write,
        non_goals: vec!["Changing the code.", "Opening or creating a real `.env`."],
        real_problem: Rating::new(
            2,
            "The code reads it, and no document or example file names it.",
        ),
        user_value: if is_required {
            Rating::new(2, "Whoever sets the project up meets an error.")
        } else {
            Rating::new(1, "A setting can be found only by reading the code.")
        },
        reach: Reach::Prose,
        // They are lines of one list.
        scope: scope_of_places(reads.len().div_ceil(3)),
    })
}
