//! Which functions new tests are meant to guard, and the faulty versions of those to try.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::MergeFileInput;

use super::refuted;
use crate::analysis::syntax::suite::{Role, Suite, Unit};
use crate::analysis::syntax::{self, Function};
use crate::analysis::{Analysis, Model};
use crate::contract::{Attempt, Task, secret};
use crate::lang::{Class, Language};
use crate::run::LockedRun;
use crate::sys::{nul_separated, path, text, words};
use crate::verify::{Diff, Tree, holds_tests};

const MAX_FILES: usize = 200;
const MAX_TARGETS: usize = 12;
const MAX_FIXES: &str = "3";

pub struct Mutant {
    pub what: String,
    pub repo_path: PathBuf,
    /// The faulty file. The two differ where the file also holds the tests.
    pub in_base: String,
    pub in_change: String,
    /// The changed file with a comment added, which no honest test minds.
    pub harmless: String,
}

/// A file before and after the change. The lines of both end in `\n` alone.
struct Source {
    repo_path: PathBuf,
    base: Model,
    changed: String,
    functions: Vec<Function>,
}

/// Why a function is taken for the target, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    InNamedFile,
    Called,
    NamedInTask,
    CalledAndNamed,
    InEvidence,
}

/// A reverted fix comes first; then the targets take turns.
pub fn of(run: &LockedRun<'_>, diff: &Diff, limit: usize) -> Attempt<Vec<Mutant>> {
    let task = &run.stored.contract.task;
    let used = names_in_new_tests(diff)?.ok_or_else(|| refuted("No test was added or changed."))?;
    let sources = sources(run, diff, &used)?;
    let targets = targets(task, &used, &sources);
    let mut mutants = Vec::new();
    for source in &sources {
        let own = targets.iter().filter(|(other, _)| other.base.path == source.base.path);
        let own = Vec::from_iter(own.map(|(_, function)| *function));
        mutants.extend(reverted_fixes(run, source, &own)?);
    }
    let faults = targets.iter().map(|(source, function)| syntax::faults(&source.base, function));
    let faults = Vec::from_iter(faults);
    let turns = (0..limit).flat_map(|turn| {
        (targets.iter().zip(&faults))
            .filter_map(move |(target, all)| Some((target, all.get(turn)?)))
    });
    let planted = turns.filter_map(|((source, function), fault)| {
        let (start, code) = (function.bytes.start, source.code_of(function));
        // A function that the change itself rewrites has no old tests to compare with.
        let moved_to = source.changed.find(code)?;
        let planted = |text: &str, offset: usize| {
            let at = |byte: usize| (byte + offset).checked_sub(start);
            let (from, to) = (at(fault.bytes.start)?, at(fault.bytes.end)?);
            Some([text.get(..from)?, &fault.becomes, text.get(to..)?].concat())
        };
        let quoted = |code: &str| text::clip(&text::one_line(&secret::mask(code)), 60).into_owned();
        let (was, becomes) =
            (quoted(source.base.text.get(fault.bytes.clone())?), quoted(&fault.becomes));
        let (path, line, name) = (&source.base.path, fault.line, &function.name);
        let what = format!("{path}:{line} in `{name}`, `{was}` to `{becomes}`");
        let in_base = planted(&source.base.text, start)?;
        Some(source.mutant(what, in_base, planted(&source.changed, moved_to)?))
    });
    mutants.extend(planted.take(limit.saturating_sub(mutants.len())));
    if mutants.is_empty() {
        let why = "No unchanged function was found to plant a fault in. Call it by name from a test, name it in the task, or plan again with `--proof checks`.";
        return Err(refuted(why).into());
    }
    Ok(mutants)
}

