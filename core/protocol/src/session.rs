//! What a permalink stores.
//!
//! These types are a file format: see `docs/permalinks.md`. A new field needs a default, and no
//! field or variant is ever renamed or removed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{GraphOptions, Handle};

/// A module, a pipeline, and a view of the result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// The version of the engine that made the link.
    #[serde(default)]
    pub engine: String,
    /// The file's name.
    #[serde(default)]
    pub name: String,
    pub source: Arc<str>,
    pub passes: Vec<PassChoice>,
    #[serde(default)]
    pub view: View,
}

/// One entry of a pipeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassChoice {
    /// The flag without its dashes: `name`, or `name=argument`.
    pub name: String,
    pub enabled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    pub step: Step,
    pub tab: Tab,
    pub side_by_side: bool,
    pub hide_reasons: bool,
    pub compact: bool,
    pub graph: Sides,
    pub graph_options: GraphOptions,
    /// The `OpFunction` to graph. Without one, the first function that the step changed.
    pub function: Option<Handle>,
    pub selected: Option<Handle>,
    /// What the visitor gave the Run view, in the JSON of `spvlab run --inputs`.
    pub inputs: Option<String>,
}

/// A stretch of the pipeline, which has a module before it and a module after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// No pass: the input is both before and after.
    Input,
    /// One entry of the pipeline, counted from 0.
    Pass(usize),
    /// Every pass: the input against the output.
    #[default]
    Output,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tab {
    #[default]
    Diff,
    /// The whole module after the step.
    Listing,
    Run,
}

/// Which graphs of a step are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sides {
    Before,
    #[default]
    After,
    Both,
}
