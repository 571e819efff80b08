//! Asks a pass why it leaves an instruction alone, by running it and listening to its refusals.

use rustc_hash::FxHashSet;

use crate::prelude::*;
use crate::table::IS_FIRST_ENGINE;
use crate::{Options, PASSES, Step};

refusals! {
    UNREACHABLE = "unreachable": "No path leads to it, so the pass never comes here.";
    OUT_OF_BUDGET = "needs-another-run": "The pass has used up its budget, and another run would go on.";
}

/// Something that a pass can be asked. Passes that do the same work share one.
#[derive(Debug)]
pub struct Question {
    /// Such as "Why is {subject} not split?"
    pub words: &'static str,
    /// Whether it is worth an answer even if the pipeline has no pass for it.
    pub is_always_asked: bool,
    subject: fn(&Module, Inst) -> Option<Inst>,
    is_done: fn(&DryRun) -> bool,
    unvisited: fn(&Editor, Inst) -> Option<Refusal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Nothing stops the pass.
    Done,
    Refused(Refusal),
    /// The pass sees nothing to do here.
    Silent,
}

/// What a pass has left undone, though the application may count on it.
#[derive(Clone, Copy, Debug)]
pub struct Leftover {
    pub subject: Inst,
    pub refusal: Refusal,
    /// How many more are left.
    pub others: usize,
}

/// A run of a pass on a copy of the module.
pub struct DryRun<'a> {
    pub before: &'a Editor,
    pub after: &'a Editor,
    pub trace: &'a Trace,
    pub subject: Inst,
}

/// Declaring. The page's first engine answers no questions, so it keeps no words or code for them.
impl Question {
    /// `subject` says what someone who selects an instruction is asking about, if anything: that
    /// instruction, or such as the variable that it loads.
    pub(crate) const fn new(
        words: &'static str,
        subject: fn(&Module, Inst) -> Option<Inst>,
    ) -> Question {
        let blank = Question {
            words: "",
            is_always_asked: false,
            subject: |_, _| None,
            is_done: |run| !run.stays(run.subject),
            unvisited: |_, _| None,
        };
        if IS_FIRST_ENGINE { blank } else { Question { words, subject, ..blank } }
    }

    pub(crate) const fn always_asked(self) -> Question {
        Question { is_always_asked: true, ..self }
    }

    /// By default the work is done once the subject is gone or has another opcode.
    pub(crate) const fn done_when(self, is_done: fn(&DryRun) -> bool) -> Question {
        if IS_FIRST_ENGINE { self } else { Question { is_done, ..self } }
    }

    /// Explains a subject that the pass never comes to, and so notes no refusal of.
    pub(crate) const fn if_unvisited(
        self,
        unvisited: fn(&Editor, Inst) -> Option<Refusal>,
    ) -> Question {
        if IS_FIRST_ENGINE { self } else { Question { unvisited, ..self } }
    }
}

/// Asking.
impl Question {
    /// What can be asked of an instruction, each with its subject, in the order of [`PASSES`].
    pub fn about(module: &Module, inst: Inst) -> Vec<(&'static Question, Inst)> {
        let mut questions: Vec<(&Question, Inst)> = Vec::new();
        for &question in PASSES.iter().flat_map(|pass| pass.questions) {
            if questions.iter().all(|(other, _)| *other != question) {
                questions.extend((question.subject)(module, inst).map(|it| (question, it)));
            }
        }
        questions
    }

    /// The passes that can answer. [`PASSES`] lists the most able first.
    pub fn passes(&self) -> impl Iterator<Item = &'static Pass> {
        PASSES.iter().copied().filter(move |pass| pass.questions.contains(&self))
    }

    /// What `step`, which is one of [`Question::passes`], does about `subject`. A refusal names
    /// only instructions that `editor` has.
    pub fn ask(&self, editor: &Editor, step: &Step, options: Options, subject: Inst) -> Answer {
        let home = editor.func_of(subject);
        let is_concerned =
            |&func: &Func| editor.entry(func).is_some() && home.is_none_or(|it| it == func);
        let funcs: Vec<Func> = editor.funcs().filter(is_concerned).collect();
        let (argument, inquiry) = (step.argument.as_deref(), Inquiry::about(subject));
        let context =
            Context { funcs: &funcs, argument, options, inquiry, recorder: Recorder::default() };
        let mut copy = editor.clone();
        copy.start_tracing();
        (step.pass.run)(&mut copy, &context);

        let trace = copy.take_trace();
        let run = DryRun { before: editor, after: &copy, trace: &trace, subject };
        if (self.is_done)(&run) {
            return Answer::Done;
        }
        let noted = context.inquiry.refusal().map(|refusal| Refusal {
            culprit: run.original(refusal.culprit),
            other: run.original(refusal.other),
            ..refusal
        });
        let refusal = noted.or_else(|| (self.unvisited)(editor, subject));
        refusal.or_else(|| unreachable(editor, subject)).map_or(Answer::Silent, Answer::Refused)
    }
}

impl Step {
    /// The first thing that this step, which has just run, should warn of. The questions of such a
    /// pass are only about work that is still to do.
    pub fn leftover(&self, editor: &Editor, options: Options) -> Option<Leftover> {
        self.pass.warns_of_refusals.then_some(())?;
        let mut open = editor.all_insts().flat_map(|inst| {
            let questions = self.pass.questions.iter();
            questions.filter_map(move |it| Some((it, (it.subject)(editor, inst)?)))
        });
        let (question, subject) = open.next()?;
        let refusal = match question.ask(editor, self, options, subject) {
            Answer::Refused(refusal) => refusal,
            // A new run has a new budget.
            Answer::Done => OUT_OF_BUDGET.at(Inst::NONE),
            Answer::Silent => return None,
        };
        Some(Leftover { subject, refusal, others: open.count() })
    }
}

impl PartialEq for Question {
    fn eq(&self, other: &Question) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Answer {
    pub fn refusal(self) -> Option<Refusal> {
        if let Answer::Refused(refusal) = self { Some(refusal) } else { None }
    }
}

impl DryRun<'_> {
    /// Whether `inst` is still there afterwards, with the opcode that the subject had.
    pub fn stays(&self, inst: Inst) -> bool {
        self.after.is_live(inst) && self.after.op(inst) == self.before.op(self.subject)
    }

    /// The subject, and the instructions that were made from it, directly or not.
    pub fn subject_and_copies(&self) -> FxHashSet<Inst> {
        let mut family = FxHashSet::from_iter([self.subject]);
        for change in &self.trace.changes {
            if matches!(change.kind, ChangeKind::Created { origin } if family.contains(&origin)) {
                family.insert(change.inst);
            }
        }
        family
    }

    /// The instruction from before the run that `inst` is or stands in for, or `Inst::NONE`.
    fn original(&self, inst: Inst) -> Inst {
        self.trace.changes.iter().rev().fold(inst, |inst, change| match change.kind {
            ChangeKind::Created { origin } if change.inst == inst => origin,
            _ => inst,
        })
    }
}

fn unreachable(editor: &Editor, subject: Inst) -> Option<Refusal> {
    let block = Some(editor.block_of(subject)).filter(|&it| editor.kind(it) == BlockKind::Basic)?;
    UNREACHABLE.when(!editor.cfg(editor.func_of(subject)?).is_reachable(block), Inst::NONE).err()
}
