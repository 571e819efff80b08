//! The module after each pass of a pipeline, and all that can be asked of that record.
//!
//! [`trace`] makes a [`Timeline`] by running spvlab's passes. [`compare`] and [`import_log`] make
//! one from another tool's modules. A [`Diff`] is what one [`Step`] of it changed. Answers are
//! plain data, which can be sent to a page that holds no timeline.

mod debug_info;
mod diff;
mod foreign;
mod inspect;
mod listing;
mod source_diff;
mod step;
mod timeline;
mod trace;

pub use debug_info::{DebugLoss, EmbeddedSources};
pub use diff::{Diff, Entry, Outline, Side, TextStyle, clip, cut, longest_increasing};
pub use foreign::{Imported, Stop, compare, import_log, trace_with};
pub use inspect::answers::{ExplainedOperand, Fate, History, HistoryEvent, Uses, WhyNot};
pub use listing::{Counts, Detail, DiffKind, DiffLine, DiffToken, Mark, Reason, TokenStyle};
pub use listing::{Form, Listing, Matches, Row, Rows};
pub use source_diff::{SourceRow, SourceStyle, source_rows};
pub use step::{Handle, Step};
pub use timeline::{Chunk, ModuleSize, Position, Snapshot, Timeline, handle, names_for, quote};
pub use trace::{Traced, trace, trace_rewrite};
