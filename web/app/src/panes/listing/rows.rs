//! A windowed listing: only the rows near the screen are in the document.

use spvlab_protocol::{DiffKind, DiffLine, Found, Frame, Handle, InstMark, Row, Rows, SourcePlace};
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::{Action, Alignment, Scroll};
use crate::model::{Command, Direction, band_of};
use crate::panes::player;
use crate::shared::Shared;
use crate::widgets::hooks::use_size;
use crate::widgets::{Sender, counted, line, on, on_key, prose, with};

const ROW_HEIGHT: usize = 20;

#[derive(PartialEq, Properties)]
pub struct RowListProps {
    pub rows: Shared<Rows>,
    pub scroll: Scroll,
    pub selected: Option<Handle>,
    pub found: Option<Shared<Found>>,
    pub source_map: Option<Shared<Vec<Option<SourcePlace>>>>,
    pub is_code: bool,
    pub played: Option<Shared<Frame>>,
    pub breakpoints: Vec<Handle>,
    pub send: Sender,
}

#[component]
pub fn RowList(props: &RowListProps) -> Html {
    let RowListProps {
        rows,
        scroll,
        selected,
        found,
        source_map,
        is_code,
        played,
        breakpoints,
        send,
    } = props;
    let (frame, sheet) = (use_node_ref(), use_node_ref());
    // The page's policy allows no style attributes.
    use_effect_with((rows.total, rows.first, sheet.clone()), |(total, first, sheet)| {
        let (height, top) = (total * ROW_HEIGHT, first * ROW_HEIGHT);
        let style = format!("--row: {ROW_HEIGHT}px; height: {height}px; padding-top: {top}px");
        sheet.cast::<HtmlElement>().inspect(|sheet| sheet.style().set_css_text(&style));
    });
    let height = use_size(&frame).1 as usize;
    let report = use_callback((frame.clone(), send.clone()), |(), (frame, send)| {
        if let Some(frame) = frame.cast::<Element>() {
            let first = frame.scroll_top().max(0) as usize / ROW_HEIGHT;
            let rows = first..first + frame.client_height() as usize / ROW_HEIGHT + 2;
            send.emit(Action::Scrolled(rows).into());
        }
    });
    use_effect_with(*scroll, {
        let (frame, report) = (frame.clone(), report.clone());
        move |scroll| {
            frame.cast::<Element>().inspect(|frame| bring_on_screen(frame, *scroll));
            report.emit(());
        }
    });
    use_effect_with(height, {
        let report = report.clone();
        move |_| report.emit(())
    });
    let is_played = played.is_some();
    let onkeydown = on_key(send, move |key| match key {
        "ArrowDown" | "ArrowUp" => Some(Action::MoveRow(Direction::of_key(key)).into()),
        "[" | "]" => Some(Command::MoveRewrite(Direction::of_key(key)).into()),
        "/" => Some(Action::OpenSearch.into()),
        "Escape" => Some(Command::Deselect.into()),
        _ => player::key_action(key).filter(|_| is_played),
    });

    let is_split = rows.rows.iter().any(|row| matches!(row, Row::Pair { .. }));
    let is_found = |inst| found.as_ref().is_some_and(|found| found.matches.insts.contains(&inst));
    html! {
        <div ref={frame} class="rows" data-testid="diff" role="group" aria-label="Instructions" tabindex="0" onscroll={report.reform(|_| ())} {onkeydown}>
            <div ref={sheet} class={classes!("sheet", is_split.then_some("split"), is_code.then_some("code"), is_played.then_some("played"))}>
                for (index, row) in (rows.first..).zip(&rows.rows) {
                    <RowView
                        key={index}
                        {index}
                        row={row.clone()}
                        selected={selected.filter(|&selected| row.insts().any(|inst| inst == selected))}
                        band={source_map.as_ref().and_then(|map| row.insts().find_map(|inst| band_of(map, inst)))}
                        is_code={*is_code}
                        played={played.as_ref().map(|frame| PlayedLine::of_row(row, frame, breakpoints))}
                        is_found={row.insts().any(is_found)}
                        send={send.clone()}
                    />
                }
            </div>
        </div>
    }
}

fn bring_on_screen(frame: &Element, scroll: Scroll) {
    let (top, height) = ((scroll.row * ROW_HEIGHT) as i32, frame.client_height());
    // The row below often holds the reason.
    let lowest = top + 2 * ROW_HEIGHT as i32 - height;
    let nearest = frame.scroll_top().max(lowest).min(top);
    if nearest != frame.scroll_top() {
        frame.set_scroll_top(if scroll.to == Alignment::Middle {
            top - height / 2
        } else {
            nearest
        });
    }
}

