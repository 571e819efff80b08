//! Debug information stays valid and attached, and has no say in the code that comes out.

use std::collections::HashMap;

use spvlab::ir::{Inst, Memory, Module, Op};
use spvlab::optimize;
use spvlab::passes::RECIPES;
use spvlab_tests::{Khronos, VULKAN, check_all, corpus};

#[test]
fn line_markers_do_not_change_the_optimized_traps() {
    compare_with_and_without("-g");
}

#[test]
fn source_level_debug_information_does_not_change_the_optimized_traps() {
    compare_with_and_without("-gVS");
}

#[test]
fn debug_information_from_other_compilers_does_not_change_the_optimized_corpus() {
    let (Some(tools), Some(mut cases)) = (Khronos::find(), corpus::cases(&["shaders", "passes"]))
    else {
        return;
    };
    let is_described = |text: String| text.contains("OpLine") || text.contains("DebugInfo.100");
    cases.retain(|case| case.assembly().is_some_and(is_described));
    check_all(&cases, |case| optimize_both_ways(&case.words(tools)).map(drop));
}

fn compare_with_and_without(flag: &str) {
    let (Some(tools), Some(mut cases)) = (Khronos::find(), corpus::cases(&["traps"])) else {
        return;
    };
    cases.retain(|case| case.name.ends_with(".comp"));
    check_all(&cases, |case| {
        let described = tools.compile_glsl_with(&case.path, &["--target-env", VULKAN, flag])?;
        for optimized in optimize_both_ways(&described)? {
            tools.validate(&optimized.to_words(), VULKAN)?;
            assert!(optimized.has_debug_code());
            assert_eq!(stores_without_line(&optimized), 0);
        }
        Ok(())
    });
}

/// What each recipe makes of a module, if it makes the same code without the debug information.
fn optimize_both_ways(described: &[u32]) -> Result<Vec<Module>, String> {
    let bare = without_debug_code(described);
    let outputs = RECIPES.iter().map(|recipe| {
        let [with, without] = [described, &bare].map(|words| {
            Module::from_words(&optimize(words, &recipe.pipeline()).unwrap().words).unwrap()
        });
        let is_same = listing(&with) == listing(&without);
        is_same.then_some(with).ok_or(format!("the code from {} differs", recipe.flag))
    });
    outputs.collect()
}

fn without_debug_code(words: &[u32]) -> Vec<u32> {
    let module = Module::from_words(words).unwrap();
    let mut bare = module.header().to_words().to_vec();
    let kept = module.all_insts().filter(|&inst| !module.is_debug(inst));
    kept.for_each(|inst| module.encode(inst, &mut bare));
    bare
}

/// The functions, with their own ids numbered in order and the module's spelled out.
fn listing(module: &Module) -> Vec<String> {
    let (code, globals): (Vec<Inst>, Vec<Inst>) = module
        .all_insts()
        .filter(|&inst| !module.is_debug(inst))
        .partition(|&inst| module.func_of(inst).is_some());
    let mut names: HashMap<Inst, String> =
        code.iter().enumerate().map(|(place, &inst)| (inst, format!("%{place}"))).collect();
    for inst in globals {
        let identity = if module.op(inst) == Op::Variable { module.id(inst) } else { 0 };
        names.insert(inst, format!("({} {identity})", spell(module, inst, &names)));
    }
    code.iter().map(|&inst| spell(module, inst, &names)).collect()
}

fn spell(module: &Module, inst: Inst, names: &HashMap<Inst, String>) -> String {
    let name = |id: Inst| names.get(&id).cloned().unwrap_or_default();
    let operands = module.words(inst).iter().enumerate().map(|(position, word)| {
        module.operand(inst, position).some().map_or(word.to_string(), name)
    });
    format!(
        "{:?} {} {}",
        module.op(inst),
        name(module.ty(inst)),
        Vec::from_iter(operands).join(" ")
    )
}

/// Counts the stores to buffers that a debugger could not place in the source.
fn stores_without_line(module: &Module) -> usize {
    let code = module.funcs().flat_map(|func| module.body(func));
    let stores = code.filter(|&inst| module.op(inst) == Op::Store);
    let visible = stores.filter(|&it| module.root(module.operand(it, 0)).memory == Memory::BUFFER);
    visible.filter(|&store| module.position(store).line.is_none()).count()
}
