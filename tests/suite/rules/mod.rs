//! The notation of peephole rules: every line of the passes, and rules that a user types.

mod instance;
mod lines;
mod proofs;
mod smt;
mod typed;
mod verdicts;
