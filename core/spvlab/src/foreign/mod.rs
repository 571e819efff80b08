//! Timelines of modules that other tools made.