/// What a frame says of one line.
#[derive(Default, PartialEq)]
struct PlayedLine {
    mark: Option<InstMark>,
    is_current: bool,
    has_breakpoint: bool,
}

impl PlayedLine {
    /// Of its lines before and after the step.
    fn of_row(row: &Row, frame: &Frame, breakpoints: &[Handle]) -> [PlayedLine; 2] {
        let lines = match row {
            Row::Line(line) => [None, Some(line)],
            Row::Pair { before, after } => [before.as_ref(), after.as_ref()],
            _ => [None, None],
        };
        [0, 1].map(|side| {
            let (line, marks) =
                (lines[side].filter(|it| !it.is_continuation()), &frame.marks[side]);
            line.map_or_else(PlayedLine::default, |&DiffLine { inst, .. }| PlayedLine {
                mark: marks.of(inst).cloned(),
                is_current: marks.current.split_last().is_some_and(|it| it.1.contains(&inst)),
                has_breakpoint: breakpoints.contains(&inst),
            })
        })
    }
}

#[derive(PartialEq, Properties)]
struct RowViewProps {
    index: usize,
    row: Row,
    selected: Option<Handle>,
    band: Option<u32>,
    is_code: bool,
    played: Option<[PlayedLine; 2]>,
    is_found: bool,
    send: Sender,
}

#[component]
fn RowView(props: &RowViewProps) -> Html {
    let side = |line: &Option<DiffLine>, side| match line {
        Some(line) => line_view(props, line, side),
        None => html! { <div class="line absent" /> },
    };
    match &props.row {
        Row::Line(line) => line_view(props, line, 1),
        Row::Pair { before, after } => {
            html! { <div class="pair">{side(before, 0)}{side(after, 1)}</div> }
        }
        Row::Reason(text) => {
            html! { <div class="reason" title={text.clone()}><span>{prose(text)}</span></div> }
        }
        &Row::Fold { first, count, names, ref place } => html! {
            <button class="fold" title="Show these instructions" onclick={on(&props.send, move || Action::Unfold(first))}>
                <span>{fold_label(count - names, names, props.is_code)}<span class="place">{place}</span></span>
            </button>
        },
    }
}

fn fold_label(unchanged: usize, names: usize, is_code: bool) -> String {
    let (noun, rest) = match is_code {
        true => ("unchanged line", "declarations and labels"),
        false => ("unchanged instruction", "names and decorations"),
    };
    let of_names = || format!("{} to {rest}", counted(names, "change"));
    match (counted(unchanged, noun), unchanged, names) {
        (label, _, 0) => label,
        (_, 0, _) => of_names(),
        (label, ..) => format!("{label}, and {}", of_names()),
    }
}

fn line_view(props: &RowViewProps, line: &DiffLine, side: usize) -> Html {
    let (row, inst) = (props.index, line.inst);
    let played = props.played.as_ref().map(|sides| &sides[side]);
    let is_label = line.tokens.last().is_some_and(|token| token.text == "OpLabel");
    let class = classes!(
        "line",
        line.change.name(),
        is_label.then_some("label"),
        props.is_found.then_some("found"),
        props.selected.filter(|&it| line.insts().any(|inst| inst == it)).map(|_| "selected"),
        played.filter(|it| it.is_current).map(|_| "current"),
        played.filter(|it| it.has_breakpoint).map(|_| "breakpoint"),
        props.band.map(|band| format!("band-{band}")),
    );
    let hint = match line.change {
        DiffKind::MovedAway => Some("Moved from here"),
        DiffKind::MovedHere => Some("Moved to here"),
        _ => None,
    };
    // In code, a token may be of another instruction than its line.
    let is_played = played.is_some();
    let onclick = with(&props.send, move |event: MouseEvent| -> crate::state::Action {
        let target = event.target_unchecked_into::<Element>();
        if is_played && target.class_name() == "sign" {
            return player::Action::ToggleBreakpoint(Some(inst)).into();
        }
        let own = target.get_attribute("data-inst");
        Action::SelectRow { row, inst: own.and_then(|it| it.parse().ok()).unwrap_or(inst) }.into()
    });
    html! {
        <div {class} data-inst={inst.to_string()} title={hint} {onclick}>
            <span class="sign">{line::sign(line.change)}</span>
            {if line.depth.is_some() { line::code(line, props.selected) } else { line::tokens(line) }}
            if let Some(mark) = played.and_then(|it| it.mark.as_ref()) {
                <span class={classes!("value", mark.tone.css_class())}>{&mark.text}</span>
            }
        </div>
    }
}