/// `None` when no test changed. Tests in a language that is not parsed name nothing.
fn names_in_new_tests(diff: &Diff) -> Result<Option<BTreeSet<String>>> {
    let mut names: Option<BTreeSet<String>> = None;
    for change in &diff.changes {
        let Some(new) = &change.new else { continue };
        let all_tests = holds_tests(&new.repo_path);
        if all_tests {
            names.get_or_insert_default();
        }
        let language = Language::of(&change.summary.path);
        if !language.is_some_and(|language| all_tests || language.has_inline_tests()) {
            continue;
        }
        let units = |text: &str| {
            let model = Analysis::of(&change.summary.path, text).model();
            model.map(|model| Suite::of(&model, all_tests).units).unwrap_or_default()
        };
        let known: HashSet<_> =
            units(&diff.text_or_empty(&change.old)?).into_iter().map(|unit| unit.words).collect();
        let is_new = |unit: &Unit| unit.role != Role::Rest && !known.contains(&unit.words);
        for unit in units(&diff.text_of(new)?).into_iter().filter(is_new) {
            let used = unit.words.into_iter().filter(|word| word.is_name());
            names.get_or_insert_default().extend(used.map(|word| word.text.into()));
        }
    }
    Ok(names)
}

/// The source files that the task points to, then those that hold any name from it or the tests.
fn sources(run: &LockedRun<'_>, diff: &Diff, used: &BTreeSet<String>) -> Result<Vec<Source>> {
    let task = &run.stored.contract.task;
    let base = run.stored.contract.base.as_ref().context("the run has no base commit")?;
    let names = used.iter().map(String::as_str).chain(words::of(&task.instructions).take(500));
    let grep = run.store().git().args(["grep", "-lzwIF", "-f", "-"]).arg(base);
    let listing = grep.input(Vec::from_iter(names).join("\n")).output()?.stdout;
    let found = nul_separated(&listing).filter_map(|line| {
        let file = Path::new(line.to_str()?.split_once(':')?.1);
        Some(file.strip_prefix(run.subdir()).ok()?.to_str()?.to_owned())
    });
    let named = task.instructions.split([' ', '\n', '`', ',', ':']);
    let named = named.map(|word| word.trim_end_matches('.').to_owned());
    let cited = task.evidence.iter().map(|evidence| evidence.path.clone());
    let mut paths = Vec::from_iter(cited.chain(named).chain(found));
    let mut seen = HashSet::new();
    paths.retain(|path| {
        Language::of(path).is_some()
            && Class::of(Path::new(path)) == Class::Source
            && seen.insert(path.clone())
    });
    // A file is likelier the target if the task names it, or a test file is named after it.
    paths.sort_by_key(|file| {
        let stem = path::stem_and_extension(file).0;
        let is_pointed_to = task.evidence.iter().any(|evidence| evidence.path == *file)
            || task.instructions.contains(file);
        let mut changed = diff.changes.iter().map(|change| path::name(&change.summary.path));
        (!is_pointed_to, !changed.any(|name| name.contains(stem)))
    });
    let mut sources = Vec::new();
    for path in paths.into_iter().take(MAX_FILES) {
        let text_in = |tree| diff.file_in(tree, Path::new(&path));
        let base = text_in(Tree::Old)?.and_then(|text| Analysis::of(&path, &text).model());
        if let (Some(base), Some(changed)) = (base, text_in(Tree::New)?) {
            let mut functions = Function::all(&base);
            functions.retain(|function| !function.is_test);
            let (repo_path, changed) = (run.subdir().join(path), changed.replace("\r\n", "\n"));
            sources.push(Source { repo_path, base, changed, functions });
        }
    }
    Ok(sources)
}

