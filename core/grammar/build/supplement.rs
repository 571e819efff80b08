//! Adds the facts that rspirv lacks. Each file in `supplement/` opens with its format.

use crate::{Entry, Grammar, Group};

const VENDORS: [&str; 6] = ["KHR", "EXT", "NV", "INTEL", "ALTERA", "AMD"];

pub fn apply(grammar: &mut Grammar) {
    for (kind, items) in lines(include_str!("../supplement/enumerants.txt")) {
        let entries = &mut group(grammar, kind).entries;
        for added in items.map(enumerant) {
            entries.retain(|entry| entry.value != added.value);
            entries.push(added);
        }
    }
    for (kind, items) in lines(include_str!("../supplement/aliases.txt")) {
        for (name, alias) in items.map(alias) {
            entry(group(grammar, kind), name).aliases.push(alias);
        }
    }
    for (kind, mut items) in lines(include_str!("../supplement/versions.txt")) {
        let versions = items.next().map(String::from);
        let group = group(grammar, kind);
        for name in items {
            match name {
                "*" => group.entries.iter_mut().for_each(|it| it.versions = versions.clone()),
                _ => entry(group, name).versions = versions.clone(),
            }
        }
    }
}

/// Each line's first word and the rest.
fn lines(text: &str) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
    text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let mut words = line.split_whitespace();
        Some((words.next()?, words))
    })
}

fn enumerant(item: &str) -> Entry {
    let mut parts = item.split(['=', ':']);
    let name = parts.next().expect("a name").into();
    let value = parts.next().expect("a value");
    let value = value.strip_prefix("0x").map_or(value.parse(), |hex| u32::from_str_radix(hex, 16));
    let operands = parts.map(|kind| (kind.into(), "One".into())).collect();
    Entry { name, value: value.expect("a number"), operands, ..Entry::default() }
}

fn alias(item: &str) -> (&str, String) {
    if let Some((name, alias)) = item.split_once('=') {
        return (name, alias.into());
    }
    let (name, vendor) = item.split_once('~').expect("an alias");
    let stem = VENDORS.iter().find_map(|own| name.strip_suffix(own)).unwrap_or(name);
    (name, format!("{stem}{vendor}"))
}

/// The group of this name, which is added if it is new.
fn group<'a>(grammar: &'a mut Grammar, name: &str) -> &'a mut Group {
    if name == "Op" {
        return &mut grammar.core;
    }
    if let Some(set) = grammar.sets.iter_mut().find(|set| set.name == name) {
        return set;
    }
    let index = grammar.kinds.iter().position(|group| group.name == name).unwrap_or_else(|| {
        let is_mask = name.ends_with("Flags");
        grammar.kinds.push(Group { name: name.into(), is_mask, entries: Vec::new() });
        grammar.kinds.len() - 1
    });
    &mut grammar.kinds[index]
}

fn entry<'a>(group: &'a mut Group, name: &str) -> &'a mut Entry {
    let found = group.entries.iter_mut().find(|entry| entry.name == name);
    found.unwrap_or_else(|| panic!("the grammar has no {name}"))
}
