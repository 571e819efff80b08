//! Where a player stands, and the ways to move it.

use serde::{Deserialize, Serialize};
use spvlab_timeline::Handle;

/// One of the input's tabs, and a line of it from 1.
pub type Line = (usize, usize);

/// Permalinks store it, so every field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Playing {
    /// From 0. One past the recording's end stands for the end.
    pub position: usize,
    /// Without it or a pixel, the middle of a picture that has a scene, or else the first invocation.
    pub invocation: Option<u32>,
    pub pixel: Option<(u32, u32)>,
    pub breakpoints: Vec<Handle>,
    pub line_breakpoints: Vec<Line>,
    /// Whether a step is a line of the source, and not a row of the listing.
    pub by_line: bool,
    pub analysis: Analysis,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Analysis {
    Dominators,
    Frontiers,
    /// That of the selected pass or, if it has none, dominators.
    #[default]
    #[serde(other)]
    OfPass,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Motion {
    #[default]
    Stay,
    To(usize),
    Forward,
    Back,
    /// Forward, and through any call.
    Over,
    /// To the end of a call, or to an analysis's next phase.
    Out,
    /// To the next breakpoint, or else the end.
    Continue,
    Rewind,
    /// To the first value at which two runs part, in whichever invocation.
    ToParting,
    /// To the same place in another invocation, or to where their paths part. In a picture, that is
    /// another of the same quad.
    ToInvocation(u32),
    /// The same for a pixel or, with none, for the run that the Run view's tables are of.
    ToPixel(Option<(u32, u32)>),
    /// To the start of one of [`Frame::analyses`](crate::Frame::analyses).
    ToAnalysis(usize),
}
