//! Keeps naga from taking its caller down. It recurses on the depth of its input, and may panic.

use std::thread::{Builder, scope};

const LEAST_STACK: usize = 32 << 20;
/// An unoptimized naga takes up to 12 KB for each operator in a chain.
const STACK_PER_LEVEL: usize = 16 << 10;

/// Runs `work`, which nests at most `levels` deep. Only the stack that it uses takes memory.
pub fn guarded<T: Send>(levels: usize, work: impl FnOnce() -> T + Send) -> Result<T, String> {
    // There a crash is a trap, which the host catches.
    if cfg!(target_family = "wasm") {
        return Ok(work());
    }
    let thread = Builder::new()
        .stack_size(LEAST_STACK.saturating_add(levels.saturating_mul(STACK_PER_LEVEL)));
    scope(|scope| match thread.spawn_scoped(scope, work) {
        Ok(running) => running.join().map_err(|_| "naga crashed on this input".to_owned()),
        Err(error) => Err(format!("there is too little memory for naga on this input: {error}")),
    })
}
