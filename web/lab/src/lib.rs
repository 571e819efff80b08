//! Answers the page's requests with spvlab's library.
//!
//! [`Viewer`] and [`Checker`] know nothing of JavaScript, and the page's tests call them directly.
//! `web/engine` and `web/checker` each make one of them a wasm module.

pub mod bridge;
mod cached;
mod catalog;
mod checks;
mod graphs;
mod run;
mod viewer;

use spvlab::protocol::Response;

pub use crate::checks::Checker;
pub use crate::viewer::Viewer;

/// Gives the time in milliseconds.
pub type Clock = fn() -> f64;

fn refused(cause: impl ToString) -> Response {
    Response::Refused(cause.to_string())
}
