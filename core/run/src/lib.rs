//! Interprets SPIR-V modules, and checks that two behave the same.
//!
//! - [`run`] executes one entry point on given or generated inputs.
//! - [`check`] compares two modules on many generated inputs. A [`Baseline`] compares many with one.
//! - [`record`] keeps all that an invocation does, for a debugger.
//! - [`fields`] shows inputs and outputs under their names and declared types.
//! - [`draw`] renders a fragment shader, and [`pictures`] compares every output of two.
//!   [`plausible_inputs`] gives them a [`scene`] to show.
//!
//! A module is first lowered to a compact `Program`. A `Machine` runs that against a `World`, which
//! holds all that the shader shares with the outside, keyed by interface and never by id. Steps and
//! memory are bounded, and any module, valid or not, ends in a result or an [`Error`].

mod check;
mod compute;
mod data;
mod draw;
pub mod fields;
mod machine;
mod program;
mod recording;
pub mod scene;
mod world;

pub use check::{
    Baseline, Coverage, Difference, DifferenceKind, Effort, Gap, InterfaceComparison, Verdict,
    check, drops_output,
};
pub use data::{Data, Overlap, SideEffect, Words};
pub use draw::{Image, LargestError, Layer, Pictures, SceneParts, can_draw, draw};
pub use draw::{carry_inputs, pictures, plausible_inputs, scene_parts};
pub use machine::MAX_MOMENTS;
pub use recording::{Agreement, Company, Digits, Level, Pixel, Recorded, Recording};
pub use recording::{MAX_RECORDED_STEPS, number_text, record};
pub use world::Binding;

use serde::{Deserialize, Serialize};
use spvlab_ir::Module;

use crate::machine::{Machine, Outcome, Task};
use crate::program::Program;
use crate::world::World;

/// The steps that [`run`] and [`draw`] may take by default. A step is about one instruction.
pub const MAX_STEPS: u64 = 100_000_000;

/// The most scalars that a run may hold in registers and variables, and again in buffers.
pub const MAX_SCALARS: usize = 1 << 22;

/// Runs an entry point: one workgroup, one quad of fragments, one patch or else one invocation.
pub fn run(module: &Module, inputs: &Data) -> Result<Run, Error> {
    let given = World::from_data(inputs)?;
    let (outcome, result) = execute(module, inputs, &given)?;
    result?;
    let synchronization = outcome.hazards.synchronization.iter().map(SideEffect::from);
    Ok(Run {
        inputs: world::inputs(inputs, &[&given, &outcome.world]),
        outputs: Data {
            effects: outcome.effects.iter().map(SideEffect::from).chain(synchronization).collect(),
            ..world::outputs(&given, &outcome.world)
        },
        executed: outcome.executed,
        undefined_behaviour: outcome.fault.or(outcome.invalid_read),
    })
}

/// Gives what was done, even if the run failed on the way.
fn execute(
    module: &Module,
    settings: &Data,
    given: &World,
) -> Result<(Outcome, Result<(), Error>), Error> {
    let lower = if settings.hazards { Program::instrumented } else { Program::new };
    let program = lower(&program::reload(module)?, &settings.specialized()?)?;
    let entry = program.entry(settings.entry_point.as_deref(), settings.stage.as_deref())?;
    let task = Task::of(settings, &program, entry, given);
    let (mut outcome, result) = Machine::new(&program, task)?.run();
    outcome.fault = outcome.fault.take().or_else(|| outcome.hazards.first(&program));
    Ok((outcome, result))
}

/// The first entry point with this name and this stage, where they are given, as [`run`] chooses it.
pub fn entry_point(
    module: &Module,
    name: Option<&str>,
    stage: Option<&str>,
) -> Result<EntryPoint, Error> {
    let program = Program::new(&program::reload(module)?, &[])?;
    let entry = program.entry(name, stage)?;
    let is_alone = program.entries.len() == 1;
    Ok(EntryPoint { name: entry.name.clone(), stage: entry.stage_name(), is_alone })
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    pub name: String,
    pub stage: &'static str,
    /// Whether the module has no other.
    pub is_alone: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// What was given, with the generated words that were read. It repeats the run, and can be
    /// edited or given to another module.
    pub inputs: Data,
    pub outputs: Data,
    /// Instructions executed by all invocations, without labels, merges and debug instructions.
    pub executed: u64,
    /// The first thing done that the specification forbids. The run went on as a device might.
    pub undefined_behaviour: Option<String>,
}

/// Why a run gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the module is not valid: {0}")]
    Invalid(String),
    #[error("the interpreter does not support {0}")]
    Unsupported(String),
    #[error("{0}")]
    Inputs(String),
    #[error("the module has no entry point or exported function")]
    NoEntryPoint,
    #[error("the run did not end within {0} steps")]
    Steps(u64),
    /// Only a run that looks for [hazards](Data::hazards) can tell.
    #[error("the run did not end: {}", describe_loop(*block, awaited.as_deref()))]
    Endless {
        /// The number of the loop header's label.
        block: u32,
        /// The memory through which another invocation could end the loop.
        awaited: Option<String>,
    },
    #[error("the run needs memory for more than {MAX_SCALARS} scalars")]
    Memory,
    /// Only comparisons stop for this.
    #[error("undefined behaviour: {0}")]
    Undefined(String),
}

fn describe_loop(block: u32, awaited: Option<&str>) -> String {
    match awaited {
        Some(memory) => format!("the loop at block %{block} waits for a store to {memory}"),
        None => format!("all that decides the branches of the loop at block %{block} repeats"),
    }
}
