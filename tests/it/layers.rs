//! Imports point down the layers that `src/lib.rs` lists, and form no cycle within one. Only
//! `src/lang/` names a language.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;
use selfdex::lang::Language;

use crate::support::world::contents;

type Imports = BTreeMap<String, BTreeSet<String>>;

/// The top-level modules that a file's paths start with.
fn imported_by(source: &str) -> BTreeSet<String> {
    let path = Regex::new(r"\bcrate::(\w+|\{[^;]*)").unwrap();
    let nested = Regex::new(r"::\{[^{}]*\}").unwrap();
    let mut modules = BTreeSet::new();
    for found in path.captures_iter(source) {
        let list = nested.replace_all(found[1].trim_start_matches('{'), "");
        let names = list.split(',').filter_map(|path| path.trim().split([':', '}']).next());
        modules.extend(names.filter(|name| !name.is_empty()).map(str::to_owned));
    }
    modules
}

fn faults(lib: &str, imports: &Imports) -> Vec<String> {
    let layer = |module: &str| {
        let mut groups = lib.split("\n\n");
        groups.position(|group| group.contains(&format!("mod {module};"))).expect(module)
    };
    let reaches = |from: &String, goal: &String| {
        let (mut pending, mut seen) = (vec![from], BTreeSet::new());
        while let Some(module) = pending.pop() {
            pending.extend(
                imports.get(module).into_iter().flatten().filter(|next| seen.insert(*next)),
            );
        }
        seen.contains(goal)
    };
    let mut faults = Vec::new();
    for (module, used) in imports {
        for other in used.iter().filter(|other| *other != module) {
            if layer(other) < layer(module) {
                faults.push(format!("{module} imports {other}, which is above it"));
            } else if layer(other) == layer(module) && reaches(other, module) {
                faults.push(format!("{module} imports {other}, which leads back to it"));
            }
        }
    }
    faults
}

#[test]
fn no_folder_imports_upwards() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut imports = Imports::new();
    for (path, (_, bytes)) in contents(&src) {
        let file = path.to_str().unwrap();
        if let Some((folder, _)) = file.split_once('/').filter(|_| file.ends_with(".rs")) {
            imports
                .entry(folder.to_owned())
                .or_default()
                .extend(imported_by(str::from_utf8(&bytes).unwrap()));
        }
    }
    let lib = std::fs::read_to_string(src.join("lib.rs")).unwrap();
    assert!(imports["cli"].contains("sys"));
    assert_eq!(faults(&lib, &imports), [] as [String; 0]);
}

#[test]
fn an_upward_import_and_a_cycle_are_found() {
    let lib = "pub mod cli;\n\npub mod gate;\npub mod run;\n\npub mod sys;";
    let sources = [
        ("gate", "use crate::run::Run;"),
        ("run", "use crate::{sys::{fs, text}, gate};"),
        ("sys", "fn a() { crate::cli::main() }"),
    ];
    let imports =
        Imports::from(sources.map(|(module, source)| (module.to_owned(), imported_by(source))));
    let expected = [
        "gate imports run, which leads back to it",
        "run imports gate, which leads back to it",
        "sys imports cli, which is above it",
    ];
    assert_eq!(faults(lib, &imports), expected);
}

/// The strings in a file's code that are the name, the extension or a manifest of a language.
fn languages_named_in(source: &str) -> Vec<String> {
    let words: BTreeSet<&str> = Language::all()
        .flat_map(|language| {
            let manifests = language.tools().manifests.split_whitespace();
            manifests.chain(language.dialect().extensions.iter().copied()).chain([language.name()])
        })
        .collect();
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let string = Regex::new(r#""(?:\w*\.)?([\w#+/ ]+)""#).unwrap();
    (code.lines().filter(|line| !line.trim_start().starts_with("//")))
        .flat_map(|line| string.captures_iter(line))
        .filter(|found| words.contains(&found[1]) || words.contains(found[0].trim_matches('"')))
        .map(|found| found[0].to_owned())
        .collect()
}

#[test]
fn only_lang_names_a_language() {
    let mut named = Vec::new();
    for (path, (_, bytes)) in contents(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let is_test = path.with_extension("").iter().any(|name| name == "tests");
        // The sandbox lists the user's own folders, such as `~/go`, whatever the project's language.
        // The self-test works on the sample, and on no other project.
        let exempt = ["lang", "sys/sandbox", "install/self_test"];
        let is_exempt = is_test || exempt.iter().any(|folder| path.starts_with(folder));
        if path.extension().is_some_and(|extension| extension == "rs") && !is_exempt {
            let strings = languages_named_in(str::from_utf8(&bytes).unwrap());
            named.extend(strings.iter().map(|string| format!("{}: {string}", path.display())));
        }
    }
    assert_eq!(named, [] as [String; 0]);
}

#[test]
fn a_named_language_is_found() {
    let source = r#"// As in "a.rb".
        name == "Python" || extension == "ts" || has("go.mod") || has("conf.py") || has("a.md")"#;
    let expected = [r#""Python""#, r#""ts""#, r#""go.mod""#, r#""conf.py""#];
    assert_eq!(languages_named_in(source), expected);
}
