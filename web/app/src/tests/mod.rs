//! The reducer against the real engine, with no browser between them.

mod checks;
mod downloads;
mod exercises;
mod failures;
mod flags;
mod graph;
mod harness;
mod inputs;
mod interleaving;
mod lessons;
mod links;
mod pastes;
mod pictures;
mod pipeline;
mod player;
mod ports;
mod reduction;
mod reports;
mod rules;
mod screen;
mod search;
mod sources;
mod timelines;
mod views;
