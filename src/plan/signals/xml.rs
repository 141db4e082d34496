//! JUnit XML and Cobertura.

use anyhow::{Context, Result, bail};
use roxmltree::Node;

use super::{FailedTest, Signals};
use crate::sys::xml;

pub fn read(text: &str, signals: &mut Signals) -> Result<()> {
    let document = xml::parse(text)?;
    let root = document.root_element();
    match root.tag_name().name() {
        "testsuites" | "testsuite" => {
            signals.failures.extend(named(root, "testcase").filter_map(failure))
        }
        "coverage" if named(root, "packages").next().is_some() => cobertura(root, signals)?,
        other => bail!("its root is <{other}>, and it is neither JUnit nor Cobertura"),
    }
    Ok(())
}

fn named<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.descendants().filter(move |descendant| descendant.tag_name().name() == name)
}

/// Reads a failed test case. One that passed on a retry has `flakyFailure` instead, and does not
/// count.
fn failure(case: Node<'_, '_>) -> Option<FailedTest> {
    let fault =
        (case.children()).find(|child| matches!(child.tag_name().name(), "failure" | "error"))?;
    let trace: String =
        fault.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
    let message = fault.attribute("message").filter(|message| !trace.contains(message));
    let inherited = |name| case.ancestors().find_map(|ancestor| ancestor.attribute(name));
    let suite = case.parent().and_then(|suite| suite.attribute("name"));
    Some(FailedTest {
        name: case.attribute("name").unwrap_or("a test").to_owned(),
        class: case.attribute("classname").or(suite).unwrap_or_default().to_owned(),
        file: inherited("file").map(str::to_owned),
        output: format!("{}\n{}", message.unwrap_or_default(), trace.trim()).trim().to_owned(),
    })
}

fn cobertura(root: Node<'_, '_>, signals: &mut Signals) -> Result<()> {
    // File names are relative to `<source>`. If there are several sources, files are matched by the
    // end of their path.
    let sources: Vec<&str> = named(root, "source").filter_map(|source| source.text()).collect();
    for class in named(root, "class") {
        let name = class.attribute("filename").context("a <class> has no `filename`")?;
        let data = |line: Node<'_, '_>| {
            let hits: f64 = line.attribute("hits")?.trim().parse().ok()?;
            Some((line.attribute("number")?.trim().parse().ok()?, hits != 0.0))
        };
        let lines: Option<Vec<_>> = named(class, "line").map(data).collect();
        let lines =
            lines.with_context(|| format!("a <line> of {name} has no `number` or `hits`"))?;
        match sources[..] {
            [source] if !name.starts_with('/') => {
                signals.cover(&format!("{}/{name}", source.trim()), lines)
            }
            _ => signals.cover(name, lines),
        }
    }
    Ok(())
}
