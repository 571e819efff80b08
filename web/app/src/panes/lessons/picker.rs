//! The list of lessons: the visitor's own, and the course.

use yew::prelude::*;

use super::editing::is_draft;
use super::view::press;
use super::{Action, Dialog, Edit, LessonsPane};
use crate::widgets::dialog::Modal;
use crate::widgets::{Sender, note, on};

impl LessonsPane {
    pub fn dialog(&self, send: &Sender) -> Option<Html> {
        match self.dialog? {
            Dialog::Picker => Some(self.picker(send)),
            Dialog::HandIn => Some(self.hand_in(self.study.as_ref()?, send)),
        }
    }

    fn picker(&self, send: &Sender) -> Html {
        let course = self.course.as_ref().map_or(&[][..], |course| course);
        let own = self
            .shelf
            .iter()
            .flatten()
            .filter(|kept| !course.is_empty() && course.iter().all(|it| it.name != kept.name));
        let own = own.map(|it| {
            let origin = if is_draft(&it.name) { "Your draft" } else { "From a link or a file" };
            self.entry(&it.name, &it.title, origin, send)
        });
        let tools = press("closes", "Write a lesson", Action::Edit(Edit::New), send);
        html! {
            <Modal title="Lessons" {tools} onclose={on(send, || Action::ShowDialog(None))}>
                <ul class="lessons">{for own}</ul>
                <ol class="lessons">{for course.iter().map(|it| self.entry(&it.name, &it.title, &it.summary, send))}</ol>
            </Modal>
        }
    }

    fn entry(&self, name: &str, title: &str, summary: &str, send: &Sender) -> Html {
        let (kept, choice) = (self.kept(name), Action::Choose(name.into()));
        let removal =
            if self.removing.as_deref() == Some(name) { "Remove for good" } else { "Remove" };
        html! {
            <li>
                <button class="closes" onclick={on(send, move || choice.clone())}>
                    <strong>{if title.is_empty() { "Untitled" } else { title }}</strong>{note(summary)}
                </button>
                if let Some(kept) = kept.filter(|it| it.goals > 0) {
                    <span class="badge" data-met={(kept.met == kept.goals).to_string()}>{format!("{} of {} met", kept.met, kept.goals)}</span>
                }
                {kept.map(|_| press("quiet", removal, Action::Remove(name.into()), send))}
            </li>
        }
    }
}
