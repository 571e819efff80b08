//! The questions that the page can ask, each with the type of its answer.
//!
//! An answer depends on the query and on its [`Basis`](crate::wire::Basis), and on nothing that
//! was asked before. So any worker can give it, and the page can keep it for as long as it likes.

use std::ops::Range;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::lessons::{CourseEntry, GoalStatus, Lesson, Packing, Page, Study, Work};
use crate::{Aspect, ByteBuf, Catalog, Comparison, Detail, Execution};
use crate::{CostReport, LineFate, Pictures, SourcePlace, ToPin};
use crate::{DebugInfo, Engine, SourceFile, SourceRow};
use crate::{ExplainedOperand, File, Finding, Format, Found, Goal, Graph, GraphExport, GraphQuery};
use crate::{Frame, Motion, Playing, RunSubject};
use crate::{Handle, InputEdit, Insight, JobResult, Listing, ModuleFile, Opened, PassReference};
use crate::{Plan, Progress, Report, Rows, Session, Sought, Step, Uses};

pub trait Query: Serialize + DeserializeOwned {
    type Answer: Serialize + DeserializeOwned + 'static;
    const KIND: QueryKind;
    const SCOPE: Scope;
    const WORKER: Worker;
}

/// What a query is about, besides its own fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Nothing,
    /// A source and a pipeline.
    Job,
    /// One of a job's timelines.
    Timeline,
}

/// Each has a thread of its own, so that slow work holds up only its like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Worker {
    /// Serves what is on screen.
    Viewer,
    /// Validates, proves and interprets.
    Checker,
    /// Searches for a smaller input.
    Reducer,
    /// Turns a source language into SPIR-V. It and the next are not engines, and take no query.
    Compiler,
    Decompiler,
}

macro_rules! queries {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* } -> $answer:ty, $scope:ident, $worker:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum QueryKind { $($name),* }

        $(
            $(#[$doc])*
            #[derive(Serialize, Deserialize)]
            pub struct $name { $(pub $field: $type),* }

            impl Query for $name {
                type Answer = $answer;
                const KIND: QueryKind = QueryKind::$name;
                const SCOPE: Scope = Scope::$scope;
                const WORKER: Worker = Worker::$worker;
            }
        )*
    };
}

