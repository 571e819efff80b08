//! What the page asks its engine, and the answers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Aspect, Execution, Finding, Goal, InputEdit, Progress, Replay, Trial};
use crate::{
    Detail, Graph, GraphExport, GraphQuery, Handle, PassChoice, Rows, RowsQuery, Session, Step,
};

/// Every request gets one response. Views are of the last run that succeeded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Catalog,
    /// Turns a file of any supported form into text for the editor.
    Open(File),
    /// Reads a permalink's fragment.
    Unpack(String),
    /// Makes a permalink's fragment.
    Pack(Session),
    Run(Job),
    Rows(RowsQuery),
    Graph(GraphQuery),
    ExportGraph(GraphExport),
    Detail(Step, Handle),
    /// The output, as a file.
    Export(Format),
    Check(Step, Aspect),
    Execute(Trial),
    /// Changes inputs, which are given as JSON.
    EditInputs(String, InputEdit),
    /// Starts a reduction, in place of any other.
    Reduce(Job, Goal),
    ReduceMore,
    /// Makes a stage or a step of a reduction of the last run's input the subject of views.
    Replay(Replay),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Response {
    Catalog(Catalog),
    Opened {
        name: String,
        source: String,
    },
    Unpacked(Session),
    Packed(String),
    Ran(Summary),
    /// The source has errors. The engine keeps its previous run.
    Rejected(Vec<Diagnostic>),
    Rows(Rows),
    Graph(Graph),
    Detail(Option<Detail>),
    Exported(ByteBuf),
    Checked(Finding),
    Executed(Execution),
    InputsEdited(String),
    Reduced(Progress),
    Replayed,
    /// A file, a link or an edit could not be used, and why.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub bytes: ByteBuf,
    /// The bytes as the browser decodes them.
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub source: Arc<str>,
    pub passes: Vec<PassChoice>,
}

/// Sources are compared by identity: they can be megabytes, and the page compares jobs often.
impl PartialEq for Job {
    fn eq(&self, other: &Job) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.passes == other.passes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Binary,
    Text,
}

/// What this engine can do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pub version: String,
    pub passes: Vec<PassInfo>,
    /// The first is the default.
    pub recipes: Vec<Recipe>,
}

impl Catalog {
    /// The pass of a [`PassChoice::name`].
    pub fn pass(&self, choice: &str) -> Option<&PassInfo> {
        let name = choice.split('=').next()?;
        self.passes.iter().find(|pass| pass.names.iter().any(|known| known == name))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassInfo {
    /// Its own name, and then any others.
    pub names: Vec<String>,
    pub summary: String,
    pub explanation: String,
    /// The form of the argument that it takes, and its help.
    pub argument: Option<(String, String)>,
    /// The name of each rule, and its reason.
    pub rules: Vec<(String, String)>,
    /// Whether the pass is wrong on purpose, to show a miscompile.
    pub is_broken: bool,
    /// Whether it is meant to change what the module does.
    pub changes_behaviour: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub name: String,
    pub passes: Vec<PassChoice>,
}

/// The figures of one run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub input: Size,
    pub output: Size,
    /// One for each entry of the pipeline.
    pub passes: Vec<PassSummary>,
    /// The entries that this engine does not understand, each with why.
    pub skipped: Vec<(usize, String)>,
    /// Why no pass could run, if the module is too broken to edit.
    pub obstacle: Option<String>,
}

impl Summary {
    pub fn why_skipped(&self, pass: usize) -> Option<&str> {
        self.skipped.iter().find(|(index, _)| *index == pass).map(|(_, why)| why.as_str())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub instructions: usize,
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PassSummary {
    pub changed: bool,
    /// The change in the number of instructions.
    pub delta: isize,
    pub milliseconds: f64,
}

/// A message about a place in the source. Lines and columns count from 1, in characters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub line: usize,
    pub column: usize,
    /// Without a length, the rest of the line is meant.
    pub length: Option<usize>,
    pub message: String,
}
