//! Runs a program's invocations against a world.
//!
//! An invocation runs alone until it ends or needs others: at a barrier, a derivative or a subgroup
//! operation. So the order of memory accesses does not depend on the shape of the control flow,
//! which an optimizer is free to change.

mod collective;
mod endless;
mod hazards;
mod memory;
mod opaque;
mod picture;
mod ports;
mod races;
mod recorder;
mod step;
mod watch;
mod words;

pub use hazards::{Hazards, Protection, RaceAt};
pub use opaque::{OpaqueResult, RecordedEffect};
pub use picture::{Canvas, FRAG_COORD, bits_of};
pub use races::{Separation, Spot};
pub use recorder::{MAX_MOMENTS, Tape, Tapes};
pub use watch::{Compared, Operands};

use std::cmp::Ordering;
use std::ops::Range;

use rustc_hash::FxHashMap;
use spvlab_ir::spirv::ExecutionModel;

use crate::compute::{Cell, Definedness, Probe, Registers};
use crate::program::{Entry, Instruction, Program};
use crate::scene::Scenery;
use crate::world::{Address, Generator, Word, World};
use crate::{Data, Error, MAX_SCALARS, MAX_STEPS, Overlap, Words};
use races::RaceDetector;
use watch::Meetings;

pub const SUBGROUP_SIZE: u32 = 32;

const MAX_INVOCATIONS: u32 = 1 << 16;

const MAX_BATCH: u32 = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Notes undefined behaviour and goes on.
    Run,
    /// Stops at undefined behaviour, and hides whatever else may rightly differ.
    Compare,
    Draw(Canvas),
}

/// What to run, and how.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub entry: &'a Entry,
    pub dispatch: Dispatch,
    pub given: &'a World,
    pub overlaps: &'a [Overlap],
    /// See [`Data::results`].
    pub results: &'a [Words],
    /// Makes the values that races decide undefined. So are all loads from these spots, which are
    /// sorted: an earlier run has shown that a racing store may follow.
    pub racy: Option<&'a [Spot]>,
    pub generator: Generator<'a>,
    pub mode: Mode,
    pub max_steps: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Dispatch {
    pub first: [u32; 3],
    pub count: [u32; 3],
    /// See [`Data::invocations`].
    pub part: Option<[u32; 2]>,
    /// See [`Data::batch`].
    pub batch: u32,
    /// See [`Data::helpers`].
    pub helpers: u32,
    /// See [`Data::workgroup_memory`].
    pub workgroup_memory: Option<u32>,
}

impl Dispatch {
    pub const SINGLE: Dispatch = Dispatch {
        first: [0; 3],
        count: [1; 3],
        part: None,
        batch: 1,
        helpers: 0,
        workgroup_memory: None,
    };

    /// Leaves out what does not apply to an entry point. Patches run as workgroups do.
    fn fitted_to(self, entry: &Entry) -> Dispatch {
        match entry.stage {
            _ if entry.has_workgroups() => Dispatch { batch: 1, helpers: 0, ..self },
            Some(ExecutionModel::Fragment) => {
                Dispatch { batch: self.batch, helpers: self.helpers, ..Dispatch::SINGLE }
            }
            Some(ExecutionModel::TessellationControl) => {
                Dispatch { count: [self.batch, 1, 1], batch: self.batch, ..Dispatch::SINGLE }
            }
            _ => Dispatch { batch: self.batch, ..Dispatch::SINGLE },
        }
    }
}

