//! Times the validator beside spirv-val, both in process, from words to a verdict.

use std::time::{Duration, Instant};

use spvlab_tests::{Khronos, ValServer, corpus};
use spvlab_validate::{Options, TargetEnv, validate};

/// Each time is the least of this many, since other work on the machine only ever adds to it.
const RUNS: usize = 5;

fn main() {
    let (Some(judge), Some(tools)) = (ValServer::find(), Khronos::find()) else { return };
    for folder in ["shaders", "large"] {
        let Some(cases) = corpus::cases(&[folder]) else { return };
        let ratios = Vec::from_iter(cases.iter().map(|case| {
            let (words, name) = (case.words(tools), &case.target_env);
            let target = TargetEnv::named(name).expect("the corpus names known environments");
            let ours = least(|| {
                let start = Instant::now();
                assert_eq!(validate(&words, &Options { target, ..Options::default() }), []);
                start.elapsed()
            });
            let theirs = least(|| judge.judge(&words, name).expect("the module is valid").time);
            theirs.div_duration_f64(ours)
        }));
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let worst = ratios.iter().copied().fold(f64::INFINITY, f64::min);
        println!(
            "{folder}: {mean:.1}x spirv-val's speed (geometric mean), and {worst:.1}x at worst"
        );
    }
}

fn least(time: impl Fn() -> Duration) -> Duration {
    (0..RUNS).map(|_| time()).min().unwrap_or_default()
}
