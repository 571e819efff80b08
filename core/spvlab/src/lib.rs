#![doc = include_str!("../README.md")]

mod digest;
pub mod driver;
pub mod flags;
mod optimize;
pub mod permalink;
#[cfg(feature = "rspirv")]
mod rspirv_module;
mod rule_check;
pub mod session;

pub use digest::{digest, digest_words};
pub use driver::{drive, relaxed};
pub use optimize::{OptimizeError, Optimized, optimize};
#[cfg(feature = "rspirv")]
pub use rspirv_module::{RspirvError, from_rspirv, to_rspirv};
pub use rule_check::{CheckedRule, check_rules, rule_warnings};
pub use spvlab_code::{self as code, CodeDiff};
pub use spvlab_cost as cost;
pub use spvlab_grammar as grammar;
pub use spvlab_graph::{self as graph, Diagram, export_graph};
pub use spvlab_input::{self as input, Input, ReadError, log::is_log};
pub use spvlab_ir as ir;
pub use spvlab_passes as passes;
pub use spvlab_player as player;
pub use spvlab_prove::{Counterexample, RuleVerdict};
pub use spvlab_reduce as reduce;
pub use spvlab_rules as rules;
pub use spvlab_run as run;
pub use spvlab_text as text;
pub use spvlab_timeline::{self as timeline, Diff, TextStyle, Timeline, Traced};
pub use spvlab_timeline::{compare, import_log, trace, trace_rewrite, trace_with};
pub use spvlab_validate as validate;

/// The two types by which every question to a [`Timeline`] says what it is about.
///
/// ```
/// assert_eq!(spvlab::protocol::Step::default(), spvlab::timeline::Step::Output);
/// ```
pub mod protocol {
    pub use spvlab_timeline::{Handle, Step};
}

/// The engine's version, as permalinks record it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
