//! Compares the code that each recipe leaves with the smaller of `spirv-opt -O` and `-Os`.
//!
//! Size is the words from the first `OpFunction` on, without line markers. Work is the
//! instructions that the interpreter executes, where all the forms of a module run to the end.
//! Each figure is a geometric mean, so that a module counts the same whatever its size.

use std::collections::BTreeMap;

use spvlab_grammar::instructions;
use spvlab_ir::{Module, Op};
use spvlab_passes::Recipe;
use spvlab_run::{Baseline, Data, Effort};
use spvlab_tests::figures::{Table, geometric_mean};
use spvlab_tests::{Khronos, map_all};

use crate::inputs::Set;
use crate::{Bench, Result};

const RECIPES: [&str; 2] = ["-O", "-Os"];
const SEEDS: [u32; 2] = [0, 1];

struct Comparison {
    size: [usize; 2],
    /// Ours, then that of whichever of the peer's outputs executes less.
    work: Option<[u64; 2]>,
    /// Whether the code has grown, though it executes no less than the input.
    grows_in_vain: bool,
}

/// Covers both halves, since the passes were developed against both.
pub fn run(bench: &Bench) -> Result<()> {
    let inputs = Vec::from_iter(bench.inputs.iter().filter(|input| input.set != Set::Large));
    let results = map_all(&inputs, |input| compare(bench.tools, &input.words));
    let mut sources = BTreeMap::<&str, Vec<&[Comparison; 2]>>::new();
    for (input, result) in inputs.iter().zip(&results) {
        sources.entry(input.source()).or_default().extend(result);
    }

    let headings = [
        "Source",
        "Modules",
        "`-O` size",
        "Over 5% larger",
        "Grown in vain",
        "`-O` work",
        "`-Os` size",
        "`-Os` work",
    ];
    let table = Table::new("Size and work", 1, headings);
    sources.iter().for_each(|(name, group)| print_row(&table, name, group));
    print_row(&table, "all", &Vec::from_iter(results.iter().flatten()));
    Ok(())
}

fn compare(tools: &Khronos, words: &[u32]) -> Option<[Comparison; 2]> {
    let theirs: Vec<Vec<u32>> =
        RECIPES.iter().filter_map(|flag| tools.optimize(words, &[flag]).ok()).collect();
    let their_size = theirs.iter().map(|it| code_size(it)).min()?;
    // The check's tight step limit keeps endless loops out.
    let original = Module::from_words(words).ok()?;
    let ends = Baseline::new(&original, Effort::QUICK).interpret(&original).agreement().is_some();
    let their_work = theirs.iter().filter(|_| ends).filter_map(|it| work(it)).min();
    Some(RECIPES.map(|flag| {
        let pipeline = Recipe::find(flag).expect("the recipe exists").pipeline();
        let ours = spvlab::optimize(words, &pipeline).expect("the corpus is valid").words;
        let both = their_work.and_then(|theirs| Some([work(&ours)?, theirs]));
        let saves_nothing =
            || both.is_some_and(|[ours, _]| work(words).is_some_and(|it| it <= ours));
        let grows_in_vain = code_size(&ours) > code_size(words) && saves_nothing();
        Comparison { size: [code_size(&ours), their_size], work: both, grows_in_vain }
    }))
}

fn code_size(words: &[u32]) -> usize {
    let all = instructions(words)
        .flatten()
        .map(|raw| (raw.spec.map(|spec| spec.op), words[raw.offset] >> 16));
    let code = all.skip_while(|(op, _)| *op != Some(Op::Function));
    code.filter(|(op, _)| !matches!(op, Some(Op::Line | Op::NoLine)))
        .map(|(_, count)| count as usize)
        .sum()
}

fn work(words: &[u32]) -> Option<u64> {
    let module = Module::from_words(words).ok()?;
    let runs = SEEDS.iter().map(|&seed| spvlab_run::run(&module, &Data::from_seed(seed)).ok());
    runs.map(|run| Some(run.filter(|it| it.undefined_behaviour.is_none())?.executed)).sum()
}

fn print_row(table: &Table<8>, name: &str, group: &[&[Comparison; 2]]) {
    let ratio = |pairs: Vec<[u64; 2]>| {
        let ratios = pairs.iter().map(|[ours, peer]| *ours.max(&1) as f64 / *peer.max(&1) as f64);
        format!("{:.3}", geometric_mean(ratios))
    };
    let sizes =
        |recipe: usize| group.iter().map(|it| it[recipe].size.map(|it| it as u64)).collect();
    let runs = |recipe: usize| Vec::from_iter(group.iter().filter_map(|it| it[recipe].work));
    let larger = group.iter().filter(|[it, _]| it.size[0] * 100 > it.size[1] * 105).count();
    let in_vain = group.iter().filter(|[it, _]| it.grows_in_vain).count();
    table.row([
        &name,
        &group.len(),
        &ratio(sizes(0)),
        &larger,
        &in_vain,
        &ratio(runs(0)),
        &ratio(sizes(1)),
        &ratio(runs(1)),
    ]);
}
