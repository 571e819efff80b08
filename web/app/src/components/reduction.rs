//! The Reduce pane, which takes the place of the input and the passes.

use spvlab_protocol::{Aspect, Stage, Step};
use yew::prelude::*;

use super::Sender;
use super::goal::goal_form;
use super::passes::Steps;
use super::size_chart::size_chart;
use super::widgets::{counted, grouped, icon, icon_button, icons, on, on_key, prose};
use crate::state::{Action, Phase, ReduceAction, Reduction, Sharing, Shown, State};

pub fn toolbar_button(state: &State, send: &Sender) -> Html {
    let is_open = state.reduction.is_some();
    html! {
        <button
            data-testid="reduce"
            title="Shrink the input for as long as it shows a fault"
            aria-pressed={is_open.to_string()}
            disabled={!is_open && (state.run.is_none() || state.is_stale() || state.log().is_some())}
            onclick={act(send, || ReduceAction::Toggle)}
        >
            {icon(icons::RESTORE)}{"Reduce"}
        </button>
    }
}

/// Stands beside a check, if that has failed.
pub fn failure_button(state: &State, send: &Sender, step: Step, aspect: Aspect) -> Option<Html> {
    let is_idle = matches!(step, Step::Pass(index) if !state.pass_summary(index)?.changed);
    // Another optimizer's passes can't be run again on a smaller module.
    if is_idle || state.log().is_some() || !state.has_failed(step, aspect) {
        return None;
    }
    let onclick = send.reform(move |event: MouseEvent| {
        event.stop_propagation();
        Action::Reduce(ReduceAction::Failure(step, aspect))
    });
    Some(html! {
        <button class="reduce-failure" data-testid="reduce-failure" title="Shrink the input and the passes for as long as this fails" disabled={state.is_stale()} {onclick}>
            {"Reduce"}
        </button>
    })
}

pub fn act<E: 'static>(send: &Sender, action: impl Fn() -> ReduceAction + 'static) -> Callback<E> {
    on(send, move || Action::Reduce(action()))
}

pub fn pane(reduction: &Reduction, send: &Sender) -> Html {
    let (phase, note) = match reduction.phase {
        Phase::Unstarted => ("unstarted", ""),
        Phase::Running => ("running", "Searching…"),
        Phase::Stopped => ("stopped", "Stopped"),
        Phase::Done => ("done", "Done"),
    };
    html! {
        <section class="pane reduction" aria-label="Reduce" data-testid="reduction" data-phase={phase}>
            <header>
                <h2>{"Reduce"}</h2>
                <span class="note" role="status">{note}</span>
                <span class="spacer" />
                if reduction.phase == Phase::Running {
                    <button class="stop" onclick={act(send, || ReduceAction::Stop)}>{"Stop"}</button>
                }
                {icon_button(icons::CROSS, "Close Reduce", act(send, || ReduceAction::Toggle))}
            </header>
            {goal_form(reduction, send)}
            if let Some(problem) = &reduction.problem {
                <div class="alert" role="alert"><p>{prose(problem)}</p></div>
            }
            if let (Some(first), Some(last)) = (reduction.stages.first(), reduction.stages.last()) {
                {figures(reduction, send, first, last)}
                {steps(reduction, send)}
            }
        </section>
    }
}

fn figures(reduction: &Reduction, send: &Sender, first: &Stage, last: &Stage) -> Html {
    let change = |noun: &str, from: usize, to: usize| {
        html! { <div><dt>{noun}</dt><dd><span class="note">{grouped(from)}{" → "}</span>{grouped(to)}</dd></div> }
    };
    html! {
        <div class="figures">
            <dl>
                {change("Instructions", first.instructions, last.instructions)}
                {change("Passes", first.plan.passes.len(), last.plan.passes.len())}
                <div><dt>{"Tests"}</dt><dd>{grouped(reduction.tests)}</dd></div>
            </dl>
            {size_chart(reduction)}
            <div class="actions">
                <button title="Open the result as a new document" onclick={act(send, || ReduceAction::Adopt)}>{"Replace the input"}</button>
                <button title="Copy a link to the result" onclick={on(send, || Action::Share(Sharing::Link))}>{icon(icons::LINK)}{"Share the result"}</button>
            </div>
        </div>
    }
}

