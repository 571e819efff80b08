//! Steps through recordings: a [`Debugger`] through runs of a timeline's modules, and a [`Playback`]
//! through an analysis.
//!
//! Neither computes anything of its own. The interpreter and the passes make the recordings, and a
//! player turns a position in one into a [`Frame`], which is plain data. So going back is as quick as
//! going forward, and a frame depends on nothing that was asked before.

mod debugger;
mod frame;
mod playback;
mod playing;
mod track;
mod version;

pub use debugger::{Debugger, Setup};
pub use frame::{Frame, Invocations, Lane, LaneState, Table};
pub use playback::{Playback, Subject};
pub use playing::{Analysis, Line, Motion, Playing};

/// The pixels along a side of the picture that [`Playing::pixel`] is in.
pub const PICTURE_SIZE: u32 = spvlab_run::scene::RESOLUTION;
