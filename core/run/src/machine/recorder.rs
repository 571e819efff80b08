//! Writes down what invocations do, at each note of a recorded program.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spvlab_ir::Op;

use super::{Machine, SUBGROUP_SIZE};
use crate::compute::Cell;
use crate::program::{Instruction, Notes, Variable};

/// The most instructions that a recording holds, over all its invocations.
pub const MAX_MOMENTS: usize = 200_000;
/// Keeping this many scalars counts as one more.
const CELLS_PER_MOMENT: usize = 16;

#[derive(Default)]
pub struct Tapes {
    /// By the invocation's number.
    pub tapes: BTreeMap<u32, Tape>,
    pub is_cut: bool,
    /// How many invocations the whole dispatch has.
    pub invocations: u32,
    /// The first number and the size of the first wanted invocation's subgroup.
    pub subgroup: [u32; 2],
    /// A tree. A scope's number is one more than its index, and 0 is the entry point's body.
    pub scopes: Vec<Scope>,
    scope_numbers: FxHashMap<Scope, u32>,
    /// The lanes of that subgroup that come to a note in a scope, and those that do as helpers.
    pub company: FxHashMap<(u32, u32), [u32; 2]>,
    /// By the first of their cells.
    pub variables: FxHashMap<u32, Variable>,
    moments: usize,
}

/// One call, or one iteration of a loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope {
    pub parent: u32,
    /// That of the call, or of the loop header's label.
    pub note: u32,
    pub iteration: u32,
}

#[derive(Default)]
pub struct Tape {
    pub moments: Vec<Moment>,
    pub writes: Vec<Write>,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Copy)]
pub struct Moment {
    pub note: u32,
    pub scope: u32,
    /// The latest note at which the invocation's company may have changed.
    pub meeting: u32,
    /// Where its values start among the tape's cells.
    pub start: u32,
}

/// What a variable holds from a moment on.
#[derive(Clone, Copy)]
pub struct Write {
    pub moment: u32,
    /// A key of [`Tapes::variables`].
    pub variable: u32,
    pub start: u32,
}

impl Machine<'_> {
    #[cold]
    pub(super) fn take_note(&mut self, index: u32) {
        let Some(notes) = &self.program.notes else { return };
        let (note, number) = (&notes.all[index as usize], self.current.number);
        let [first, count] = self.subgroup_of_current();
        let is_company = (first..first + count).contains(&notes.wanted.start);
        let is_wanted = notes.wanted.contains(&number);
        let groups = self.task.dispatch.count.into_iter();
        self.outcome.tapes.invocations = groups.fold(self.size, u32::saturating_mul);
        if !is_company && !is_wanted {
            return;
        }

        let is_meeting = matches!(
            note.op,
            Op::Label
                | Op::FunctionCall
                | Op::FunctionPointerCallINTEL
                | Op::DemoteToHelperInvocation
        );
        let scope = is_meeting.then(|| self.scope());
        if let Some(scope) = scope.filter(|_| is_company) {
            let (tapes, lane) = (&mut self.outcome.tapes, 1 << (number - first));
            tapes.subgroup = [first, count];
            let [here, helpers] = tapes.company.entry((scope, index)).or_default();
            *here |= lane;
            *helpers |= if self.current.is_helper { lane } else { 0 };
        }
        if is_wanted {
            self.outcome.tapes.is_cut |= self.outcome.tapes.moments >= MAX_MOMENTS;
            if !self.outcome.tapes.is_cut {
                self.add_moment(notes, index, scope);
            }
        }
    }

    /// Without a scope, the moment is in that of the one before.
    fn add_moment(&mut self, notes: &Notes, index: u32, scope: Option<u32>) {
        let (note, registers) = (&notes.all[index as usize], &self.registers);
        let Tapes { tapes, variables, moments, .. } = &mut self.outcome.tapes;
        let tape = tapes.entry(self.current.number).or_default();
        let last = tape.moments.last();
        let globals = notes.globals.iter().filter(|_| last.is_none());
        let declared = Vec::from_iter(globals.chain(&note.declared));
        let (scope, meeting) = match (scope, last) {
            (None, Some(last)) => (last.scope, last.meeting),
            _ => (scope.unwrap_or(0), index),
        };
        let moment = tape.moments.len() as u32;
        tape.moments.push(Moment { note: index, scope, meeting, start: tape.cells.len() as u32 });
        let held = tape.cells.len();
        for (register, spelling) in &note.values {
            tape.cells.extend(registers.get(*register).iter().take(spelling.cells.len()));
        }

        variables.extend(declared.iter().map(|&it| (registers[it.pointer].region, it.clone())));
        let pointers = declared.iter().map(|it| it.pointer).chain(note.written.iter().copied());
        for variable in pointers.map(|pointer| registers[pointer].region) {
            let Some(Variable { spelling, .. }) = variables.get(&variable) else { continue };
            tape.writes.push(Write { moment, variable, start: tape.cells.len() as u32 });
            let contents = registers.cells.iter().skip(variable as usize);
            tape.cells.extend(contents.take(spelling.cells.len()));
        }
        *moments += 1 + (tape.cells.len() - held) / CELLS_PER_MOMENT;
    }

    /// The number of its first invocation, and how many it has.
    fn subgroup_of_current(&self) -> [u32; 2] {
        let skipped = u32::from(self.current.subgroup) * SUBGROUP_SIZE;
        let start = self.task.dispatch.part.map_or(0, |[first, _]| first) + skipped;
        let group = self.current.number - self.current.number % self.size;
        [group + start, SUBGROUP_SIZE.min(self.invocations.len() as u32 - skipped)]
    }

    /// The calls and iterations that the current invocation is in.
    fn scope(&mut self) -> u32 {
        self.leave_loops();
        let Tapes { scopes, scope_numbers, .. } = &mut self.outcome.tapes;
        self.current.nesting.iter().fold(0, |parent, level| {
            // A call and the start of a loop are both followed by their notes.
            let note = self.program.code[level.position..].iter().find_map(|it| match it {
                Instruction::Note(index) => Some(*index),
                _ => None,
            });
            let scope = Scope { parent, note: note.unwrap_or(0), iteration: level.iteration };
            *scope_numbers.entry(scope).or_insert_with(|| {
                scopes.push(scope);
                scopes.len() as u32
            })
        })
    }
}
