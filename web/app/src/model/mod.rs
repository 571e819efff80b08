//! What all panes share: the visitor's work, its last run, and the way to ask about that.
//!
//! The model knows no pane. It tells them all of each [`Change`].

mod annotations;
mod asking;
mod build;
mod checks;
mod compilation;
mod documents;
mod files;
mod navigation;
mod paste;
mod pinning;
mod pipelines;
mod stepping;

use std::collections::VecDeque;
use std::sync::Arc;

use spvlab_protocol::query::GetCatalog;
use spvlab_protocol::{Aspect, Catalog, Checkpoint, DebugInfo, Handle, Replay, Session};
use spvlab_protocol::{CostReport, Frame, LineFate, Pictures, SourcePlace, Step, Tab, View};

pub use self::annotations::band_of;
use self::asking::ShownTimeline;
use self::build::Build;
pub use self::build::{Failure, Run};
pub use self::checks::CheckState;
pub use self::compilation::Setting;
use self::documents::{Documents, Opening};
pub use self::navigation::Direction;
pub use self::pipelines::{SPECIALIZING, has_same_names};
pub use self::stepping::Executed;
use crate::ports::{Decor, Effect, Event, LessonPlace};
use crate::queries::{Answer, Queries};
use crate::shared::Shared;
use crate::state::Action;

#[derive(Default)]
pub struct Model {
    pub catalog: Option<Shared<Catalog>>,
    pub session: Session,
    pub documents: Documents,
    pub build: Build,
    pub timeline: ShownTimeline,
    pub messages: Messages,
    pub maximized: Option<Area>,
    /// The one that a phone shows.
    pub phone_area: Area,
    /// Present while the session is a page of a lesson.
    pub lesson: Option<LessonPlace>,
    /// Whether the goal of that page is to edit the shader, so that pasting another does not end the lesson.
    pub is_shader_an_answer: bool,
    /// Present while the Reduce pane is open.
    pub reduction: Option<OpenReduction>,
    /// The selected instruction's line in the file on screen.
    pub linked_line: Option<usize>,
    /// Present if the input has debug information.
    pub debug_info: Option<Shared<DebugInfo>>,
    /// These are of the selected step, and stay until the next ones come.
    pub cost: Option<Answer<CostReport>>,
    pub fates: Option<Shared<Vec<LineFate>>>,
    pub source_map: Option<Shared<Vec<Option<SourcePlace>>>>,
    pub preview: Option<Shared<Pictures>>,
    pub executed: Option<Executed>,
    /// Present while a run or an analysis is stepped through. It stays until the next one comes.
    pub frame: Option<Shared<Frame>>,
    /// Whether the visitor has asked for spirv-val's opinion.
    pub asks_spirv_val: bool,

    pub queries: Queries,
    pub inbox: VecDeque<Message>,
    pub effects: Vec<Effect>,
    /// Whether a run has begun, or something has failed, since the page was last at rest.
    pub is_settling: bool,
}

#[derive(Default)]
pub struct Messages {
    /// A problem that stays on screen until it is dismissed or the work changes.
    pub alert: Option<String>,
    /// The same for something that is no error.
    pub caution: Option<String>,
    /// A line for the status bar.
    pub notice: Option<String>,
    /// Whether the browser has refused to store the work.
    pub is_unstored: bool,
    pub has_new_release: bool,
}

/// What the rest of the page knows of a reduction.
#[derive(Default)]
pub struct OpenReduction {
    /// What was on screen before.
    pub view: View,
    /// What the views show in place of the visitor's work.
    pub replay: Option<Replay>,
    /// The best case so far, also as a session. Links and downloads are of this.
    pub result: Option<(Arc<Checkpoint>, Session)>,
}

/// A part of the page that can fill it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Area {
    Input,
    Passes,
    #[default]
    Result,
    Graph,
}

impl Area {
    pub fn name(self) -> &'static str {
        ["input", "passes", "result", "graph"][self as usize]
    }
}

