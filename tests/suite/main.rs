//! The tests that span crates or need an outside judge: one module a topic, and one binary, since
//! linking is slow.

mod differential;
mod evaluator;
mod generator;
mod interpreter;
mod judges;
mod pass_files;
mod pass_reference;
mod reduce;
mod text;
mod validation;
