//! The row above the listing: what changed, which rewrite is shown, and how.

use spvlab_protocol::{Counts, DiffKind, Engine, PassChoice, Step, Tab};
use yew::prelude::*;

use super::Action;
use crate::model::{Command, Direction, Model};
use crate::widgets::{
    Sender, checkbox, counted, grouped, icon_button, icons, line, note, on, segments, typed, with,
};

pub fn options(counts: Counts, model: &Model, send: &Sender) -> Option<Html> {
    let has_debug_code = model.run()?.summary.has_debug_code;
    let view = &model.session.view;
    let has_changes = (view.step != Step::Input || model.is_comparing()) && !model.is_stepping();
    let is_ours = |index| {
        model.passes().get(index).is_none_or(|it: &PassChoice| it.engine() == Engine::Spvlab)
    };
    let has_reasons = view.tab == Tab::DIFF
        && matches!(view.step, Step::Pass(index) if is_ours(index) || model.is_replaying())
        && model.log().is_none();
    let check = |label, checked, action: fn() -> Action| checkbox(label, checked, on(send, action));
    Some(html! {
        <div class="options">
            if view.tab != Tab::WATCH {
                {segments("Form", &[(true, "Code"), (false, "Assembly")], model.shows_code(), with(send, Command::ShowCode))}
            }
            {has_changes.then(|| changes(counts, model))}
            <span class="spacer" />
            <span class="checks">
                {has_reasons.then(|| check("Reasons", !view.hide_reasons, || Action::ToggleReasons))}
                {has_debug_code.then(|| check("Debug", view.shows_debug, || Action::ToggleDebug))}
                {(!model.shows_code()).then(|| check("Compact", view.compact, || Action::ToggleCompact))}
                if has_changes && view.tab != Tab::LISTING {
                    {check("Side by side", view.side_by_side, || Action::ToggleSideBySide)}
                }
            </span>
            {rewrite_stepper(model, send).filter(|_| !model.is_stepping() || view.rewrite.is_some()).unwrap_or_default()}
        </div>
    })
}

fn changes(counts: Counts, model: &Model) -> Html {
    if counts == Counts::default() {
        let is_off = matches!(model.session.view.step, Step::Pass(index) if !model.is_replaying() && model.passes().get(index).is_some_and(|pass| !pass.enabled));
        return note(if is_off && !model.is_comparing() {
            "This pass is switched off."
        } else if model.is_comparing() {
            "No instruction differs."
        } else {
            "Nothing changed."
        });
    }
    let kinds = [
        (DiffKind::Added, counts.added, "added"),
        (DiffKind::Removed, counts.removed, "removed"),
        (DiffKind::Changed, counts.changed, "changed"),
        (DiffKind::MovedHere, counts.moved, "moved"),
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
pub fn rewrite_stepper(model: &Model, send: &Sender) -> Option<Html> {
    let (count, shown) = model.rewrites()?;
    let label = match shown {
        Some(number) => format!("Rewrite {} of {}", grouped(number), grouped(count)),
        None if count == 1 => counted(count, "rewrite"),
        None => format!("{}, shown together", counted(count, "rewrite")),
    };
    let oninput = with(send, |event: InputEvent| {
        Command::ShowRewrite(typed(&event).parse().ok().filter(|&it| it > 0))
    });
    let step = |path, label, direction| {
        icon_button(path, label, on(send, move || Command::MoveRewrite(direction)))
    };
    Some(html! {
        <div class="stepper">
            {step(icons::LEFT, "Previous rewrite", Direction::Back)}
            {step(icons::RIGHT, "Next rewrite", Direction::Forward)}
            <span role="status">{&label}</span>
            <input type="range" aria-label="Rewrite" aria-valuetext={label} min="0" max={count.to_string()} value={shown.unwrap_or(0).to_string()} {oninput} />
        </div>
    })
}
