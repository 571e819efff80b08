//! Each file of `tests/cases/miscompiles` gives what its first lines ask. The two that are about the
//! command are in its tests.

use spvlab::ir::spirv::{Decoration, StorageClass};
use spvlab::ir::{Constructs, Inst, Module, Op};
use spvlab::passes::{Fidelity, PASSES, Pipeline};
use spvlab::run::{Baseline, Effort, Verdict};
use spvlab_tests::corpus::{Case, own_case, own_cases};
use spvlab_tests::{
    BUFFER_WORDS, Bindings, Khronos, Lavapipe, ValServer, check_all, initial_words,
};

const RECIPES: [&str; 3] = ["-O", "-Os", "--legalize-hlsl"];
const SEED: u32 = 1;

fn optimized(words: &[u32], flags: &str, case: &Case) -> Result<Module, String> {
    let pipeline = Pipeline::from_flags(flags.split(' ')).unwrap();
    let output = spvlab::optimize(words, &pipeline).map_err(|error| error.to_string())?.words;
    let validator = ValServer::find().expect("the tools come with their library");
    validator.validate(&output, &case.target_env).map_err(|error| format!("{flags}: {error}"))?;
    Ok(Module::from_words(&output).unwrap())
}

/// Requires something of a case after the recipes, and after each of the other pipelines.
#[track_caller]
fn after(name: &str, pipelines: &[&str], holds: impl Fn(&Module) -> bool) {
    let Some(tools) = Khronos::find() else { return };
    let case = own_case(&format!("miscompiles/{name}"));
    let words = case.words(tools);
    for flags in RECIPES.iter().chain(pipelines) {
        let module = optimized(&words, flags, &case).unwrap_or_else(|it| panic!("{name}, {it}"));
        assert!(holds(&module), "{name} after {flags}");
    }
}

/// Requires some words of both buffers after a run on lavapipe, each by its index.
#[track_caller]
fn writes(name: &str, pipelines: &[&str], bindings: Bindings, expected: &[(usize, u32)]) {
    let Some(driver) = Lavapipe::find() else { return };
    after(name, pipelines, |module| {
        let words = driver.run_bound(bindings, &module.to_words(), &[SEED]).unwrap().remove(0);
        expected.iter().all(|&(index, value)| words[index] == value)
    });
}

fn all(module: &Module, op: Op) -> Vec<Inst> {
    module.all_insts().filter(|&inst| module.op(inst) == op).collect()
}

fn loads_from(module: &Module, class: StorageClass) -> Vec<Inst> {
    let is_from = |&load: &Inst| module.storage_class(module.operand(load, 0)) == Some(class);
    all(module, Op::Load).into_iter().filter(is_from).collect()
}

fn is_in_loop(module: &Module, inst: Inst) -> bool {
    let (block, constructs) =
        (module.block_of(inst), Constructs::new(module, module.func_of(inst).unwrap()));
    module.is_loop_header(block) || constructs.enclosing_loop(block).is_some()
}

fn are_in_loops(module: &Module, insts: &[Inst]) -> bool {
    !insts.is_empty() && insts.iter().all(|&inst| is_in_loop(module, inst))
}

#[test]
fn own_cases_stay_valid_and_the_same_under_the_recipes_and_each_pass_alone() {
    let (Some(tools), Some(validator)) = (Khronos::find(), ValServer::find()) else { return };
    let mut cases = ["miscompiles", "unfinished", "page"].map(own_cases).concat();
    cases.retain(|case| !case.name.ends_with(".wgsl") && !case.name.contains("passes-through"));
    let exact = PASSES.iter().filter(|pass| pass.fidelity == Fidelity::Exact);
    let alone = exact.map(|pass| format!("--{}", pass.name));
    let pipelines = Vec::from_iter(RECIPES.map(String::from).into_iter().chain(alone));
    check_all(&cases, |case| {
        let words = case.words(tools);
        match validator.validate(&words, &case.target_env) {
            // The tests of legalization have these.
            Err(_) if case.name.starts_with("unfinished") => return Ok(()),
            verdict => verdict?,
        }
        let baseline = Baseline::new(&Module::from_words(&words).unwrap(), Effort::QUICK);
        pipelines.iter().try_for_each(|flags| {
            let output = optimized(&words, flags, case)?;
            match (output.to_words() != words)
                .then(|| spvlab_tests::cross_check(&baseline, &output))
            {
                Some(verdict @ Verdict::Different(_)) => Err(format!("{flags}: {verdict}")),
                _ => Ok(()),
            }
        })
    });
}