impl<'a> Task<'a> {
    /// A run as the user's inputs describe it. `given` holds their words.
    pub fn of(inputs: &'a Data, program: &Program, entry: &'a Entry, given: &'a World) -> Self {
        let dispatch = Dispatch {
            first: inputs.first_workgroup.unwrap_or([0; 3]),
            count: inputs.workgroups.unwrap_or([1; 3]),
            part: inputs.invocations,
            batch: inputs.batch.unwrap_or(1),
            helpers: inputs.helpers.unwrap_or(0),
            workgroup_memory: inputs.workgroup_memory,
        };
        let max_steps = inputs.max_steps.map_or(MAX_STEPS, u64::from);
        Task {
            entry,
            dispatch,
            given,
            overlaps: &inputs.overlaps,
            results: &inputs.results,
            // Otherwise each invocation runs whole between barriers, which settles every race.
            racy: program.interleaves.then_some(&[]),
            generator: Generator::new(inputs.seed),
            mode: Mode::Run,
            max_steps,
        }
    }
}

/// What a run leaves behind.
#[derive(Default)]
pub struct Outcome {
    pub world: World,
    /// By invocation, and then in order.
    pub effects: Vec<RecordedEffect>,
    pub executed: u64,
    pub steps: u64,
    /// For each edge of the program, whether it was taken.
    pub taken: Vec<bool>,
    /// The first undefined behaviour.
    pub fault: Option<String>,
    /// The first read out of bounds. It gives an undefined value and stops nothing.
    pub invalid_read: Option<String>,
    /// In a comparison, the first branch on the result of a function outside its domain. The run goes
    /// on, since a fault may lie behind it.
    pub branch_outside_domain: Option<String>,
    /// For each comparison of the program.
    pub compared: Vec<Compared>,
    /// The first results of instructions that are not modelled, if the program has comparisons.
    pub results: Vec<OpaqueResult>,
    pub hazards: Hazards,
    /// Empty unless the program is recorded.
    pub tapes: Tapes,
}

pub struct Machine<'a> {
    program: &'a Program,
    task: Task<'a>,
    registers: Registers,
    workgroup_words: FxHashMap<Address, Word>,
    /// The invocations of the workgroup. The running one is taken out, into `current`.
    invocations: Vec<Invocation>,
    current: Invocation,
    /// How many a whole workgroup has, or a whole batch.
    size: u32,
    detector: RaceDetector,
    /// The number that the detector gave to each shared cell.
    cell_histories: FxHashMap<u32, u32>,
    meetings: Meetings,
    /// The trips after which an invocation next looks ahead for an endless loop.
    next_lookahead: u32,
    /// The scalars that effects hold.
    recorded: usize,
    scratch: Vec<Cell>,
    probe: Option<&'a mut dyn Probe>,
    scenery: Option<&'a Scenery>,
    outcome: Outcome,
}

#[derive(Clone, Default)]
struct Invocation {
    /// Counts over all workgroups.
    number: u32,
    /// Counts among the subgroups that run.
    subgroup: u16,
    /// The next instruction, or the one that it waits at.
    position: usize,
    state: State,
    /// The calls and loops that it is in, outermost first.
    nesting: Vec<Enclosing>,
    is_helper: bool,
    is_interlocked: bool,
    /// That of the way that it took. A picture marks all its outputs with this.
    path: Definedness,
    /// How many control and memory barriers it has come to. A call of other shaders counts as one.
    barriers: u32,
    /// Of all its loops together. Only an instrumented program counts them.
    trips: u32,
    effects: u32,
    emitted: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Ready,
    AwaitsSubgroup,
    AwaitsWorkgroup,
    Done,
}

/// A call or a loop that an invocation is in.
#[derive(Clone, Copy)]
struct Enclosing {
    position: usize,
    iteration: u32,
    /// Where a loop's code ends. A call has none.
    end: Option<u32>,
}