pub enum Message {
    Action(Action),
    Change(Change),
}

/// Something that has happened to the model, and that a pane could not tell by looking.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    /// Another document has taken the place of the last.
    Opened,
    Edited,
    /// The source's errors have been found anew.
    Errors,
    /// Handles now mean other instructions.
    Renumbered,
    /// The selected instruction was chosen in the listing, and the graph is to follow.
    SelectedInListing(Handle),
    /// The reverse.
    SelectedInGraph(Handle),
    /// Both are to follow.
    Revealed(Handle),
    /// The listing and the graph are to follow the frame.
    Stepped,
    /// The Run view is to use the inputs that show a difference.
    CounterexampleWanted,
    /// Cautions have been dismissed, or are of work that has changed.
    CautionsCleared,
    /// The browser could not do what it was asked.
    Problem,
}

/// An action on the model, which any part of the page may send.
#[derive(Debug)]
pub enum Command {
    LoadExample(usize),
    SelectStep(Step),
    MoveStep(Direction),
    /// Skips the passes that changed nothing.
    MoveToChange(Direction),
    /// With `None`, the whole pass.
    ShowRewrite(Option<usize>),
    MoveRewrite(Direction),
    ShowTab(Tab),
    Deselect,
    /// Selects an instruction, and brings it on screen in every view.
    Reveal(Handle),
    /// The same, in another step or in one rewrite of it.
    RevealIn(Step, Option<usize>, Handle),
    /// Goes to a step that failed a check, in the view that shows how.
    ShowFailure(Step, Aspect),
    ShowInDiff(Step, Option<Handle>),
    Maximize(Option<Area>),
    ShowArea(Area),
    ShowCode(bool),
    AskSpirvVal,
    GoToSource {
        file: usize,
        line: usize,
        column: usize,
    },
    ShowRecent,
    ToggleTheme,
    Reload,
    Retry,
    DismissAlert,
    DismissCautions,
    DismissUnstored,
}

