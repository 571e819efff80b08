//! The list of lessons, and the bar that leads through one.

use yew::prelude::*;

use super::Sender;
use super::dialog::Modal;
use super::widgets::{button, icon_button, icons, note, on, prose};
use crate::state::{Action, Lesson, State};

pub fn picker(state: &State, send: &Sender) -> Html {
    let entry = |(index, lesson): (usize, &Lesson)| {
        html! {
            <li>
                <button class="closes" onclick={on(send, move || Action::ShowLesson(index, 0))}>
                    <strong>{&lesson.title}</strong>{note(&lesson.summary)}
                </button>
            </li>
        }
    };
    html! {
        <Modal title="Lessons" send={send.clone()}>
            <ol class="lessons">{for state.lessons.all.iter().enumerate().map(entry)}</ol>
        </Modal>
    }
}

pub fn bar(state: &State, send: &Sender) -> Option<Html> {
    let (index, number) = state.lessons.open?;
    let Lesson { title, pages, .. } = &state.lessons.all[index];
    let page = &pages[number];
    let go = |lesson, page| on(send, move || Action::ShowLesson(lesson, page));
    let next = match state.lessons.all.get(index + 1) {
        _ if number + 1 < pages.len() => button("primary", "Next", go(index, number + 1)),
        Some(_) => button("primary", "Next lesson", go(index + 1, 0)),
        None => button("primary", "Finish", on(send, || Action::CloseLesson)),
    };
    Some(html! {
        <section class="lesson" aria-label="Lesson">
            <div class="words" aria-live="polite">
                <h2>{title}{" "}{note(&format!("{} of {}", number + 1, pages.len()))}</h2>
                <p>{prose(&page.text)}</p>
                if let Some(task) = &page.task {
                    <p><strong>{"Try it: "}</strong>{prose(task)}<span class="embed-only note">{" To edit or reduce, choose Open in spvlab below."}</span></p>
                }
            </div>
            <div class="actions">
                <button disabled={number == 0} onclick={go(index, number.saturating_sub(1))}>{"Back"}</button>
                {next}
                {icon_button(icons::CROSS, "Close the lesson", on(send, || Action::CloseLesson))}
            </div>
        </section>
    })
}
