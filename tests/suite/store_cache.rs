//! The shader that Skia's own store cache leaves half done.

use std::fs;

use spvlab::ir::{Module, Op};
use spvlab::passes::Pipeline;
use spvlab::run::{Verdict, check};
use spvlab::{Input, optimize};
use spvlab_tests::shared;

#[test]
fn the_skia_shader_becomes_one_access_chain_one_load_and_one_store() {
    let Some(path) = shared("reference/store-cache-sksl.spvasm") else { return };
    let input = Input::read(&fs::read(path).unwrap(), &Input::KEEP_IDS).unwrap();
    let output = optimize(&input.words, &Pipeline::from_flags(["-O"]).unwrap()).unwrap();
    let [before, after] = [&input.words, &output.words].map(|it| Module::from_words(it).unwrap());

    let code = after.funcs().flat_map(|func| after.body(func));
    let opcodes: Vec<Op> = code.map(|inst| after.op(inst)).collect();
    assert_eq!(opcodes, [Op::AccessChain, Op::Load, Op::Store, Op::Return]);
    assert!(matches!(check(&before, &after), Verdict::Same(_)));
}
