//! Facts that take a walk to find. They need a module without an [`Obstacle`](crate::Obstacle).

mod aliasing;
mod call_graph;
mod cfg;
mod constructs;
mod convergence;
mod frontiers;
mod summaries;
mod uniformity;

pub use aliasing::{Aliasing, Memory, Root, Write};
pub use call_graph::CallGraph;
pub use cfg::Cfg;
pub use constructs::Constructs;
pub use convergence::Convergence;
pub use frontiers::Frontiers;
pub use summaries::{Summaries, Summary};
pub use uniformity::Uniformity;
