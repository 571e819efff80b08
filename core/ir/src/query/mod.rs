//! What instructions mean, read straight from the module.

mod constants;
mod control_flow;
mod debug;
mod decorations;
mod effects;
mod preamble;
mod types;
mod view;

pub use control_flow::Merge;
pub use debug::{DebugOp, Position};
pub use decorations::{Applied, Marks};
pub use effects::Effect;
pub use types::Type;
pub use view::View;
