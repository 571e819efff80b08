//! Compares the code that each recipe leaves with the smaller of `spirv-opt -O` and `-Os`.
//!
//! Size is the words from the first `OpFunction` on, without line markers. Work is the
//! instructions that the interpreter executes, where all the forms of a module run to the end.

use std::collections::BTreeMap;

use spvlab_grammar::instructions;
use spvlab_ir::{Module, Op};
use spvlab_passes::Recipe;
use spvlab_run::{Baseline, Data, Effort, Verdict, run};
use spvlab_tests::{Khronos, corpus, map_all};

const RECIPES: [&str; 2] = ["-O", "-Os"];
const SEEDS: [u32; 2] = [0, 1];

struct Comparison {
    size: [usize; 2],
    /// Ours, then that of whichever of the peer's outputs executes less.
    work: Option<[u64; 2]>,
}

fn main() {
    let (Some(tools), Some(cases)) = (Khronos::find(), corpus::cases(&["shaders"])) else { return };
    let results = map_all(&cases, |case| compare(tools, &case.words(tools)));
    for (index, recipe) in RECIPES.iter().enumerate() {
        let mut groups = BTreeMap::<&str, Vec<&Comparison>>::new();
        for (case, result) in cases.iter().zip(&results) {
            let compiler =
                case.name.trim_start_matches("shaders/").split('-').next().unwrap_or_default();
            groups.entry(compiler).or_default().extend(result.as_ref().map(|it| &it[index]));
        }
        println!("\nspvlab {recipe} against the better of spirv-opt -O and -Os\n");
        println!(
            "          modules     words      peer  ratio  >5% larger |  run   executed       peer  ratio  mean ratio"
        );
        groups.iter().for_each(|(name, group)| print_row(name, group));
        print_row("all", &groups.into_values().flatten().collect::<Vec<_>>());
    }
    println!(
        "\nLeft out, since spirv-opt failed: {}",
        results.iter().filter(|it| it.is_none()).count()
    );
}

fn compare(tools: &Khronos, words: &[u32]) -> Option<[Comparison; 2]> {
    let theirs: Vec<Vec<u32>> =
        RECIPES.iter().filter_map(|flag| tools.optimize(words, &[flag]).ok()).collect();
    let their_size = theirs.iter().map(|it| code_size(it)).min()?;
    // The check's tight step limit keeps endless loops out.
    let original = Module::from_words(words).ok()?;
    let ends = matches!(Baseline::new(&original, Effort::QUICK).check(&original), Verdict::Same(_));
    let their_work = theirs.iter().filter(|_| ends).filter_map(|it| work(it)).min();
    Some(RECIPES.map(|flag| {
        let pipeline = Recipe::find(flag).expect("the recipe exists").pipeline();
        let ours = spvlab::optimize(words, &pipeline).expect("the corpus is valid").words;
        Comparison {
            size: [code_size(&ours), their_size],
            work: their_work.and_then(|theirs| Some([work(&ours)?, theirs])),
        }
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
    let runs = SEEDS.iter().map(|&seed| run(&module, &Data::from_seed(seed)).ok());
    runs.map(|run| Some(run.filter(|it| it.undefined_behaviour.is_none())?.executed)).sum()
}

fn print_row(name: &str, group: &[&Comparison]) {
    let [size, peer_size] = [0, 1].map(|side| group.iter().map(|it| it.size[side]).sum::<usize>());
    let larger = group.iter().filter(|it| it.size[0] * 100 > it.size[1] * 105).count();
    let runs: Vec<[u64; 2]> = group.iter().filter_map(|it| it.work).collect();
    let [work, peer_work] = [0, 1].map(|side| runs.iter().map(|it| it[side]).sum::<u64>());
    let log_ratios = runs.iter().map(|it| (it[0].max(1) as f64 / it[1].max(1) as f64).ln());
    println!(
        "{name:9}{:8}{size:10}{peer_size:10}{:7.3}{larger:12} |{:5}{work:11}{peer_work:11}{:7.3}{:12.3}",
        group.len(),
        size as f64 / peer_size as f64,
        runs.len(),
        work as f64 / peer_work as f64,
        (log_ratios.sum::<f64>() / runs.len() as f64).exp(),
    );
}
