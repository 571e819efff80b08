//! The module's size and cost along the pipeline: a row for the input, and for each pass that changed it.

use spvlab_protocol::Step;
use yew::prelude::*;

use crate::model::{Command, Run};
use crate::widgets::{Sender, grouped, link, on};

pub fn chart(run: &Run, scores: &[(Step, u64)], send: &Sender) -> Html {
    let mut rows = vec![(Step::Input, "Input", run.summary.input.instructions)];
    for (index, pass) in run.summary.passes.iter().enumerate().filter(|(_, pass)| pass.changed) {
        let size = rows[rows.len() - 1].2.saturating_add_signed(pass.delta);
        rows.push((Step::Pass(index), run.passes()[index].label(), size));
    }
    let largest = rows.iter().map(|row| row.2 as u64).max().unwrap_or(0);
    let costliest = scores.iter().map(|it| it.1).max().unwrap_or(0);
    let row = |(step, name, size): (Step, &str, usize)| {
        let score = scores.iter().find(|it| it.0 == step).map(|it| bar(it.1, costliest));
        html! {
            <tr>
                <th scope="row">{link(name, on(send, move || Command::SelectStep(step)))}</th>
                <td>{bar(size as u64, largest)}</td>
                <td>{score}</td>
            </tr>
        }
    };
    html! {
        <table class="bars" aria-label="After each pass that made changes">
            <tr>{for ["After", "Instructions", "Cost"].map(|it| html! { <th scope="col">{it}</th> })}</tr>
            {for rows.into_iter().map(row)}
        </table>
    }
}

fn bar(amount: u64, most: u64) -> Html {
    let width = 1 + amount.saturating_mul(64) / most.max(1);
    html! { <><svg width={format!("{width}%")} />{grouped(amount)}</> }
}
