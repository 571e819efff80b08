//! What stands above and below the listing while it is stepped through.

use spvlab_protocol::{Frame, Invocations, Lane, Motion, PICTURE_SIZE, Sides, Step, Tab, Table};
use web_sys::Element;
use yew::prelude::*;

use super::transport::transport;
use super::{Action, PlayerPane};
use crate::model::Model;
use crate::panes::graph;
use crate::widgets::pictures::thumbnail;
use crate::widgets::{Menu, Sender, checkbox, link, note, obstacle, on, prose, typed, with};

pub fn controls(pane: &PlayerPane, model: &Model, send: &Sender) -> Html {
    let Some(frame) = &model.frame else {
        return match &pane.error {
            Some(cause) => obstacle(&format!("There is nothing to step through: {cause}.")),
            None => note("Running…"),
        };
    };
    let (view, go) = (&model.session.view, |motion| on(send, move || Action::Move(motion)));
    let is_run = view.tab == Tab::DEBUG;
    let has_breakpoints = view.playing.breakpoints.len() + view.playing.line_breakpoints.len() > 0;
    html! {
        <div class={classes!("player", pane.is_outdated.then_some("outdated"))} data-testid="player">
            {picture(frame, model, send).filter(|_| is_run).unwrap_or_default()}
            <div class="choices">
                if is_run {
                    if view.step != Step::Input { {graph::sides("Module to run", view.graph, send)} }
                    {chooser(&frame.invocations, send)}
                    if model.has_source() {
                        {checkbox("By source line", view.playing.by_line, on(send, || Action::ToggleByLine))}
                    }
                } else {
                    <Menu
                        label="Analysis"
                        options={frame.analyses.clone()}
                        current={frame.analysis}
                        choose={with(send, |index| Action::Move(Motion::ToAnalysis(index)))}
                    />
                }
                if has_breakpoints { {link("Clear breakpoints", on(send, || Action::ClearBreakpoints))} }
            </div>
            {transport(pane, frame, model, send)}
            {lanes(&frame.invocations, send)}
            <p data-testid="player-note">
                {prose(&frame.note)}{" "}
                if model.shown_step().1 == Sides::Both { {link("Find where they part", go(Motion::ToParting))} }
            </p>
        </div>
    }
}

/// The pixel that a click is on, if that is on a picture.
pub fn pixel_at(event: &MouseEvent) -> Option<(u32, u32)> {
    let canvas =
        Some(event.target_unchecked_into::<Element>()).filter(|it| it.tag_name() == "CANVAS")?;
    let size = canvas.client_width().max(1) as u32;
    Some(
        [event.offset_x(), event.offset_y()]
            .map(|it| it.max(0) as u32 * PICTURE_SIZE / size)
            .into(),
    )
}

fn picture(frame: &Frame, model: &Model, send: &Sender) -> Option<Html> {
    let pictures = model.executed.as_ref()?.pictures.as_ref()?;
    let cross =
        frame.invocations.pixel.map(|(x, y)| format!("M{x} 0V{PICTURE_SIZE}M0 {y}H{PICTURE_SIZE}"));
    let onclick = with(send, |event| Action::DebugPixel(pixel_at(&event)));
    Some(html! {
        <div class="preview" title="Click a pixel to step through it" {onclick}>
            {thumbnail(pictures, model.session.view.graph == Sides::Before)}
            <svg viewBox={format!("0 0 {PICTURE_SIZE} {PICTURE_SIZE}")} aria-hidden="true"><path d={cross} /></svg>
        </div>
    })
}

fn chooser(invocations: &Invocations, send: &Sender) -> Html {
    let field = |label: &'static str,
                 value: u32,
                 count: u32,
                 motion: Box<dyn Fn(u32) -> Motion>| {
        let onchange = with(send, move |event: Event| {
            Action::Move(motion(typed(&event).parse().unwrap_or(value)))
        });
        let max = count.saturating_sub(1).to_string();
        html! { <label class="field">{label}<input type="number" min="0" {max} value={value.to_string()} {onchange} /></label> }
    };
    match *invocations {
        Invocations { pixel: Some((x, y)), .. } => html! {
            <>
                {field("Pixel x", x, PICTURE_SIZE, Box::new(move |x| Motion::ToPixel(Some((x, y)))))}
                {field("y", y, PICTURE_SIZE, Box::new(move |y| Motion::ToPixel(Some((x, y)))))}
                {link("Use the quad of Run's tables", on(send, || Action::Move(Motion::ToPixel(None))))}
            </>
        },
        Invocations { count: 1, chosen: 0, .. } => Html::default(),
        Invocations { chosen, count, .. } => {
            field("Invocation", chosen, count, Box::new(Motion::ToInvocation))
        }
    }
}

fn lanes(invocations: &Invocations, send: &Sender) -> Html {
    let lane = |&Lane { invocation, state }: &Lane| {
        let label = format!("Invocation {invocation}, {}", state.name());
        let (is_chosen, choose) =
            (invocation == invocations.chosen, Motion::ToInvocation(invocation));
        html! {
            <button class={state.name()} title={label.clone()} aria-label={label} aria-pressed={is_chosen.to_string()} onclick={on(send, move || Action::Move(choose))}>
                {invocation.to_string()}
            </button>
        }
    };
    html! { <div class="lanes">{for invocations.lanes.iter().map(lane)}{note(&invocations.caption)}</div> }
}

pub fn tables(frame: &Frame) -> Html {
    let row = |(cells, is_touched): &(Vec<String>, bool)| {
        html! { <tr class={is_touched.then_some("touched")}>{for cells.iter().map(|it| html! { <td>{it}</td> })}</tr> }
    };
    let table = |Table { title, rows }: &Table| {
        html! { <table><caption>{title}</caption>{for rows.iter().map(row)}</table> }
    };
    html! { <div class="state" role="group" aria-label="State" tabindex="0">{for frame.tables.iter().map(table)}</div> }
}
