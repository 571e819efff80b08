//! Runs that can be stepped through: all that an invocation did, instruction by instruction.
//!
//! The machine is the one of every other run. Its program has a note after each of the module's
//! instructions, which a plain program lacks, so recording costs other runs nothing.

mod text;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use spvlab_ir::{Inst, Module};

pub use self::text::{Digits, number_text};
use crate::compute::Cell;
use crate::draw::shade_quad;
use crate::machine::{Machine, Tape, Tapes, Task};
use crate::program::{Content, Note, Program, Spelling, Time, reload};
use crate::world::{Place, World};
use crate::{Data, Error};

/// The most steps that a recorded run takes, over all its invocations.
pub const MAX_RECORDED_STEPS: u32 = 4_000_000;

/// A pixel of a square picture, from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pixel {
    pub at: [u32; 2],
    pub size: u32,
}

impl Pixel {
    /// Its fragment's number in its quad.
    pub fn invocation(self) -> u32 {
        self.at[0] % 2 + self.at[1] % 2 * 2
    }
}

/// Runs an entry point as [`run`](crate::run) does or, given a pixel, its quad as
/// [`pictures`](crate::pictures) does. Instructions are named by their place in the module's binary.
pub fn record(
    module: &Module,
    inputs: &Data,
    pixel: Option<Pixel>,
    invocations: Range<u32>,
) -> Result<Recorded, Error> {
    let max_steps = inputs.max_steps.unwrap_or(u32::MAX).min(MAX_RECORDED_STEPS);
    let inputs = &Data { max_steps: Some(max_steps), ..inputs.clone() };
    let module = reload(module)?;
    let program = Program::recorded(&module, &inputs.specialized()?, invocations)?;
    let (program, mut outcome, result) = match pixel {
        Some(pixel) => shade_quad(module, program, inputs, pixel)?,
        None => {
            let given = World::from_data(inputs)?;
            let entry = program.entry(inputs.entry_point.as_deref(), inputs.stage.as_deref())?;
            let task = Task::of(inputs, &program, entry, &given);
            let (outcome, result) = Machine::new(&program, task)?.run();
            (program, outcome, result)
        }
    };
    let tapes = std::mem::take(&mut outcome.tapes.tapes);
    let (count, is_cut) = (outcome.tapes.invocations, outcome.tapes.is_cut);
    let common = Arc::new(Common {
        notes: program.notes.unwrap_or_default().all,
        tapes: outcome.tapes,
        places: outcome.world.regions.iter().map(|region| region.place).collect(),
    });
    let recording = |(invocation, tape)| Recording { invocation, tape, common: common.clone() };
    Ok(Recorded {
        recordings: tapes.into_iter().map(recording).collect(),
        invocations: count,
        is_cut,
        error: result.err(),
        undefined_behaviour: outcome.fault.or(outcome.invalid_read),
    })
}

pub struct Recorded {
    /// Of the wanted invocations that ran, in order.
    pub recordings: Vec<Recording>,
    /// How many the dispatch has.
    pub invocations: u32,
    /// Whether they went on after [`MAX_MOMENTS`](crate::MAX_MOMENTS).
    pub is_cut: bool,
    /// What stopped the run early.
    pub error: Option<Error>,
    pub undefined_behaviour: Option<String>,
}

/// What one invocation did. A *moment* is one execution of an instruction, labels included, and
/// counts from 0. A call has two: as it starts, and when it has returned.
pub struct Recording {
    pub invocation: u32,
    tape: Tape,
    common: Arc<Common>,
}

struct Common {
    notes: Vec<Note>,
    tapes: Tapes,
    /// By region.
    places: Vec<Place>,
}

/// A call, or one iteration of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    /// The call, or the label of the loop's header.
    pub inst: Inst,
    /// From 0.
    pub iteration: u32,
    /// Tells it from every other of its run.
    pub number: u32,
    /// That of the level around it, or 0.
    pub parent: u32,
}

/// The invocations of a subgroup, as one of them sees them at some moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Company {
    pub invocations: Range<u32>,
    /// A bit for each that runs this instruction in the same calls and iterations.
    pub active: u32,
    /// Those of them that are only helpers.
    pub helpers: u32,
}

/// How the values of two moments compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    /// Also where they can't be compared, or the first is undefined.
    Same,
    /// The second leaves something undefined that the first defines.
    LessDefined,
    Different,
}

impl Recording {
    /// At least 1.
    pub fn moments(&self) -> usize {
        self.tape.moments.len()
    }

    pub fn inst(&self, moment: usize) -> Inst {
        self.note(moment).inst
    }

