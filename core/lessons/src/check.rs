//! Whether an answer meets the goal of its page.
//!
//! Of the answer, only the part that the goal lets a student change is used. Everything is run
//! again from there, so nothing that a link says of itself is believed.

use serde::{Deserialize, Serialize};
use spvlab::driver::{Review, Validity};
use spvlab::flags::Config;
use spvlab::ir::Module;
use spvlab::run::fields::{Ending, Query, Table};
use spvlab::run::{Baseline, Data, Effort, Verdict};
use spvlab::session::{Engine, Plan};
use spvlab::timeline::Step;
use spvlab::{Input, ReadError, RuleVerdict, Timeline, check_rules};

use crate::{Behaviour, Goal, Page, Part, Result, Work};

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
    Met,
    /// Met, but the behaviour was only compared on some inputs, and is not proved.
    Tested,
    /// The check could not tell.
    Undecided,
    Unmet,
}

impl Standing {
    pub fn is_met(self) -> bool {
        self <= Standing::Tested
    }

    pub fn words(self) -> &'static str {
        ["met", "met on the inputs tried", "undecided", "not met"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalReport {
    /// The worst of the findings.
    pub standing: Standing,
    pub findings: Vec<Finding>,
    /// Present if the student has changed something that does not count.
    pub remark: Option<String>,
}

/// One thing that a goal asks for. Backticks mark code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub standing: Standing,
    pub wanted: String,
    /// It may be empty.
    pub found: String,
}

impl Finding {
    fn new(is_met: bool, wanted: impl Into<String>, found: impl ToString) -> Finding {
        let standing = if is_met { Standing::Met } else { Standing::Unmet };
        Finding { standing, wanted: wanted.into(), found: found.to_string() }
    }

    fn undecided(self) -> Finding {
        Finding { standing: Standing::Undecided, ..self }
    }
}

/// An error is a fault of the lesson. Those of the answer are findings.
pub fn check(page: &Page, answer: &Work) -> Result<GoalReport> {
    let goal = page.goal.as_ref().ok_or("the page has no goal")?;
    let (requirements, work) = (goal.requirements(&page.work)?, page.with_answer(answer));
    let findings = match Run::of(&work) {
        Ok(run) if goal.change == Part::Inputs => vec![tells_apart(&run, &work)?],
        Ok(run) => {
            let mut findings = Vec::from_iter(requirements.iter().map(|requirement| {
                let wanted = format!("`{}`", requirement.line);
                match requirement.count(&run.timeline, &run.config.pipeline) {
                    Some(count) => {
                        Finding::new(requirement.allows(count), wanted, format!("found {count}"))
                    }
                    None => Finding::new(false, wanted, "it can't be counted").undecided(),
                }
            }));
            findings.extend(rules_are_proved(goal, &run));
            // A valid output is no proof of a miscompile if the input was invalid.
            let is_of_input = goal.behaviour == Behaviour::Miscompiled;
            let validity = run.is_valid(if is_of_input { Step::Input } else { Step::Output });
            let is_valid = validity.standing.is_met();
            findings.push(validity);
            findings.extend(behaves(goal.behaviour, is_valid.then_some(&run), &page.work)?);
            findings
        }
        Err(why) => {
            let unchecked = |line: &&String| !line.trim().is_empty() && goal.change != Part::Inputs;
            let waiting = goal
                .require
                .iter()
                .filter(unchecked)
                .map(|line| Finding::new(false, format!("`{line}`"), "").undecided());
            [Finding::new(false, "a module that the passes can run on", why)]
                .into_iter()
                .chain(waiting)
                .collect()
        }
    };
    let standing = findings.iter().map(|it| it.standing).max().unwrap_or(Standing::Met);
    Ok(GoalReport { standing, findings, remark: ignored_changes(&work, answer) })
}

fn ignored_changes(used: &Work, answer: &Work) -> Option<String> {
    let part = match (&used.session, &answer.session) {
        (used, given) if used.source != given.source => "shader",
        (used, given) if used.passes != given.passes => "passes",
        (used, given) if used.options != given.options => "options",
        _ => return None,
    };
    Some(format!("Your changes to the {part} do not count: the goal is checked with the lesson's."))
}

struct Run {
    config: Config,
    timeline: Timeline,
}

impl Run {
    fn of(work: &Work) -> Result<Run> {
        Run::new(module_text(work), &work.session.plan())
    }

