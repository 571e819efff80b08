//! Times each feature beside its peer in SPIRV-Tools, and prints Markdown tables.
//!
//! Usage: `bench PATH-TO-SPVLAB [--tuning] [--shaders=FOLDER] [SECTION]...`. The figures are those of
//! the held-out half of the shaders, or with `--tuning` of the other half. `--shaders` takes a folder's
//! binaries in place of the corpus. `docs/performance.md` has the method.

mod check;
mod command;
mod inputs;
mod library;
mod reduce;
mod size;

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};

use spvlab_tests::Khronos;
use spvlab_tests::process::build_tool;

use inputs::{Input, Set};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Section = fn(&Bench) -> Result<()>;

const SECTIONS: [(&str, Section); 8] = [
    ("inputs", inputs::describe),
    ("library", library::run),
    ("command", command::run),
    ("batch", command::run_batch),
    ("proof", check::run_proofs),
    ("check", check::run),
    ("reduce", reduce::run),
    ("size", size::run),
];

struct Bench {
    spvlab: PathBuf,
    tools: &'static Khronos,
    /// `tools/peer-time.cpp`, built.
    peer: PathBuf,
    inputs: Vec<Input>,
    /// The half of the shaders that is reported.
    half: Set,
    scratch: tempfile::TempDir,
}

fn main() -> Result<()> {
    let names = SECTIONS.map(|(name, _)| name);
    let usage = format!(
        "usage: bench PATH-TO-SPVLAB [--tuning] [--shaders=FOLDER] [{}]...",
        names.join(" | ")
    );
    let mut arguments = env::args().skip(1);
    let spvlab = arguments.next().ok_or(usage.as_str())?.into();
    let (flags, chosen): (Vec<_>, Vec<_>) = arguments.partition(|it| it.starts_with("--"));
    let folder = flags.iter().find_map(|it| it.strip_prefix("--shaders=")).map(Path::new);
    let is_tuning = flags.iter().any(|it| it == "--tuning");
    let known_flags = usize::from(folder.is_some()) + usize::from(is_tuning);
    if flags.len() > known_flags || !chosen.iter().all(|name| names.contains(&name.as_str())) {
        return Err(usage.into());
    }

    let tools = Khronos::find().ok_or("SPIRV-Tools is missing")?;
    let bench = Bench {
        spvlab,
        tools,
        peer: build_tool("peer-time.cpp", &["SPIRV-Tools-opt", "SPIRV-Tools"])?,
        inputs: inputs::prepare(tools, folder)?,
        half: if is_tuning { Set::Tuning } else { Set::HeldOut },
        scratch: tempfile::tempdir()?,
    };
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|it| it == name);
    SECTIONS.iter().filter(|(name, _)| is_chosen(name)).try_for_each(|(_, run)| run(&bench))
}

impl Bench {
    fn set(&self, set: Set) -> Vec<&Input> {
        self.inputs.iter().filter(|input| input.set == set).collect()
    }

    /// Every `stride`th shader of the half as one row, then a row for each large module.
    fn rows(&self, stride: usize) -> Vec<(String, Vec<&Input>)> {
        let shaders = self.set(self.half).into_iter().step_by(stride).collect();
        let large = self.set(Set::Large).into_iter().map(|it| (format!("`{}`", it.name), vec![it]));
        [(format!("{} shaders", self.half.name()), shaders)].into_iter().chain(large).collect()
    }
}
