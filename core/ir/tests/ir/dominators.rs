//! Dominators and frontiers against their definitions, on random graphs, irreducible ones too.

use std::collections::BTreeSet;

use spvlab_ir::{Block, Cfg, Frontiers, Module};

fn random_function(seed: u64) -> Module {
    let mut random = fastrand::Rng::with_seed(seed);
    let count = random.u32(2..12);
    let blocks = (0..count).map(|index| {
        let cases: String = (0..random.u32(0..3))
            .map(|case| format!(" {case} %{}", 10 + random.u32(1..count)))
            .collect();
        format!("%{} = OpLabel\nOpSwitch %4 %{}{cases}\n", 10 + index, 10 + random.u32(1..count))
    });
    super::with_body(&blocks.collect::<String>())
}

fn reachable_without(module: &Module, entry: Block, removed: Option<Block>) -> BTreeSet<Block> {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![entry]);
    while let Some(block) = pending.pop() {
        if Some(block) != removed && seen.insert(block) {
            pending.extend(module.successors(block));
        }
    }
    seen
}

#[test]
fn a_block_dominates_what_is_unreachable_without_it() {
    for seed in 0..2000 {
        let module = random_function(seed);
        let func = module.funcs().next().unwrap();
        let (entry, cfg) = (module.entry(func).unwrap(), Cfg::new(&module, func));
        let reachable = reachable_without(&module, entry, None);
        for upper in module.blocks(func) {
            let remaining = reachable_without(&module, entry, Some(upper));
            for lower in module.blocks(func) {
                let expected = reachable.contains(&lower) && !remaining.contains(&lower);
                assert_eq!(cfg.dominates(upper, lower), expected, "seed {seed}");
            }
        }
    }
}

#[test]
fn joins_are_the_closure_of_the_frontier() {
    for seed in 0..2000 {
        let module = random_function(seed);
        let func = module.funcs().next().unwrap();
        let cfg = Cfg::new(&module, func);
        let in_frontier = |of: Block, join: Block| {
            let dominates_an_edge = cfg.predecessors(join).iter().any(|&it| cfg.dominates(of, it));
            dominates_an_edge && (of == join || !cfg.dominates(of, join))
        };
        let mut frontiers = Frontiers::new(&module, func, &cfg);
        let scopes = cfg.order().iter().copied().map(Some).chain([None]);
        for (top, &start) in scopes.flat_map(|top| cfg.order().iter().map(move |it| (top, it))) {
            let is_wanted = |it: Block| top.is_none_or(|top| top != it && cfg.dominates(top, it));
            let (mut expected, mut pending) = (BTreeSet::new(), vec![start]);
            while let Some(block) = pending.pop() {
                let members = cfg.order().iter().filter(|&&it| in_frontier(block, it));
                pending.extend(members.filter(|&&it| is_wanted(it) && expected.insert(it)));
            }
            let mut found = BTreeSet::new();
            frontiers
                .for_each_join([start], is_wanted, |it| assert!(found.insert(it), "seed {seed}"));
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}