    /// Of what a page's work is compared with.
    fn of_pinned(work: &Work) -> Result<Run> {
        let pinned = work.session.pinned.as_ref().ok_or("nothing is pinned")?;
        let run = Run::new(pinned.source.as_deref().unwrap_or(module_text(work)), &pinned.plan);
        run.map_err(|why| format!("the pinned module can't be run: {why}"))
    }

    fn new(text: &str, plan: &Plan) -> Result<Run> {
        let input =
            Input::from_text(text.into(), &Input::KEEP_IDS).map_err(|error| match error {
                ReadError::Uncompiled { language, .. } => format!("the {language} is not compiled"),
                error => error.to_string().lines().next().unwrap_or_default().into(),
            })?;
        let (config, skipped) = Config::from_plan(plan);
        if let Some((_, why)) = skipped.iter().find(|(index, _)| plan.passes[*index].enabled) {
            return Err(why.to_string());
        }
        if plan.passes.iter().any(|it| it.enabled && it.engine() == Engine::SpirvOpt) {
            return Err("a goal takes only spvlab's own passes".into());
        }
        let traced =
            spvlab::trace(&input, &config.pipeline, || 0.0).map_err(|it| it.to_string())?;
        match traced.obstacle {
            Some(obstacle) => Err(input
                .source
                .iter()
                .flat_map(|it| &it.warnings)
                .next()
                .map_or_else(|| obstacle.to_string(), ToString::to_string)),
            None => Ok(Run { config, timeline: traced.timeline }),
        }
    }

    fn review(&self) -> Review<'_> {
        Review { timeline: &self.timeline, config: &self.config }
    }

    fn module(&self, step: Step) -> Result<Module> {
        self.timeline.after(step).to_module().map_err(|error| error.to_string())
    }

    fn is_valid(&self, step: Step) -> Finding {
        let wanted = if step == Step::Input { "a valid input" } else { "a valid output" };
        match self.review().validity(step) {
            Validity::Invalid(problems) => Finding::new(
                false,
                wanted,
                String::from_iter(problems.first().map(|it| it.message.clone())),
            ),
            Validity::Unknown => {
                Finding::new(false, wanted, "it uses an extension that spvlab does not know")
                    .undecided()
            }
            _ => Finding::new(true, wanted, ""),
        }
    }
}

fn module_text(work: &Work) -> &str {
    work.compiled.as_deref().unwrap_or(&work.session.source)
}

/// A wrong rule may happen to do no harm in one shader, so the student's own must be proved.
fn rules_are_proved(goal: &Goal, run: &Run) -> Option<Finding> {
    let texts = run.config.pipeline.enabled_steps().filter_map(|step| step.user_rules());
    let texts = Vec::from_iter(texts.filter(|_| goal.change != Part::Shader));
    (!texts.is_empty() || goal.change == Part::Rules).then_some(())?;
    let wanted = "rules that are proved";
    let finding = |rule: spvlab::CheckedRule| {
        let found = format!("line {} is {}", rule.line_number, rule.verdict);
        match rule.verdict {
            RuleVerdict::Proved => Finding::new(true, wanted, ""),
            RuleVerdict::Refuted(_) => Finding::new(false, wanted, found),
            RuleVerdict::Unknown(_) => Finding::new(false, wanted, found).undecided(),
        }
    };
    let findings = texts.into_iter().flat_map(check_rules).flatten().map(finding);
    let is_optional = goal.change != Part::Rules;
    findings
        .max_by_key(|it| it.standing)
        .or_else(|| Some(Finding::new(is_optional, wanted, "there are none yet")))
}

