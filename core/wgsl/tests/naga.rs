//! Both directions, judged by `spirv-val` and lavapipe.

use spvlab::Input;
use spvlab::ir::{Module, Op};
use spvlab::passes::Pipeline;
use spvlab_tests::{Khronos, Lavapipe, VULKAN, corpus, initial_words, map_all, project_root};
use spvlab_wgsl::{compile, compile_with_lines, compiler, decompile};

fn example(name: &str) -> String {
    std::fs::read_to_string(project_root().join("www/examples").join(name)).unwrap()
}

fn optimized(words: &[u32], flag: &str) -> Vec<u32> {
    spvlab::optimize(words, &Pipeline::from_flags([flag]).unwrap()).unwrap().words
}

fn decompile_glsl(tools: &Khronos, name: &str, source: &str) -> String {
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&file, source).unwrap();
    decompile(&tools.compile_glsl_with(&file, &["-V", "-gVS"]).unwrap()).unwrap()
}

#[test]
fn the_version_is_that_of_the_lock_file() {
    let lock = std::fs::read_to_string(project_root().join("Cargo.lock")).unwrap();
    let version = compiler().replace("naga ", "");
    assert!(lock.contains(&format!("name = \"naga\"\nversion = \"{version}\"")), "{version}");
}

#[test]
fn the_example_sums_as_compiled_and_after_a_round_trip() {
    let (Some(tools), Some(driver)) = (Khronos::find(), Lavapipe::find()) else { return };
    let mut expected = initial_words(1);
    (1..64).for_each(|lane| expected[lane] = expected[lane].wrapping_add(expected[lane - 1]));

    let compiled = compile_with_lines(&example("prefix-sum.wgsl")).unwrap();
    let again = compile(&decompile(&optimized(&compiled, "-O")).unwrap()).unwrap();
    for words in [compiled, again] {
        tools.validate(&words, VULKAN).unwrap();
        assert!(driver.run(&words, &[1]).unwrap() == [expected.clone()]);
    }
}

#[test]
fn newer_features_give_valid_modules() {
    let Some(tools) = Khronos::find() else { return };
    let sources = [
        "override size = 4u; @compute @workgroup_size(size) fn main() {}",
        "enable f16; @fragment fn main(@location(0) x: f16) -> @location(0) f16 { return x * x; }",
        "var<private> x: u32; @compute @workgroup_size(1) fn main() { x = subgroupAdd(x); }",
        "@vertex fn one() -> @builtin(position) vec4f { return vec4f(); } @fragment fn two() { discard; }",
        "enable wgpu_ray_query; @group(0) @binding(0) var scene: acceleration_structure;
        @compute @workgroup_size(1) fn main() {
            var query: ray_query;
            rayQueryInitialize(&query, scene, RayDesc(0u, 255u, 0.1, 9.0, vec3f(), vec3f(1)));
        }",
    ];
    for source in sources {
        tools.validate(&compile(source).unwrap(), "vulkan1.2").unwrap();
    }
}

#[test]
fn a_type_may_be_in_a_buffer_and_in_any_other_memory() {
    let (Some(tools), Some(driver)) = (Khronos::find(), Lavapipe::find()) else { return };
    let case = String::from_utf8(corpus::own_case("unfinished/wgsl-shared-struct.wgsl").bytes());
    let shared = include_str!("shared-types.wgsl");
    // The same program with no workgroup memory needs no twins.
    let unshared = shared.replace("var<workgroup> held", "var<private> held");
    let expected = driver.run(&compile(&unshared).unwrap(), &[1, 2]).unwrap();
    assert!(expected[0] != initial_words(1));
    for words in [compile(shared).unwrap(), compile_with_lines(shared).unwrap()] {
        for words in [optimized(&words, "-O"), words] {
            tools.validate(&words, VULKAN).unwrap();
            assert!(driver.run(&words, &[1, 2]).unwrap() == expected);
        }
    }
    let words = compile(&case.unwrap()).unwrap();
    for words in [optimized(&words, "-O"), words] {
        tools.validate(&words, VULKAN).unwrap();
        assert!(decompile(&words).unwrap().contains("var<workgroup> held"));
    }
}

#[test]
fn a_copy_of_a_huge_shared_array_takes_little_code() {
    let Some(tools) = Khronos::find() else { return };
    let source = "alias Grid = array<array<u32, 100000>, 1000>;
        @group(0) @binding(0) var<storage, read_write> grid: Grid;
        var<workgroup> held: Grid;
        @compute @workgroup_size(1) fn main() { held = grid; grid = workgroupUniformLoad(&held); }";
    let words = compile(source).unwrap();
    tools.validate(&words, VULKAN).unwrap();
    assert!(words.len() < 1000);
}

