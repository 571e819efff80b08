//! The estimate of cost beside the interpreter, and its hints.

use spvlab::cost::{Estimate, HintKind, Work};
use spvlab::ir::Module;
use spvlab::passes::RECIPES;
use spvlab::run::{Data, run};
use spvlab_tests::Khronos;
use spvlab_tests::corpus::{cases, compile_pair, own_case};

/// As compiled, and after `-O`.
fn versions(words: &[u32]) -> [Module; 2] {
    let optimized = spvlab::optimize(words, &RECIPES[0].pipeline()).unwrap().words;
    [words, &optimized].map(|words| Module::from_words(words).unwrap())
}

#[test]
fn each_kind_is_counted_by_its_trips() {
    let Some(tools) = Khronos::find() else { return };
    let [_, optimized] = versions(&own_case("cost/fixed-trips.frag").words(tools));
    let Work { transcendentals, samples, branches, .. } =
        Estimate::new(optimized).unwrap().cost.work;
    // Its comments have the sums.
    assert_eq!((transcendentals, samples, branches), (3 * 15 + 4, 15, 4 + 3 * 6 + 4));
}

/// Those whose only choices are counted loops run just as the estimate takes them to.
#[test]
fn the_count_of_instructions_is_the_interpreters() {
    let (Some(tools), Some(cases)) = (Khronos::find(), cases(&["cost", "shaders", "traps"])) else {
        return;
    };
    let (mut compared, mut with_loops) = (0, 0);
    for (case, module) in
        cases.iter().flat_map(|case| versions(&case.words(tools)).map(|module| (case, module)))
    {
        let Ok(estimate) = Estimate::new(module.clone()) else { continue };
        let choices = estimate.instructions().filter(|it| it.1.branches > 0).count();
        let stage = spvlab::run::entry_point(&module, None, None)
            .ok()
            .filter(|it| it.is_alone)
            .map(|it| it.stage);
        let (inputs, invocations) = match stage {
            Some("Fragment") => (Data::from_seed(0), 4),
            Some("Vertex") => (Data::from_seed(0), 1),
            Some("GLCompute") => (Data { invocations: Some([0, 1]), ..Data::from_seed(0) }, 1),
            _ => continue,
        };
        let is_fixed = estimate.cost.assumed_loops == 0 && choices == estimate.loops().len();
        let ends_early =
            module.all_insts().any(|inst| module.is_abort(inst) && estimate.runs(inst) > 0);
        let Some(ran) = (is_fixed && !ends_early).then(|| run(&module, &inputs).ok()).flatten()
        else {
            continue;
        };
        assert_eq!(estimate.cost.work.instructions * invocations, ran.executed, "{case}");
        (compared, with_loops) = (compared + 1, with_loops + usize::from(choices > 0));
    }
    println!("{compared} modules agree, {with_loops} of them with loops");
    assert!(with_loops >= 2);
}

#[test]
fn each_kind_of_hint_is_found_and_goes_once_it_is_mended() {
    let Some(tools) = Khronos::find() else { return };
    let kinds = |name: &str| {
        let [_, optimized] = versions(&own_case(name).words(tools));
        Vec::from_iter(Estimate::new(optimized).unwrap().hints().iter().map(|hint| hint.kind))
    };
    let found = kinds("cost/wasteful.frag");
    use HintKind::*;
    for kind in [InvariantWork, IndexedArray, DivergentSample, UnmarkedDescriptor] {
        assert_eq!(found.iter().filter(|&&it| it == kind).count(), 1, "{kind:?} in {found:?}");
    }
    assert_eq!(kinds("cost/mended.frag"), []);
}

#[test]
fn a_ray_outweighs_the_arithmetic_around_it() {
    let Some(tools) = Khronos::find() else { return };
    let [_, optimized] = versions(&own_case("cost/bounces.rgen").words(tools));
    let work = Estimate::new(optimized).unwrap().cost.work;
    assert!(work.rays == 3 && Work { rays: 0, ..work }.score() * 2 < work.score(), "{work:?}");
}

#[test]
fn hints_follow_locals_calls_and_early_exits_before_and_after_optimizing() {
    use HintKind::*;
    let Some(tools) = Khronos::find() else { return };
    let cases: [(&str, &[HintKind]); 8] = [
        ("if (uv.x > 0.5) return; o = texture(s, uv);", &[DivergentSample]),
        ("if (uv.x > 0.5) discard; o = texture(s, uv);", &[DivergentSample]),
        ("if (uv.x > 0.5) o.x = dFdx(uv.y);", &[DivergentSample]),
        ("if (uv.x > 0.5) o = fetch();", &[DivergentSample]),
        ("if (n > 1) return; o = fetch();", &[]),
        ("o = texture(s, uv); if (o.a < 0.5) discard;", &[]),
        ("if (uv.x > 0.5) demote; o = texture(s, uv);", &[]),
        (
            "vec2 q = uv * 2.0; for (int i = 0; i < n; i++) if (i != 2) o += texture(s, q);",
            &[InvariantWork],
        ),
    ];
    for (body, expected) in cases {
        let source = format!(
            "#version 450
            #extension GL_EXT_demote_to_helper_invocation : require
            layout(binding = 0) uniform sampler2D s;
            layout(binding = 1) uniform U {{ int n; }};
            layout(location = 0) in vec2 uv;
            layout(location = 0) out vec4 o;
            vec4 fetch() {{ return texture(s, uv); }}
            void main() {{ o = vec4(0); {body} }}"
        );
        for module in versions(&compile_pair(tools, "a.frag".as_ref(), &source)[0]) {
            let hints = Estimate::new(module).unwrap().hints();
            assert_eq!(Vec::from_iter(hints.iter().map(|it| it.kind)), expected, "{body}");
        }
    }
}