impl Invocation {
    /// Orders invocations by progress: by their calls and loop iterations from the outside in, and
    /// then by position. Those that are equal execute an instruction together.
    fn compare(&self, other: &Invocation) -> Ordering {
        fn path(invocation: &Invocation) -> impl Iterator<Item = (usize, u32)> {
            let levels = invocation.nesting.iter().map(|level| (level.position, level.iteration));
            levels.chain([(invocation.position, 0)])
        }
        path(self).cmp(path(other))
    }
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, task: Task<'a>) -> Result<Self, Error> {
        let Task { entry, given, .. } = task;
        let (dispatch, size) = (task.dispatch.fitted_to(entry), entry.invocations());
        if !(1..=MAX_INVOCATIONS).contains(&size) {
            return Err(Error::Unsupported(format!("workgroups of {:?}", entry.size)));
        }
        if !(1..=MAX_BATCH).contains(&dispatch.batch) {
            return Err(Error::Inputs(format!("\"batch\" must be from 1 to {MAX_BATCH}")));
        }
        let is_patch = entry.stage == Some(ExecutionModel::TessellationControl);
        let size = if is_patch { size } else { size * dispatch.batch };
        let [first, count] = dispatch.part.unwrap_or([0, size]);
        if count == 0 || first.saturating_add(count) > size {
            return Err(Error::Inputs(format!(
                "\"invocations\" must be some of the workgroup's {size}"
            )));
        }
        let frame = u64::from(program.slots - program.constants.shared);
        let cells = u64::from(program.constants.shared) + frame * u64::from(count);
        if cells > MAX_SCALARS as u64 {
            return Err(Error::Memory);
        }
        if cells / 16 > task.max_steps {
            return Err(Error::Steps(task.max_steps));
        }
        let mut detector = RaceDetector::default();
        let is_alone = count == 1 && dispatch.count == [1; 3];
        detector.is_on = !is_alone && (program.is_instrumented || task.racy.is_some());
        detector.lists_races = detector.is_on && program.is_instrumented;
        let compared = vec![Compared::default(); program.comparisons.len()];
        let mut registers = program.constants.clone();
        registers.cells.resize(cells as usize, Cell::UNDEFINED);
        let (world, taken) = (World::new(&program.world, given), vec![false; program.edges.len()]);
        Ok(Machine {
            program,
            task: Task { dispatch, ..task },
            registers,
            workgroup_words: FxHashMap::default(),
            invocations: (0..count).map(|_| Invocation::default()).collect(),
            current: Invocation::default(),
            size,
            detector,
            cell_histories: FxHashMap::default(),
            meetings: Meetings::default(),
            next_lookahead: endless::FIRST_LOOKAHEAD,
            recorded: 0,
            scratch: Vec::new(),
            probe: None,
            scenery: None,
            outcome: Outcome { world, taken, compared, steps: cells / 16, ..Outcome::default() },
        })
    }

    pub fn with_probe(self, probe: &'a mut dyn Probe) -> Self {
        // The probe would take a lookahead's operations for those of the run.
        Machine { probe: Some(probe), next_lookahead: u32::MAX, ..self }
    }

    /// Runs the workgroups one after another. What was done stays, even if the run fails.
    pub fn run(mut self) -> (Outcome, Result<(), Error>) {
        let total = self.task.dispatch.count.into_iter().fold(1, u32::saturating_mul);
        let result = (0..total).try_for_each(|ordinal| self.run_group(ordinal));
        self.outcome.effects.sort_by_key(|effect| effect.invocation);
        self.list_races();
        (self.outcome, result)
    }

    fn run_group(&mut self, ordinal: u32) -> Result<(), Error> {
        let (count, shared) = (self.invocations.len(), &self.program.constants.cells);
        self.registers.cells[..shared.len()].copy_from_slice(shared);
        if let Some(probe) = &mut self.probe {
            probe.start(&mut self.registers);
        }
        self.spend(shared.len() as u64 / 16)?;
        self.workgroup_words.clear();
        self.cell_histories.clear();
        self.detector.start_workgroup(count.div_ceil(SUBGROUP_SIZE as usize));
        for index in 0..count {
            let mut nesting = std::mem::take(&mut self.invocations[index].nesting);
            nesting.clear();
            let local = self.task.dispatch.part.map_or(0, |[first, _]| first) + index as u32;
            let number = ordinal.wrapping_mul(self.size).wrapping_add(local);
            let subgroup = (index / SUBGROUP_SIZE as usize) as u16;
            let is_helper = self.task.dispatch.helpers.unbounded_shr(local) & 1 == 1;
            // A helper is there for the others' derivatives, and has no effect of its own.
            let is_idle = is_helper
                && !self.program.interleaves
                && !self.program.asks_for_helpers(self.task.entry);
            let state = if is_idle { State::Done } else { State::Ready };
            self.invocations[index] =
                Invocation { number, subgroup, nesting, is_helper, state, ..Invocation::default() };
            self.with(index, |machine| machine.start(ordinal, local))?;
        }
        loop {
            for first in (0..count).step_by(SUBGROUP_SIZE as usize) {
                self.run_subgroup(first..count.min(first + SUBGROUP_SIZE as usize))?;
            }
            let Some(waiting) = self.invocations.iter().find(|it| it.state != State::Done) else {
                if self.program.needs_groups {
                    self.end_meetings();
                }
                return (0..count).try_for_each(|index| self.with(index, Machine::end));
            };
            if let Instruction::Barrier(barrier) = self.program.code[waiting.position] {
                self.detector.pass(barrier, 0);
            }
            self.spend(count as u64 / 4)?;
            for invocation in self.invocations.iter_mut().filter(|it| it.state != State::Done) {
                (invocation.state, invocation.position) = (State::Ready, invocation.position + 1);
            }
        }
    }

    /// Runs until each invocation is done, or waits for the whole workgroup.
    fn run_subgroup(&mut self, members: Range<usize>) -> Result<(), Error> {
        loop {
            for index in members.clone() {
                if self.invocations[index].state == State::Ready {
                    self.with(index, Machine::resume)?;
                }
            }
            let subgroup = &self.invocations[members.clone()];
            let waits = |invocation: &&Invocation| invocation.state == State::AwaitsSubgroup;
            // Those furthest behind go first, since they may yet join the others.
            let Some(last) = subgroup.iter().filter(waits).min_by(|one, other| one.compare(other))
            else {
                return Ok(());
            };
            let together =
                (0..).zip(subgroup).filter(|(_, it)| waits(it) && it.compare(last).is_eq());
            let active = together.fold(0, |mask, (lane, _)| mask | 1 << lane);
            let work = (members.len() * (1 + last.nesting.len()) / 4) as u64;
            match &self.program.code[last.position] {
                Instruction::Collective(collective) => {
                    self.collect(collective, members.start, active)
                }
                &Instruction::Barrier(barrier) => self.detector.pass(barrier, last.subgroup.into()),
                _ => {}
            }
            self.spend(work)?;
            for lane in collective::lanes(active) {
                let invocation = &mut self.invocations[members.start + lane as usize];
                (invocation.state, invocation.position) = (State::Ready, invocation.position + 1);
            }
        }
    }

    /// Does some work as one of the invocations.
    fn with(
        &mut self,
        index: usize,
        work: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.select_frame(index);
        std::mem::swap(&mut self.current, &mut self.invocations[index]);
        let result = work(self);
        std::mem::swap(&mut self.current, &mut self.invocations[index]);
        result
    }

    fn select_frame(&mut self, index: usize) {
        self.registers.base = index * (self.program.slots - self.registers.shared) as usize;
    }

    #[inline]
    fn spend(&mut self, steps: u64) -> Result<(), Error> {
        self.outcome.steps += steps;
        let limit = self.task.max_steps;
        if self.outcome.steps > limit { Err(Error::Steps(limit)) } else { Ok(()) }
    }

    /// Notes undefined behaviour of the current instruction.
    #[cold]
    fn fault(&mut self, what: &str) -> Result<(), Error> {
        self.current.path = Definedness::Undefined;
        let describe = || format!("{what} {}", self.program.locate(self.current.position));
        let fault = self.outcome.fault.get_or_insert_with(describe);
        if self.task.mode == Mode::Compare { Err(Error::Undefined(fault.clone())) } else { Ok(()) }
    }
}
