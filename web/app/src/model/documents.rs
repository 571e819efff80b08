//! Changes to the visitor's work as a whole: opening, editing and pinning.

use std::collections::VecDeque;
use std::sync::Arc;

use spvlab_protocol::lessons::Study;
use spvlab_protocol::query::{Open, OpenSources, Unpack};
use spvlab_protocol::{Engine, File, Opened, PassChoice, Plan, Session, Tab};

use super::{Change, Model, SPECIALIZING, pipelines};
use crate::examples::{EXAMPLES, is_an_example};
use crate::ports::{Effect, Origin};

const LINK_OFFER: &str = "The link is ";

#[derive(Default)]
pub struct Documents {
    /// The page's URL, without a query or a fragment.
    pub address: String,
    /// The query and fragment that open the same thing outside an embed.
    pub location: String,
    pub is_embed: bool,
    /// Whether the session has been loaded from an example, a stored document or a link.
    pub is_open: bool,
    /// Whether the browser is still reading a file, or an edit of a long text.
    pub is_arriving: bool,
    /// The session that another shader was last pasted over.
    pub(super) replaced: Option<Session>,
    /// A lesson that has been read, and whether it came as a file. The lessons pane takes it.
    pub lesson_read: Option<(Study, bool)>,
    openings: VecDeque<Opening>,
    /// The engine and the digest of a link whose run is yet to come.
    promised: Option<(String, String)>,
}

/// Something for the engine to read.
pub(super) enum Opening {
    File(File),
    FileToPin(File),
    /// A shader, and what it may include.
    Sources(Vec<File>),
    /// More for the present source to include.
    Includes(Vec<File>),
    Link(String),
}

impl Documents {
    pub(super) fn queue(&mut self, opening: Opening) {
        self.is_arriving = false;
        self.openings.push_back(opening);
    }
}

impl Model {
    pub(super) fn fetch_documents(&mut self) {
        while let Some(opening) = self.documents.openings.pop_front() {
            if self.open(&opening).is_none() {
                return self.documents.openings.push_front(opening);
            }
        }
        if let Some(catalog) = self.catalog.as_ref().filter(|_| !self.documents.is_open) {
            // The visitor is still told why their link did not open.
            let alert = self.messages.alert.take();
            self.load(EXAMPLES[0].session(catalog), Origin::Default);
            self.messages.alert = alert;
        }
    }

    /// Gives nothing until the engine has read it.
    fn open(&mut self, opening: &Opening) -> Option<()> {
        let (name, result) = match opening {
            Opening::File(file) => {
                let opened = self.want(&Open { file: file.clone() })?;
                (&*file.name, opened.map(|opened| self.take_opened(&opened, Some(&file.name))))
            }
            Opening::FileToPin(file) => {
                let pinned = self.pin_file(file)?;
                pinned.unwrap_or_else(|why| {
                    self.alert(format!("Could not open {}: {why}", file.name))
                });
                return Some(());
            }
            Opening::Sources(files) => {
                let sources = self.want(&OpenSources { files: files.clone() })?;
                ("the files", sources.map(|sources| self.open_sources(&sources, files.len())))
            }
            Opening::Includes(files) => {
                let sources = self.want(&OpenSources { files: files.clone() })?;
                let add = sources.map(|sources| {
                    self.add_files(&sources);
                    self.say_left_out(files.len() - sources.len());
                });
                ("the files", add)
            }
            Opening::Link(fragment) => {
                let opened = self.want(&Unpack { fragment: fragment.clone() })?;
                ("the link", opened.map(|opened| self.take_opened(&opened, None)))
            }
        };
        result.unwrap_or_else(|error| self.report(&format!("open {name}"), &error));
        Some(())
    }

    /// Without a file, it comes from the link in the address.
    fn take_opened(&mut self, opened: &Opened, file: Option<&str>) {
        match opened {
            Opened::Text(text) => {
                self.open_file(file.unwrap_or_default().into(), text.as_str().into())
            }
            Opened::Session(session) => {
                if file.is_some() {
                    self.perform(Effect::ForgetLink);
                }
                self.open_link(session);
            }
            Opened::Lesson(study) => {
                self.documents.lesson_read = Some((Study::clone(study), file.is_some()))
            }
        }
    }

    pub(super) fn follow_link(&mut self, fragment: String) {
        if !fragment.is_empty() {
            self.documents.location = format!("#{fragment}");
            self.documents.openings.push_back(Opening::Link(fragment));
        }
    }

    pub(super) fn offer_link(&mut self, is_copied: bool) {
        let place = if is_copied { "on the clipboard and " } else { "" };
        self.notify(format!("{LINK_OFFER}{place}in the address bar."));
    }

    /// For when the view is no longer the one that was shared.
    pub fn withdraw_link(&mut self) {
        if self.messages.notice.take_if(|notice| notice.starts_with(LINK_OFFER)).is_some() {
            self.perform(Effect::ForgetLink);
        }
    }

    fn open_link(&mut self, session: &Session) {
        let mut session = session.clone();
        let promised = (std::mem::take(&mut session.engine), std::mem::take(&mut session.digest));
        self.load(session, Origin::Opened);
        self.documents.promised = Some(promised);
    }

