//! The interpreter and the behaviour check, judged by lavapipe and by the corpus.
//!
//! Each test prints its figures, which `--nocapture` shows.

mod corpus_checks;
mod families;
mod faults;

use spvlab_ir::Module;
use spvlab_run::{Data, Words, run};
use spvlab_tests::{BUFFER_WORDS, Khronos, Lavapipe, check_all, corpus, initial_words};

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
    check_all(&cases, |case| {
        let words = case.words(tools);
        for (seed, expected) in SEEDS.into_iter().zip(driver.run(&words, &SEEDS)?) {
            let actual = interpret(&load(&words), &initial_words(seed))?;
            if let Some(index) = (0..expected.len()).find(|&at| actual[at] != expected[at]) {
                let (actual, expected) = (actual[index], expected[index]);
                return Err(format!("seed {seed}, word {index}: {actual:#x}, not {expected:#x}"));
            }
        }
        Ok(())
    });
    println!("{} modules give lavapipe's words on {} seeds", cases.len(), SEEDS.len());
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
