//! The reducer against the real engine, with no browser between them.

mod checks;
mod downloads;
mod failures;
mod flags;
mod graph;
mod haste;
mod lessons;
mod links;
mod pastes;
mod reduction;
mod reports;
mod rig;
mod scenes;
mod screen;
mod sources;
mod views;
