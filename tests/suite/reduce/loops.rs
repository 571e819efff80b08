//! Loop to selection.

use std::fs;
use std::path::Path;

use spvlab::ir::{Block, Editor, Func, InstMap, Module, Op};
use spvlab::optimize;
use spvlab::passes::Pipeline;
use spvlab::passes::mechanisms::{convert_loops, convertible_loops};
use spvlab_tests::{Khronos, VULKAN, check_all, corpus, shared};

use super::{assemble, generated};

#[test]
fn the_upstream_cases_give_their_opportunities_and_their_modules() {
    let (Some(tools), Some(folder)) = (Khronos::find(), shared("corpus/reduce/loop-to-selection"))
    else {
        return;
    };
    let table = fs::read_to_string(folder.join("cases.tsv")).unwrap();
    let rows = Vec::from_iter(table.lines().skip(1));
    assert_eq!(rows.len(), 24);
    check_all(&rows, |row| {
        let [name, count, order, ..] = Vec::from_iter(row.split('\t'))[..] else { panic!("{row}") };
        let input = read(&folder.join(name).join("input.spvasm")).unwrap();
        let mut editor =
            Editor::new(Module::from_words(&input).unwrap()).map_err(|it| it.1.to_string())?;
        let mut found = opportunities(&editor);
        assert_eq!(found.len().to_string(), count);

        let (mut expected, mut applied) = (Some(input.clone()), 0);
        for step in order.split(',').map(str::trim).filter(|&step| step != "-") {
            let Ok(index) = step.parse::<usize>() else {
                found = opportunities(&editor);
                continue;
            };
            let (func, header) = found[index];
            convert_loops(&mut editor, func, |block| block == header);
            expected = read(&folder.join(name).join(format!("after-{applied}.spvasm")));
            expected.iter().try_for_each(|expected| same(expected, &editor.to_words()))?;
            applied += 1;
        }

        let whole = loop_to_selection(&input);
        same(&expected.unwrap_or_else(|| editor.to_words()), &whole)?;
        if applied == 0 { Ok(()) } else { tools.validate(&whole, "spv1.3") }
    });
}

#[test]
fn the_pass_keeps_modules_valid() {
    let (Some(tools), Some(cases)) = (Khronos::find(), corpus::cases(&["shaders", "passes"]))
    else {
        return;
    };
    check_all(&cases, |case| {
        let input = case.input().unwrap().words;
        if !Module::from_words(&input).unwrap().may_contain(Op::LoopMerge) {
            return Ok(());
        }
        let output = loop_to_selection(&input);
        if output == input { Ok(()) } else { tools.validate(&output, &case.target_env) }
    });
}

#[test]
fn generated_programs_stay_valid_for_vulkan_and_have_no_opportunity_left() {
    let Some(tools) = Khronos::find() else { return };
    check_all(&Vec::from_iter(0..40), |&seed| {
        let flags: &[&str] = if seed % 2 == 0 { &[] } else { &["-O"] };
        let input = optimize(&generated(seed, 40).words, &Pipeline::from_flags(flags).unwrap());
        let output = loop_to_selection(&input.unwrap().words);
        let editor =
            Editor::new(Module::from_words(&output).unwrap()).map_err(|it| it.1.to_string())?;
        assert_eq!(opportunities(&editor), []);
        tools.validate(&output, VULKAN)
    });
}

fn read(path: &Path) -> Option<Vec<u32>> {
    Some(assemble(&fs::read_to_string(path).ok()?).words)
}

fn loop_to_selection(words: &[u32]) -> Vec<u32> {
    optimize(words, &Pipeline::from_flags(["--loop-to-selection"]).unwrap()).unwrap().words
}

fn opportunities(editor: &Editor) -> Vec<(Func, Block)> {
    let of = |func| convertible_loops(editor, func).into_iter().map(move |header| (func, header));
    editor.funcs().flat_map(of).collect()
}

fn same(expected: &[u32], actual: &[u32]) -> Result<(), String> {
    let (expected, actual) = (renumbered(expected), renumbered(actual));
    let diff = similar::TextDiff::from_lines(&expected, &actual);
    if expected == actual { Ok(()) } else { Err(diff.unified_diff().to_string()) }
}

/// A listing in which each id is the place of its definition.
fn renumbered(words: &[u32]) -> String {
    let module = Module::from_words(words).unwrap();
    let mut places = InstMap::new(&module);
    (1..).zip(module.all_insts()).for_each(|(place, inst)| places[inst] = place);
    let line = |inst| {
        let mut operands = module.words(inst).to_vec();
        module.id_operands(inst).for_each(|(position, id)| operands[position] = places[id]);
        format!("{:?} {} {operands:?}\n", module.op(inst), places[module.ty(inst)])
    };
    module.all_insts().map(line).collect()
}
