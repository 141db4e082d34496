//! One function, written out in several files of a package.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::lang::api::syntax::Sharing;

/// A comment with one of these says that the copy is deliberate.
const MEANT: [&str; 5] = ["copied", "copy of", "duplicate", "in sync", "inlined"];
/// Files in these stand alone, so that each can be run, replayed or deployed by itself.
const STANDALONE: [&str; 6] = ["scripts", "tools", "migrations", "versions", "bin", "public"];
const HOMES: [&str; 5] = ["utils", "util", "helpers", "common", "shared"];

type Copies<'s> = Vec<(&'s str, &'s Function)>;

pub fn find(parts: &Parts<'_>) -> Proposals {
    let by_file = copies_by_file(parts.survey);
    parts.by_file(|survey, file| inspect(survey, file, by_file.get(file.path.as_str())?))
}

/// Each set of copies, under the first file that has one.
fn copies_by_file<'s>(survey: &'s Survey<'_>) -> BTreeMap<&'s str, Vec<Copies<'s>>> {
    let shareable = survey.content.files.iter().filter(|file| can_share(file));
    let mut all: Vec<(u64, &str, &Function)> = (shareable.flat_map(Parsed::functions))
        .filter_map(|(file, function)| Some((function.fingerprint?, &*file.path, function)))
        .collect();
    all.sort_by_key(|(fingerprint, ..)| *fingerprint);
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for alike in (all.chunk_by(|a, b| a.0 == b.0)).filter(|alike| alike.len() > 1) {
        let mut by_package: BTreeMap<_, Copies<'_>> = BTreeMap::new();
        for &(_, file, function) in alike {
            // Without a manifest, each top folder may be a program of its own.
            let package = survey.package_of(file);
            let top = path::below(package, path::parent(file))
                .and_then(|inside| inside.split('/').next());
            let key = (package, top, path::extension(file));
            by_package.entry(key).or_default().push((file, function));
        }
        for copies in by_package.into_values() {
            // Files of one name are variants of each other: by platform, version or build.
            let names: BTreeSet<_> = copies.iter().map(|(file, _)| path::name(file)).collect();
            if names.len() == copies.len() && copies.len() > 1 {
                by_file.entry(copies[0].0).or_default().push(copies);
            }
        }
    }
    for sets in by_file.values_mut() {
        sets.sort_by_key(|copies| copies[0].1.line);
    }
    by_file
}

fn is_shared(file: &str, way: Sharing) -> bool {
    Language::of(file).is_some_and(|language| language.syntax().sharing == way)
}

fn can_share(file: &Parsed) -> bool {
    let mut folders = path::parent(&file.path).split('/');
    is_product(file)
        && !is_shared(&file.path, Sharing::Nowhere)
        && !folders.any(|name| STANDALONE.contains(&name))
}

fn inspect(survey: &Survey<'_>, file: &Parsed, sets: &[Copies<'_>]) -> Option<Proposal> {
    let is_meant = |&(file, function): &(&str, &Function)| {
        let text = survey.files.text(file).unwrap_or_default();
        function.name == "main" || says(&with_preamble(&text, function), &MEANT)
    };
    let sets: Vec<_> = sets.iter().filter(|copies| !copies.iter().any(is_meant)).collect();
    let first = sets.first()?;
    let name = excerpt(&first[0].1.name, 60);
    let copies = || sets.iter().flat_map(|copies| copies.iter());
    let evidence = copies().flat_map(|(file, function)| {
        let note = format!("one copy ({})", count(function.lines() as usize, "line"));
        survey.quote(file, [(function.line, note)])
    });
    let holders: BTreeSet<&str> = copies().map(|(file, _)| *file).collect();
    let home = home_for(survey, &file.path, &holders);
    let write: BTreeSet<_> =
        (holders.iter().map(|holder| holder.to_string())).chain([home.clone()]).collect();
    Some(Proposal {
        work_type: WorkType::Improvement,
        title: match sets.len() {
            1 => format!("Keep one copy of {name}"),
            _ => format!("Share the functions copied from {}", file.label()),
        },
        commit_type: "refactor",
        why: format!(
            "`{name}` is written out in {}, so a fix to one will miss the rest.",
            count(first.len(), "file")
        ),
        instructions: format!(
            "The evidence lists functions that are the same, line for line, in several files. \
             Keep one copy of each, in `{home}` or whichever of these files the others already \
             depend on, and import it elsewhere. First check that the names it uses mean the \
             same in each file. If not, or if sharing would make an import cycle, report that \
             you are blocked."
        ),
        evidence: evidence.collect(),
        write: write.into_iter().collect(),
        non_goals: vec!["Changing what the functions do, or merging similar ones."],
        real_problem: Rating::new(2, "The copies are equal; none has drifted yet."),
        user_value: Rating::new(1, "Each change has to be made more than once."),
        reach: Reach::Code,
        scope: scope_of_places(copies().count()),
    })
}

/// The helpers' file of the folder that holds all copies, or else a new one there. Where a new file
/// takes more than an import, the first copy stays where it is.
fn home_for(survey: &Survey<'_>, first: &str, holders: &BTreeSet<&str>) -> String {
    let holds_all = |dir: &&str| holders.iter().all(|file| path::below(dir, file).is_some());
    let dir = (path::ancestors(path::parent(first)).find(holds_all)).unwrap_or_default();
    let homes = HOMES.map(|stem| path::join(dir, &format!("{stem}.{}", path::extension(first))));
    let existing = homes.iter().find(|home| survey.files.contains(home));
    match existing {
        Some(home) => home.clone(),
        None if is_shared(first, Sharing::InPlace) => first.to_owned(),
        None => path::join(dir, &format!("shared.{}", path::extension(first))),
    }
}
