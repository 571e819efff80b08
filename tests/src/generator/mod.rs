//! A seeded generator of valid, fully defined programs, as assembly text.
//!
//! A program reads and writes what [`crate::Lavapipe`] provides. It has exactly one right answer,
//! so any change in its output is a miscompile:
//!
//! - Every variable is stored before it is read, and indices, divisors and shifts are kept in range.
//! - Every loop counts a few trips, and a function calls only those before it.
//! - Floats are small whole numbers, or are marked so that no driver may regroup them.
//! - An invocation writes only its own memory, and reads another's only between barriers.
//! - Derivatives and subgroup operations appear only where it is certain who runs them together.
//!
//! Most values that nothing else uses are folded into a checksum. The rest is dead code.

mod body;
mod branches;
mod buffers;
mod calls;
mod checksum;
mod composites;
mod declarations;
mod descriptors;
mod features;
mod floats;
mod fragments;
mod functions;
mod globals;
mod integers;
mod loops;
mod memory;
mod one_trip;
mod overlap;
mod pointers;
mod random;
mod stages;
mod statements;
mod storage_only;
mod subgroups;
mod textures;
mod types;
mod values;

use std::env;
use std::ops::Range;

use body::Body;
use calls::Callee;
use declarations::Declarations;
pub use features::{Discard, Features};
use globals::Globals;
use random::Random;

/// The programs that the differential test tries, unless a campaign names others.
pub const DEFAULT_SEEDS: Range<u64> = 0..300;

/// The most statements in a function other than `main`.
const HELPER_SIZE: usize = 20;

/// A program of any stage and version, with the features that its seed chooses.
pub struct Program {
    pub text: String,
    pub features: Features,
}

impl Program {
    /// It has about `size` statements, each some ten instructions.
    pub fn new(seed: u64, size: usize) -> Self {
        let mut random = Random::new(seed);
        let features = Features::choose(&mut random);
        Self { text: write_module(random, features, size), features }
    }

    /// The program that a test or a campaign tries for a seed.
    pub fn of_seed(seed: u64) -> Self {
        // Small programs make failures that are easy to read, and those of 10 to 30 statements
        // find the most for their cost. Some faults need a large one.
        const SIZES: [usize; 16] = [6, 6, 8, 8, 10, 10, 12, 12, 15, 15, 20, 20, 25, 30, 40, 90];
        Self::new(seed, SIZES[seed as usize % SIZES.len()])
    }

    pub fn words(&self) -> Vec<u32> {
        let assembly = spvlab_text::assemble(&self.text, &Default::default());
        assembly.expect("the generator writes assembly").words
    }
}

/// A plain compute program for [`crate::VULKAN`] and [`crate::Lavapipe::run`], of about `size`
/// statements. Benchmarks and fixtures rely on a seed's text staying the same, so only
/// [`Features`] that are switched on may draw random numbers or ids.
pub fn generate(seed: u64, size: usize) -> String {
    write_module(Random::new(seed), Features::PLAIN, size)
}

fn write_module(mut random: Random, features: Features, size: usize) -> String {
    let mut module = Declarations::default();
    let globals = Globals::declare(&mut module, &mut random, &features);
    let mut generator =
        Generator { random, features, module, globals, callees: Vec::new(), body: Body::default() };

    let mut text = String::new();
    let mut for_helpers = size * generator.random.below(4) as usize / 5;
    let for_main = size - for_helpers;
    while for_helpers > 0 {
        let statements = for_helpers.min(1 + generator.random.index(HELPER_SIZE));
        text += &generator.helper_function(statements);
        for_helpers -= statements;
    }
    text += &generator.main_function(for_main);
    generator.header() + &generator.module.text() + &text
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
    features: Features,
    module: Declarations,
    globals: Globals,
    callees: Vec<Callee>,
    /// The function being written.
    body: Body,
}
