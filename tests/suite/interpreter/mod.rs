//! The interpreter and the behaviour check, judged by lavapipe and by the corpus.
//!
//! Each test prints its figures, which `--nocapture` shows.

mod corpus_checks;
mod families;
mod faults;

use spvlab_ir::Module;
use spvlab_run::{Data, Words, run};
use spvlab_tests::generator::{generate, seeds};
use spvlab_tests::{BUFFER_WORDS, Khronos, Lavapipe, VULKAN, check_all, corpus, initial_words};

const SEEDS: [u32; 4] = [1, 2, 3, 4];

fn load(words: &[u32]) -> Module {
    Module::from_words(words).expect("the module decodes")
}

#[test]
fn run_gives_the_words_of_lavapipe() {
    let (Some(tools), Some(driver)) = (Khronos::find(), Lavapipe::find()) else { return };
    let Some(mut cases) = corpus::cases(&["traps", "large"]) else { return };
    // Lavapipe takes minutes to compile these.
    cases.retain(|case| !case.name.contains("stages-30") && !case.name.contains("stages-100"));
    check_all(&cases, |case| compare_with_driver(driver, &case.words(tools)));
    println!("{} modules give lavapipe's words on {} seeds", cases.len(), SEEDS.len());
}

/// This also shows that the generator's programs do nothing undefined.
#[test]
fn generated_programs_give_the_words_of_lavapipe() {
    let (Some(tools), Some(driver)) = (Khronos::find(), Lavapipe::find()) else { return };
    check_all(&seeds(0..60), |&seed| {
        compare_with_driver(
            driver,
            &tools.assemble(&generate(seed, 50), &["--target-env", VULKAN])?,
        )
    });
}

fn compare_with_driver(driver: &Lavapipe, words: &[u32]) -> Result<(), String> {
    for (seed, expected) in SEEDS.into_iter().zip(driver.run(words, &SEEDS)?) {
        let actual = interpret(&load(words), &initial_words(seed))?;
        if let Some(index) = (0..expected.len()).find(|&at| actual[at] != expected[at]) {
            let (actual, expected) = (actual[index], expected[index]);
            return Err(format!("seed {seed}, word {index}: {actual:#x}, not {expected:#x}"));
        }
    }
    Ok(())
}

/// Runs a module as lavapipe does. All that it does must be defined.
fn interpret(module: &Module, words: &[u32]) -> Result<Vec<u32>, String> {
    let run = run(module, &inputs(words)).map_err(|error| error.to_string())?;
    if let Some(buffer) = run.outputs.buffers.iter().find(|it| !it.undefined.is_empty()) {
        return Err(format!("undefined words in {}: {:?}", buffer.label(), buffer.undefined));
    }
    let words = run.outputs.buffers.into_iter().flat_map(|buffer| buffer.words);
    run.undefined_behaviour.map_or(Ok(words.collect()), Err)
}

/// The two buffers that lavapipe is given.
fn inputs(words: &[u32]) -> Data {
    let buffer = |(binding, words): (u32, &[u32])| Words {
        set: Some(0),
        binding: Some(binding),
        words: words.to_vec(),
        ..Words::default()
    };
    let buffers = (0..).zip(words.chunks(BUFFER_WORDS)).map(buffer).collect();
    Data { buffers, max_steps: Some(2_000_000), ..Data::default() }
}
