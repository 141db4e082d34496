//! Runs the `syntax_examples.yml` of every language.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Code, Function, Headers, faults};
use crate::analysis::{Analysis, Model};
use crate::lang::LANGUAGES;

#[derive(Deserialize)]
struct Example {
    extension: String,
    code: String,
    /// Signatures that the code declares, and signatures that it does not.
    #[serde(default)]
    declares: Vec<String>,
    #[serde(default)]
    lacks: Vec<String>,
    /// All that [`found`] gives for each of its keys.
    #[serde(flatten)]
    expected: BTreeMap<String, Vec<String>>,
}

fn found(key: &str, model: &Model) -> Vec<String> {
    let code = Code::of(model);
    let functions = code.functions.iter();
    let name = |function: &Function| function.name.clone();
    match key {
        "functions" => functions
            .map(|Function { name, line, last_line, branches, .. }| {
                format!("{name} at {line}-{last_line} with {branches}")
            })
            .collect(),
        "private" => functions.filter(|function| function.is_private).map(name).collect(),
        "faults" => {
            faults(model, &code.functions[0]).into_iter().map(|fault| fault.becomes).collect()
        }
        "repeated" => code.repeated_operands.into_iter().map(|found| found.operand).collect(),
        "twins" => code.diagnostics.iter().map(|found| format!("{:?}", found.kind)).collect(),
        _ => panic!("{key} is no key of an example"),
    }
}

#[test]
fn every_language_agrees_with_its_examples() {
    let folders = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/lang")).unwrap();
    let files = folders.map(|folder| folder.unwrap().path().join("syntax_examples.yml"));
    let files = Vec::from_iter(files.filter_map(|file| std::fs::read_to_string(file).ok()));
    assert_eq!(files.len(), LANGUAGES.len(), "a language has no examples");
    for example in
        files.iter().flat_map(|yaml| ast_grep_config::from_str::<Vec<Example>>(yaml).unwrap())
    {
        let code = &example.code;
        let model = Analysis::of(&format!("a.{}", example.extension), code).model().unwrap();
        for (key, expected) in &example.expected {
            assert_eq!(&found(key, &model), expected, "{key} in {code}");
        }
        let headers = Headers::of(&model);
        assert!(example.declares.iter().all(|signature| headers.declare(signature)), "{code}");
        assert!(!example.lacks.iter().any(|signature| headers.declare(signature)), "{code}");
    }
}
