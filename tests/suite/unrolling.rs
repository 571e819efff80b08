//! Loops of every shape keep their behaviour when unrolled, and "why not?" tells the truth of the rest.

use std::fs;

use fastrand::Rng;
use spvlab::ir::{Editor, Inst, Module, Op};
use spvlab::passes::{Pipeline, Refusal, Step};
use spvlab::run::{Baseline, Effort};
use spvlab_tests::{Khronos, Lavapipe, VULKAN, check_all, corpus, generator};

/// What `-O` does before it unrolls.
const PREPARE: &str = "--merge-return=callees --inline-entry-points-exhaustive \
    --eliminate-dead-functions --ssa-rewrite --simplify-instructions --merge-blocks";

fn compile(tools: &Khronos, source: &str) -> Vec<u32> {
    let file = tempfile::Builder::new().suffix(".comp").tempfile().unwrap();
    fs::write(&file, source).unwrap();
    tools.compile_glsl(file.path(), VULKAN).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

fn optimized(words: &[u32], flags: &str) -> Vec<u32> {
    spvlab::optimize(words, &Pipeline::from_flags(flags.split_whitespace()).unwrap()).unwrap().words
}

fn load(words: &[u32]) -> Module {
    Module::from_words(words).unwrap()
}

/// Makes a shader whose invocations leave hinted loops in different ways, and mix into their
/// results who else is there.
struct Shader {
    rng: Rng,
    loops: usize,
}

impl Shader {
    fn source(seed: u64) -> String {
        let mut shader = Shader { rng: Rng::with_seed(seed), loops: 0 };
        format!(
            "#version 450
            #extension GL_EXT_control_flow_attributes : enable
            #extension GL_KHR_shader_subgroup_arithmetic : enable
            #extension GL_EXT_maximal_reconvergence : enable
            layout(local_size_x = 4) in;
            layout(binding = 0) buffer In {{ uint given[]; }};
            layout(binding = 1) buffer Out {{ uint results[]; }};
            void work(inout uint h, uint n) {{ {} }}
            void main() {} {{
                uint me = gl_LocalInvocationIndex, h = given[me];
                work(h, given[me + 4u] & 3u);
                results[me] = h + subgroupAdd(me);
            }}",
            shader.looped(3, "1u"),
            if shader.rng.bool() { "[[maximally_reconverges]]" } else { "" }
        )
    }

    fn looped(&mut self, depth: u32, outer: &str) -> String {
        self.loops += 1;
        let i = format!("i{}", self.loops);
        // A test that reads memory makes `&&` and `||` branch.
        let test = match self.rng.u32(0..8) {
            0 => format!("{i} < 3u && {i} < n"),
            1 => format!("{i} < 3u && {i} < (given[8] & 3u)"),
            2 => format!("{i} < n && {i} + 1u < 3u"),
            3 => format!("!({i} >= n || {i} * 2u > 3u)"),
            4 => format!("{i} < min(n, 3u)"),
            5 => format!("{i} <= {outer}"),
            _ => format!("{i} < 3u"),
        };
        let body = self.block(depth, &i);
        match self.rng.u32(0..4) {
            0 => format!("uint {i} = 0u; [[unroll]] do {{ {body} }} while (++{i} > 0u && {test});"),
            1 => format!(
                "uint {i} = 0u; [[unroll]] for (;; {i}++) {{ h++; if (!({test})) {{ h *= 5u; break; }} {body} }} h += {i};"
            ),
            2 => format!(
                "uint {i} = 0u, t{i}; [[unroll]] for (; {test}; {i}++, h += t{i} + subgroupAdd(1u)) {{ {} t{i} = h * 3u; {body} }}",
                "if ((h & 7u) == 1u) break;"
            ),
            _ => format!("[[unroll]] for (uint {i} = 0u; {test}; {i}++) {{ {body} }}"),
        }
    }

    fn block(&mut self, depth: u32, i: &str) -> String {
        let statements = (0..self.rng.u32(1..4)).map(|_| self.statement(depth, i));
        format!("{{ {} }}", String::from_iter(statements))
    }

    fn statement(&mut self, depth: u32, i: &str) -> String {
        let bits = format!("(h >> {}u & 3u)", self.rng.u32(0..24));
        let mix = format!("h = h * 31u + {i} + subgroupAdd(1u << gl_LocalInvocationIndex);");
        let exit = *self.rng.choice(&["continue", "continue", "break", "return"]).unwrap();
        match self.rng.u32(0..if depth == 0 { 3 } else { 8 }) {
            0 => mix,
            1 => format!("if ({bits} == 0u) {exit};"),
            2 => format!("if ({bits} == {i}) {{ {mix} {exit}; }}"),
            3 | 4 => {
                let [then, otherwise] = [(); 2].map(|()| self.block(depth - 1, i));
                format!("if ({bits} < 2u) {then} else {otherwise}")
            }
            5 | 6 => {
                let [first, second] = [(); 2].map(|()| self.block(depth - 1, i));
                format!(
                    "switch ({bits}) {{ case 0u: {first} break; case 1u: {exit}; case 2u: {second} }}"
                )
            }
            _ => self.looped(depth - 1, i),
        }
    }
}

#[test]
fn hinted_loops_of_every_shape_are_unrolled_and_keep_their_behaviour() {
    let (Some(tools), Some(driver)) = (Khronos::find(), Lavapipe::find()) else { return };
    check_all(&Vec::from_iter(generator::seeds(0..24).into_iter().map(Shader::source)), |source| {
        let words = compile(tools, source);
        // Only the interpreter checks subgroup operations. lavapipe gets a few of these loops wrong
        // as glslang writes them, so it has a second try at the reference, after spirv-opt.
        let solitary = compile(tools, &source.replace("subgroupAdd(", "("));
        let seeds = [1, 2, 3, 4, 5, 6];
        let expected = [
            driver.run(&solitary, &seeds)?,
            driver.run(&tools.optimize(&solitary, &["-O"])?, &seeds)?,
        ];
        let baseline = Baseline::new(&load(&words), Effort::default());
        for flags in ["--ssa-rewrite --loop-unroll", &format!("{PREPARE} --loop-unroll"), "-O"] {
            let output = optimized(&words, flags);
            tools.validate(&output, VULKAN).map_err(|why| format!("{flags}: {why}"))?;
            let verdict = spvlab_tests::cross_check(&baseline, &load(&output));
            if verdict.agreement().is_none() {
                return Err(format!("{flags}: {verdict}"));
            }
            if !expected.contains(&driver.run(&optimized(&solitary, flags), &seeds)?) {
                return Err(format!("{flags}: lavapipe differs"));
            }
        }
        let module = load(&optimized(&words, "-O"));
        let is_hinted = |it: Inst| module.op(it) == Op::LoopMerge && module.words(it)[2] != 0;
        let repeats =
            |it: &Inst| refusal(&module, *it).is_none_or(|it| it.cause.name != "never-repeats");
        match module.all_insts().filter(|&it| is_hinted(it)).find(repeats) {
            Some(stays) => Err(format!("a loop stays: {:?}", refusal(&module, stays))),
            None => Ok(()),
        }
    });
}

fn refusal(module: &Module, declaration: Inst) -> Option<Refusal> {
    let editor = Editor::new(module.clone()).map_err(|refusal| refusal.1).unwrap();
    let step: Step = "loop-unroll".parse().unwrap();
    step.pass.questions[0].ask(&editor, &step, Default::default(), declaration).refusal()
}

/// The cause for each loop, the number that it states, and its culprit's opcode. `None` where the pass does the work.
fn answers(tools: &Khronos, source: &str) -> Vec<Option<(&'static str, u32, Op)>> {
    let module = load(&optimized(&compile(tools, source), PREPARE));
    let loops = module.all_insts().filter(|&inst| module.op(inst) == Op::LoopMerge);
    loops
        .map(|it| refusal(&module, it).map(|it| (it.cause.name, it.number, module.op(it.culprit))))
        .collect()
}

fn source_of(name: &str) -> String {
    String::from_utf8(corpus::own_case(name).bytes()).unwrap()
}

fn larger(copies: u32, has_partial_copy: bool) -> Option<(&'static str, u32, Op)> {
    Some((
        if has_partial_copy { "larger-with-part" } else { "larger-unrolled" },
        copies,
        Op::LoopMerge,
    ))
}

#[test]
fn a_loop_that_would_grow_does_so_by_the_stated_number_of_copies() {
    let Some(tools) = Khronos::find() else { return };
    let source = source_of("page/do-while.comp");
    assert_eq!(
        answers(tools, &source),
        [larger(2, false), larger(4, false), larger(4, false), None]
    );

    let work = "a.arr[i] = a.arr[a.arr[i]] * a.n + a.arr[a.n] * a.arr[a.n + 1u];";
    let loops = [
        (format!("do {{ {work} }} while (++i < 3u);"), larger(3, false), 3),
        (format!("for (; i < 3u; i++) {{ {work} }}"), larger(3, false), 3),
        (format!("for (;; i++) {{ {work} if (i == 2u) break; }}"), larger(3, false), 3),
        (format!("for (;; i++) {{ {work} if (i == 2u) break; {work} }}"), larger(2, true), 5),
        (
            format!("for (; i < 3u; i++) {{ if (a.n > i) a.n--; else a.arr[0]++; {work} }}"),
            larger(3, false),
            9,
        ),
    ];
    for (text, expected, stores) in loops {
        let with_hint = |hint: &str| {
            let extension = "#extension GL_EXT_control_flow_attributes : enable";
            let start = source.split("void main").next().unwrap();
            format!("{start}{extension}\nvoid main() {{ uint i = 0u; {hint} {text} }}")
        };
        assert_eq!(answers(tools, &with_hint("")), [expected], "{text}");
        let [looped, unrolled] =
            ["", "[[unroll]]"].map(|hint| optimized(&compile(tools, &with_hint(hint)), "-O"));
        assert!(unrolled.len() > looped.len(), "{text}");
        let module = load(&unrolled);
        assert_eq!(
            module.all_insts().filter(|&it| module.op(it) == Op::Store).count(),
            stores,
            "{text}"
        );
    }
}

#[test]
fn removing_a_culprit_changes_the_answer() {
    let Some(tools) = Khronos::find() else { return };
    let source = source_of("page/many-refusals.comp");
    let too_long = Some(("too-many-trips", 1024, Op::BranchConditional));
    let unknown = Some(("unknown-value", 0, Op::Load));
    assert_eq!(answers(tools, &source), [unknown, None, None, None, None, None, None, too_long]);

    let answer = |index: usize, edits: &[(&str, &str)]| {
        answers(tools, &edits.iter().fold(source.clone(), |text, it| text.replace(it.0, it.1)))
            [index]
    };
    assert_eq!(answer(0, &[("i<LIMIT", "i<3u")]), None);
    assert_eq!(answer(7, &[("5000u", "1025u")]), too_long);
    assert_eq!(answer(7, &[("5000u", "1024u")]), None);
    // The outer loop's unrolling removes the inner one, but leaves its copies.
    assert_eq!(answer(5, &[("j<=i", "j<=a.n")]), unknown);

    let unhinted = ("[[unroll]] for (uint i=0;i<3u", "for (uint i=0;i<3u");
    assert_eq!(answer(6, &[unhinted]), Some(("continue", 0, Op::Branch)));
    assert_eq!(answer(6, &[unhinted, ("continue;", "break;")]), larger(3, false));
}
