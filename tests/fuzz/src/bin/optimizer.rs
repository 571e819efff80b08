//! The validator and the passes, on valid and invalid modules. The header's generator word
//! picks the pipeline.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use spvlab::Input;
use spvlab::grammar::{Header, bytes_from_words};
use spvlab::ir::Module;
use spvlab_fuzz::mutants::{Edit, Mutator};
use spvlab_fuzz::properties;

fuzz_target!(|bytes: &[u8]| {
    let Ok(input) = Input::from_binary(bytes) else { return };
    let generator = Header::read(&input.words).unwrap().generator;
    let pipeline = properties::pipeline(generator.into());
    properties::optimizer(&input.words, &pipeline);
    if generator.is_multiple_of(8) {
        properties::views(&input, &pipeline);
    }
});

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    match edited(&bytes[..size], seed).filter(|edited| edited.len() <= most) {
        Some(edited) => {
            bytes[..edited.len()].copy_from_slice(&edited);
            edited.len()
        }
        None => fuzzer_mutate(bytes, size, most),
    }
});

/// Most changes to bytes leave nothing that decodes, so most changes are to instructions.
fn edited(bytes: &[u8], seed: u32) -> Option<Vec<u8>> {
    let edit = *Edit::ALL.get(seed as usize % (Edit::ALL.len() + 1))?;
    let words = Input::from_binary(bytes).ok()?.words;
    let module = Module::from_words(&words).ok()?;
    module.all_insts().next().filter(|_| module.header().bound < u32::MAX)?;
    let mut words = Mutator::new(&words).mutant(edit, seed.into())?;
    let header = Header { generator: seed >> 8, ..Header::read(&words).ok()? };
    words[..Header::WORDS].copy_from_slice(&header.to_words());
    Some(bytes_from_words(&words))
}
