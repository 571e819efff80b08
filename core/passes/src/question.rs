//! Asks a pass why it leaves an instruction alone, by running it and listening to its refusals.

use rustc_hash::FxHashSet;
use spirv::StorageClass;

use crate::calls::inline::{self, Policy};
use crate::control::unroll;
use crate::memory::store_cache::{self, Mode};
use crate::memory::{local_access_chains, scalar_replacement, ssa};
use crate::prelude::*;
use crate::{Options, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    ForwardLoad,
    SplitVariable,
    PromoteVariable,
    InlineCall,
    UnrollLoop,
}

type Run = fn(&mut Editor, &Job, &Inquiry);

/// The passes that can answer each question, the most able first.
static ANSWERERS: &[(Question, &Pass, Run)] = &[
    (Question::ForwardLoad, &store_cache::PASS, |editor, job, inquiry| {
        store_cache::run(editor, job, Mode::Forward, inquiry)
    }),
    (Question::ForwardLoad, &store_cache::SINGLE_BLOCK, |editor, job, inquiry| {
        store_cache::run(editor, job, Mode::ForwardLocalsInBlock, inquiry)
    }),
    (Question::ForwardLoad, &store_cache::BROKEN, |editor, job, inquiry| {
        store_cache::run(editor, job, Mode::ForwardPastJoins, inquiry)
    }),
    (Question::SplitVariable, &scalar_replacement::PASS, scalar_replacement::run),
    (Question::PromoteVariable, &ssa::PASS, |editor, job, inquiry| {
        ssa::run(editor, job, usize::MAX, inquiry)
    }),
    (Question::PromoteVariable, &ssa::SINGLE_STORE, |editor, job, inquiry| {
        ssa::run(editor, job, 1, inquiry)
    }),
    (Question::InlineCall, &inline::EXHAUSTIVE, |editor, _, inquiry| {
        inline::inline_calls(editor, Policy::Exhaustive, inquiry)
    }),
    (Question::InlineCall, &inline::BY_COST, |editor, _, inquiry| {
        inline::inline_calls(editor, Policy::ByCost, inquiry)
    }),
    (Question::UnrollLoop, &unroll::PASS, unroll::run),
];

impl Question {
    /// What can be asked of an instruction, each with its subject: the instruction itself, the
    /// local that it loads, or the `OpLoopMerge` of the loop that it heads.
    pub fn about(module: &Module, inst: Inst) -> Vec<(Question, Inst)> {
        let class = |it| module.storage_class(it).filter(|_| module.op(it) == Op::Variable);
        let mut questions = Vec::new();
        match module.op(inst) {
            Op::Load => {
                questions.push((Question::ForwardLoad, inst));
                let base = module.base_of(module.operand(inst, 0));
                if class(base) == Some(StorageClass::Function) {
                    questions.push((Question::PromoteVariable, base));
                }
            }
            _ if matches!(class(inst), Some(StorageClass::Function | StorageClass::Private)) => {
                if scalar_replacement::is_aggregate(module, inst) {
                    questions.push((Question::SplitVariable, inst));
                }
                questions.push((Question::PromoteVariable, inst));
            }
            Op::FunctionCall => questions.push((Question::InlineCall, inst)),
            Op::Label | Op::LoopMerge | Op::Branch | Op::BranchConditional => {
                let merge = module.merge(module.block_of(inst));
                let merge = merge.filter(|merge| merge.continue_target.is_some());
                questions.extend(merge.map(|merge| (Question::UnrollLoop, merge.inst)));
            }
            _ => {}
        }
        questions
    }

    /// The passes that can answer, the most able first.
    pub fn passes(self) -> impl Iterator<Item = &'static Pass> {
        ANSWERERS.iter().filter(move |answerer| answerer.0 == self).map(|answerer| answerer.1)
    }

    /// What stops `step`, which is one of [`Question::passes`], or `None` if it does the work.
    /// The culprit is an instruction that `editor` has.
    pub fn ask(self, editor: &Editor, step: &Step, subject: Inst) -> Option<Refusal> {
        let Some(func) = editor.func_of(subject) else {
            return Some(Cause::NotLocal.at(subject));
        };
        let run = ANSWERERS.iter().find(|answerer| answerer.1 == step.pass)?.2;
        let job =
            Job { funcs: &[func], argument: step.argument.as_deref(), options: Options::default() };
        let (mut trial, inquiry) = (editor.clone(), Inquiry::about(subject));
        trial.start_tracing();
        run(&mut trial, &job, &inquiry);
        let trace = trial.take_trace();
        let stays = |inst: Inst| trial.is_live(inst) && trial.op(inst) == editor.op(subject);
        // Unrolling an outer loop removes an inner one, but may leave it in every copy.
        let copy_stays =
            || self == Question::UnrollLoop && copies(&trace, subject).into_iter().any(stays);
        if !stays(subject) && !copy_stays() {
            return None;
        }

        let unvisited = match self {
            Question::InlineCall => Cause::CallerGoes.at(editor.def(func)),
            _ => Cause::Unreachable.at(Inst::NONE),
        };
        let refusal = inquiry.refusal().unwrap_or(unvisited);
        // Access chains are another pass's to remove, and what stops that is the deeper cause.
        let deeper = (refusal.cause == Cause::Indexed)
            .then(|| local_access_chains::check_convertible(&trial, subject).err());
        let refusal = deeper.flatten().unwrap_or(refusal);
        Some(refusal.cause.at(original(&trace, refusal.culprit)))
    }
}

/// The instructions that were made from `inst`, directly or not.
fn copies(trace: &Trace, inst: Inst) -> FxHashSet<Inst> {
    let mut copies = FxHashSet::default();
    for change in &trace.changes {
        if let ChangeKind::Created { origin } = change.kind
            && (origin == inst || copies.contains(&origin))
        {
            copies.insert(change.inst);
        }
    }
    copies
}

/// The instruction from before a trace that `inst` is or stands in for, or `Inst::NONE`.
fn original(trace: &Trace, inst: Inst) -> Inst {
    trace.changes.iter().rev().fold(inst, |inst, change| match change.kind {
        ChangeKind::Created { origin } if change.inst == inst => origin,
        _ => inst,
    })
}