impl Model {
    pub fn update(&mut self, command: Command) {
        match command {
            Command::LoadExample(index) => self.load_example(index),
            Command::SelectStep(step) => {
                self.select_step(step);
                self.phone_area = Area::Result;
            }
            Command::MoveStep(direction) => self.move_step(direction, |_, _| true),
            Command::MoveToChange(direction) => self.move_step(direction, Model::has_changed),
            Command::ShowRewrite(number) => self.show_rewrite(number),
            Command::MoveRewrite(direction) => self.move_rewrite(direction),
            Command::ShowTab(tab) => self.show_tab(tab),
            Command::Deselect => self.deselect(),
            Command::Reveal(inst) => self.reveal(inst),
            Command::RevealIn(step, rewrite, inst) => {
                self.select_step(step);
                self.session.view.rewrite = rewrite;
                if self.is_stepping() || rewrite.is_some() {
                    self.show_tab(Tab::DIFF);
                }
                self.reveal(inst);
            }
            Command::ShowFailure(step, aspect) => self.show_failure(step, aspect),
            Command::ShowInDiff(step, inst) => self.show_in_diff(step, inst),
            Command::Maximize(area) => self.maximized = area,
            Command::ShowArea(area) => self.phone_area = area,
            Command::ShowCode(shows_code) => self.session.view.shows_code = Some(shows_code),
            Command::AskSpirvVal => self.asks_spirv_val = true,
            Command::GoToSource { file, line, column } => {
                (self.session.view.file, self.phone_area) = (Some(file), Area::Input);
                self.maximized.take_if(|area| *area != Area::Input);
                self.perform(Effect::GoToSource { line, column });
            }
            Command::ShowRecent => self.perform(Effect::ShowRecent),
            Command::ToggleTheme => self.perform(Effect::ToggleTheme),
            Command::Reload => self.perform(Effect::Reload),
            Command::Retry => self.build.failure = None,
            Command::DismissAlert => self.messages.alert = None,
            Command::DismissCautions => self.clear_cautions(),
            Command::DismissUnstored => self.messages.is_unstored = false,
        }
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Started { address, is_embed, fragment, document } => {
                (self.documents.address, self.documents.is_embed) = (address, is_embed);
                // The document is shown at once, so that it is there even if no engine ever loads.
                document.into_iter().for_each(|document| self.restore(*document));
                self.follow_link(fragment);
            }
            Event::Navigated(fragment) => self.follow_link(fragment),
            Event::Reading => self.documents.is_arriving = true,
            Event::Typing => {
                self.documents.is_arriving = true;
                self.work_changed();
            }
            Event::Edited(source) => {
                // A module that gains a source as it is typed must not turn to that.
                self.session.view.file = Some(0);
                self.edit(source);
            }
            Event::Replaced(source) => self.replace(source),
            Event::Restored(Some(session)) => self.restore(*session),
            Event::Restored(None) => self.documents.is_open = false,
            Event::Stored { is_stored } => self.messages.is_unstored = !is_stored,
            Event::FileRead(file) => self.documents.queue(Opening::File(file)),
            Event::FileToPinRead(file) => self.documents.queue(Opening::FileToPin(file)),
            Event::FilesRead(files) => self.documents.queue(Opening::Sources(files)),
            Event::FilesToAddRead(files) => self.documents.queue(Opening::Includes(files)),
            Event::FileEdited(file) => self.edit_file(file),
            Event::FateClicked { pass, line } => {
                self.show_in_diff(Step::Pass(pass), None);
                self.send(Event::SourceLineClicked(line));
            }
            Event::Lit(name) => self.session.view.lit = name,
            Event::Problem(message) => {
                (self.documents.is_arriving, self.messages.alert) = (false, Some(message));
                self.announce(Change::Problem);
            }
            Event::Published { is_copied } => self.offer_link(is_copied),
            Event::Exported { is_copied: true } => self.notify("Copied to the clipboard."),
            Event::Exported { is_copied: false } => {
                self.notify("The clipboard is not available, so that was saved as a file.")
            }
            Event::NewRelease => self.messages.has_new_release = true,
            Event::Heard(ticket, news) => self.queries.hear(ticket, news),
            for_a_pane => self.send(for_a_pane),
        }
    }

    /// Asks for what all panes need, and takes in what has come of it.
    pub fn fetch(&mut self) {
        if self.catalog.is_none() && !self.build.has_given_up() {
            self.catalog = self.need(&GetCatalog {});
        }
        if self.catalog.is_some() {
            self.fetch_documents();
            self.fetch_run();
            self.leave_missing_step();
            self.say_if_result_changed();
            self.fetch_timeline();
            self.fetch_debug_info();
            self.prepare_checks();
            self.fetch_annotations();
        }
    }

    /// The action is carried out once the present one is.
    pub fn send(&mut self, action: impl Into<Action>) {
        self.inbox.push_back(Message::Action(action.into()));
    }

    /// Panes hear of it before any action that is waiting.
    pub fn announce(&mut self, change: Change) {
        let place = self.inbox.iter().take_while(|it| matches!(it, Message::Change(_))).count();
        self.inbox.insert(place, Message::Change(change));
    }

    pub fn perform(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn notify(&mut self, notice: impl Into<String>) {
        self.messages.notice = Some(notice.into());
    }

    pub fn alert(&mut self, problem: String) {
        (self.messages.alert, self.is_settling) = (Some(problem), true);
    }

    fn clear_cautions(&mut self) {
        self.messages.caution = None;
        self.announce(Change::CautionsCleared);
    }

    pub fn version(&self) -> &str {
        self.catalog.as_ref().map_or("", |catalog| &catalog.version)
    }

    pub fn decor(&self) -> Decor {
        let (language, lit) = (self.session.language, self.session.view.lit.clone());
        let (file, line, marks) = (self.shown_file(), self.linked_line, self.source_marks());
        Decor { language, file, lit, line, marks, lesson: self.lesson.clone() }
    }
}
