//! The reducer against the real engine, with no browser between them.

mod checks;
mod failures;
mod graph;
mod links;
mod reduction;
mod rig;
mod views;