    /// Whether the instruction has yet to take effect: it is a terminator, or the start of a call.
    pub fn is_before(&self, moment: usize) -> bool {
        self.note(moment).time == Time::Before
    }

    /// The calls and iterations around a moment, innermost first.
    pub fn levels(&self, moment: usize) -> impl Iterator<Item = Level> {
        let level = |number: u32| {
            let scope = self.common.tapes.scopes[number.checked_sub(1)? as usize];
            let inst = self.common.notes[scope.note as usize].inst;
            Some(Level { inst, iteration: scope.iteration, number, parent: scope.parent })
        };
        std::iter::successors(level(self.tape.moments[moment].scope), move |it| level(it.parent))
    }

    /// It is known only for the first of the wanted invocations and its subgroup.
    pub fn company(&self, moment: usize) -> Company {
        let (tapes, moment) = (&self.common.tapes, self.tape.moments[moment]);
        let [first, count] = tapes.subgroup;
        let masks = tapes.company.get(&(moment.scope, moment.meeting));
        let [active, helpers] = masks.copied().unwrap_or_default();
        Company { invocations: first..first + count, active, helpers }
    }

    /// The instruction's result or, without one, the values that it was given. `name` names a variable.
    pub fn text(&self, moment: usize, digits: Digits, name: &dyn Fn(Inst) -> String) -> String {
        let values = self.values(moment).map(|it| self.common.spell(it, digits, name));
        Vec::from_iter(values).join(", ")
    }

    /// Each variable that is not in a buffer or in workgroup memory, with what it holds at a moment and
    /// the moment at which it was last written. The latest comes first.
    pub fn variables(
        &self,
        moment: usize,
        digits: Digits,
        name: &dyn Fn(Inst) -> String,
    ) -> impl Iterator<Item = (Inst, usize, String)> {
        let writes = &self.tape.writes;
        let mut seen = FxHashSet::default();
        let past = &writes[..writes.partition_point(|it| it.moment as usize <= moment)];
        past.iter().rev().filter(move |it| seen.insert(it.variable)).map(move |write| {
            let variable = &self.common.tapes.variables[&write.variable];
            let contents = (&*variable.spelling, &self.tape.cells[write.start as usize..]);
            (variable.inst, write.moment as usize, self.common.spell(contents, digits, name))
        })
    }

    /// Compares a moment with one of another module's run. Where a variable lies is no value of it.
    pub fn compare(&self, moment: usize, other: &Recording, other_moment: usize) -> Agreement {
        let contents = |recording: &Recording, moment| {
            let values = recording.values(moment);
            let cells = values.flat_map(|(it, cells)| it.cells.iter().map(|it| it.1).zip(cells));
            Vec::from_iter(cells.map(|(content, &cell)| (content, cell)))
        };
        let (old, new) = (contents(self, moment), contents(other, other_moment));
        if !old.iter().map(|it| it.0).eq(new.iter().map(|it| it.0)) {
            return Agreement::Same;
        }
        let compare = |(&(content, old), &(_, new)): (&(Content, Cell), &(Content, Cell))| {
            let places = [self.common.place_of(old), other.common.place_of(new)];
            let is_same = match (content, places) {
                (Content::Variable, _) | (Content::Address, [Some(Place::Workgroup { .. }), _]) => {
                    true
                }
                (Content::Number(number), _) => {
                    old.bits == new.bits || number.is_nan(old.bits) && number.is_nan(new.bits)
                }
                _ => old.bits == new.bits && places[0] == places[1],
            };
            match (old.is_undefined(), new.is_undefined()) {
                (false, true) => Agreement::LessDefined,
                (false, false) if !is_same => Agreement::Different,
                _ => Agreement::Same,
            }
        };
        old.iter().zip(&new).map(compare).max().unwrap_or(Agreement::Same)
    }

    fn note(&self, moment: usize) -> &Note {
        &self.common.notes[self.tape.moments[moment].note as usize]
    }

    /// Each with the tape's cells from its first on.
    fn values(&self, moment: usize) -> impl Iterator<Item = (&Spelling, &[Cell])> {
        let mut start = self.tape.moments[moment].start as usize;
        self.note(moment).values.iter().map(move |(register, spelling)| {
            let cells = &self.tape.cells[start..];
            start += spelling.cells.len().min(register.len as usize);
            (&**spelling, cells)
        })
    }
}

impl Common {
    fn place_of(&self, cell: Cell) -> Option<Place> {
        self.places.get(cell.region as usize).copied()
    }
}
