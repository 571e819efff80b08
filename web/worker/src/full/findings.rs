//! The validator's and the behaviour check's findings on one step.

use spvlab::driver::{Behaviour, Culprit, Judgement, Problem, Review, StepChecks, Validity};
use spvlab::ir::BinaryError;
use spvlab::passes::spirv_opt::ToolFailure;
use spvlab::run::Verdict;
use spvlab_protocol::{Aspect, Diagnostic, Fault, Finding, Outcome, Step, VerdictKind};

use super::inputs::to_json;
use super::spirv_tools::SpirvTools;
use crate::job::{TracedJob, diagnostic};

/// `checks` are those that have been made of this run.
pub fn check(run: &TracedJob, checks: &mut StepChecks, step: Step, aspect: Aspect) -> Finding {
    let failed = |why: BinaryError| Finding { summary: why.to_string(), ..Finding::default() };
    match aspect {
        Aspect::Validity => validity(run, step),
        Aspect::Behaviour => {
            checks.behaviour(review(run), step).map_or_else(failed, |it| describe(run, step, it))
        }
    }
}

pub fn review(run: &TracedJob) -> Review<'_> {
    Review { timeline: run.timeline(), config: &run.config }
}

fn validity(run: &TracedJob, step: Step) -> Finding {
    let insts: Vec<_> = run.after(step).insts().collect();
    let fault = |problem: &Problem| Fault {
        inst: problem.instruction.and_then(|it| insts.get(it - 1)).map(|inst| inst.index() as u32),
        message: problem.message.clone(),
    };
    let validity = review(run).validity(step);
    let faults: Vec<Fault> = validity.problems().iter().map(fault).collect();
    let (outcome, summary) = match validity {
        Validity::Valid => (Outcome::Good, "Valid"),
        Validity::ValidBeforeLegalization => (Outcome::Good, "Valid before legalization"),
        Validity::Unknown => {
            (Outcome::Inconclusive, "Not validated: it uses an extension that spvlab does not know")
        }
        Validity::Invalid(_) => (Outcome::Bad, "Invalid"),
    };
    let marks = if step == Step::Input { marks(run, &faults) } else { Vec::new() };
    Finding { outcome, summary: summary.into(), faults, marks, ..Finding::default() }
}

/// What `spirv-val` says, under the rules that our own validator has applied.
pub fn second_opinion(run: &TracedJob, step: Step) -> Result<Finding, ToolFailure> {
    let is_relaxed = review(run).validity(step) == Validity::ValidBeforeLegalization;
    SpirvTools::new(&run.config, is_relaxed).validate(&run.after(step).to_words())
}

fn marks(run: &TracedJob, faults: &[Fault]) -> Vec<Diagnostic> {
    // The assembler knows the column of a wrong id, and what was probably meant.
    let warnings = run.input.source.iter().flat_map(|source| &source.warnings);
    let mut marks: Vec<Diagnostic> = warnings.map(diagnostic).collect();
    let warned: Vec<usize> = marks.iter().map(|mark| mark.line).collect();
    for fault in faults {
        let place = fault.inst.and_then(|inst| run.places(inst).next());
        let (file, line) = place.map_or((0, 1), |it| (it.file, it.line));
        if !warned.contains(&line) {
            marks.push(Diagnostic { file, ..Diagnostic::at_line(line, fault.message.clone()) });
        }
    }
    marks.sort_by_key(|mark| mark.line);
    marks
}

/// The verdict as the command gives it, and then what the passes make of a difference.
pub fn describe(run: &TracedJob, step: Step, behaviour: Behaviour) -> Finding {
    let Behaviour { verdict, judgement, guilty_pass, culprit } = behaviour;
    let doubt = match judgement {
        Some(Judgement::LessDefined) => Some("the pinned module"),
        Some(Judgement::MoreDefined) => Some("your module"),
        _ => None,
    };
    let kind = match &verdict {
        Verdict::Same(coverage) if coverage.proved => VerdictKind::Proved,
        Verdict::Same(_) => VerdictKind::Tested,
        Verdict::Different(_) if doubt.is_some() => VerdictKind::Inconclusive,
        Verdict::Different(difference) if difference.is_rounding() => VerdictKind::Rounding,
        Verdict::Different(_) => VerdictKind::Different,
        Verdict::Inconclusive { .. } => VerdictKind::Inconclusive,
    };
    let (outcome, remark) = match (judgement, kind) {
        (_, VerdictKind::Inconclusive) => (Outcome::Inconclusive, ""),
        (None, _) => (Outcome::Good, ""),
        (Some(Judgement::Rounding), _) => (Outcome::Expected, ". Expected of float algebra."),
        (Some(Judgement::Intended), _) => (Outcome::Expected, ". That is intended."),
        (_, VerdictKind::Rounding) => (Outcome::Bad, ". No pass here may change a bit."),
        _ => (Outcome::Bad, ""),
    };
    let mut summary = match doubt.zip(verdict.difference()) {
        Some((side, difference)) => format!(
            "Inconclusive: {side} defines more or needs less than the other, which is no fault \
            unless the original does too: {difference}"
        ),
        _ => format!("{verdict}{remark}"),
    };
    summary[..1].make_ascii_uppercase();

    let other_pass = guilty_pass.filter(|&index| step != Step::Pass(index));
    let pass =
        other_pass.map(|index| format!("pass {}, `{}`", index + 1, run.passes()[index].label()));
    let rewrite = culprit.as_ref().map(|Culprit { position, rewrites, reasons, .. }| {
        format!("at rewrite {position} of {rewrites}: {}", reasons[0].1)
    });
    let message = match (pass, rewrite) {
        (Some(pass), Some(rewrite)) => Some(format!("It first goes wrong in {pass}, {rewrite}.")),
        (Some(pass), None) => Some(format!("It first goes wrong in {pass}.")),
        (None, rewrite) => rewrite.map(|rewrite| format!("It goes wrong {rewrite}.")),
    };
    let inst = culprit.and_then(|it| it.inst);
    Finding {
        outcome,
        verdict: Some(kind),
        summary,
        faults: Vec::from_iter(message.map(|message| Fault { inst, message })),
        guilty_pass,
        marks: Vec::new(),
        inputs: verdict.difference().and_then(|it| it.counterexample()).map(to_json),
    }
}
