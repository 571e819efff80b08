//! What goes into the reducer, and what comes out. `www/ports.ts` mirrors `Event` and `Effect`.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spvlab_protocol::{Aspect, InputEdit, Session, Step, Tab};
use spvlab_protocol::{ByteBuf, Diagnostic, File, Format, Handle, Request, Response};

use super::{GraphAction, Pane, ReduceAction, Worker};

#[derive(Debug)]
pub enum Action {
    Event(Event),

    LoadExample(usize),
    /// Brings back the work that an example, a file or a link replaced.
    RestoreReplaced,
    ChooseRecipe(usize),
    TogglePass(usize),
    EnableAll(bool),
    /// Puts a pass after the selected step.
    AddPass(String),
    ShowReference(bool),

    SelectStep(Step),
    /// Selects the next step or the previous one, skipping idle passes if asked.
    MoveStep {
        forward: bool,
        skip_idle: bool,
    },
    ShowTab(Tab),
    ToggleSideBySide,
    ToggleReasons,
    Graph(GraphAction),
    Maximize(Option<Pane>),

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

    /// Goes to a step that failed a check, in the view that shows how.
    ShowFailure(Step, Aspect),
    /// Selects an instruction, and brings it on screen in every view.
    Reveal(Handle),
    EditInputs(InputEdit),
    ResetInputs,
    Reduce(ReduceAction),

    Share,
    Download(Format),
    GoToSource {
        line: usize,
        column: usize,
    },
    ToggleTheme,
    Retry,
    DismissAlert,
}

/// Something that happened in the browser.
#[derive(Debug, Deserialize)]
pub enum Event {
    Started {
        fragment: String,
        draft: Option<Session>,
    },
    /// The visitor went to another link without leaving the page.
    Navigated(String),
    /// A file is on its way.
    Reading,
    /// An edit of a long text is on its way.
    Typing,
    Edited(Arc<str>),
    FileRead(File),
    /// The browser could not do something, and why.
    Problem(String),
    /// The link is in the address bar and, if true, on the clipboard.
    Published(bool),
    Answered(Worker, Box<Response>),
    /// A request is taking long enough that its worker is better replaced than awaited.
    Slow(Worker),
    /// The worker has been stopped. The next request starts another.
    Failed(Worker, String),
}

/// Something for the browser to do.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "type")]
pub enum Effect {
    Ask {
        worker: Worker,
        request: Request,
    },
    StopWorker {
        worker: Worker,
    },
    MountEditor,
    /// Its source goes in the editor. It becomes the draft only once it changes.
    ShowSession {
        session: Session,
    },
    MarkErrors {
        errors: Vec<Diagnostic>,
    },
    GoToSource {
        line: usize,
        column: usize,
    },
    /// The session comes without its source, which the editor has.
    SaveDraft {
        session: Session,
    },
    PublishLink {
        fragment: String,
    },
    ForgetLink,
    SaveFile {
        name: String,
        bytes: ByteBuf,
    },
    ToggleTheme,
}
