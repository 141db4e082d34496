//! A script or a configuration file names a path that git deleted.

use std::collections::HashSet;

use super::*;
use crate::analysis::Commit;
use crate::analysis::mentions::{Mention, Role};
use crate::lang::Class;
use crate::sys::path;
use crate::sys::pattern::pattern;

/// How far above an entry the key of its list is looked for.
const MAX_LIST_LINES: usize = 200;

struct Hit<'a> {
    mention: &'a Mention,
    path: String,
    commit: &'a Commit,
}

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    let hits = hits(survey, file);
    let first = hits.first()?;
    let is_ci = file.path.starts_with(".github/workflows/") || file.path.ends_with("-ci.yml");
    let (impact, real_problem, user_value, consequence) = match first.mention.role {
        Role::Comment => (
            Impact::Tidy,
            Rating::new(2, "The history shows the deletion, but only a comment names the path."),
            Rating::new(1, "It misleads those who read this file."),
            "so its comment sends readers to nothing",
        ),
        _ if file.class == Class::Script || is_ci => (
            Impact::Maintainers,
            Rating::new(3, "A line that runs names the path, and the history shows its deletion."),
            Rating::new(2, "Whoever runs this file meets the failure."),
            "so that step cannot work",
        ),
        _ => (
            Impact::Tidy,
            Rating::new(2, "The history shows the deletion; the tool may pass over the entry."),
            Rating::new(1, "A stale entry misleads those who maintain this file."),
            "so that entry applies to nothing",
        ),
    };
    let only_comments = first.mention.role == Role::Comment;
    let notes = hits.iter().map(|hit| (hit.mention.line, hit.note(survey)));
    let noun = if hits.len() == 1 { "path" } else { "paths" };
    Some(Proposal {
        work_type: WorkType::Repair,
        impact,
        title: format!("Update the stale {noun} in {}", file.label()),
        commit_type: match (only_comments, is_ci, file.class) {
            (true, ..) => "docs",
            (_, true, _) => "ci",
            (.., Class::Script) => "fix",
            _ => "chore",
        },
        why: format!(
            "{} names {}, which was deleted in {}, {consequence}.",
            file.path,
            first.path,
            first.commit.id.short()
        ),
        instructions: format!(
            "`{}` names paths that no longer exist; the evidence lists each with the commit that \
             deleted it. Read that commit to learn what took the path's place. Then name the \
             replacement, or remove the reference if nothing needs it. Commenting it out is no fix.",
            file.path
        ),
        evidence: survey.quote(&file.path, notes),
        write: vec![file.path.clone()],
        non_goals: vec!["Bringing back the deleted path.", "Other changes to this file."],
        real_problem,
        user_value,
        reach: if only_comments { Reach::Prose } else { Reach::Tooling },
        scope: scope_of_places(hits.len()),
    })
}

/// Lines that take effect come first.
fn hits<'a>(survey: &'a Survey<'_>, file: &'a Parsed) -> Vec<Hit<'a>> {
    let mentions = &file.facts.mentions;
    let optional: HashSet<&str> = (mentions.iter())
        .filter(|mention| mention.role == Role::Optional)
        .map(|mention| mention.path.trim_start_matches("./"))
        .collect();
    // Workflows are copied from templates whose comments name the template's own files.
    let is_template = file.path.starts_with(".github/");
    let mut hits: Vec<Hit<'_>> = (mentions.iter())
        .filter(|mention| !optional.contains(mention.path.trim_start_matches("./")))
        .filter(|mention| !(is_template && mention.role == Role::Comment))
        .filter_map(|mention| Hit::of(survey, file, mention))
        .collect();
    if !hits.is_empty() {
        let text = survey.files.text(&file.path).unwrap_or_default();
        let folders = folders_entered(&text);
        let lines: Vec<&str> = text.lines().collect();
        hits.retain(|hit| {
            !is_in_filter(file, &lines, hit.mention) || hit.may_have_successor(survey)
        });
        hits.retain(|hit| !is_inside_an_image(file, &lines, hit.mention));
        hits.retain(|hit| {
            let from = |dir: &&str| path::resolve(dir, &hit.mention.path);
            !folders.iter().filter_map(from).any(|path| survey.files.resolves(&path))
        });
    }
    hits.sort_by_key(|hit| hit.mention.role == Role::Comment);
    hits
}