fn steps(reduction: &Reduction, send: &Sender) -> Html {
    let targets = [
        ("ArrowUp", reduction.neighbour(false)),
        ("ArrowDown", reduction.neighbour(true)),
        ("Home", reduction.rows().next()),
        ("End", reduction.rows().next_back()),
    ];
    let onkeydown = on_key(send, move |key| {
        let (_, target) = targets.iter().find(|(name, _)| *name == key)?;
        Some(Action::Reduce(ReduceAction::Show((*target)?)))
    });
    let current = reduction.rows().position(|row| reduction.is_shown(row)).unwrap_or(0);
    html! {
        <Steps current={Step::Pass(current)} count={0} {onkeydown}>
            {for reduction.rows().map(|row| step_row(reduction, send, row))}
        </Steps>
    }
}

fn step_row(reduction: &Reduction, send: &Sender, row: Shown) -> Html {
    let is_current = reduction.is_shown(row);
    let (class, name, stage) = match row {
        Shown::Input => ("end first", "Input", &reduction.stages[0]),
        Shown::Step(index) => ("", reduction.stages[index].name.as_str(), &reduction.stages[index]),
        Shown::Result(index) => ("end last", "Result", &reduction.stages[index]),
    };
    let figures = match row {
        Shown::Step(index) => html! {
            <>
                <span class="delta">{saving(&reduction.stages[index - 1], stage)}</span>
                <span class="time" title="Instructions left">{grouped(stage.instructions)}</span>
            </>
        },
        _ => html! { <span class="size">{counted(stage.instructions, "instruction")}</span> },
    };
    html! {
        <li class={classes!("step", class)} data-changed="true" onclick={act(send, move || ReduceAction::Show(row))}>
            <button class="name" aria-current={is_current.then_some("step")} tabindex={if is_current { "0" } else { "-1" }}>{name}</button>
            {figures}
        </li>
    }
}

fn saving(before: &Stage, after: &Stage) -> String {
    match (
        before.plan.passes.len() - after.plan.passes.len(),
        before.instructions.saturating_sub(after.instructions),
    ) {
        (0, 0) => "±0".into(),
        (0, instructions) => format!("−{}", grouped(instructions)),
        (1, _) => "−1 pass".into(),
        (passes, _) => format!("−{passes} passes"),
    }
}

/// The heading of the result pane, while that shows a row of the reduction.
pub fn about(reduction: &Reduction) -> Html {
    let passes = |stage: &Stage| {
        let names = stage
            .plan
            .passes
            .iter()
            .filter(|pass| pass.enabled)
            .map(|pass| format!("`{}`", pass.name));
        let names = Vec::from_iter(names).join(", ");
        format!("Passes: {}.", if names.is_empty() { "none" } else { &names })
    };
    let size = |stage: &Stage| {
        format!(
            "{} in {}",
            counted(stage.instructions, "instruction"),
            counted(stage.binary.len(), "byte")
        )
    };
    let (title, text) = match reduction.shown {
        Shown::Input => {
            ("Input", format!("The module before any reduction: {}.", size(&reduction.stages[0])))
        }
        Shown::Result(index) => {
            let stage = &reduction.stages[index];
            (
                "Result",
                format!(
                    "The smallest module that passed the test: {}. {}",
                    size(stage),
                    passes(stage)
                ),
            )
        }
        Shown::Step(index) => {
            let (before, stage) = (&reduction.stages[index - 1], &reduction.stages[index]);
            let left = if before.plan.passes == stage.plan.passes {
                format!("This leaves {}.", size(stage))
            } else {
                passes(stage)
            };
            (stage.name.as_str(), format!("{} {left}", stage.summary))
        }
    };
    html! { <><h2>{title}</h2><p>{prose(&text)}</p></> }
}
