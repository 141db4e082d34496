//! What people call languages, including those that Selfdex does not read.

use super::Language;
use crate::sys::path;

/// Each extension with its language. Only languages that a product is written in are listed.
const UNREAD: &str = "swift:Swift m:Objective-C/MATLAB mm:Objective-C++ scala:Scala groovy:Groovy \
    clj:Clojure cljs:Clojure ex:Elixir exs:Elixir erl:Erlang gleam:Gleam dart:Dart lua:Lua pl:Perl \
    pm:Perl r:R R:R jl:Julia hs:Haskell ml:OCaml fs:F# vb:VB.NET elm:Elm zig:Zig nim:Nim \
    cr:Crystal f90:Fortran pas:Pascal sol:Solidity gd:GDScript vue:Vue svelte:Svelte astro:Astro";

/// The name of a file's language, if it is code that Selfdex does not read.
pub fn unread(file: &str) -> Option<&'static str> {
    let extension = path::extension(file);
    let mut entries = UNREAD.split_whitespace().filter_map(|entry| entry.split_once(':'));
    let (_, name) = entries.find(|(listed, _)| *listed == extension)?;
    Language::of(file).is_none().then_some(name)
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
