//! Asks the passes why a load, a variable, a call or a loop stays as it is.

use spvlab_grammar::spirv::Op;
use spvlab_ir::{Editor, Inst, Module};
use spvlab_passes::{Pipeline, Question, Step};
use spvlab_protocol::{self as protocol, Handle, WhyNot};
use spvlab_text::Line;

use super::refusals::{Words, describe};
use crate::diff::{handle, inst_of};
use crate::timeline::{Position, Snapshot, Timeline};

/// A call or a chain can have thousands of operands.
const LONGEST_QUOTE: usize = 100;

impl Timeline {
    /// What would stop each pass that could get rid of an instruction, if it ran on this snapshot.
    /// Empty if there is no such pass, or if the module is too broken for passes.
    pub fn why_not(&self, snapshot: &Snapshot, pipeline: &Pipeline, inst: Handle) -> Vec<WhyNot> {
        let rows: Vec<(Inst, Position)> = snapshot.rows().collect();
        let Some(ordinal) = rows.iter().position(|row| row.0 == inst_of(inst)) else {
            return Vec::new();
        };
        let Some(editor) = load(snapshot) else { return Vec::new() };
        let case = Case { timeline: self, snapshot, pipeline, editor, rows };
        let questions = Question::about(&case.editor, Inst::from_ordinal(ordinal));
        questions
            .into_iter()
            .filter_map(|(question, subject)| case.answer(question, subject))
            .collect()
    }
}

fn load(snapshot: &Snapshot) -> Option<Editor> {
    Editor::new(Module::from_words(&snapshot.to_words()).ok()?).ok()
}

/// A snapshot, loaded again. The handles of `editor` are ordinals of `rows`.
struct Case<'a> {
    timeline: &'a Timeline,
    snapshot: &'a Snapshot,
    pipeline: &'a Pipeline,
    editor: Editor,
    rows: Vec<(Inst, Position)>,
}

impl Case<'_> {
    fn answer(&self, question: Question, subject: Inst) -> Option<WhyNot> {
        let absent = Step { pass: question.passes().next()?, argument: None, enabled: true };
        let mut steps = self.steps_for(question);
        if steps.is_empty() {
            steps.push((&absent, "it is not in the pipeline".into()));
        }
        // One of the steps to come may do what another refuses.
        let mut asked = steps.iter().map(|it| (it, question.ask(&self.editor, it.0, subject)));
        let first = asked.next()?;
        let ((step, excuse), refusal) = match first.1 {
            Some(_) => asked.find(|(_, refusal)| refusal.is_none()).unwrap_or(first),
            None => first,
        };

        let name = step.pass.name;
        let culprit = refusal.and_then(|refusal| self.rows.get(refusal.culprit.ordinal()));
        Some(WhyNot {
            question: self.question(question, subject),
            pass: name.to_owned(),
            answer: match refusal {
                Some(refusal) => describe(&self.editor, self, question, subject, refusal),
                None => format!("Nothing stops {name} here: {excuse}."),
            },
            culprit: culprit.map(|row| handle(row.0)),
        })
    }

    fn question(&self, question: Question, subject: Inst) -> String {
        let name = self.name(subject);
        match question {
            Question::ForwardLoad => "Why is this load not forwarded?".into(),
            Question::SplitVariable => format!("Why is {name} not split?"),
            Question::PromoteVariable => format!("Why is {name} not turned into SSA values?"),
            Question::InlineCall => "Why is this call not inlined?".into(),
            Question::UnrollLoop => "Why is this loop not unrolled?".into(),
        }
    }

    /// The steps to ask, each with why it has not acted: those still to come, or else one that is
    /// off, or else the last that ran.
    fn steps_for(&self, question: Question) -> Vec<(&Step, String)> {
        let now = self.next_pass();
        let is_able = |(_, step): &(usize, &Step)| question.passes().any(|pass| pass == step.pass);
        let able = || self.pipeline.steps.iter().enumerate().filter(is_able);
        let mut coming: Vec<(&Step, String)> = Vec::new();
        for (index, step) in able().filter(|&(index, step)| index >= now && step.enabled) {
            if coming.iter().all(|(other, _)| *other != step) {
                coming.push((step, format!("it comes later, as pass {}", index + 1)));
            }
        }
        if !coming.is_empty() {
            return coming;
        }
        let off = |(_, step): &(usize, &Step)| !step.enabled;
        let ran = able().rfind(|(_, step)| step.enabled);
        let off = able().filter(off).find(|&(index, _)| ran.is_none_or(|ran| index > ran.0));
        let excuse = |(index, step): (usize, _)| match off {
            Some(_) => (step, format!("it is switched off, as pass {}", index + 1)),
            None => (
                step,
                format!("it ran as pass {}, before the chance arose, so add it again", index + 1),
            ),
        };
        off.or(ran).map(excuse).into_iter().collect()
    }

    /// The first pass that is given this snapshot.
    fn next_pass(&self) -> usize {
        let passes = self.timeline.passes(protocol::Step::Output);
        let is_given_it = |&pass: &usize| {
            std::ptr::eq(&**self.timeline.before(protocol::Step::Pass(pass)), self.snapshot)
        };
        passes.clone().find(is_given_it).unwrap_or(passes.end)
    }
}

impl Words for Case<'_> {
    fn name(&self, inst: Inst) -> String {
        let is_unnamed = self.editor.id(inst) == 0 && self.editor.op(inst) != Op::Nop;
        match is_unnamed {
            true => self.quote(inst),
            false => self.timeline.printer(self.snapshot).name(self.editor.id(inst)),
        }
    }

    fn quote(&self, inst: Inst) -> String {
        let Some(&(_, at)) = self.rows.get(inst.ordinal()) else {
            return "an instruction that the pass makes".into();
        };
        let ((chunk, row), mut line) = (self.snapshot.row(at), Line::default());
        self.timeline.print(chunk, row, &mut line);
        let end = line.text.floor_char_boundary(LONGEST_QUOTE);
        format!("`{}{}`", &line.text[..end], if end < line.text.len() { "…" } else { "" })
    }
}
