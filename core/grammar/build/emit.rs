//! Writes the grammar as Rust source. The types are those of `src/spec.rs`.

use crate::{Entry, Grammar, Group};

/// The kinds that are not enumerations. Ids come first, so that `is_id` is one comparison.
const PLAIN_KINDS: [&str; 13] = [
    "IdRef",
    "IdScope",
    "IdMemorySemantics",
    "LiteralInteger",
    "LiteralString",
    "LiteralFloat",
    "LiteralContextDependentNumber",
    "LiteralExtInstInteger",
    "LiteralSpecConstantOpInteger",
    "PairLiteralIntegerIdRef",
    "PairIdRefLiteralInteger",
    "PairIdRefIdRef",
    "Unknown",
];

/// Numbers from here on belong to extensions.
const FIRST_VENDOR_NUMBER: u32 = 4096;

pub fn kind_enum(grammar: &Grammar) -> String {
    let enumerated = grammar.kinds.iter().map(|group| group.name.as_str());
    let variants = list(PLAIN_KINDS.into_iter().chain(enumerated), |name| name.to_string());
    format!(
        "/// What an operand word is, under rspirv's names. `Unknown` is a word that may hide an id.
        #[repr(u8)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Kind {{ {variants} }}"
    )
}

pub fn tables(grammar: &Grammar) -> String {
    let mut shared = SharedRequirements::default();
    let core = &grammar.core.entries;
    let instructions = list(core, |entry| instruction(entry, &mut shared));

    let mut by_opcode = vec![u16::MAX; core.last().map_or(0, |last| last.value as usize + 1)];
    for (index, entry) in core.iter().enumerate() {
        by_opcode[entry.value as usize] = index as u16;
    }

    let plain = list(PLAIN_KINDS, |name| {
        format!("KindSpec {{ name: {name:?}, is_mask: false, table: Table::EMPTY }}")
    });
    let enumerated = list(&grammar.kinds, |group| {
        let Group { name, is_mask, .. } = group;
        let table = table(group, &mut shared);
        format!("KindSpec {{ name: {name:?}, is_mask: {is_mask}, table: {table} }}")
    });
    let sets = list(&grammar.sets, |set| {
        format!(
            "ExtSet::{} => {{ static SET: Table = {}; &SET }}",
            set.name,
            table(set, &mut shared)
        )
    });

    format!(
        "pub static INSTRUCTIONS: &[InstructionSpec] = &[{instructions}];
        pub static INSTRUCTION_BY_OPCODE: &[u16] = &{by_opcode:?};
        pub static INSTRUCTION_NAMES: Names = {};
        pub static KINDS: &[KindSpec] = &[{plain}{enumerated}];
        pub fn set_table(set: ExtSet) -> &'static Table {{
            match set {{ {sets} ExtSet::OtherNonSemantic | ExtSet::Unknown => &Table::EMPTY }}
        }}
        static REQUIREMENTS: [Requirements; {}] = [{}];",
        names(&grammar.core),
        shared.0.len(),
        list(&shared.0, String::clone),
    )
}

fn instruction(entry: &Entry, shared: &mut SharedRequirements) -> String {
    let has = |kind: &str| entry.operands.iter().any(|operand| operand.0 == kind);
    let (has_type, has_result) = (has("IdResultType"), has("IdResult"));
    let rest = &entry.operands[usize::from(has_type) + usize::from(has_result)..];
    let plain_ids = rest.iter().take_while(|it| it.0 == "IdRef" && it.1 == "One").count();
    format!(
        "InstructionSpec {{ op: Op::{}, name: {:?}, has_type: {has_type}, has_result: {has_result},
            operands: {}, leading_ids: {plain_ids}, requirements: {} }}",
        &entry.name["Op".len()..],
        entry.name,
        operands(rest),
        shared.reference(entry),
    )
}

fn table(group: &Group, shared: &mut SharedRequirements) -> String {
    let entries = list(&group.entries, |entry| {
        let Entry { name, value, .. } = entry;
        format!(
            "Enumerant {{ name: {name:?}, value: {value}, parameters: {}, requirements: {} }}",
            operands(&entry.operands),
            shared.reference(entry),
        )
    });
    format!("Table {{ entries: &[{entries}], names: {} }}", names(group))
}

/// Names sorted by length first, which settles most comparisons of a search at once.
fn names(group: &Group) -> String {
    let mut sorted: Vec<usize> = (0..group.entries.len()).collect();
    sorted.sort_by_key(|&index| (group.entries[index].name.len(), &group.entries[index].name));
    let aliases: Vec<_> = (group.entries.iter().enumerate())
        .flat_map(|(index, entry)| entry.aliases.iter().map(move |alias| (alias, index)))
        .collect();
    format!("Names {{ sorted: &{sorted:?}, aliases: &{aliases:?} }}")
}

fn operands(operands: &[(String, String)]) -> String {
    let items = list(operands, |(kind, quantifier)| {
        format!("OperandSpec {{ kind: Kind::{kind}, quantifier: Quantifier::{quantifier} }}")
    });
    format!("&[{items}]")
}

/// Thousands of entries have a few hundred different requirements.
#[derive(Default)]
struct SharedRequirements(Vec<String>);

impl SharedRequirements {
    fn reference(&mut self, entry: &Entry) -> String {
        let default = if entry.value < FIRST_VENDOR_NUMBER { "1.0" } else { "none" };
        let mut versions = entry.versions.as_deref().unwrap_or(default).split('-');
        let mut next_version = || match versions.next().and_then(|it| it.split_once('.')) {
            Some((major, minor)) => format!("Some(Version::new({major}, {minor}))"),
            None => "None".into(),
        };
        let source = format!(
            "Requirements {{ capabilities: &[{}], extensions: &{:?}, first: {}, last: {} }}",
            list(&entry.capabilities, |name| format!("Capability::{name}")),
            entry.extensions,
            next_version(),
            next_version(),
        );
        let index = self.0.iter().position(|known| *known == source).unwrap_or_else(|| {
            self.0.push(source);
            self.0.len() - 1
        });
        format!("&REQUIREMENTS[{index}]")
    }
}

fn list<T>(items: impl IntoIterator<Item = T>, mut source: impl FnMut(T) -> String) -> String {
    items.into_iter().map(|item| source(item) + ",\n").collect()
}
