//! The modules, split into halves and written to `target/bench` for every benchmark to read.

use std::fs;
use std::path::{Path, PathBuf};

use spvlab::grammar::{bytes_from_words, instructions, words_from_bytes};
use spvlab_tests::figures::{Table, geometric_mean};
use spvlab_tests::generator::generate;
use spvlab_tests::{Khronos, VULKAN, corpus, map_all, project_root};

use crate::{Bench, Result};

pub struct Input {
    pub name: String,
    pub set: Set,
    pub words: Vec<u32>,
    /// As `spirv-dis` prints it.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Set {
    HeldOut,
    Tuning,
    Large,
}

pub fn prepare(tools: &Khronos, folder: Option<&Path>) -> Result<Vec<Input>> {
    let mut modules = match corpus::cases(&["shaders", "large"]) {
        _ if let Some(folder) = folder => binaries_in(folder)?,
        Some(cases) => map_all(&cases, |case| {
            let name = case.path.file_stem().unwrap_or_default().display().to_string();
            let set = if case.name.starts_with("large/") { Set::Large } else { Set::of(&name) };
            (name, set, case.words(tools))
        }),
        None => {
            println!("Without the corpus, this times the page's examples and generated programs.");
            own_modules(tools)?
        }
    };
    modules.sort_by_key(|(_, set, words)| (*set == Set::Large).then_some(words.len()));
    let texts = map_all(&modules, |(.., words)| tools.disassemble(words, &[]));

    for folder in Set::ALL.map(Set::folder) {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(folder)?;
    }
    let write = |((name, set, words), text): (_, std::result::Result<String, String>)| {
        let input = Input { name, set, words, text: text? };
        fs::write(input.path("spv"), bytes_from_words(&input.words))?;
        fs::write(input.path("spvasm"), &input.text)?;
        Ok(input)
    };
    modules.into_iter().zip(texts).map(write).collect()
}

fn binaries_in(folder: &Path) -> Result<Vec<(String, Set, Vec<u32>)>> {
    let mut modules = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "spv") {
            let name = path.file_stem().unwrap_or_default().display().to_string();
            modules.push((name.clone(), Set::of(&name), words_from_bytes(&fs::read(path)?)?));
        }
    }
    Ok(modules)
}

fn own_modules(tools: &Khronos) -> Result<Vec<(String, Set, Vec<u32>)>> {
    let mut small =
        Vec::from_iter((0..100).map(|seed| (format!("seed-{seed}"), generate(seed, 40))));
    for entry in fs::read_dir(project_root().join("www/examples"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "spvasm") {
            let stem = path.file_stem().unwrap_or_default().display();
            small.push((format!("example-{stem}"), fs::read_to_string(&path)?));
        }
    }
    let small = small.into_iter().map(|(name, text)| (Set::of(&name), name, text));
    let large =
        [300, 3000].map(|size| (Set::Large, format!("generated-{size}"), generate(0, size)));
    let assemble = |(set, name, text): (_, _, String)| {
        Ok((name, set, tools.assemble(&text, &["--target-env", VULKAN])?))
    };
    small.chain(large).map(assemble).collect()
}

pub fn describe(bench: &Bench) -> Result<()> {
    let table = Table::new("Inputs", 1, ["Modules", "Count", "Instructions"]);
    for (label, inputs) in bench.rows(1) {
        let mean = geometric_mean(inputs.iter().map(|it| instructions(&it.words).count() as f64));
        table.row([&label, &inputs.len(), &mean.round()]);
    }
    Ok(())
}

impl Input {
    pub fn path(&self, extension: &str) -> PathBuf {
        self.set.folder().join(format!("{}.{extension}", self.name))
    }

    /// The compiler or test suite that it comes from.
    pub fn source(&self) -> &str {
        self.name.split('-').next().unwrap_or_default()
    }
}

impl Set {
    const ALL: [Set; 3] = [Set::HeldOut, Set::Tuning, Set::Large];

    /// The half goes by the FNV-1a hash of the name, so that nobody chooses it.
    fn of(name: &str) -> Set {
        let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let mixed = name.bytes().fold(0x811c_9dc5, step).wrapping_mul(0x9e37_79b1);
        if mixed >> 31 == 1 { Set::HeldOut } else { Set::Tuning }
    }

    pub fn name(self) -> &'static str {
        match self {
            Set::HeldOut => "held-out",
            Set::Tuning => "tuning",
            Set::Large => "large",
        }
    }

    fn folder(self) -> PathBuf {
        project_root().join("target/bench").join(self.name())
    }
}
