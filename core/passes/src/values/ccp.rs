//! Sparse conditional constant propagation (Wegman and Zadeck).
//!
//! It assumes that every block is unreachable and every value constant, and gives up on each only
//! when it must. That finds what folding one instruction at a time can't: a value that stays
//! constant around a loop, or only because a branch on it is never taken. Here `%scale` is 1 only
//! if `%squared` is, and the other way round:
//!
//! ```text
//! ; Before --ccp
//!   %entry = OpLabel
//!            OpBranch %loop
//!    %loop = OpLabel
//!   %scale = OpPhi %uint %one %entry %squared %loop
//! %squared = OpIMul %uint %scale %scale
//!            OpLoopMerge %done %loop None
//!            OpBranchConditional %again %loop %done
//!    %done = OpLabel
//!            OpStore %out %squared
//!
//! ; After
//! %entry = OpLabel
//!          OpBranch %loop
//!  %loop = OpLabel
//!          OpLoopMerge %done %loop None
//!          OpBranchConditional %again %loop %done
//!  %done = OpLabel
//!          OpStore %out %one
//! ```
//!
//! # How it works
//!
//! Each value has a place in a *lattice* of three levels, and only ever moves down:
//!
//! ```text
//!        Unseen          no run has computed it, so far as is known
//!      /   |    \
//!    0     1     2 ...   every run so far gives this constant
//!      \   |    /
//!        Varying         it may be anything
//! ```
//!
//! An edge of the control-flow graph is *executable* once a branch may take it, given what is known
//! of its condition. A phi takes the *meet* of the values on its executable edges: the highest level
//! that is no higher than any of them. When a value moves, its users go on a *worklist* to be visited
//! again. That is what *sparse* means: nothing else is. A value moves twice at most, so the time is
//! linear.
//!
//! # Why it is safe
//!
//! The hopeful guesses are used only once the worklist is empty. Then each instruction in a block
//! that can run agrees with its operands' levels, and each branch leads only along executable edges.
//! By induction on the steps of a run, the run stays on those edges and computes those constants.
//!
//! # What it leaves alone
//!
//! Loads, calls, parameters, specialization constants and undefined values are `Varying`. So are
//! structs and arrays, and results whose bits differ between devices. It removes no branch or block:
//! `eliminate-dead-branches` does, once the conditions are constants.

use rustc_hash::FxHashSet;
use spvlab_eval::Value;

use crate::prelude::*;

pub static PASS: Pass = Pass {
    name: "ccp",
    summary: "Finds values that are constant on every path that can run.",
    explanation: "Conditional constant propagation runs the function on constants alone, following \
        only the edges that can be taken. A phi is constant if all the edges that run bring the \
        same constant, even around a loop. It replaces such values, and leaves the branches that \
        have become constant to eliminate-dead-branches. Specialization constants count as unknown.",
    rules: &[RULES],
    questions: &[&QUESTION],
    algorithm: Some(Algorithm::ConstantPropagation),
    run,
    ..Pass::DEFAULT
};

rules! {
    CONSTANT = "constant": "{0} is {1} on every path that can run";
}

static QUESTION: Question = Question::new("Why is {subject} not a constant?", |module, inst| {
    let View::Phi { incoming } = module.view(inst) else { return None };
    incoming.iter().any(|&[value, _]| module.value_of(value).is_some()).then_some(inst)
});

