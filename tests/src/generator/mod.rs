//! A seeded generator of valid, fully defined compute programs, as assembly text.
//!
//! A program reads binding 0 and writes binding 1, as [`crate::Lavapipe`] provides them. It has
//! exactly one right answer, so any change in its output is a miscompile:
//!
//! - Every variable is stored before it is read, and indices, divisors and shifts are kept in range.
//! - Every loop counts a few trips, and a function calls only those before it.
//! - Floats are small whole numbers, or are marked so that no driver may regroup them.
//! - An invocation writes only its own memory, and reads another's only between barriers.
//!
//! Most values that nothing else uses are folded into a checksum. The rest is dead code.

mod body;
mod branches;
mod calls;
mod checksum;
mod composites;
mod declarations;
mod floats;
mod functions;
mod globals;
mod integers;
mod loops;
mod memory;
mod random;
mod statements;
mod types;
mod values;

use std::env;
use std::ops::Range;

use body::Body;
use calls::Callee;
use declarations::Declarations;
use globals::Globals;
use random::Random;

/// The most statements in a function other than `main`.
const HELPER_SIZE: usize = 20;

/// A module for [`crate::VULKAN`] of about `size` statements, each some ten instructions.
pub fn generate(seed: u64, size: usize) -> String {
    let mut random = Random::new(seed);
    let mut module = Declarations::default();
    let globals = Globals::declare(&mut module, &mut random);
    let mut generator =
        Generator { random, module, globals, callees: Vec::new(), body: Body::default() };

    let mut text = String::new();
    let mut for_helpers = size * generator.random.below(4) as usize / 5;
    let for_main = size - for_helpers;
    while for_helpers > 0 {
        let statements = for_helpers.min(1 + generator.random.index(HELPER_SIZE));
        text += &generator.helper_function(statements);
        for_helpers -= statements;
    }
    text += &generator.main_function(for_main);
    generator.globals.header() + &generator.module.text() + &text
}

/// The seeds that a test should try: its own few, or the campaign that `SPVLAB_SEEDS` names.
pub fn seeds(default: Range<u64>) -> Vec<u64> {
    let Ok(text) = env::var("SPVLAB_SEEDS") else { return default.collect() };
    let parse =
        |(first, end): (&str, &str)| Some((first.parse().ok()?..end.parse().ok()?).collect());
    text.split_once("..").and_then(parse).expect("SPVLAB_SEEDS is a range, such as 1000..5000")
}

struct Generator {
    random: Random,
    module: Declarations,
    globals: Globals,
    callees: Vec<Callee>,
    /// The function being written.
    body: Body,
}
