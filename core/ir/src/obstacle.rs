//! What stops a module from being edited.
//!
//! This is far less than validation: just the shape that analyses and edits rely on, so that
//! they neither panic nor loop on a module that nobody validated.

use std::fmt;

use crate::{Block, BlockKind, Func, Inst, Module, Op, Rule, Section, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The opcode or one of its operands is not understood, and may hide ids. The module may
    /// well be valid.
    UnknownWords {
        opcode: u16,
    },
    Undefined {
        id: u32,
    },
    DefinedTwice {
        id: u32,
    },
    BeyondBound {
        id: u32,
    },
    Malformed {
        inst: Inst,
        op: Op,
        problem: &'static str,
    },
    /// An edit needed more operands than an instruction can hold.
    TooLong {
        op: Op,
    },
    /// A pass has work, but this build lacks its code: it is spirv-opt's, or this is the page's first engine.
    PassNotBuilt,
    /// A user's rules undo each other, or make the module grow without end.
    EndlessRules {
        last: &'static Rule,
        rewrites: usize,
    },
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = |opcode: u16| spvlab_grammar::instruction(opcode).map(|spec| spec.name);
        let known = |op: Op| name(op as u16).unwrap_or_default();
        match *self {
            Obstacle::UnknownWords { opcode } => match name(opcode) {
                Some(name) => write!(f, "an {name} is not fully understood, and may hide ids"),
                None => write!(f, "opcode {opcode} is unknown, and may hide ids"),
            },
            Obstacle::PassNotBuilt => f.write_str("this pass runs only in the playground"),
            Obstacle::EndlessRules { last: Rule { name, .. }, rewrites } => {
                write!(
                    f,
                    "the rules never finish: `{name}` still applied after {rewrites} rewrites"
                )
            }
            Obstacle::Undefined { id } => write!(f, "%{id} is used but never defined"),
            Obstacle::DefinedTwice { id } => write!(f, "%{id} is defined twice"),
            Obstacle::BeyondBound { id } => write!(f, "%{id} is not below the header's id bound"),
            Obstacle::Malformed { inst, op, problem } => {
                write!(f, "instruction {}, an {}, {problem}", inst.index(), known(op))
            }
            Obstacle::TooLong { op } => write!(f, "an {} would pass 65,535 words", known(op)),
        }
    }
}

impl std::error::Error for Obstacle {}