#[test]
fn writable_buffers_may_overlap() {
    let alone = ["--store-cache", "--redundancy-elimination --eliminate-dead-stores"];
    writes("two-bindings-one-buffer.comp", &alone, Bindings::SameBuffer, &[(1, 2)]);
    writes("overlap-in-callee.comp", &alone, Bindings::SameBuffer, &[(1, 2)]);
    writes("overlap-dead-store.comp", &alone, Bindings::SameBuffer, &[(0, 2), (1, 1), (2, 3)]);
    for name in ["aliased-descriptor-array.spvasm", "overlap-restrict-array.comp"] {
        writes(name, &alone, Bindings::Array, &[(BUFFER_WORDS, 2)]);
    }
}

#[test]
fn merge_return_makes_again_only_what_is_repeatable() {
    let (before, alone) = (initial_words(SEED), ["--merge-return"]);
    let with_low_half = |word: u32, half: u32| word & !0xffff | half & 0xffff;
    let members =
        [(0, with_low_half(before[0], before[2])), (1, with_low_half(before[1], before[0]))];
    writes("merge-return-reload.spvasm", &alone, Bindings::Separate, &members);
    let chosen = if before[0] & 1 == 1 { 2 } else { BUFFER_WORDS + 2 };
    writes("merge-return-pointer-phi.spvasm", &alone, Bindings::Separate, &[(chosen, 4)]);
    after("waterfall-merge-return.spvasm", &alone, |module| {
        are_in_loops(module, &loads_from(module, StorageClass::Uniform))
    });
}

#[test]
fn a_descriptor_access_stays_in_its_waterfall_loop() {
    // The second descriptor starts 64 words into the first.
    let before = initial_words(SEED);
    let outputs =
        |places: [usize; 4]| Vec::from_iter((BUFFER_WORDS..).zip(places.map(|it| before[it])));
    let alone = ["--merge-blocks", "--ssa-rewrite --copy-propagate-arrays --merge-blocks"];
    writes("waterfall-merge-blocks.comp", &alone, Bindings::Array, &outputs([0, 64, 0, 64]));
    writes(
        "waterfall-copy-propagation.comp",
        &alone,
        Bindings::UniformArray,
        &outputs([0, 64, 4, 68]),
    );
    for (name, class) in [
        ("waterfall-merge-blocks.comp", StorageClass::StorageBuffer),
        ("waterfall-copy-propagation.comp", StorageClass::Uniform),
        ("waterfall-texture.frag", StorageClass::UniformConstant),
        ("waterfall-counter.frag", StorageClass::UniformConstant),
        ("waterfall-push-constant.vert", StorageClass::PushConstant),
        ("waterfall-return.rchit", StorageClass::StorageBuffer),
    ] {
        after(name, &alone, |module| are_in_loops(module, &loads_from(module, class)));
    }
}

#[test]
fn what_needs_its_group_is_not_cloned_under_a_divergent_branch() {
    for name in [
        "unswitch-cooperative-matrix.comp",
        "unswitch-emit-mesh-tasks.task",
        "unswitch-biased-gather.frag",
    ] {
        let pipelines = ["--ssa-rewrite --loop-unswitch", "-O --loop-unswitch"];
        after(name, &pipelines, |module| all(module, Op::LoopMerge).len() == 1);
    }
}

#[test]
fn a_loop_that_waits_for_another_invocation_stays() {
    let alone = ["--eliminate-dead-code-aggressive", "--ssa-rewrite --store-cache"];
    for (name, class) in [
        ("coherent-spin-removed.comp", StorageClass::StorageBuffer),
        ("wait-on-shared.comp", StorageClass::Workgroup),
        ("wait-on-reference.comp", StorageClass::PhysicalStorageBuffer),
    ] {
        after(name, &alone, |module| {
            loads_from(module, class).into_iter().any(|load| is_in_loop(module, load))
        });
    }
    after("wait-on-image.comp", &alone, |module| are_in_loops(module, &all(module, Op::ImageRead)));
    after("wait-in-callee.comp", &alone, |module| all(module, Op::LoopMerge).len() == 2);
}