/// In a Dockerfile, only the sources of a plain `COPY` or `ADD` are paths of the project.
fn is_inside_an_image(file: &Parsed, lines: &[&str], mention: &Mention) -> bool {
    let line = lines.get(mention.line as usize - 1).copied().unwrap_or_default();
    let is_source = || {
        let sources = pattern!(r"(?i)\A\s*(?:COPY|ADD) (.*) \S+\s*\z").first(line);
        sources.is_some_and(|[_, sources]| {
            !sources.contains("--from") && sources.contains(&mention.path)
        })
    };
    pattern!(r"(?i)(?:docker|container)file").is_in(path::name(&file.path))
        && mention.role == Role::Used
        && !is_source()
}

/// Whether it is in a list that picks files, where an entry that matches none does no harm.
fn is_in_filter(file: &Parsed, lines: &[&str], mention: &Mention) -> bool {
    let key = pattern!(r#"\A[\s{-]*["']?([\w.-]+)["']?\s*[:=]"#);
    let above = lines.iter().take(mention.line as usize).rev();
    let Some([_, key]) = above.take(MAX_LIST_LINES).find_map(|line| key.first(line)) else {
        return false;
    };
    // In YAML, `include` loads the file, and fails without it.
    let is_yaml = matches!(path::extension(&file.path), "yml" | "yaml");
    file.class == Class::Config
        && mention.role == Role::Used
        && (pattern!("(?i)ignore|exclude|omit").is_in(key) || key == "include" && !is_yaml)
}

/// Folders in which the file may run its commands.
fn folders_entered(text: &str) -> HashSet<&str> {
    let words: Vec<&str> = (text.split(|c: char| c.is_whitespace() || "\"'=;(".contains(c)))
        .filter(|word| !word.is_empty())
        .collect();
    let enters = ["cd", "pushd", "-C", "working-directory:", "context:", "--directory", "--prefix"];
    let entering = words.windows(2).filter(|pair| enters.contains(&pair[0]));
    entering.map(|pair| pair[1]).take(100).collect()
}

impl<'a> Hit<'a> {
    /// A path may be meant from the file's own folder, from the root, or from any between.
    fn of(survey: &'a Survey<'_>, file: &Parsed, mention: &'a Mention) -> Option<Self> {
        let mut readings = (path::ancestors(path::parent(&file.path)))
            .filter_map(|dir| path::resolve(dir, &mention.path));
        let (path, commit) = (readings.clone())
            .find_map(|path| survey.history.deletion_of(&path).map(|commit| (path, commit)))?;
        // Outside a script, a bare name is as often a pattern for files of that name anywhere.
        let is_pattern = !mention.path.contains('/')
            && (file.class != Class::Script || mention.role == Role::Comment)
            && !survey.named(&mention.path).is_empty();
        // A name with a final slash is a folder, and so not the file that once had that name.
        let is_namesake = mention.path.ends_with('/') && commit.files.contains(&path);
        let is_gone = readings.all(|path| survey.is_missing(&path));
        (is_gone && !is_pattern && !is_namesake).then_some(Self { mention, path, commit })
    }

    /// A file of its name elsewhere, one spelled nearly so beside it, or one of its kind that
    /// changed there in the same commit.
    fn may_have_successor(&self, survey: &Survey<'_>) -> bool {
        let letters = |file: &str| {
            let stem = path::stem_and_extension(file).0.to_lowercase();
            stem.replace(|c: char| !c.is_alphanumeric(), "")
        };
        let (dir, old) = (path::parent(&self.path), letters(&self.path));
        let came_with_it = |file: &str| {
            path::extension(file) == path::extension(&self.path)
                && self.commit.files.iter().any(|changed| changed == file)
        };
        !survey.named(path::name(&self.path)).is_empty()
            || (survey.files.under(dir).filter(|sibling| path::parent(sibling) == dir))
                .any(|sibling| came_with_it(sibling) || letters(sibling) == old)
    }

    fn note(&self, survey: &Survey<'_>) -> String {
        let Self { path, commit, .. } = self;
        let subject = excerpt(&commit.subject, 60);
        let note = format!("{path} was deleted in {} ({subject})", commit.id.short());
        match survey.named(path::name(path)) {
            [only] => format!("{note}; a file of that name is at {only}"),
            _ => note,
        }
    }
}
