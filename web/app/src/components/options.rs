//! The row above the listing: what changed, which rewrite is shown, and how.

use spvlab_protocol::{Change, Counts, Step, Tab};
use yew::prelude::*;

use super::widgets::{counted, grouped, icon_button, icons, note, on, typed};
use super::{Sender, line};
use crate::state::{Action, State};

pub fn options(state: &State, send: &Sender) -> Option<Html> {
    state.run.as_ref().filter(|_| state.has_rows())?;
    let view = &state.session.view;
    let has_changes = view.step != Step::Input || state.is_comparing();
    let has_reasons =
        view.tab == Tab::Diff && matches!(view.step, Step::Pass(_)) && state.log().is_none();
    let check = |label: &str, checked: bool, action: fn() -> Action| {
        html! { <label class="check"><input type="checkbox" {checked} onchange={on(send, action)} />{label}</label> }
    };
    Some(html! {
        <div class="options">
            {has_changes.then(|| counts(state))}
            <span class="spacer" />
            <span class="checks">
                {has_reasons.then(|| check("Reasons", !view.hide_reasons, || Action::ToggleReasons))}
                {check("Compact", view.compact, || Action::ToggleCompact)}
                if has_changes && view.tab != Tab::Listing {
                    {check("Side by side", view.side_by_side, || Action::ToggleSideBySide)}
                }
            </span>
            {state.rewrites().map(|(count, shown)| stepper(send, count, shown)).unwrap_or_default()}
        </div>
    })
}

fn counts(state: &State) -> Html {
    let counts = state.listing.rows.counts;
    if counts == Counts::default() {
        let is_off = matches!(state.session.view.step, Step::Pass(index) if state.replayed().is_none() && state.passes().get(index).is_some_and(|pass| !pass.enabled));
        return note(if is_off && !state.is_comparing() {
            "This pass is switched off."
        } else if state.is_comparing() {
            "No instruction differs."
        } else {
            "Nothing changed."
        });
    }
    let kinds = [
        (Change::Added, counts.added, "added"),
        (Change::Removed, counts.removed, "removed"),
        (Change::Changed, counts.changed, "changed"),
        (Change::MovedHere, counts.moved, "moved"),
    ];
    html! {
        for (change, count, word) in kinds.into_iter().filter(|&(_, count, _)| count > 0) {
            <span class={classes!("count", change.name())}>
                <span class="sign" aria-hidden="true">{line::sign(change)}</span>
                {format!("{} {word}", grouped(count))}
            </span>
        }
    }
}

/// At 0 on the slider stands the whole pass.
fn stepper(send: &Sender, count: usize, shown: Option<usize>) -> Html {
    let label = match shown {
        Some(number) => format!("Rewrite {} of {}", grouped(number), grouped(count)),
        None if count == 1 => counted(count, "rewrite"),
        None => format!("All {}", counted(count, "rewrite")),
    };
    let oninput = send.reform(|event: InputEvent| {
        Action::ShowRewrite(typed(&event).parse().ok().filter(|&it| it > 0))
    });
    let step = |path, label, forward| {
        icon_button(path, label, on(send, move || Action::MoveRewrite { forward }))
    };
    html! {
        <div class="stepper">
            {step(icons::LEFT, "Previous rewrite", false)}
            {step(icons::RIGHT, "Next rewrite", true)}
            <span role="status">{&label}</span>
            <input type="range" aria-label="Rewrite" aria-valuetext={label} min="0" max={count.to_string()} value={shown.unwrap_or(0).to_string()} {oninput} />
        </div>
    }
}
