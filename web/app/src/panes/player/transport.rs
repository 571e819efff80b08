//! The buttons, the slider and the keys that move along a recording.

use spvlab_protocol::{Frame, Motion, Tab};
use yew::prelude::*;

use super::{Action, PlayerPane};
use crate::model::Model;
use crate::state;
use crate::widgets::{Sender, grouped, icon_button, icons, on, on_key, prose, typed, with};

/// The keys of the listing, the graph and the buttons.
pub fn key_action(key: &str) -> Option<state::Action> {
    let action = match key {
        "." => Action::Move(Motion::Forward),
        "," => Action::Move(Motion::Back),
        ">" => Action::Move(Motion::Continue),
        "<" => Action::Move(Motion::Rewind),
        "n" => Action::Move(Motion::Over),
        "o" => Action::Move(Motion::Out),
        "p" => Action::TogglePlay,
        "b" => Action::ToggleBreakpoint(None),
        _ => return None,
    };
    Some(action.into())
}

/// The same buttons below the panes, for when the result is hidden.
pub fn dock(pane: &PlayerPane, model: &Model, send: &Sender) -> Html {
    html! {
        if let Some(frame) = &model.frame {
            <div class="dock">{transport(pane, frame, model, send)}</div>
        }
    }
}

pub fn transport(pane: &PlayerPane, frame: &Frame, model: &Model, send: &Sender) -> Html {
    let button = |path, label, action: Action| icon_button(path, label, on(send, move || action));
    let step = |path, label, motion| button(path, label, Action::Move(motion));
    let is_run = model.session.view.tab == Tab::DEBUG;
    let (position, last) = (frame.playing.position, frame.last);
    let oninput = with(send, |event: InputEvent| {
        Action::Move(Motion::To(typed(&event).parse().unwrap_or(0)))
    });
    let (play, label) =
        if pane.is_playing { (icons::PAUSE, "Pause") } else { (icons::PLAY, "Play") };
    html! {
        <>
            <div class="transport" role="group" aria-label="Stepping" onkeydown={on_key(send, key_action)}>
                {step(icons::REWIND, "Back to a breakpoint, or the start", Motion::Rewind)}
                {step(icons::LEFT, "Step back", Motion::Back)}
                {button(play, label, Action::TogglePlay)}
                {step(icons::RIGHT, "Step forward", Motion::Forward)}
                if is_run { {step(icons::OVER, "Step over a call", Motion::Over)} }
                {step(icons::OUT, if is_run { "Step out of the call" } else { "Next phase" }, Motion::Out)}
                {step(icons::CONTINUE, "On to a breakpoint, or the end", Motion::Continue)}
                <input type="range" aria-label="Position" max={last.to_string()} value={position.to_string()} {oninput} />
                <span data-testid="position">{format!("{} of {}", grouped(position), grouped(last))}</span>
                // An animation keeps time, and stops by itself while the page is hidden.
                if pane.is_playing { <span class="metronome" onanimationiteration={on(send, || Action::Tick)} /> }
            </div>
            <p class="told" role="status">{prose(&frame.sentence)}</p>
        </>
    }
}
