//! What a program that is to be recorded has beside its code: a note for each of the module's
//! instructions, which says where its values are and how they are written.

use std::ops::Range;
use std::sync::Arc;

use spvlab_ir::{Inst, InstWords, Module, Op, Type};

use super::layout::Form;
use super::{Element, Instruction, Lowering, Program, Space};
use crate::Error;
use crate::compute::{Register, Slot};
use crate::fields::Number;

/// Of a larger value, only the first scalars are kept.
pub const MAX_RECORDED_SCALARS: usize = 64;

#[derive(Default)]
pub struct Notes {
    /// The numbers of the invocations to record.
    pub wanted: Range<u32>,
    pub all: Vec<Note>,
    /// The variables that live in cells, and are declared outside functions.
    pub globals: Vec<Variable>,
}

pub struct Note {
    pub inst: Inst,
    pub op: Op,
    pub time: Time,
    /// Its result or, if it has none yet, the values that it is given.
    pub values: Vec<(Register, Arc<Spelling>)>,
    /// Its pointers to variables that it may write.
    pub written: Vec<Slot>,
    pub declared: Option<Variable>,
}

/// When a note is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Time {
    After,
    /// For a terminator, which does not come back, and for the start of a call.
    Before,
}

#[derive(Clone)]
pub struct Variable {
    pub inst: Inst,
    pub pointer: Slot,
    pub spelling: Arc<Spelling>,
}

/// How the cells of a type are written: each with the punctuation before it, and then the rest.
#[derive(Default)]
pub struct Spelling {
    pub cells: Vec<(String, Content)>,
    pub end: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Number(Number),
    /// A pointer to a variable in cells.
    Variable,
    /// A pointer to any other memory.
    Address,
    Resource,
}

impl Program {
    /// The same as [`Program::new`], with the notes that record some invocations.
    pub fn recorded(
        module: &Module,
        specialized: &[(u32, u64)],
        wanted: Range<u32>,
    ) -> Result<Program, Error> {
        let notes = Some(Notes { wanted, ..Notes::default() });
        let mut lowering =
            Lowering::onto(Program { notes, ..Program::default() }, module, specialized)?;
        let globals = module.section(spvlab_ir::Section::Globals).filter(|&it| module.is_used(it));
        let globals = Vec::from_iter(globals.filter_map(|it| {
            lowering.storage[it]?;
            lowering.noted_variable(it)
        }));
        lowering.program.notes.get_or_insert_default().globals = globals;
        Ok(lowering.program)
    }
}

impl Lowering<'_> {
    /// Emits a note, if the program is to be recorded.
    #[inline]
    pub(super) fn note(&mut self, inst: Inst, time: Time) -> Result<(), Error> {
        if self.program.notes.is_none() {
            return Ok(());
        }
        let note = self.note_of(inst, time)?;
        let notes = &mut self.program.notes.get_or_insert_default().all;
        let index = notes.len() as u32;
        notes.push(note);
        self.emit(Instruction::Note(index));
        Ok(())
    }

    fn note_of(&mut self, inst: Inst, time: Time) -> Result<Note, Error> {
        let module = self.module;
        let op = module.op(inst);
        let is_value = |&id: &Inst| {
            !matches!(module.op(module.ty(id)), Op::Nop | Op::TypeVoid)
                && module.op(id) != Op::Function
        };
        let operands = InstWords::new(module, inst).ids().filter(is_value);
        let (pointers, data): (Vec<_>, Vec<_>) = operands.partition(|&id| module.is_pointer(id));
        let is_variable = matches!(op, Op::Variable | Op::UntypedVariableKHR);
        let shown = match time {
            _ if is_variable || matches!(op, Op::ControlBarrier | Op::MemoryBarrier) => Vec::new(),
            Time::After if is_value(&inst) => vec![inst],
            Time::After if op == Op::FunctionCall => Vec::new(),
            _ => data.into_iter().filter(|&id| !module.is_image_or_sampler(id)).collect(),
        };
        let mut values = Vec::new();
        for value in shown {
            let is_in_cells = module.is_pointer(value) && self.space(value)? == Space::Cells;
            values.push((self.register(value)?, self.spelling(module.ty(value), is_in_cells)));
        }
        let may_write = !module.is_removable(inst) && time == Time::After && op != Op::FunctionCall;
        let mut written = Vec::new();
        for pointer in pointers.into_iter().filter(|_| may_write) {
            if self.space(pointer)? == Space::Cells {
                written.push(self.slot(pointer)?);
            }
        }
        let declared = is_variable.then(|| self.noted_variable(inst)).flatten();
        Ok(Note { inst, op, time, values, written, declared })
    }

    fn noted_variable(&self, inst: Inst) -> Option<Variable> {
        let spelling = self.spelling(self.contents(inst), false);
        Some(Variable { inst, pointer: self.registers[inst]?.start, spelling })
    }

    /// Vectors and matrices stand in parentheses, arrays in brackets and structs in braces.
    fn spelling(&self, ty: Inst, is_in_cells: bool) -> Arc<Spelling> {
        let mut spelling = Spelling::default();
        // Each composite that is open, with its next part and its closing bracket.
        let mut open = Vec::<(Inst, u32, char)>::new();
        let mut next = Some(ty);
        loop {
            if let Some(ty) = next.take() {
                if let Form::Single(element) = self.layouts.get(ty).form {
                    let content = match element {
                        Element::Pointer if is_in_cells => Content::Variable,
                        Element::Pointer => Content::Address,
                        Element::Resource => Content::Resource,
                        _ => Content::Number(Number::of(element, self.layouts.is_signed(ty))),
                    };
                    spelling.cells.push((std::mem::take(&mut spelling.end), content));
                } else {
                    let [opening, closing] = match self.module.as_type(ty) {
                        Type::Struct { .. } => ['{', '}'],
                        Type::Vector { .. } | Type::Matrix { .. } => ['(', ')'],
                        _ => ['[', ']'],
                    };
                    spelling.end.push(opening);
                    open.push((ty, 0, closing));
                }
            }
            let Some((whole, index, closing)) = open.last_mut() else { return spelling.into() };
            let Some((part, _)) = self.layouts.part(*whole, *index) else {
                spelling.end.push(*closing);
                open.pop();
                continue;
            };
            spelling.end += if *index > 0 { ", " } else { "" };
            *index += 1;
            // Empty structs have no cells, and can nest to any size.
            if spelling.cells.len().max(spelling.end.len()) >= MAX_RECORDED_SCALARS {
                spelling.end.push('…');
                spelling.end.extend(open.drain(..).rev().map(|it| it.2));
            } else {
                next = Some(part);
            }
        }
    }
}
