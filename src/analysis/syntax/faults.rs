//! Mutation testing: small faults to plant in a function, for its tests to catch.

use std::ops::Range;

use tree_sitter::Node;

use super::{Function, MAX_DEPTH};
use crate::analysis::Model;
use crate::lang::api::syntax::{Kind, Nodes};
use crate::lang::api::tree::{children, line, walk};

const SWAPS: [(&str, &str); 20] = [
    ("==", "!="),
    ("!=", "=="),
    ("===", "!=="),
    ("!==", "==="),
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("+", "-"),
    ("-", "+"),
    ("*", "+"),
    ("/", "*"),
    ("%", "*"),
    ("+=", "-="),
    ("-=", "+="),
    ("&&", "||"),
    ("||", "&&"),
    ("and", "or"),
    ("or", "and"),
    ("??", "&&"),
];
const FLIPS: [(&str, &str); 4] =
    [("true", "false"), ("false", "true"), ("True", "False"), ("False", "True")];

#[derive(Debug, PartialEq)]
pub struct Fault {
    pub line: u32,
    pub bytes: Range<usize>,
    pub becomes: String,
}

/// The kinds of fault, from the one that says most about a test to the one that says least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Branch,
    Operator,
    Boolean,
    Number,
    Call,
    Text,
}

/// The faults for one function, branch conditions first. The heads of loops are left alone, as a
/// fault there often makes the loop endless.
pub fn faults(model: &Model, function: &Function) -> Vec<Fault> {
    let (nodes, bytes) = (model.nodes(), &function.bytes);
    let node = model.tree.root_node().descendant_for_byte_range(bytes.start, bytes.end);
    let Some(definition) = node.and_then(|node| nodes.definition(node)) else { return Vec::new() };
    let (mut ranked, mut loop_head) = (Vec::new(), 0..0);
    walk(definition.body, |node, depth| {
        let kind = nodes.kind(node);
        if kind == Kind::While
            && let Some(body) = nodes.body(node)
        {
            loop_head = node.start_byte()..body.start_byte();
        }
        if !loop_head.contains(&node.start_byte()) {
            ranked.extend(fault_for(nodes, node));
        }
        depth < MAX_DEPTH && kind != Kind::String && !node.is_extra()
    });
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, fault)| fault).collect()
}

fn fault_for<'t>(nodes: Nodes<'t>, node: Node<'t>) -> Option<(Rank, Fault)> {
    let fault = |rank: Rank, node: Node<'_>, becomes: String| {
        Some((rank, Fault { line: line(node), bytes: node.byte_range(), becomes }))
    };
    let replacement = |pairs: &[(&str, &str)], word: &str| {
        pairs.iter().find(|(from, _)| *from == word).map(|(_, to)| to.to_string())
    };
    let code = nodes.text(node);
    match nodes.kind(node) {
        Kind::If | Kind::ElseIf | Kind::Ternary => {
            let condition = Some(nodes.conditional(node)?.condition)
                .filter(|condition| nodes.kind(*condition) != Kind::Binding)?;
            // The branch is never taken, but its names stay in use, which some compilers demand.
            fault(Rank::Branch, condition, nodes.table.never.replace("{}", nodes.text(condition)))
        }
        Kind::Binary | Kind::Assignment => {
            let operator = node.child(1)?;
            fault(Rank::Operator, operator, replacement(&SWAPS, nodes.text(operator))?)
        }
        // `a.trim()` becomes `a`, and `f(a)` becomes `a`.
        Kind::Call => {
            let arguments = nodes.child(node, Kind::Arguments).map(children).unwrap_or_default();
            let kept = arguments.first().copied().or_else(|| nodes.receiver(node))?;
            fault(Rank::Call, node, nodes.text(kept).to_owned())
        }
        Kind::String if !code.ends_with("\"\"\"") && !code.ends_with("'''") => {
            let (start, quote) = code.split_at(code.strip_suffix(['"', '\'', '`'])?.len());
            fault(Rank::Text, node, format!("{start}X{quote}"))
        }
        _ if node.child_count() > 0 => None,
        _ => match code.parse::<u32>() {
            Ok(number) => fault(Rank::Number, node, number.checked_add(1)?.to_string()),
            Err(_) => fault(Rank::Boolean, node, replacement(&FLIPS, code)?),
        },
    }
}
