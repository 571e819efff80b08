//! The Reduce pane, which takes the place of the input and the passes.

use spvlab_protocol::{Checkpoint, Step};
use yew::prelude::*;

use super::goal::goal_form;
use super::size_chart::size_chart;
use super::{Action, Phase, ReducePane, Shown};
use crate::model::{Direction, Model};
use crate::panes::share;
use crate::widgets::steps::{Steps, name_button};
use crate::widgets::{Sender, counted, grouped, icon, icon_button, icons, on, on_key, prose};

pub fn pane(reduction: &ReducePane, model: &Model, send: &Sender) -> Html {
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
                    <button class="stop" onclick={on(send, || Action::Stop)}>{"Stop"}</button>
                }
                {icon_button(icons::CROSS, "Close Reduce", on(send, || Action::Toggle))}
            </header>
            {goal_form(reduction, model, send)}
            if let Some(problem) = &reduction.problem {
                <div class="alert" role="alert"><p>{prose(problem)}</p></div>
            }
            if let (Some(first), Some(last)) = (reduction.checkpoints.first(), reduction.checkpoints.last()) {
                {figures(reduction, send, first, last)}
                {steps(reduction, send)}
            }
        </section>
    }
}

fn figures(reduction: &ReducePane, send: &Sender, first: &Checkpoint, last: &Checkpoint) -> Html {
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
                <button title="Open the result as a new document" onclick={on(send, || Action::Adopt)}>{"Replace the input"}</button>
                <button title="Copy a link to the result" onclick={on(send, || share::Action::Link)}>{icon(icons::LINK)}{"Share the result"}</button>
                <button data-testid="report" title="Copy the result, the commands and what goes wrong, as Markdown for a tracker" onclick={on(send, || share::Action::Report)}>{"Copy a report"}</button>
            </div>
        </div>
    }
}

fn steps(reduction: &ReducePane, send: &Sender) -> Html {
    let last = reduction.rows().next_back();
    let onkeydown = on_key(send, move |key| {
        let action = match key {
            "ArrowUp" | "ArrowDown" => Action::Move(Direction::of_key(key)),
            "Home" => Action::Show(Shown::Input),
            "End" => Action::Show(last?),
            _ => return None,
        };
        Some(action.into())
    });
    let current = reduction.rows().position(|row| reduction.is_shown(row)).unwrap_or(0);
    html! {
        <Steps current={Step::Pass(current)} count={0} {onkeydown}>
            {for reduction.rows().map(|row| step_row(reduction, send, row))}
        </Steps>
    }
}

fn step_row(reduction: &ReducePane, send: &Sender, row: Shown) -> Html {
    let (class, name, checkpoint) = match row {
        Shown::Input => ("end first", "Input", &reduction.checkpoints[0]),
        Shown::Step(index) => {
            ("", reduction.checkpoints[index].name.as_str(), &reduction.checkpoints[index])
        }
        Shown::Result(index) => ("end last", "Result", &reduction.checkpoints[index]),
    };
    let figures = match row {
        Shown::Step(index) => html! {
            <>
                <span class="delta">{saving(&reduction.checkpoints[index - 1], checkpoint)}</span>
                <span class="time" title="Instructions left">{grouped(checkpoint.instructions)}</span>
            </>
        },
        _ => html! { <span class="size">{counted(checkpoint.instructions, "instruction")}</span> },
    };
    html! {
        <li class={classes!("step", class)} data-changed="true" onclick={on(send, move || Action::Show(row))}>
            {name_button(name.into(), reduction.is_shown(row))}
            {figures}
        </li>
    }
}

fn saving(before: &Checkpoint, after: &Checkpoint) -> String {
    match (
        before.plan.passes.len() - after.plan.passes.len(),
        before.instructions.saturating_sub(after.instructions),
    ) {
        (0, 0) => "same size".into(),
        (0, instructions) => format!("−{}", grouped(instructions)),
        (1, _) => "−1 pass".into(),
        (passes, _) => format!("−{passes} passes"),
    }
}

/// The heading of the result pane, while that shows a row of the reduction.
pub fn about(reduction: &ReducePane) -> Html {
    let passes = |checkpoint: &Checkpoint| {
        let names = checkpoint
            .plan
            .passes
            .iter()
            .filter(|pass| pass.enabled)
            .map(|pass| format!("`{}`", pass.label()));
        let names = Vec::from_iter(names).join(", ");
        format!("Passes: {}.", if names.is_empty() { "none" } else { &names })
    };
    let size = |checkpoint: &Checkpoint| {
        format!(
            "{} in {}",
            counted(checkpoint.instructions, "instruction"),
            counted(checkpoint.binary.len(), "byte")
        )
    };
    let (title, text) = match reduction.shown {
        Shown::Input => (
            "Input",
            format!("The module before any reduction: {}.", size(&reduction.checkpoints[0])),
        ),
        Shown::Result(index) => {
            let checkpoint = &reduction.checkpoints[index];
            (
                "Result",
                format!(
                    "The smallest module that passed the test: {}. {}",
                    size(checkpoint),
                    passes(checkpoint)
                ),
            )
        }
        Shown::Step(index) => {
            let (before, checkpoint) =
                (&reduction.checkpoints[index - 1], &reduction.checkpoints[index]);
            let left = if before.plan.passes == checkpoint.plan.passes {
                format!("This leaves {}.", size(checkpoint))
            } else {
                passes(checkpoint)
            };
            (checkpoint.name.as_str(), format!("{} {left}", checkpoint.summary))
        }
    };
    html! { <><h2>{title}</h2><p>{prose(&text)}</p></> }
}