queries! {
    GetCatalog {} -> Catalog, Nothing, Viewer;
    /// In the order of the catalog's passes.
    GetReference {} -> Vec<PassReference>, Nothing, Viewer;
    /// Reads a file of any supported form.
    Open { file: File } -> Opened, Nothing, Viewer;
    OpenToPin { file: File } -> ToPin, Nothing, Viewer;
    /// What a compiler has made, as assembly without its line markers.
    ListCompiled { bytes: Arc<ByteBuf> } -> String, Nothing, Viewer;
    /// Reads a permalink's fragment.
    Unpack { fragment: String } -> Opened, Nothing, Viewer;
    /// Makes a permalink's fragment.
    Pack { session: Session } -> String, Nothing, Viewer;
    /// Reads the sources among several files. The first of the answer is the shader.
    OpenSources { files: Vec<File> } -> Vec<SourceFile>, Nothing, Viewer;
    /// Highlights a decompiled source, and compares it with any `earlier` one.
    GetSourceRows { earlier: Option<String>, text: String } -> Vec<SourceRow>, Nothing, Viewer;
    ReadFlags { engine: Engine, line: String } -> Plan, Nothing, Viewer;
    /// Changes the inputs of an execution. They are JSON, before and after.
    EditInputs { inputs: String, edit: InputEdit } -> String, Nothing, Viewer;

    /// The verdict on each of a visitor's own rules, and the error of each line that is none.
    CheckRules { text: String } -> Vec<Finding>, Nothing, Checker;
    GetCourse {} -> Vec<CourseEntry>, Nothing, Viewer;
    /// A lesson of the course, or one that the browser keeps as `progress`.
    GetLesson { name: String, progress: Option<String> } -> Study, Nothing, Viewer;
    /// Makes a link's fragment.
    PackLesson { study: Study, packing: Packing } -> String, Nothing, Viewer;
    WriteLesson { lesson: Lesson } -> String, Nothing, Viewer;
    /// Each as HTML that is safe to show.
    RenderMarkdown { texts: Vec<String> } -> Vec<String>, Nothing, Viewer;
    CheckGoal { page: Page, answer: Work } -> GoalStatus, Nothing, Checker;

    RunJob {} -> JobResult, Job, Viewer;
    /// The module after a step, or after one rewrite of it, as a file.
    ExportModule { step: Step, rewrite: Option<usize>, format: Format } -> ModuleFile, Job, Viewer;
    /// The same as a binary for a decompiler, with names that are alike in every step.
    ExportForReading { step: Step } -> ByteBuf, Job, Viewer;
    GetDebugInfo {} -> DebugInfo, Job, Viewer;
    /// Moves through an analysis.
    WatchAnalysis { step: Step, playing: Playing, motion: Motion } -> Frame, Job, Viewer;

    /// Tells whether the timeline can be made, and the figures of one that is a comparison.
    MakeTimeline {} -> Option<Comparison>, Timeline, Viewer;
    /// If the instruction `around` has a row, the window is put around it instead.
    GetRows { listing: Listing, range: Range<usize>, around: Option<Handle> } -> Rows, Timeline, Viewer;
    GetGraph { query: GraphQuery } -> Graph, Timeline, Viewer;
    ExportGraph { export: GraphExport } -> ByteBuf, Timeline, Viewer;
    GetDetail { step: Step, inst: Handle } -> Option<Detail>, Timeline, Viewer;
    Inspect { step: Step, inst: Handle } -> Insight, Timeline, Viewer;
    GetOperands { step: Step, inst: Handle } -> Vec<ExplainedOperand>, Timeline, Viewer;
    /// `name` is that of an id.
    GetUses { step: Step, name: String } -> Uses, Timeline, Viewer;
    Find { listing: Listing, sought: Sought } -> Found, Timeline, Viewer;
    /// Moves through a run.
    DebugRun { subject: RunSubject, shows_code: bool, playing: Playing, motion: Motion } -> Frame, Timeline, Viewer;
    /// A bug report, in Markdown. Work that has no run needs no basis.
    WriteReport { report: Report } -> String, Timeline, Viewer;

    /// Tells whether the checker can run the job at all, so that it need not fail at every check.
    PrepareChecks {} -> (), Job, Checker;
    Check { step: Step, aspect: Aspect } -> Finding, Job, Checker;
    GetCost { step: Step } -> CostReport, Job, Checker;
    /// The weighted cost of the input, and after each pass that made changes.
    GetScores {} -> Vec<(Step, u64)>, Job, Checker;
    /// What the passes up to a step have done to the lines of the source.
    GetFates { step: Step } -> Vec<LineFate>, Job, Checker;
    /// By handle, the line that each instruction of any step came from.
    GetSourceMap {} -> Vec<Option<SourcePlace>>, Job, Checker;
    /// What the real `spirv-val` says of the module after a step.
    AskSpirvVal { step: Step } -> Finding, Job, Checker;
    /// A small picture of the input, or a refusal if it has none. `inputs` are the visitor's own.
    GetPreview { inputs: Option<String> } -> Pictures, Job, Checker;
    /// Pictures of the two sides of a comparison.
    DrawComparison { inputs: Option<String> } -> Pictures, Timeline, Checker;
    /// Whether the two sides of a comparison behave alike.
    CheckComparison {} -> Finding, Timeline, Checker;
    /// Runs the modules before and after a step, or one rewrite of it, on inputs in the JSON of
    /// `spvlab run --inputs`, or else generated. It lists the fields with `search` in their names.
    Execute { step: Step, rewrite: Option<usize>, inputs: Option<String>, search: String } -> Execution, Job, Checker;

    /// Searches a little further, with the first `passes` of the job's pipeline. The page has
    /// `known` checkpoints already, and has heard of `tests` tests.
    Reduce { goal: Goal, passes: usize, known: usize, tests: usize } -> Progress, Job, Reducer;
}