refusals! {
    NEVER_RUNS = "never-runs": "No branch that can be taken leads to its block, so it has no value.";
    VARYING = "varying-entry": "An edge that can be taken brings {culprit}, which is not known to be \
        one constant.";
    DIFFERENT = "different-constants": "Edges that can be taken bring both {other} and {culprit}, \
        which are different constants.";
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Level {
    #[default]
    Unseen,
    /// An index into `Solver::numbers`.
    Constant(u32),
    Varying,
}

struct Solver {
    levels: InstMap<Level>,
    numbers: Vec<Value>,
    /// By label, whether a block can run.
    is_executable: InstMap<bool>,
    /// Only phis ask about edges, so this has just those into a block with phis.
    executable_edges: FxHashSet<(Block, Block)>,
    /// Instructions to visit for the first time, the next one last.
    first_visits: Vec<Inst>,
    /// The users of values that have moved. They wait until the first visits are done, so that
    /// none but a phi meets an operand that is `Unseen`.
    worklist: Vec<Inst>,
    /// Each instruction that has been a constant, though it may have moved on.
    once_constant: Vec<Inst>,
    recorder: Recorder,
}

fn run(editor: &mut Editor, context: &Context) {
    let solver = Solver::solve(editor, context);
    context.inquiry.explain(|phi| solver.refusal(editor, phi));
    replace_constants(editor, &solver);
}

fn replace_constants(editor: &mut Editor, solver: &Solver) {
    // A value may be constant only because another is, so they go in one rewrite.
    let mut batch = Batch::Empty;
    for &inst in &solver.once_constant {
        if let Level::Constant(index) = solver.levels[inst] {
            let ty = editor.ty(inst);
            let mut edit = editor.because_in(&mut batch, CONSTANT.about([inst]));
            let constant = edit.constant_from(ty, &solver.numbers[index as usize]);
            edit.amend(CONSTANT.about([inst, constant])).replace(inst, constant);
        }
    }
}

impl Solver {
    fn solve(module: &Module, context: &Context) -> Solver {
        let mut solver = Solver {
            levels: InstMap::new(module),
            numbers: Vec::new(),
            is_executable: InstMap::new(module),
            executable_edges: FxHashSet::default(),
            first_visits: Vec::with_capacity(64),
            worklist: Vec::new(),
            once_constant: Vec::new(),
            recorder: context.recorder.clone(),
        };
        for entry in context.funcs.iter().filter_map(|&func| module.entry(func)) {
            solver.recorder.note(|| Event::Executable { from: None, to: module.label(entry) });
            solver.enter_block(module, entry);
        }
        while let Some(inst) = solver.first_visits.pop().or_else(|| solver.worklist.pop()) {
            if module.is_branch(inst) {
                solver.visit_branch(module, inst);
            } else if module.id(inst) != 0 && solver.levels[inst] != Level::Varying {
                solver.visit_value(module, inst);
            }
            solver.recorder.note(|| Event::Visited {
                inst,
                first_visits: Worklist::of(&solver.first_visits),
                revisits: Worklist::of(&solver.worklist),
            });
        }
        solver
    }

    fn enter_block(&mut self, module: &Module, block: Block) {
        self.is_executable[module.label(block)] = true;
        let first = self.first_visits.len();
        self.first_visits.extend(module.code(block));
        self.first_visits[first..].reverse();
    }

    /// A constant condition makes one edge executable, and any other all of them.
    fn visit_branch(&mut self, module: &Module, branch: Inst) {
        let block = module.block_of(branch);
        let known = match module.view(branch) {
            View::BranchIf { condition, .. } | View::Switch { selector: condition, .. } => {
                self.number(module, condition)
            }
            _ => None,
        };
        match known.and_then(|value| module.target_for(branch, value.lanes()[0])) {
            Some(target) => self.take_edge(module, block, target),
            None => module.successors(block).for_each(|it| self.take_edge(module, block, it)),
        }
    }

    fn take_edge(&mut self, module: &Module, source: Block, target: Block) {
        self.recorder.note(|| Event::Executable {
            from: Some(module.label(source)),
            to: module.label(target),
        });
        let has_phis = module.phis(target).next().is_some();
        let is_new = has_phis && self.executable_edges.insert((source, target));
        if !self.is_executable[module.label(target)] {
            self.enter_block(module, target);
        } else if is_new {
            // Only the new entries can change anything, which keeps a wide merge linear.
            for Use { user: phi, position } in module.phi_entries_from(source) {
                if module.block_of(phi) == target {
                    // An entry's value stands just before its label.
                    self.meet(module, phi, module.operand(phi, position - 1));
                }
            }
        }
    }

    fn visit_value(&mut self, module: &Module, inst: Inst) {
        if let View::Phi { incoming } = module.view(inst) {
            for &[value, label] in incoming {
                if self.is_entry_executable(module, inst, label) {
                    self.meet(module, inst, value);
                }
            }
        } else {
            let value = self.may_fold(module, inst).then(|| self.evaluate(module, inst));
            self.lower(module, inst, value.as_ref().and_then(Option::as_ref));
        }
    }

    fn is_entry_executable(&self, module: &Module, phi: Inst, label: Inst) -> bool {
        self.executable_edges.contains(&(module.block_of(label), module.block_of(phi)))
    }

    /// Takes one incoming value into a phi's level. One that is `Unseen` changes nothing yet.
    fn meet(&mut self, module: &Module, phi: Inst, value: Inst) {
        let is_unseen = module.kind(module.block_of(value)) == BlockKind::Basic
            && self.levels[value] == Level::Unseen;
        if !is_unseen {
            self.lower(module, phi, self.number(module, value).as_ref());
        }
    }

    /// Moves an instruction down the lattice, so that it can give this value, or with `None` any.
    fn lower(&mut self, module: &Module, inst: Inst, value: Option<&Value>) {
        let was = self.levels[inst];
        let fits = |value: &&Value| Some(value.shape()) == module.shape_of(module.ty(inst));
        self.levels[inst] = match (was, value.filter(fits)) {
            (Level::Unseen, Some(value)) => {
                self.numbers.push(*value);
                self.once_constant.push(inst);
                Level::Constant(self.numbers.len() as u32 - 1)
            }
            // Constants compare by their bits, so 0.0 is not -0.0.
            (Level::Constant(index), Some(value))
                if self.numbers[index as usize].lanes() == value.lanes() =>
            {
                return;
            }
            (Level::Varying, _) => return,
            _ => Level::Varying,
        };
        self.recorder
            .note(|| Event::Lowered { inst, constant: self.number(module, inst).map(Box::new) });
        // When a value is first seen, only a phi can have been visited before it.
        if was == Level::Unseen && !module.may_contain(Op::Phi) {
            return;
        }
        let must_revisit = |&user: &Inst| was != Level::Unseen || module.op(user) == Op::Phi;
        let can_run = |&user: &Inst| self.is_executable[module.label(module.block_of(user))];
        self.worklist.extend(module.users(inst).filter(must_revisit).filter(can_run));
    }

    /// The constant that a value is, so far as is known.
    fn number(&self, module: &Module, value: Inst) -> Option<Value> {
        match self.levels[value] {
            Level::Constant(index) => Some(self.numbers[index as usize]),
            _ if module.is_constant(value) => module.value_of(value),
            _ => None,
        }
    }

    fn is_known(&self, module: &Module, value: Inst) -> bool {
        module.is_constant(value) || matches!(self.levels[value], Level::Constant(_))
    }

    /// Nearly every instruction fails this, before any closer look.
    #[inline]
    fn may_fold(&self, module: &Module, inst: Inst) -> bool {
        self.is_known(module, module.first_argument(inst))
            && !module.marks(inst).contains(Marks::OPAQUE)
    }

    /// Why a phi did not end as a constant.
    fn refusal(&self, module: &Module, phi: Inst) -> Option<Refusal> {
        let View::Phi { incoming } = module.view(phi) else { return None };
        let is_taken = |&&[value, label]: &&[Inst; 2]| {
            value != phi && self.is_entry_executable(module, phi, label)
        };
        let values: Insts = incoming.iter().filter(is_taken).map(|&[value, _]| value).collect();
        let Some(&first) = values.first() else { return Some(NEVER_RUNS.at(phi)) };
        let bits = |value| self.number(module, value).map(|it| it.lanes().to_vec());
        let varying = values.iter().find(|&&it| bits(it).is_none()).map(|&it| VARYING.at(it));
        let different = values.iter().find(|&&it| bits(it) != bits(first));
        varying.or(different.map(|&it| DIFFERENT.at(it).with_other(first)))
    }

    /// An instruction's result for the constants that its operands are, so far as is known.
    fn evaluate(&self, module: &Module, inst: Inst) -> Option<Value> {
        let is_known = |id: Inst| self.is_known(module, id);
        let numbers = |ids: &[Inst]| {
            let known = ids.iter().all(|&id| is_known(id)).then_some(ids)?;
            known
                .iter()
                .map(|&id| self.number(module, id))
                .collect::<Option<SmallVec<[Value; 3]>>>()
        };
        let from_lanes = |lanes: &[u64]| Value::new(module.shape_of(module.ty(inst))?, lanes);
        match module.view(inst) {
            View::Copy { source } => self.number(module, source),
            View::Extract { composite, path: &[lane] } if is_known(composite) => from_lanes(
                self.number(module, composite)?.lanes().get(lane as usize..=lane as usize)?,
            ),
            View::Construct { parts } => from_lanes(
                &numbers(parts)?.iter().flat_map(Value::lanes).copied().collect::<Vec<_>>(),
            ),
            _ => {
                let (operation, arguments) = module.operation_of(inst)?;
                module.compute(inst, operation, &numbers(arguments)?)
            }
        }
    }
}
