//! The generator's programs are valid, and show the faults that are put in them. The
//! interpreter's tests show that they are fully defined.

use spvlab_tests::generator::generate;
use spvlab_tests::{Khronos, Lavapipe, VULKAN, check_all, map_all};

const INPUTS: &[u32] = &[1, 2, 3];

fn assemble(tools: &Khronos, text: &str) -> Result<Vec<u32>, String> {
    tools.assemble(text, &["--target-env", VULKAN])
}

#[test]
fn a_seed_names_one_program() {
    assert_eq!(generate(1, 40), generate(1, 40));
    assert_ne!(generate(1, 40), generate(2, 40));
}

#[test]
fn programs_grow_in_step_with_their_size() {
    let lines = |size| (0..5).map(|seed| generate(seed, size).lines().count()).sum::<usize>();
    let growth = lines(2000) / lines(200);
    assert!((7..13).contains(&growth), "ten times the size gave {growth} times the lines");
}

#[test]
fn programs_of_every_size_are_valid() {
    let Some(tools) = Khronos::find() else { return };
    let seeds: Vec<u64> = (0..200).collect();
    check_all(&seeds, |&seed| {
        tools.validate(&assemble(tools, &generate(seed, seed as usize))?, VULKAN)
    });
}

#[test]
fn most_wrong_opcodes_change_the_output() {
    let (Some(tools), Some(driver)) = (Khronos::find(), Lavapipe::find()) else { return };
    let run = |text: &str| driver.run(&assemble(tools, text).unwrap(), INPUTS).unwrap();
    let seeds: Vec<u64> = (0..60).collect();
    let shown = map_all(&seeds, |&seed| {
        let text = generate(seed, 40);
        let sites: Vec<_> = text.match_indices("OpBitwiseXor").collect();
        let (start, opcode) = sites.get(seed as usize % sites.len().max(1))?;
        let mut mutant = text.clone();
        mutant.replace_range(*start..start + opcode.len(), "OpBitwiseAnd");
        Some(run(&mutant) != run(&text))
    });
    let count = |outcome| shown.iter().filter(|&&own| own == Some(outcome)).count();
    assert!(count(true) > count(false), "{} shown, {} hidden", count(true), count(false));
}
