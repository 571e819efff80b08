//! Indexes rspirv's grammar, with the facts in `supplement/`, into static tables.

mod emit;
mod import;
mod supplement;

use std::{env, fs, io, path::Path};

/// An instruction or an enumerant.
#[derive(Default)]
struct Entry {
    name: String,
    value: u32,
    aliases: Vec<String>,
    /// Each operand's kind and quantifier, by name.
    operands: Vec<(String, String)>,
    capabilities: Vec<String>,
    extensions: Vec<String>,
    /// `1.3`, `1.0-1.3` or `none`, where the supplement gives it.
    versions: Option<String>,
}

/// The core instructions, an extended set or an enumerated operand kind.
#[derive(Default)]
struct Group {
    name: String,
    is_mask: bool,
    entries: Vec<Entry>,
}

struct Grammar {
    core: Group,
    sets: Vec<Group>,
    kinds: Vec<Group>,
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rerun-if-changed=supplement");

    let mut grammar = import::grammar();
    supplement::apply(&mut grammar);
    for group in grammar.sets.iter_mut().chain(&mut grammar.kinds).chain([&mut grammar.core]) {
        group.entries.sort_by_key(|entry| entry.value);
    }

    let directory = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&directory).join("kind.rs"), emit::kind_enum(&grammar))?;
    fs::write(Path::new(&directory).join("tables.rs"), emit::tables(&grammar))
}
