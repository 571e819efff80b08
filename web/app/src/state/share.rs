//! Links, saved sessions, embeds and bug reports.

use spvlab_protocol::{Report, Request, Session};

use super::action::Origin;
use super::{Effect, State};

/// The limit on a message in the strictest of the usual chats.
pub const CHAT_CHARACTERS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Link,
    File,
    Embed,
    Report,
}

#[derive(Default)]
pub struct ShareState {
    /// The page's URL, without a query or a fragment.
    pub address: String,
    /// The query and fragment that open the same thing outside an embed.
    pub location: String,
    /// The length of the last link, if chats would cut it.
    pub long_link: Option<usize>,
    pub(super) wanted: Option<Sharing>,
    /// The engine and the digest of a link whose run is yet to come.
    promised: Option<(String, String)>,
}

impl State {
    pub(super) fn follow_link(&mut self, fragment: String) {
        if !fragment.is_empty() {
            self.share.location = format!("#{fragment}");
            self.errands.push_back(Request::Unpack(fragment));
        }
    }

    pub(super) fn open_link(&mut self, mut session: Session) {
        let promised = (std::mem::take(&mut session.engine), std::mem::take(&mut session.digest));
        self.load(session, Origin::Opened);
        self.share.promised = Some(promised);
    }

    pub(super) fn forget_sharing(&mut self) {
        (self.share.promised, self.share.long_link) = (None, None);
    }

    /// Once the run of a link has come back.
    pub(super) fn say_if_result_changed(&mut self) {
        let Some(digest) = self.current_run().map(|run| run.summary.digest.clone()) else { return };
        let Some((engine, promised)) = self.share.promised.take() else { return };
        let version = self.version();
        let made = format!("This link was made by spvlab {engine}. This is {version}");
        if promised.is_empty() && engine != version {
            self.notice = Some(format!("{made}, so results may differ."));
        } else if !promised.is_empty() && promised != digest {
            self.caution = Some(format!("{made}, and the output has changed since."));
        }
    }

    pub(super) fn missing_share(&self) -> Option<Request> {
        let sharing = self.share.wanted.filter(|_| !self.is_busy && !self.source.is_compiling())?;
        let session = self.shared_session();
        let (address, compiler) = (self.share.address.clone(), self.source.compiler.clone());
        Some(match sharing {
            Sharing::Report => {
                Request::Report(Report { session, address, compiler, errors: self.errors.clone() })
            }
            _ => Request::Pack(session),
        })
    }

    fn shared_session(&self) -> Session {
        let session = self.reduced_session().unwrap_or_else(|| {
            let digest = self.current_run().map(|run| run.summary.digest.clone());
            Session { digest: digest.unwrap_or_default(), ..self.session.clone() }
        });
        Session { engine: self.version().into(), ..session }
    }

    /// Takes a link's fragment, or a report.
    pub(super) fn accept_share(&mut self, request: &Request, text: String) {
        // If the work has changed since, the wish stands and is asked for again.
        if self.missing_share().as_ref() != Some(request) {
            return;
        }
        let (address, stem) = (&self.share.address, self.stem());
        let effect = match self.share.wanted {
            Some(Sharing::Link) => {
                let length = address.len() + 1 + text.len();
                self.share.long_link = (length > CHAT_CHARACTERS).then_some(length);
                Effect::PublishLink { fragment: text }
            }
            Some(Sharing::File) => {
                let bytes = format!("{address}#{text}\n").into_bytes().into();
                Effect::SaveFile { name: format!("{stem}.spvlab"), bytes }
            }
            Some(Sharing::Embed) => {
                let size = r#"width="100%" height="520""#;
                let text = format!(
                    r#"<iframe title="spvlab" {size} src="{address}?embed#{text}"></iframe>"#
                );
                Effect::Copy { text, name: format!("{stem}.html") }
            }
            _ => Effect::Copy { text, name: format!("{stem}.md") },
        };
        self.effects.push(effect);
        self.share.wanted = None;
    }
}
