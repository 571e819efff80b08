//! What the page and the browser say to each other. `www/ports.ts` is generated from these types.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spvlab_protocol::TextureFile;
use spvlab_protocol::query::Worker;
use spvlab_protocol::{ByteBuf, Diagnostic, File, Handle, Language, Session, SourceFile, View};

/// Something that happened in the browser.
#[derive(Debug, Deserialize)]
pub enum Event {
    /// `address` is the page's URL, without a query or a fragment.
    Started {
        address: String,
        is_embed: bool,
        fragment: String,
        document: Option<Box<Session>>,
    },
    /// The visitor went to another link without leaving the page.
    Navigated(String),
    LessonWanted(LessonPlace),
    /// The visitor went Back or Forward, from a lesson to the document behind it.
    LessonLeft,
    LessonsLoaded(Vec<KeptLesson>),
    /// A file is on its way.
    Reading,
    /// An edit of a long text is on its way.
    Typing,
    Edited(Arc<str>),
    /// One edit has replaced most of the text, or all of it.
    Replaced(Arc<str>),
    /// The visitor went back to a stored document or, with none, to the first example.
    Restored(Option<Box<Session>>),
    /// The browser has refused to store the work, or stores it again.
    Stored {
        is_stored: bool,
    },
    FileRead(File),
    FileToPinRead(File),
    /// Several were chosen, or a folder was. Their names are paths.
    FilesRead(Vec<File>),
    FilesToAddRead(Vec<File>),
    /// It is for the texture of this number in the Run view, or else for that of the colour.
    ImageRead {
        file: TextureFile,
        texture: Option<usize>,
    },
    /// One of the files beside the source.
    FileEdited(SourceFile),

    /// An id was clicked, in any view, or something else was.
    Lit(Option<String>),
    Hovered(Option<Hover>),
    SourceLineClicked(usize),
    /// In the debugger's gutter, beside this line.
    BreakpointClicked(usize),
    /// A note beside a line of the source, which names this pass.
    FateClicked {
        pass: usize,
        line: usize,
    },
    PassDragged {
        from: usize,
        to: usize,
    },

    /// The browser could not do something, and why.
    Problem(String),
    /// The link is in the address bar, and perhaps on the clipboard.
    Published {
        is_copied: bool,
    },
    /// The text is on the clipboard, or else was saved as a file.
    Exported {
        is_copied: bool,
    },
    NewRelease,

    /// With the ticket of the task that a worker was last given.
    Heard(u32, News),
}

#[derive(Debug, Deserialize)]
pub enum News {
    /// With a `Reply`, as bytes.
    Replied(ByteBuf),
    Compiled(Compiled),
    Decompiled(Decompiled),
    /// The engine that could answer can't be had, and why.
    Unanswerable(String),
    /// The task is taking long enough that its worker is better replaced than awaited.
    Slow,
    /// The worker has been stopped. The next task starts another.
    Failed(String),
}

#[derive(Debug, Deserialize)]
pub struct Compiled {
    /// Its name and, if it could be loaded, its version.
    pub compiler: String,
    /// SPIR-V, with `OpLine` markers whose lines are the source's.
    pub bytes: Option<Arc<ByteBuf>>,
    pub errors: Vec<Diagnostic>,
}

#[derive(Debug, Deserialize)]
pub struct Decompiled {
    pub compiler: String,
    /// The name of its licence's file.
    pub licence: Option<String>,
    pub text: Option<String>,
    pub error: Option<String>,
}

/// The word under the pointer.
#[derive(Debug, Deserialize)]
pub struct Hover {
    pub inst: Handle,
    pub token: String,
}

/// A page of a lesson, as an address names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonPlace {
    pub name: String,
    /// Counted from 1.
    pub page: usize,
}

/// A lesson in the browser's storage. Records that are stored must stay readable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptLesson {
    pub name: String,
    pub title: String,
    pub goals: usize,
    pub met: usize,
    /// The lesson and its answers, as a link's fragment.
    pub progress: String,
}

/// Something for the browser to do.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(Deserialize))]
pub enum Effect {
    /// A worker has one task at a time.
    Ask {
        worker: Worker,
        ticket: u32,
        task: Task,
    },
    StopWorker(Worker),
    LoadLessons,
    /// It takes the place of any with its name.
    KeepLesson(KeptLesson),
    RemoveLesson(String),
    /// So that Back leads to what is on screen now.
    NewHistoryEntry,
    ShowRecent,
    MountEditor,
    /// The first source has no result, so no check will be asked for to show that the page is drawn.
    LoadTheRest,
    /// Its source goes in the editor. Unless it is a stored document, it is a new one.
    ShowSession {
        session: Session,
        origin: Origin,
    },
    MarkErrors(Vec<Diagnostic>),
    Decorate(Decor),
    Annotate(Vec<LineNote>),
    GoToSource {
        line: usize,
        column: usize,
    },
    /// The session comes without its source, which the editor has.
    SaveDocument {
        session: Session,
        is_lesson: bool,
    },
    SaveView(View),
    /// With its fragment.
    PublishLink(String),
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

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(Deserialize))]
pub enum Task {
    /// With a `Request`, as bytes.
    Query(ByteBuf),
    Compile(Compilation),
    Decompile {
        binary: ByteBuf,
        language: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(Deserialize))]
pub struct Compilation {
    pub language: Language,
    /// The shader, and then what it may include.
    pub files: Vec<SourceFile>,
    /// As an extension, such as `frag`.
    pub stage: Option<String>,
    pub entry_point: String,
    pub defines: String,
    /// As `--target-env` takes it.
    pub target: Option<String>,
}

/// Where a session comes from, which decides when it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(Deserialize))]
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

/// What the browser draws beside Yew: in the editor, and on every token of the lit id.
#[derive(Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(Deserialize))]
pub struct Decor {
    pub language: Option<Language>,
    /// Present while the editor shows another file than the source.
    pub file: Option<ShownFile>,
    pub lit: Option<String>,
    /// The selected instruction's line in the file on screen.
    pub line: Option<usize>,
    /// Present in the Debug view.
    pub marks: Option<SourceMarks>,
    /// For the address bar.
    pub lesson: Option<LessonPlace>,
}

/// What the debugger draws on the lines of the file on screen.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(Deserialize))]
pub struct SourceMarks {
    pub current: Option<usize>,
    pub breakpoints: Vec<usize>,
    pub values: Vec<(usize, String)>,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(Deserialize))]
pub struct ShownFile {
    pub tab: usize,
    pub file: SourceFile,
    pub is_editable: bool,
}

/// What stands beside a line of the file on screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(Deserialize))]
pub struct LineNote {
    pub line: usize,
    /// The colour that it shares with its instructions.
    pub band: Option<u32>,
    /// Of its cost. 0 if it has none.
    pub heat: u32,
    pub percent: u32,
    /// What became of it, and the index and the name of the pass.
    pub fate: Option<(String, usize, String)>,
}