    /// Once the run of a link has come back.
    pub(super) fn say_if_result_changed(&mut self) {
        let Some((engine, promised)) = &self.documents.promised else { return };
        let Some(run) = self.current_run() else { return };
        let version = self.version();
        let maker = if engine.is_empty() { "an unknown version of spvlab" } else { "spvlab " };
        let made = format!("This link was made by {maker}{engine}. This is {version}");
        if promised.is_empty() && engine != version {
            self.notify(format!("{made}, so results may differ."));
        } else if !promised.is_empty() && *promised != run.summary.digest {
            self.messages.caution = Some(format!("{made}, and the output has changed since."));
        }
        self.documents.promised = None;
    }

    pub fn restore(&mut self, session: Session) {
        self.load(session, Origin::Stored);
    }

    pub(super) fn load_example(&mut self, index: usize) {
        if let Some(catalog) = &self.catalog {
            self.start_work(EXAMPLES[index].session(catalog), Origin::Example);
        }
    }

    pub fn open_file(&mut self, name: String, source: Arc<str>) {
        let unsound = self.unsound_pass();
        self.start_work(self.session_for(name, source), Origin::Opened);
        self.say_pipeline_was_reset(unsound);
    }

    /// The first pass that is unknown, or wrong on purpose.
    pub(super) fn unsound_pass(&self) -> Option<String> {
        let catalog = self.catalog.as_ref()?;
        let is_sound = |pass: &PassChoice| match pass.engine() {
            Engine::Spvlab => catalog.pass(&pass.name).is_some_and(|pass| !pass.is_broken),
            Engine::SpirvOpt => catalog.has_pass(Engine::SpirvOpt, pass.parts().0),
        };
        self.session.passes.iter().find(|pass| !is_sound(pass)).map(|pass| pass.label().into())
    }

    /// `unsound` is of the pipeline before. Any notice that is there stays.
    pub(super) fn say_pipeline_was_reset(&mut self, unsound: Option<String>) {
        if let Some(name) = unsound {
            let earlier = self.messages.notice.take().map_or(String::new(), |it| it + " ");
            self.notify(format!(
                "{earlier}The passes were reset, since {name} is unknown or wrong on purpose."
            ));
        }
    }

    /// Loads a session, which a reload must then give too.
    pub fn start_work(&mut self, session: Session, origin: Origin) {
        self.load(session, origin);
        self.work_changed();
    }

    /// A session for another shader, with as much of the present one as suits any.
    pub fn session_for(&self, name: String, source: Arc<str>) -> Session {
        let Plan { mut passes, mut options } = self.session.plan();
        let fresh = Session::of_file(name, source);
        if let Some(catalog) = &self.catalog {
            let mut language = self.session.language;
            // The values of another shader's constants must not follow the visitor to their own.
            if passes.iter().map(|pass| pass.parts().0).take(SPECIALIZING.len()).eq(SPECIALIZING) {
                passes.drain(..SPECIALIZING.len());
            }
            // Nor must what an example switched on, or a wrong pass.
            if is_an_example(&self.session, catalog)
                || self.lesson.is_some()
                || passes.is_empty()
                || self.unsound_pass().is_some()
            {
                (passes, language) = (catalog.recipes_of(self.engine())[0].passes.clone(), None);
            }
            passes = pipelines::fit(passes, language, fresh.language, catalog);
        }
        if self.lesson.is_some() {
            options.clear();
        }
        let mut view = self.session.view.preferences();
        // A module that is pinned stays only while it is in sight, since a link would hold it too.
        let is_in_sight = self.is_comparing() && self.lesson.is_none();
        let pinned = self.session.pinned.clone().filter(|it| it.source.is_some() && is_in_sight);
        if pinned.is_some() {
            view.tab = Tab::COMPARE;
        }
        Session { passes, options, pinned, view, ..fresh }
    }

    pub(super) fn edit(&mut self, source: Arc<str>) {
        self.session.source = source;
        (self.documents.is_open, self.documents.is_arriving) = (true, false);
        self.build.restart();
        self.close_reduction();
        // Handles count instructions, so after an edit they may name others.
        self.forget_handles();
        self.announce(Change::Edited);
        self.work_changed();
    }

    /// Puts a session on screen, and its source in the editor.
    pub fn load(&mut self, session: Session, origin: Origin) {
        self.switch_to(session);
        self.documents.replaced = None;
        self.perform(Effect::ShowSession { session: self.session.clone(), origin });
    }

    /// Drops all that is known of the present session, and gives that session.
    pub(super) fn switch_to(&mut self, session: Session) -> Session {
        self.close_reduction();
        self.clear_messages();
        self.build.start_document();
        (self.documents.is_open, self.documents.is_arriving, self.lesson) = (true, false, None);
        self.announce(Change::Opened);
        std::mem::replace(&mut self.session, session)
    }

    /// From here on a reload must give the document, and not an older link.
    pub fn work_changed(&mut self) {
        self.close_reduction();
        self.clear_messages();
        self.perform(Effect::ForgetLink);
        self.save_document();
    }

    pub(super) fn save_document(&mut self) {
        let session = Session { source: Arc::default(), ..self.session.clone() };
        self.perform(Effect::SaveDocument { session, is_lesson: self.lesson.is_some() });
    }

    fn clear_messages(&mut self) {
        (self.build.failure, self.documents.promised) = (None, None);
        (self.messages.alert, self.messages.notice) = (None, None);
        self.clear_cautions();
    }
}
