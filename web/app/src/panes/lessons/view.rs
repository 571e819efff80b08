//! The bar that leads through a lesson, and the dialog that hands it in.

use spvlab_protocol::lessons::{Goal, Part, Study};
use yew::prelude::*;

use super::editing::is_draft;
use super::{Action, Dialog, Edit, Export, LessonsPane};
use crate::widgets::check_mark::checklist;
use crate::widgets::dialog::Modal;
use crate::widgets::text_field::{Field, text_field};
use crate::widgets::{Sender, button, icon_button, icons, note, obstacle, on};

pub(super) const PARTS: [(Part, &str); 4] = [
    (Part::Shader, "Edit the shader"),
    (Part::Passes, "Choose the passes"),
    (Part::Rules, "Write rules"),
    (Part::Inputs, "Find inputs"),
];

/// One listener for every button, which keeps the page's first load small.
pub(super) fn press(class: &'static str, label: &str, action: Action, send: &Sender) -> Html {
    button(class, label, on(send, move || action.clone()))
}

impl LessonsPane {
    pub(super) fn bar(&self, send: &Sender) -> Option<Html> {
        let (study, page, number) = (self.study.as_ref()?, self.open_page()?, self.page);
        let (count, has_goals) =
            (study.lesson.pages.len(), study.lesson.exercises().next().is_some());
        let course = self.course.iter().flat_map(|course| course.iter());
        let next = match course.skip_while(|it| it.name != study.name).nth(1) {
            _ if number + 1 < count => press("primary", "Next", Action::Turn(number + 1), send),
            Some(next) => press("primary", "Next lesson", Action::Choose(next.name.clone()), send),
            None => press("primary", "Finish", Action::Close, send),
        };
        // The engine has made it safe: see `spvlab_lessons::to_html`.
        let words = |index: usize| {
            let html =
                self.html.as_ref().and_then(|it| it.get(index)).filter(|it| !it.is_empty())?;
            Some(
                html! { <div class="markdown">{Html::from_html_unchecked(html.clone().into())}</div> },
            )
        };
        let hints = (2..2 + page.hints.len()).filter_map(words).zip(1..).map(|(hint, count): (Html, usize)| {
            html! { <details key={format!("{} {number} {count}", study.name)}><summary>{format!("Hint {count}")}</summary>{hint}</details> }
        });
        let mut place = format!("{} of {count}", number + 1);
        if study.is_handed_in {
            place += &format!(", as handed in by {}", study.student);
        }
        Some(html! {
            <section class="lesson" aria-label="Lesson">
                <div class="words" aria-live="polite" tabindex="0">
                    <h2>{&study.lesson.title}{" "}{note(&place)}</h2>
                    {words(0)}
                    if let Some(task) = words(1) {
                        <div class="task"><strong>{"Try it: "}</strong>{task}<span class="embed-only note">{" To edit or reduce, choose Open in spvlab below."}</span></div>
                    }
                    <div class="task-hints">{for hints}</div>
                </div>
                {page.goal.as_ref().map(|goal| self.goal(goal, send))}
                <div class="actions">
                    {press("quiet own", if is_draft(&study.name) { "Edit lesson" } else { "Edit a copy" }, Action::Edit(Edit::Open), send)}
                    {(has_goals && !study.is_handed_in).then(|| press("own", "Hand in", Action::ShowDialog(Some(Dialog::HandIn)), send))}
                    <button disabled={number == 0} onclick={on(send, move || Action::Turn(number.saturating_sub(1)))}>{"Back"}</button>
                    {next}
                    {icon_button(icons::CROSS, "Close the lesson", on(send, || Action::Close))}
                </div>
            </section>
        })
    }

    pub(super) fn goal(&self, goal: &Goal, send: &Sender) -> Html {
        let kept = self.study.as_ref().and_then(|study| study.answers[self.page].as_ref());
        let (standing, is_met, details) = match &self.status {
            Some(Ok(status)) => {
                let earlier = kept.is_some_and(|it| it.is_met) && !status.is_met;
                let remarks = status
                    .remark
                    .as_deref()
                    .into_iter()
                    .chain(earlier.then_some("Your earlier answer met it, and is kept."));
                let list = checklist(&status.findings, self.is_status_outdated);
                (
                    status.standing.as_str(),
                    status.is_met,
                    [list].into_iter().chain(remarks.map(obstacle)).collect(),
                )
            }
            Some(Err(error)) => ("can't be checked", false, obstacle(&error.cause)),
            None => ("", false, Html::default()),
        };
        let (standing, is_met) =
            if self.is_status_outdated { ("checking…", false) } else { (standing, is_met) };
        html! {
            <div class="exercise" data-testid="goal" data-met={is_met.to_string()} tabindex="0">
                <h2>
                    {format!("Goal: {}", PARTS[goal.change as usize].1)}
                    <span class="badge" role="status">{standing}</span>
                    {(!self.is_editing).then(|| press("link", "Start over", Action::StartOver, send))}
                </h2>
                {details}
            </div>
        }
    }

    pub(super) fn hand_in(&self, study: &Study, send: &Sender) -> Html {
        let standing = |page: usize| {
            let answer = study.answers[page].as_ref();
            let words = answer.map_or("no answer", |it| if it.is_met { "met" } else { "not met" });
            format!("Page {}: {words}. ", page + 1)
        };
        let standings = String::from_iter(study.lesson.exercises().map(standing));
        let name = Field { label: "Your name", rows: 1, example: "" };
        html! {
            <Modal title="Hand in" onclose={on(send, || Action::ShowDialog(None))}>
                <div class="hand-in">
                    <strong>{standings}</strong>
                    {text_field(name, &study.student, send, |name| Action::SetStudent(name).into())}
                    {note("The link holds your name and your answers to this lesson. Nothing is uploaded, so send it to your teacher yourself.")}
                    {press("primary closes", "Copy the link", Action::Export(Export::HandInLink), send)}
                    {press("closes", "Save it as a file", Action::Export(Export::HandInFile), send)}
                </div>
            </Modal>
        }
    }
}