#[test]
fn lines_are_those_of_the_source() {
    let source = "\u{feff}var<private> x: u32;\r\n@compute @workgroup_size(1) fn main() {\r\n\r\n  x = 7u;\r\n}";
    let module = Module::from_words(&compile_with_lines(source).unwrap()).unwrap();
    let store = module.all_insts().find(|&inst| module.op(inst) == Op::Store).unwrap();
    let marker = module.prev(store).unwrap();
    assert_eq!((module.op(marker), module.words(marker)[1]), (Op::Line, 4));
    assert!(!module.may_contain(Op::Source));
    assert!(!Module::from_words(&compile(source).unwrap()).unwrap().may_contain(Op::Line));
}

#[test]
fn an_error_has_its_place_and_cause() {
    let main = "@compute @workgroup_size(1) fn main()";
    let cases = [
        (
            format!("{main} {{\n  /* é */ let a = b;\n}}"),
            "2:19: no definition in scope for identifier: `b`",
        ),
        (format!("{main} {{}}\nfn f() -> u32 {{\n  return 1.5f;\n}}"), "3:10: "),
        (
            format!("\noverride n: u32;\n{main} {{ var a = n; }}"),
            "2:1: give this `override` a default",
        ),
        ("fn helper() {}".to_owned(), "1:1: there is no entry point"),
        (format!("{main} {{"), "1:40: "),
        ("\n@fragment fn main(@location(0) a: f32,\n  b: f32) {}".to_owned(), "3:3: "),
        ("// main\n@fragment fn main() -> f32 { return 1.0; }".to_owned(), "2:14: "),
    ];
    for (source, expected) in cases {
        let message = compile(&source).unwrap_err()[0].to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn deep_code_does_not_overflow_the_stack() {
    let shapes =
        [("x = x", " + x", ";"), ("if x > 0 {}", " else if x > 1 {}", ""), ("v = v", ".yx", ";")];
    for (start, link, end) in shapes {
        let source = |count: usize| {
            let chain = link.repeat(count);
            format!("@fragment fn main() {{ var x = 1; var v = vec2f(); {start}{chain}{end} }}")
        };
        assert!(compile(&source(2_000)).is_ok(), "{link}");
    }
    let endless = format!("const a = 1;\nconst b = a{};", " + a".repeat(20_000));
    assert!(
        compile(&endless).unwrap_err()[0].to_string().starts_with("2:1: this expression has more")
    );
}

#[test]
fn the_sine_in_the_glsl_example_is_dead_only_once_inlined() {
    let Some(tools) = Khronos::find() else { return };
    let words =
        tools.compile_glsl(&project_root().join("www/examples/ripple.frag"), VULKAN).unwrap();
    let has_sine = |flag| decompile(&optimized(&words, flag)).unwrap().contains("sin(");
    assert!(has_sine("--eliminate-dead-code-aggressive") && !has_sine("-O"));
}

#[test]
fn a_combined_sampler_is_split() {
    let Some(tools) = Khronos::find() else { return };
    let source = "#version 450
        layout(set = 1, binding = 3) uniform sampler2D picture;
        layout(location = 0) out vec4 color;
        void main() { color = texture(picture, vec2(0.5)) + texelFetch(picture, ivec2(1), 0); }";
    let text = decompile_glsl(tools, "combined.frag", source);
    for phrase in [
        "@group(1) @binding(4)",
        "textureSample(picture, picture_sampler, ",
        "textureLoad(picture, ",
    ] {
        assert!(text.contains(phrase), "{text}");
    }
    assert!(!text.contains("only for reading"), "{text}");
    tools.validate(&compile(&text).unwrap(), VULKAN).unwrap();
}

#[test]
fn text_that_is_not_valid_wgsl_says_so() {
    let Some(tools) = Khronos::find() else { return };
    let source = "#version 450
        layout(binding = 0) uniform Padded { float weights[4]; };
        layout(location = 0) out float color;
        void main() { color = weights[1]; }";
    assert!(
        decompile_glsl(tools, "padded.frag", source).starts_with("// This is only for reading")
    );
}

#[test]
fn much_of_the_corpus_decompiles_and_the_rest_gets_a_reason() {
    let Some(cases) = corpus::cases(&["shaders"]) else { return };
    let results = map_all(&cases, |case| {
        decompile(&Input::read(&case.bytes(), &Input::KEEP_IDS).unwrap().words)
    });
    let taken = results.iter().flatten().count();
    println!("{taken} of {} decompile", cases.len());
    assert!(taken > cases.len() * 2 / 5);
    assert!(results.contains(&Err("naga does not support the stage Geometry".to_owned())));
}
