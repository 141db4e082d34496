//! What people call languages, including those that Selfdex does not read, and their files.

use super::Language;
use super::api::build::all_planning;
use crate::sys::path;
use crate::sys::words::listed;

/// Each extension with its language. Only languages that a product is written in are listed.
const UNREAD: &str = "swift:Swift m:Objective-C/MATLAB mm:Objective-C++ scala:Scala groovy:Groovy \
    clj:Clojure cljs:Clojure ex:Elixir exs:Elixir erl:Erlang gleam:Gleam dart:Dart lua:Lua pl:Perl \
    pm:Perl r:R R:R jl:Julia hs:Haskell ml:OCaml fs:F# vb:VB.NET elm:Elm zig:Zig nim:Nim \
    cr:Crystal f90:Fortran pas:Pascal sol:Solidity gd:GDScript vue:Vue svelte:Svelte astro:Astro";

/// The name of a file's language, if it is code that Selfdex does not read.
pub fn unread(file: &str) -> Option<&'static str> {
    let extension = path::extension(file);
    let mut entries = UNREAD.split_whitespace().filter_map(|entry| entry.split_once(':'));
    let (_, name) = entries.find(|(known, _)| *known == extension)?;
    Language::of(file).is_none().then_some(name)
}

/// The name of the language that a file's code is in, and so that its tests would be in.
pub fn written_in(file: &str) -> Option<&'static str> {
    let is_component = matches!(path::extension(file), "vue" | "svelte" | "astro");
    let language = if is_component { dialect("js") } else { Language::of(file) };
    language.map(|language| language.name()).or_else(|| unread(file))
}

/// The dialect that has this name or extension, in any case.
pub fn dialect(word: &str) -> Option<Language> {
    let word = word.to_lowercase();
    let extension = match word.as_str() {
        "typescript" => "ts",
        "csharp" => "cs",
        "c++" | "c/c++" => "cpp",
        other => other,
    };
    Language::of(&format!("file.{extension}"))
        .or_else(|| Language::all().find(|language| language.name().to_lowercase() == word))
}

/// Whether a file of this name, without its extension, stands for its folder in some language.
pub fn stands_for_folder(stem: &str) -> bool {
    all_planning().any(|planning| listed(planning.folder_modules, stem))
}

/// Whether a value in a CI matrix is a toolchain's version, such as `22` or `pypy3.11`.
pub fn is_version(value: &str) -> bool {
    let number = value.trim_start_matches("pypy").trim_start_matches("py");
    number.starts_with(|first: char| first.is_ascii_digit())
}

/// Whether a file only marks its folder as a package.
pub fn marks_package(file: &str) -> bool {
    all_planning().any(|planning| planning.package_marker == Some(path::name(file)))
}

/// A file's name, after its folder where every folder has a file of that name.
pub fn label(file: &str) -> &str {
    let stem = path::stem_and_extension(file).0;
    let is_common = stands_for_folder(stem) || matches!(stem, "tests" | "route" | "page");
    let with_folder = path::below(path::parent(path::parent(file)), file);
    with_folder.filter(|_| is_common).unwrap_or_else(|| path::name(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_name_is_labelled_with_its_folder() {
        assert_eq!(["a/b/mod.rs", "a/b/c.rs", "mod.rs"].map(label), ["b/mod.rs", "c.rs", "mod.rs"]);
    }
}
