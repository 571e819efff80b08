//! The text of identities, their syntax tree, and what the tree means. It knows nothing of modules.

mod meaning;
mod parser;
mod scanner;
mod syntax;
mod typing;

pub use parser::{ParsedRule, parse, parse_each};
pub use scanner::ParseError;
pub use syntax::{
    Condition, Guard, Identity, List, MAX_NAMES, MAX_TYPES, Node, OperandFilter, Term, ValueType,
};

/// Sorts rules by their pattern's opcode, and gives the index of the first for each opcode. The
/// rules of opcode `n` end where those of `n + 1` start.
pub fn sort_by_opcode(rules: &mut [ParsedRule]) -> Vec<u32> {
    let opcode = |rule: &ParsedRule| rule.identity.pattern.opcode().map_or(0, |op| op as u32);
    rules.sort_by_key(opcode);
    let opcodes = 0..=rules.last().map_or(0, opcode) + 1;
    opcodes.map(|op| rules.partition_point(|rule| opcode(rule) < op) as u32).collect()
}
