//! Links, saved sessions, embeds and bug reports.

use spvlab_protocol::query::{Pack, Scope, WriteReport};
use spvlab_protocol::{Report, Session};
use yew::Html;

use super::Pane;
use crate::model::{Change, Command, Model};
use crate::ports::Effect;
use crate::queries::{Answer, Urgency};
use crate::shared::Shared;
use crate::widgets::{Sender, button, caution, grouped, on};

/// The limit on a message in the strictest of the usual chats.
const CHAT_CHARACTERS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Link,
    File,
    Embed,
    Report,
}

#[derive(Default)]
pub struct SharePane {
    wanted: Option<Action>,
    /// The length of the last link, if chats would cut it.
    long_link: Option<usize>,
    /// In an embed, the fragment of a link to what the reader has on screen.
    embed_link: Option<Shared<String>>,
}

impl SharePane {
    pub fn update(&mut self, action: Action, model: &mut Model) {
        self.wanted = model.documents.is_open.then_some(action);
    }

    /// Where an embed leads. A lesson leads to its own page, so that its words come along.
    pub fn whole_page(&self, model: &Model) -> String {
        let address = &model.documents.address;
        match self.embed_link.as_deref().filter(|_| model.lesson.is_none()) {
            Some(fragment) => format!("{address}#{fragment}"),
            None => format!("{address}{}", model.documents.location),
        }
    }

    fn fetch_embed_link(&mut self, model: &mut Model) {
        let is_wanted = model.documents.is_embed && model.lesson.is_none() && !model.is_working();
        if is_wanted && let Some(link) = model.want(&Pack { session: shared_session(model) }) {
            self.embed_link = link.ok();
        }
    }

    /// `text` is a link's fragment, or a report.
    fn publish(&mut self, action: Action, text: String, model: &Model) -> Effect {
        let (address, stem) = (&model.documents.address, model.session.stem());
        match action {
            Action::Link => {
                let length = address.len() + 1 + text.len();
                self.long_link = (length > CHAT_CHARACTERS).then_some(length);
                Effect::PublishLink(text)
            }
            Action::File => {
                let bytes = format!("{address}#{text}\n").into_bytes().into();
                Effect::SaveFile { name: format!("{stem}.spvlab"), bytes }
            }
            Action::Embed => {
                let size = r#"width="100%" height="520""#;
                let text = format!(
                    r#"<iframe title="spvlab" {size} src="{address}?embed#{text}"></iframe>"#
                );
                Effect::Copy { text, name: format!("{stem}.html") }
            }
            Action::Report => Effect::Copy { text, name: format!("{stem}.md") },
        }
    }
}

impl Pane for SharePane {
    fn hear(&mut self, change: Change, _: &mut Model) {
        self.long_link.take_if(|_| change == Change::CautionsCleared);
    }

    fn fetch(&mut self, model: &mut Model) {
        self.fetch_embed_link(model);
        // A link holds the digest of the output, so it waits for the run.
        let Some(action) = self.wanted.filter(|_| !model.is_working()) else { return };
        let session = shared_session(model);
        let text = match action {
            Action::Report => report(session, model),
            _ => model.want(&Pack { session }),
        };
        match text {
            Some(Ok(text)) => model.perform(self.publish(action, text.to_string(), model)),
            Some(Err(error)) => model.report("make a link", &error),
            None => return,
        }
        self.wanted = None;
    }

    fn view(&self, _: &Model, send: &Sender) -> Html {
        let Some(length) = self.long_link else { return Html::default() };
        let text = format!(
            "This link has {} characters. Chats may cut it at {}, and issue trackers at about \
            65,000. A saved session opens here just as the link does.",
            grouped(length),
            grouped(CHAT_CHARACTERS),
        );
        caution(&text, Some(save_button(send)), on(send, || Command::DismissCautions))
    }
}

pub fn save_button(send: &Sender) -> Html {
    button("", "Save session", on(send, || Action::File))
}

fn shared_session(model: &Model) -> Session {
    let reduced = model.reduction.as_ref().and_then(|reduction| reduction.result.as_ref());
    let session = reduced.map(|(_, session)| session.clone()).unwrap_or_else(|| {
        let digest = model.current_run().map(|run| run.summary.digest.clone());
        Session { digest: digest.unwrap_or_default(), ..model.session.clone() }
    });
    Session { engine: model.version().into(), ..session }
}

/// Work that has no run can be reported too.
fn report(session: Session, model: &mut Model) -> Option<Answer<String>> {
    let basis = model.basis(Scope::Timeline).filter(|_| !model.is_stale()).unwrap_or_default();
    let (compiler, errors) = (model.build.compiler.clone(), model.build.errors.clone());
    let report = Report { session, address: model.documents.address.clone(), compiler, errors };
    model.queries.want(&basis, &WriteReport { report }, Urgency::Now)
}
