//! The kinds of node that the languages have in common.

use super::Table;
use crate::sys::words::listed;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A function or a method that has a name.
    Function,
    /// A function that takes the name to which it is assigned.
    Lambda,
    /// Any other code that is a value, and so no constant.
    Closure,
    If,
    /// An arm that follows the one before it as a sibling. One that nests is an `If`.
    ElseIf,
    Else,
    Ternary,
    /// A condition that binds names, such as `if let`.
    Binding,
    /// A loop that a fault in its head could make endless.
    While,
    /// Any other branch: a loop over a collection, a `switch`, a `catch`.
    Branch,
    /// One arm of a `switch`: its pattern, and then its steps.
    Case,
    /// An operator between two operands, `+=` included.
    Binary,
    /// It gives a value to a variable or a constant.
    Assignment,
    Call,
    Arguments,
    Return,
    Block,
    /// It stands for the one node in it, as parentheses do.
    Wrapper,
    /// Any other statement.
    Statement,
    Variable,
    /// Any other name, such as that of a field or a type.
    Name,
    String,
    /// Code within a string.
    Interpolation,
    /// Strings that are joined by standing side by side.
    Concatenation,
    Regex,
    List,
    Map,
    /// A key and its value.
    Entry,
    /// The arguments of a macro, which are not parsed.
    Tokens,
    /// A parameter that takes arguments under names which the signature does not show.
    Rest,
    /// A declaration whose body is part of what it declares, as a struct's fields are.
    Record,
    /// An attribute, an annotation or a decorator.
    Attribute,
    Comment,
    Other,
}

/// The names that most grammars use.
const USUAL: &[(Kind, &str)] = &[
    (Kind::Function, "function_definition function_declaration"),
    (Kind::Function, "method_declaration constructor_declaration"),
    (Kind::If, "if_statement if_expression"),
    (Kind::Else, "else_clause"),
    (Kind::Ternary, "ternary_expression conditional_expression"),
    (Kind::While, "while_statement for_statement"),
    (Kind::Branch, "do_statement switch_statement switch_expression match_expression catch_clause"),
    (Kind::Binary, "binary_expression augmented_assignment_expression"),
    (Kind::Assignment, "assignment assignment_expression variable_declarator"),
    (Kind::Call, "call call_expression"),
    (Kind::Arguments, "arguments argument_list"),
    (Kind::Return, "return_statement return_expression"),
    (Kind::Block, "block compound_statement"),
    (Kind::Wrapper, "parenthesized_expression expression_statement argument"),
    (Kind::Variable, "identifier self this"),
    (Kind::String, "string string_literal raw_string_literal"),
    (Kind::Interpolation, "interpolation"),
    (Kind::Concatenation, "concatenated_string"),
    (Kind::Regex, "regex"),
    (Kind::List, "array tuple_expression"),
    (Kind::Entry, "pair"),
    (Kind::Record, "enum_declaration interface_declaration"),
    (Kind::Attribute, "annotation decorator attribute_list"),
];

/// How the names of all other statements, names and comments end.
const ENDINGS: [(Kind, &str); 3] =
    [(Kind::Statement, "statement"), (Kind::Name, "identifier"), (Kind::Comment, "comment")];

impl Kind {
    /// Whether it is a condition or a loop.
    pub fn branches(self) -> bool {
        matches!(self, Self::If | Self::ElseIf | Self::Ternary | Self::While | Self::Branch)
    }

    pub(super) fn named(name: &str, table: &Table) -> Self {
        let exact = table.kinds.iter().chain(USUAL).find(|(_, names)| listed(names, name));
        let by_ending = || ENDINGS.iter().find(|(_, ending)| name.ends_with(ending));
        exact.or_else(by_ending).map_or(Self::Other, |(kind, _)| *kind)
    }

    pub fn is_name(self) -> bool {
        matches!(self, Self::Variable | Self::Name)
    }
}

#[cfg(test)]
mod tests {
    use crate::lang::LANGUAGES;

    #[test]
    fn every_listed_node_is_in_a_grammar_of_its_language() {
        for language in LANGUAGES {
            for name in language.syntax().kinds.iter().flat_map(|(_, names)| names.split(' ')) {
                let mut grammars = language.dialects().iter().map(|dialect| (dialect.grammar)());
                let is_known = grammars.any(|grammar| grammar.id_for_node_kind(name, true) != 0);
                assert!(is_known, "{name} in {}", language.name());
            }
        }
    }
}
