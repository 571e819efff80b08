//! What goes into the reducer, and what comes out. `www/ports.ts` mirrors `Event` and `Effect`.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spvlab_protocol::{Aspect, InputEdit, Language, Session, Step, Tab, View};
use spvlab_protocol::{ByteBuf, Diagnostic, File, Handle};

use super::inspect::{Decor, Hover};
use super::lesson::LessonPlace;
use super::source::Compiled;
use super::{Decompiled, Dialog, Export, GraphAction, Lesson, Pane, PipelineAction};
use super::{ReduceAction, Sharing, Worker};

#[derive(Debug)]
pub enum Action {
    Event(Event),

    LoadExample(usize),
    ShowRecent,
    SetStage(&'static str),
    Pipeline(PipelineAction),
    Pin,
    Unpin,

    SelectStep(Step),
    /// Selects the next step or the previous one, skipping idle passes if asked.
    MoveStep {
        forward: bool,
        skip_idle: bool,
    },
    /// With `None`, the whole pass.
    ShowRewrite(Option<usize>),
    MoveRewrite {
        forward: bool,
    },
    ShowTab(Tab),
    ToggleSideBySide,
    ToggleReasons,
    ToggleCompact,
    Graph(GraphAction),
    Maximize(Option<Pane>),
    ShowDialog(Option<Dialog>),
    /// The indices of a lesson and of its page.
    ShowLesson(usize, usize),
    CloseLesson,

    SelectRow {
        row: usize,
        inst: Handle,
    },
    MoveRow {
        forward: bool,
    },
    SelectInGraph(Handle),
    Deselect,
    Unfold(Handle),
    /// These rows are now on screen.
    Scrolled(Range<usize>),
    /// With `None`, the search bar closes.
    Search(Option<String>),
    MoveMatch {
        forward: bool,
    },

    /// Goes to a step that failed a check, in the view that shows how.
    ShowFailure(Step, Aspect),
    /// Selects an instruction, and brings it on screen in every view.
    Reveal(Handle),
    /// The same, in another step.
    RevealIn(Step, Handle),
    EditInputs(InputEdit),
    FindFields(String),
    ResetInputs,
    RestoreInputs,
    Reduce(ReduceAction),

    Share(Sharing),
    Export(Export),
    GoToSource {
        line: usize,
        column: usize,
    },
    ToggleTheme,
    Retry,
    Reload,
    DismissAlert,
    DismissCaution,
    DismissUnstored,
}

/// Something that happened in the browser.
#[derive(Debug, Deserialize)]
pub enum Event {
    Started(Box<Start>),
    /// The visitor went to another link without leaving the page.
    Navigated(String),
    /// A file is on its way.
    Reading,
    /// An edit of a long text is on its way.
    Typing,
    Edited(Arc<str>),
    /// One edit has replaced most of the text, or all of it.
    Replaced(Arc<str>),
    /// The visitor went back to a stored document or, with none, to the first example.
    Restored(Option<Box<Session>>),
    /// The browser has refused to store the work or, if true, stores it again.
    Stored(bool),
    FileRead(File),
    FileToPinRead(File),
    LessonsLoaded(Vec<Lesson>),
    Compiled(Compiled),
    Decompiled(Decompiled),

    /// An id was clicked, in any view, or something else was.
    Lit(Option<String>),
    Hovered(Option<Hover>),
    SourceLineClicked(usize),
    PassDragged {
        from: usize,
        to: usize,
    },

    /// The browser could not do something, and why.
    Problem(String),
    /// The link is in the address bar and, if true, on the clipboard.
    Published(bool),
    /// The text is on the clipboard or, if false, was saved as a file.
    Copied(bool),
    NewRelease,

    /// With the ticket of the request that a worker was last given.
    Heard(u32, News),
}

#[derive(Debug, Deserialize)]
pub enum News {
    /// With a `Response`, as bytes.
    Answered(ByteBuf),
    /// The engine that could answer can't be had, and why.
    Unanswerable(String),
    /// The request is taking long enough that its worker is better replaced than awaited.
    Slow,
    /// The worker has been stopped. The next request starts another.
    Failed(String),
}

#[derive(Debug, Default, Deserialize)]
pub struct Start {
    pub address: String,
    pub fragment: String,
    pub lesson: Option<LessonPlace>,
    pub document: Option<Session>,
}

/// Where a session comes from, which decides when it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Origin {
    /// The first example, for a visitor with no document. It is stored once it changes.
    Default,
    /// It is stored for a reload, and is among the recent documents once it changes.
    Example,
    /// A file, a link or the result of a reduction.
    Opened,
    /// The document that was restored, or that a lesson stood in front of.
    Stored,
    /// It is stored once its text is edited.
    Lesson,
}

/// Something for the browser to do.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "type")]
pub enum Effect {
    /// With a `Request`, as bytes.
    Ask {
        worker: Worker,
        ticket: u32,
        request: ByteBuf,
    },
    StopWorker {
        worker: Worker,
    },
    Compile {
        source: Arc<str>,
        language: Language,
        stage: Option<String>,
    },
    Decompile {
        bytes: ByteBuf,
    },
    LoadLessons,
    ShowRecent,
    MountEditor,
    /// Its source goes in the editor. Unless it is a stored document, it is a new one.
    ShowSession {
        session: Session,
        origin: Origin,
    },
    MarkErrors {
        errors: Vec<Diagnostic>,
    },
    Decorate {
        decor: Decor,
    },
    GoToSource {
        line: usize,
        column: usize,
    },
    /// The session comes without its source, which the editor has.
    #[serde(rename_all = "camelCase")]
    SaveDocument {
        session: Session,
        is_lesson: bool,
    },
    SaveView {
        view: View,
    },
    PublishLink {
        fragment: String,
    },
    ForgetLink,
    /// Where there is no clipboard, the text is saved under this name.
    Copy {
        text: String,
        name: String,
    },
    SaveFile {
        name: String,
        bytes: ByteBuf,
    },
    ToggleTheme,
    Reload,
}