/// With no run, its module is invalid, and so has no behaviour to check.
fn behaves(behaviour: Behaviour, run: Option<&Run>, original: &Work) -> Result<Option<Finding>> {
    let wanted = match behaviour {
        Behaviour::Same => "the same behaviour",
        Behaviour::Close => "the same behaviour, up to rounding",
        Behaviour::Pinned => "the behaviour of the pinned module",
        Behaviour::Miscompiled => "a pass that changes its behaviour",
        Behaviour::Any => return Ok(None),
    };
    let Some(run) = run else { return Ok(Some(Finding::new(false, wanted, "").undecided())) };
    let verdict = match behaviour {
        Behaviour::Miscompiled => {
            let found = run
                .review()
                .behaviour(Step::Output, Effort::default())
                .map_err(|it| it.to_string())?;
            let finding = Finding::new(found.fault().is_some(), wanted, &found.verdict);
            let is_open = matches!(found.verdict, Verdict::Inconclusive { .. });
            return Ok(Some(if is_open { finding.undecided() } else { finding }));
        }
        Behaviour::Pinned => compare(&Run::of_pinned(original)?, Step::Output, run, original)?,
        _ => {
            let given = Run::new(module_text(original), &Plan::default());
            compare(
                &given.map_err(|why| format!("its shader can't be run: {why}"))?,
                Step::Input,
                run,
                original,
            )?
        }
    };
    let standing = match &verdict {
        Verdict::Same(coverage) if coverage.proved => Standing::Met,
        Verdict::Same(_) => Standing::Tested,
        Verdict::Different(it) if it.is_rounding() && behaviour == Behaviour::Close => {
            Standing::Tested
        }
        Verdict::Different(_) => Standing::Unmet,
        Verdict::Inconclusive { .. } => Standing::Undecided,
    };
    Ok(Some(Finding { standing, wanted: wanted.into(), found: verdict.to_string() }))
}

/// Only the lesson's own passes can fix specialization constants, and never a student's.
fn compare(reference: &Run, step: Step, run: &Run, original: &Work) -> Result<Verdict> {
    let specializes = Config::from_plan(&original.session.plan()).0.pipeline.keeps_specialization();
    let baseline =
        Baseline::new(&reference.module(step)?, Effort { specializes, ..Effort::default() });
    let names = reference.timeline.names(reference.timeline.after(step));
    Ok(baseline.with_names(names).check(&run.module(Step::Output)?))
}

/// Runs two modules as the Run view does: the pinned one and the output, or else those around the page's step.
fn tells_apart(run: &Run, work: &Work) -> Result<Finding> {
    let session = &work.session;
    let (wanted, first, second) = match session.pinned {
        Some(_) => {
            let pinned = Run::of_pinned(work)?.module(Step::Output)?;
            (
                "inputs that tell the output from the pinned module",
                run.module(Step::Output)?,
                pinned,
            )
        }
        None => {
            let before =
                run.timeline.before(session.view.step).to_module().map_err(|it| it.to_string())?;
            (
                "inputs that tell the modules before and after apart",
                before,
                run.module(session.view.step)?,
            )
        }
    };
    let unmet = |found: &dyn ToString| Ok(Finding::new(false, wanted, found.to_string()));
    let inputs: Data = match session.view.inputs.as_deref().map(serde_json::from_str) {
        Some(Ok(inputs)) => inputs,
        Some(Err(error)) => return unmet(&format!("they are not understood: {error}")),
        None => return unmet(&"type some in the Run view"),
    };
    let query = Query {
        names: run.timeline.names(run.timeline.after(Step::Input)),
        search: "",
        is_limited: true,
    };
    let table = match Table::new(&first, Some(&second), &inputs, query) {
        Ok(table) => table,
        Err(error) => return unmet(&error),
    };
    match &table.endings {
        [Ok(Ending { undefined_behaviour: Some(fault), .. }), _] => {
            return unmet(&format!("on these, the behaviour is undefined: {fault}"));
        }
        [Err(error), _] | [_, Err(error)] => {
            return Ok(Finding::new(false, wanted, error).undecided());
        }
        _ => {}
    }
    let mut values = table
        .outputs
        .iter()
        .flat_map(|output| output.values.iter().map(move |value| (output, value)));
    match values.find(|(_, value)| value.differs) {
        Some((output, value)) => Ok(Finding::new(
            true,
            wanted,
            format!("`{}` has {} against {}", output.label, value.texts[0], value.texts[1]),
        )),
        None => unmet(&"on these, both give the same"),
    }
}