type Checked = Result<(), (Inst, &'static str)>;

fn require(holds: bool, inst: Inst, problem: &'static str) -> Checked {
    if holds { Ok(()) } else { Err((inst, problem)) }
}

impl Module {
    /// Why a module, as loaded, can't be analysed. [`Editor::new`](crate::Editor::new) also asks
    /// that definitions dominate their uses.
    pub fn obstacle(&self) -> Option<Obstacle> {
        self.flaw.or_else(|| {
            let (inst, problem) = self.check_shape().err()?;
            Some(Obstacle::Malformed { inst, op: self.op(inst), problem })
        })
    }

    /// The obstacle that loading met, if any: unknown words, or an id without one definition.
    pub fn flaw(&self) -> Option<Obstacle> {
        self.flaw
    }

    fn check_shape(&self) -> Checked {
        for block in self.all_blocks() {
            let (kind, func) = (self.kind(block), self.parent(block));
            for inst in self.insts(block) {
                let section = Section::of(self.op(inst));
                require(self.belongs_in(inst, section, kind), inst, "is out of place")?;
                if section == Section::Globals {
                    self.check_operands(inst, func)?;
                }
            }
            if let (BlockKind::FunctionHead | BlockKind::Basic, Some(func)) = (kind, func) {
                let next = self.kind(self.blocks[block.index()].next);
                let goes_on = matches!(next, BlockKind::Basic | BlockKind::FunctionEnd);
                require(goes_on, self.def(func), "has no OpFunctionEnd")?;
                if kind == BlockKind::Basic {
                    self.check_block(block, func)?;
                }
            }
        }
        Ok(())
    }

    fn belongs_in(&self, inst: Inst, own: Section, kind: BlockKind) -> bool {
        let op = self.op(inst);
        match kind {
            BlockKind::Section(Section::Globals) | BlockKind::Gap => {
                own == Section::Globals
                    && !op.is_control_flow()
                    && !matches!(op, Op::FunctionParameter | Op::FunctionEnd | Op::FunctionCall)
                    && !matches!(op, Op::Load | Op::Store | Op::CopyMemory)
                    && (kind != BlockKind::Gap || !op.is_type() && !op.is_constant())
            }
            BlockKind::Section(section) => own == section,
            BlockKind::FunctionHead => {
                matches!(op, Op::Function | Op::FunctionParameter) || self.is_debug(inst)
            }
            BlockKind::FunctionEnd => true,
            BlockKind::Basic => {
                own == Section::Globals
                    && !op.is_type()
                    && !op.is_constant()
                    && op != Op::FunctionParameter
            }
        }
    }

    /// Definitions that come before their uses can't form cycles, so walks over them end.
    fn check_operands(&self, inst: Inst, func: Option<Func>) -> Checked {
        let (op, ty) = (self.op(inst), self.ty(inst));
        let is_typed = ty == Inst::NONE || ty < inst && self.op(ty).is_type();
        require(is_typed, inst, "has a result type that is not an earlier type")?;
        // Passes take one step of a chain at a time. The limit is SPIR-V's, with a base and an element.
        let is_chain = matches!(op, Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain);
        require(!is_chain || self.words(inst).len() <= 2 + 255, inst, "has more than 255 indices")?;
        if self.is_debug(inst) {
            return Ok(());
        }
        for (position, def) in self.id_operands(inst) {
            let (def_op, home) = (self.op(def), self.func_of(def));
            let is_usual = def < inst && def_op != Op::Label && (home.is_none() || home == func);
            if is_usual || def_op == Op::Function {
                continue;
            }
            require(home.is_none() || home == func, inst, "uses an id of another function")?;
            let takes_label = match op {
                Op::Phi => position % 2 == 1,
                Op::Branch | Op::SelectionMerge | Op::LoopMerge => true,
                Op::BranchConditional | Op::Switch => position > 0,
                _ => false,
            };
            require(takes_label || def_op != Op::Label, inst, "uses a label as a value")?;
            let may_look_ahead = takes_label
                || matches!(op, Op::Phi | Op::TypeForwardPointer | Op::ExtInstWithForwardRefsKHR)
                || op == Op::GraphEntryPointARM
                || op.is_type() && self.is_pointer_type(def);
            require(def < inst || may_look_ahead, inst, "uses an id before its definition")?;
        }
        Ok(())
    }

    fn check_block(&self, block: Block, func: Func) -> Checked {
        let last = self.terminator(block);
        require(self.is_terminator(last), self.label(block), "has no terminator")?;
        let entry = self.entry(func);
        let is_label = |&label: &Inst| self.op(label) == Op::Label;
        let is_target = |label: Inst| is_label(&label) && Some(self.block_of(label)) != entry;
        require(self.target_labels(last).all(is_target), last, "branches to no later block")?;
        let mut previous = Op::Label;
        for inst in self.code(block) {
            let op = self.op(inst);
            let holds = match op {
                Op::Phi => {
                    matches!(previous, Op::Label | Op::Phi)
                        && Some(block) != entry
                        && self.operands(inst).iter().skip(1).step_by(2).all(is_label)
                }
                Op::Variable => Some(block) == entry,
                Op::SelectionMerge | Op::LoopMerge => {
                    self.next(inst) == Some(last)
                        && self.target_labels(last).next().is_some()
                        && self.id_operands(inst).all(|(_, label)| is_target(label))
                }
                _ => inst == last || !self.is_terminator(inst),
            };
            require(holds, inst, "is out of place or names the wrong blocks")?;
            if let (Op::FunctionCall, View::Call { callee, arguments }) = (op, self.view(inst)) {
                let count = self.as_func(callee).map(|callee| self.params(callee).count());
                require(count == Some(arguments.len()), inst, "does not match a function")?;
            }
            previous = op;
        }
        Ok(())
    }
}