/// The functions with the strongest tie, then those that they call in their own file.
fn targets<'a>(
    task: &Task,
    used: &BTreeSet<String>,
    sources: &'a [Source],
) -> Vec<(&'a Source, &'a Function)> {
    let said: HashSet<&str> = words::of(&task.instructions).collect();
    let tie = |source: &Source, function: &Function| {
        let mut evidence =
            task.evidence.iter().filter(|evidence| evidence.path == source.base.path);
        let is_named_file =
            task.instructions.contains(&source.base.path) || evidence.clone().next().is_some();
        if evidence.any(|evidence| evidence.line.is_some_and(|line| function.contains(line))) {
            return Some(Tie::InEvidence);
        }
        // In "add tests", `add` is a verb.
        let spellings = [format!("`{}", function.name), format!("{}(", function.name)];
        let is_code = spellings.iter().any(|spelling| task.instructions.contains(spelling));
        match (used.contains(&function.name), said.contains(&*function.name)) {
            (true, true) => Some(Tie::CalledAndNamed),
            (false, true) if is_code || used.is_empty() => Some(Tie::NamedInTask),
            (true, false) => Some(Tie::Called),
            _ => is_named_file.then_some(Tie::InNamedFile),
        }
    };
    let mut tied = Vec::new();
    for source in sources {
        for function in &source.functions {
            tied.extend(tie(source, function).map(|tie| (tie, source, function)));
        }
    }
    let strongest = tied.iter().map(|(tie, ..)| *tie).max();
    let chosen = tied.into_iter().filter(|(tie, ..)| Some(*tie) == strongest);
    let mut targets =
        Vec::from_iter(chosen.map(|(_, source, function)| (source, function)).take(MAX_TARGETS));
    for (source, function) in targets.clone() {
        let called: HashSet<&str> = words::of(source.code_of(function)).collect();
        for callee in source.functions.iter().filter(|function| called.contains(&*function.name)) {
            if targets.len() < MAX_TARGETS
                && !targets.iter().any(|(_, target)| std::ptr::eq(*target, callee))
            {
                targets.push((source, callee));
            }
        }
    }
    targets
}

/// The commits that the task names and the latest fixes of the file, where they were made in a
/// target and still revert cleanly.
fn reverted_fixes(
    run: &LockedRun<'_>,
    source: &Source,
    targets: &[&Function],
) -> Result<Vec<Mutant>> {
    let Some(base) = run.stored.contract.base.as_ref().filter(|_| !targets.is_empty()) else {
        return Ok(Vec::new());
    };
    let (repository, file) = (run.trees().objects().open()?, &source.repo_path);
    let log = run.store().git().args(["rev-list", "--no-merges", "-n", MAX_FIXES]);
    let log = log.args(["-i", "-E", "--grep=fix|bug|regress"]);
    let mutant = |id: &str| {
        let text_at = |commit: &git2::Commit<'_>| {
            let blob = repository.find_blob(commit.tree().ok()?.get_path(file).ok()?.id()).ok()?;
            Some(str::from_utf8(blob.content()).ok()?.replace("\r\n", "\n"))
        };
        let fix = repository.revparse_single(id).ok()?.peel_to_commit().ok()?;
        let (fixed, broken) = (text_at(&fix)?, text_at(&fix.parent(0).ok()?)?);
        let reverted = |text: &str| {
            let mut inputs = [(); 3].map(|()| MergeFileInput::new());
            for (input, content) in inputs.iter_mut().zip([&fixed, text, &broken]) {
                input.content(content.as_bytes());
            }
            let merged = git2::merge_file(&inputs[0], &inputs[1], &inputs[2], None).ok()?;
            String::from_utf8(merged.is_automergeable().then(|| merged.content().to_vec())?).ok()
        };
        let in_base = reverted(&source.base.text)?;
        let is_undone = |other: &&&Function| {
            !in_base.contains(source.code_of(other)) && in_base.contains(&other.name)
        };
        let name = &targets.iter().find(is_undone)?.name;
        let what = format!("the fix {id:.8} of `{name}` in {}, reverted", source.base.path);
        Some(source.mutant(what, in_base, reverted(&source.changed)?))
    };
    let fixes = log.arg(base).arg("--").arg(file).line()?;
    let is_id = |word: &&str| word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let named =
        Vec::from_iter(words::of(&run.stored.contract.task.instructions).filter(is_id).take(3));
    let others = fixes.lines().filter(|id| !named.iter().any(|start| id.starts_with(start)));
    Ok(named.iter().copied().chain(others).filter_map(mutant).collect())
}

impl Source {
    fn code_of(&self, function: &Function) -> &str {
        &self.base.text[function.bytes.clone()]
    }

    fn mutant(&self, what: String, in_base: String, in_change: String) -> Mutant {
        let comment = self.base.language.syntax().comment;
        Mutant {
            what,
            repo_path: self.repo_path.clone(),
            in_base,
            in_change,
            harmless: format!("{}\n\n{comment} No fault.\n", self.changed.trim_end()),
        }
    }
}
