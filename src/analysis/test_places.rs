//! Where the tests of a source file are, or would go.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use super::syntax::suite::Suite;
use super::{Analysis, Files};
use crate::lang::api::suite::{TEST_NAMES, TestPlace, subject_of};
use crate::lang::{Class, LANGUAGES, Language};
use crate::sys::path;

/// The nearest folder above a file that has a manifest, or else the project's root.
pub fn package_of<'p>(files: &Files, file: &'p str) -> &'p str {
    let has_manifest = |dir: &&str| manifests_in(files, dir).next().is_some();
    path::ancestors(path::parent(file)).find(has_manifest).unwrap_or_default()
}

fn manifests_in(files: &Files, dir: &str) -> impl Iterator<Item = String> {
    let lists = LANGUAGES.iter().map(|language| language.test_conventions().files.manifests);
    (lists.flat_map(str::split_whitespace).map(move |name| path::join(dir, name)))
        .filter(|manifest| files.contains(manifest))
}

/// A test in another package tests that package's file of the same name.
pub fn may_test(files: &Files, test: &str, source: &str) -> bool {
    Language::of(source).is_none_or(|language| Language::of(test) == Some(language))
        && is_test(test)
        && files.contains(test)
        && package_of(files, test) == package_of(files, source)
}

/// The test file that is named after a source file. `by_name` has the files of each name.
pub fn named_after<'a>(
    files: &Files,
    by_name: &HashMap<&str, Vec<&'a str>>,
    source: &str,
) -> Option<&'a str> {
    let named = |name: &str| by_name.get(name).map_or(&[][..], Vec::as_slice);
    let (stem, extension) = path::stem_and_extension(source);
    let stem = stem.trim_start_matches('_');
    let dialects = Language::of(source).map(|language| language.dialects()).unwrap_or_default();
    let extensions =
        dialects.iter().flat_map(|dialect| dialect.extensions).copied().chain([extension]);
    // Every folder may have a file of such a name, so only a test in the same one is its own.
    let is_common = named(path::name(source)).len() > 2;
    let folder = path::name(path::parent(source));
    let names = extensions.flat_map(|extension| {
        (TEST_NAMES.into_iter().chain([("", "")]))
            .map(move |(before, after)| format!("{before}{stem}{after}.{extension}"))
    });
    (names.flat_map(|name| named(&name)).copied())
        .filter(|test| !is_common || test.split('/').any(|name| name == folder))
        .filter(|test| may_test(files, test, source))
        .max_by_key(|test| nearness(test, source))
}

/// Where new tests of a source file would go: a file, or a folder with a final slash.
pub fn place_for(files: &Files, source: &str) -> String {
    let dir = path::parent(source);
    let place = Language::of(source).map(|language| &language.test_conventions().files.place);
    let beside = || path::join(dir, &test_name(source));
    let first_folder = match place {
        Some(TestPlace::Inline { .. }) => return source.to_owned(),
        Some(TestPlace::Beside) => return beside(),
        Some(TestPlace::Mirrored(code, tests)) if dir.contains(code) => {
            return dir.replacen(code, tests, 1) + "/";
        }
        Some(TestPlace::Free(folder)) => *folder,
        _ => Some("tests/"),
    };
    (tests_near(files, source).or_else(|| like_nearest_test(files, source)))
        .or_else(|| first_folder.map(|folder| path::join(package_of(files, source), folder)))
        .unwrap_or_else(beside)
}

/// The nearest folder of tests, or file called `tests`, in or above a source file's folder.
pub fn tests_near(files: &Files, source: &str) -> Option<String> {
    let (package, lone_file) =
        (package_of(files, source), format!("tests.{}", path::extension(source)));
    let folders =
        path::ancestors(path::parent(source)).take_while(|dir| dir.len() >= package.len());
    let names = ["tests/", "test/", "spec/", "__tests__/", &lone_file];
    folders.flat_map(|dir| names.map(|name| path::join(dir, name))).find(|place| {
        match place.strip_suffix('/') {
            Some(folder) => files.under(folder).any(|test| may_test(files, test, source)),
            None => files.contains(place),
        }
    })
}

/// The folder of the nearest test. If that test stands beside its code, a file of that kind of name.
fn like_nearest_test(files: &Files, source: &str) -> Option<String> {
    let tests = files.under(package_of(files, source)).filter(|test| may_test(files, test, source));
    let nearest = tests.max_by_key(|test| nearness(test, source))?;
    let folder = path::parent(nearest);
    if is_test(&path::join(folder, &format!("a.{}", path::extension(nearest)))) {
        return Some(format!("{folder}/"));
    }
    Some(path::join(path::parent(source), &named_like(nearest, source)?))
}

/// `cart_spec.rb` for `cart.rb`, if another test is called `shop_spec.rb`.
fn named_like(test: &str, source: &str) -> Option<String> {
    // `test_helper.rb` stands among tests that are named the other way round.
    let subject = subject_of(path::stem_and_extension(test).0).filter(|name| *name != "helper")?;
    let stem = path::stem_and_extension(source).0.trim_matches('_');
    let (before, after) = path::name(test).split_once(subject)?;
    Some([before, stem, after].concat())
}

fn test_name(source: &str) -> String {
    let (stem, extension) = path::stem_and_extension(source);
    let (before, after) = Language::of(source)
        .map(|language| language.test_conventions().files.name)
        .unwrap_or_default();
    format!("{before}{}{after}.{extension}", stem.trim_matches('_'))
}

/// How many folders two paths start with alike. Among equals, the shallower test is nearer.
pub fn nearness(test: &str, source: &str) -> (usize, Reverse<usize>) {
    let shared = test.split('/').zip(source.split('/')).take_while(|(ours, theirs)| ours == theirs);
    (shared.count(), Reverse(test.matches('/').count()))
}

/// Whether a file declares a test, and is not only a helper among them.
pub fn has_tests(files: &Files, file: &str) -> bool {
    let model = files.text(file).and_then(|text| Analysis::of(file, &text).model());
    model.is_some_and(|model| Suite::of(&model, true).tests().next().is_some())
}

fn is_test(file: &str) -> bool {
    Class::of(Path::new(file)) == Class::Test
}