#[test]
fn a_read_that_others_may_change_is_made_again() {
    after("fetch-across-barrier.comp", &[], |module| {
        let is_wanted = |op: &Op| matches!(op, Op::ImageFetch | Op::MemoryBarrier);
        let order = module.all_insts().map(|inst| module.op(inst)).filter(is_wanted);
        order.eq([Op::ImageFetch, Op::MemoryBarrier, Op::ImageFetch])
    });
    after("untyped-volatile-member.spvasm", &[], |module| all(module, Op::Load).len() == 2);
}

#[test]
fn no_edit_grants_a_fast_math_flag() {
    let is_strict = |module: &Module| {
        let choices = [all(module, Op::Select), all(module, Op::Phi)].concat();
        let of_floats = |it: &Inst| module.op(module.ty(*it)) == Op::TypeFloat;
        let mut modes = choices
            .into_iter()
            .filter(of_floats)
            .map(|it| module.decoration(it, Decoration::FPFastMathMode));
        modes.next() == Some(Some(&[0])) && modes.next().is_none()
    };
    after("fast-math-none-dropped.spvasm", &["--simplify-instructions"], is_strict);
    after("fast-math-guarded-root.spvasm", &["--if-conversion"], |module| {
        !module.may_contain(Op::Select) || is_strict(module)
    });
    after("fast-math-new-phi.spvasm", &["--ssa-rewrite"], is_strict);
}

#[test]
fn poison_feeds_no_logical_operation() {
    for name in ["guarded-shift.comp", "guarded-root.frag"] {
        after(name, &[], |it| !it.may_contain(Op::LogicalAnd) && !it.may_contain(Op::LogicalOr));
    }
}

#[test]
fn an_implied_capability_counts() {
    after("implied-addresses.spvasm", &["--scalar-replacement"], |module| {
        let stores = all(module, Op::Store).into_iter();
        let mut stored = stores.map(|store| module.int_value(module.operand(store, 1)));
        module.may_contain(Op::TypeArray) && stored.any(|value| value == Some(7))
    });
}

#[test]
fn a_long_vector_has_all_its_lanes() {
    let alone = ["--vector-dce", "--simplify-instructions"];
    after("long-vector-shuffle-undef.spvasm", &alone, |module| {
        let shuffle = all(module, Op::VectorShuffle)[0];
        module.op(module.operand(shuffle, 0)) == Op::Load && module.words(shuffle)[2..] == [2, 3]
    });
    after("long-vector-extract.spvasm", &alone, |module| {
        let stored = all(module, Op::Store).into_iter().map(|store| module.operand(store, 1));
        stored.map(|value| module.op(value)).eq([Op::Select, Op::CompositeExtract])
            && !module.may_contain(Op::Undef)
    });
}

/// `after` has `spirv-val` check each result.
#[test]
fn folding_keeps_the_value_of_an_operand_that_validators_check() {
    let values = |module: &Module, op, position| {
        let operands = all(module, op).into_iter().map(|inst| module.operand(inst, position));
        Vec::from_iter(operands.map(|constant| module.words(constant)[0]))
    };
    after("untyped-negative-index.spvasm", &["--ccp"], |module| {
        values(module, Op::UntypedAccessChainKHR, 3) == [u32::MAX]
    });
    after("copy-size-folded.spvasm", &["--ccp"], |it| values(it, Op::CopyMemorySized, 2) == [0]);
    after("mesh-count-folded.mesh", &["--ssa-rewrite"], |module| {
        values(module, Op::SetMeshOutputsEXT, 0) == [9, 3]
    });
    after("mesh-count-frozen.mesh", &["--freeze-spec-const -O"], |module| {
        [0, 1].map(|position| values(module, Op::SetMeshOutputsEXT, position)) == [[9, 3], [2, 1]]
    });
}
