//! Damaged binaries, texts and links end in a result or a message. The samples are the project's
//! own, so these run without the corpus too.

#[path = "../fuzz/src/properties.rs"]
mod properties;

use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, thread};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use fastrand::Rng;
use miniz_oxide::deflate::compress_to_vec_zlib;
use spvlab::Input;
use spvlab::grammar::bytes_from_words;
use spvlab::passes::Pipeline;
use spvlab::session::Session;
use spvlab::text::{AssembleOptions, NumericIds};
use spvlab_lessons::{Answer, COURSE, Packing, Study};
use spvlab_tests::mutants::{Edit, Mutator};
use spvlab_tests::{check_all, project_root};

use crate::file_forms::stored;

/// Lengths, counts and ids that are worth trying.
const EXTREMES: [u32; 8] = [0, 1, 0xffff, 1 << 16, 1 << 22, 1 << 31, 0xffff_0000, u32::MAX];

#[test]
fn binaries_with_damaged_bytes() {
    let binaries = Vec::from_iter(examples().iter().map(|it| bytes_from_words(&it.words)));
    for_seeds(30_000, |random| {
        let bytes = damaged(pick(&binaries, random).as_slice(), random);
        properties::file(&bytes).is_some_and(|input| use_module(&input, random))
    });
}

#[test]
fn binaries_with_edited_instructions() {
    let originals = Vec::from_iter(examples().into_iter().map(|it| (Mutator::new(&it.words), it)));
    for_seeds(15_000, |random| {
        let (mutator, original) = pick(&originals, random);
        let edit = *pick(&Edit::ALL, random);
        let words = mutator.mutant(edit, random.u64(..)).expect("an example has room for an edit");
        let input = Input { words, names: original.names.clone(), source: None };
        if random.u8(..4) == 0 {
            properties::alignment(original, &input);
        }
        use_module(&input, random)
    });
}

#[test]
fn files_in_every_form() {
    let mut files = Vec::from_iter(stored("same").into_values());
    files.extend(stored("other").into_values().filter(|bytes| !bytes.is_empty()));
    files.extend(examples().into_iter().map(|it| it.source.unwrap().text.into_bytes()));
    for_seeds(35_000, |random| {
        let bytes = damaged(pick(&files, random).as_slice(), random);
        if random.u8(..16) == 0 {
            properties::text(&String::from_utf8_lossy(&bytes));
        }
        properties::file(&bytes).is_some_and(|input| use_module(&input, random))
    });
}

#[test]
fn logs() {
    let module = String::from_utf8(stored("same")["dis-no-header.txt"].clone()).unwrap();
    let log = format!("; IR before pass ccp\n{module}\n; IR after last pass\n{module}\n");
    for_seeds(2_000, |random| {
        properties::log(&String::from_utf8_lossy(&damaged(log.as_bytes(), random)))
    });
}

#[test]
fn links() {
    let json = fs::read(project_root().join("tests/links/v1-every-field.json")).unwrap();
    let session: Session = serde_json::from_slice(&json).unwrap();
    let link = spvlab::permalink::pack(&session).unwrap();
    for_seeds(20_000, |random| {
        // The checksum stops nearly all damage to the link itself.
        let link = if random.bool() {
            String::from_utf8_lossy(&damaged(link.as_bytes(), random)).into_owned()
        } else {
            let packed = compress_to_vec_zlib(&damaged(&json, random), 1);
            format!("v1.{}", URL_SAFE_NO_PAD.encode(packed))
        };
        properties::link(&link).map(|source| properties::file(source.as_bytes())).is_some()
    });
}

#[test]
fn rules() {
    // Each fires on the shader that the property runs it on.
    let samples = [
        "half: UDiv(x, 2) => ShiftRightLogical(x, 1) # é",
        "because \"{0} is odd\"\nUMod(x:N, C) => BitwiseAnd(x, C - 1) if BitCount(C) == 1 and N > 8",
        "for any width\nIAdd(IMul(x, y), 1) => ISub(IMul(y, x), -1) if single_use",
        "IEqual(x, 0) => Select(x < 1, true, FOrdEqual(ConvertUToF(x), -2.5e-3))",
        "UGreaterThan(x, C) => LogicalNot(UMin(x, C) == x) if defined(x)",
    ];
    for_seeds(4_000, |random| {
        properties::rules(&String::from_utf8_lossy(&damaged(
            pick(&samples, random).as_bytes(),
            random,
        )))
    });
}

#[test]
fn lessons_and_hand_ins() {
    let hand_in = |&(name, _): &(&str, &str)| {
        let mut study = Study::new(Study::of_course(name).unwrap().lesson);
        let answer =
            |page: &spvlab_lessons::Page| Some(Answer { work: page.work.clone(), is_met: false });
        study.answers = study.lesson.pages.iter().map(answer).collect();
        let json: serde_json::Value =
            spvlab::permalink::unpack_json(&study.pack(Packing::HandIn).unwrap()).unwrap();
        json.to_string()
    };
    let hand_ins = Vec::from_iter(COURSE.iter().map(hand_in));
    for_seeds(1_000, |random| {
        if random.bool() {
            return properties::lesson(&damaged(pick(COURSE, random).1.as_bytes(), random))
                .is_some();
        }
        let packed = compress_to_vec_zlib(&damaged(pick(&hand_ins, random).as_bytes(), random), 1);
        properties::hand_in(&format!("v1.{}", URL_SAFE_NO_PAD.encode(packed)))
    });
}

#[test]
fn markdown_of_any_pieces() {
    let pieces = [
        "[",
        "](",
        ")",
        "![",
        "]",
        "]: ",
        "<",
        ">",
        "\"",
        " \"",
        "https://a.b",
        "javascript:x",
        "a@b.c",
        "\n",
        "\n\n",
        "```",
        "`",
        "*",
        "# ",
        "2. ",
        "|",
        "|-:|",
        "<a href=",
        "<script>",
        "<!--",
        "&lt;",
        "\\",
        " ",
        "x",
        "\0",
    ];
    for seed in 0..20_000 {
        let random = &mut Rng::with_seed(seed);
        properties::markdown(&String::from_iter(
            (0..random.usize(..16)).map(|_| *pick(&pieces, random)),
        ));
    }
}

#[test]
fn a_block_that_a_live_header_names_stays_although_a_dead_one_names_it_too() {
    let start = "%bool = OpTypeBool %yes = OpConstantTrue %bool %void = OpTypeVoid \
        %type = OpTypeFunction %void %main = OpFunction %void None %type %entry = OpLabel OpBranch %live";
    let live = "%live = OpLabel OpLoopMerge %exit %shared None OpBranch %exit";
    let dead =
        "%dead = OpLabel OpLoopMerge %other %shared None OpBranchConditional %yes %other %shared";
    let end = "%shared = OpLabel OpBranchConditional %yes %dead %live %other = OpLabel OpBranch %exit \
        %exit = OpLabel OpReturn OpFunctionEnd";
    for [first, second] in [[live, dead], [dead, live]] {
        let text = [
            "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450",
            start,
            first,
            second,
            end,
        ];
        let input = Input::from_text(text.join("\n"), &Input::KEEP_IDS).unwrap();
        let pipeline = Pipeline::from_flags(["--eliminate-dead-branches"]).unwrap();
        let output = spvlab::optimize(&input.words, &pipeline).unwrap();
        assert_eq!(properties::problems(&output.words), [""; 0]);
    }
}

#[test]
fn deep_and_huge_modules_need_little_stack_and_name_the_limit() {
    const DEPTH: usize = 5_000;
    const SMALL_STACK: usize = 256 << 10;
    // Each line is written for every level, with `#` as its number and `$` as the next one's.
    let levels = |line: &'static str| {
        (0..DEPTH).map(|at| line.replace('#', &at.to_string()).replace('$', &(at + 1).to_string()))
    };
    let local = format!("%to = OpTypePointer Function %t{DEPTH}");
    let copy = format!("%v = OpVariable %to Function %l = OpLoad %t{DEPTH} %v OpStore %v %l");
    let types =
        |line| ["%t0 = OpTypeStruct %int ", &String::from_iter(levels(line)), &local].concat();
    let ifs = levels("OpSelectionMerge %m# None OpBranchConditional %if %b# %m# %b# = OpLabel ")
        .chain(levels("OpBranch %m# %m# = OpLabel ").rev());
    let calls = levels(
        "%r# = OpFunctionCall %void %f# OpReturn OpFunctionEnd \
         %f# = OpFunction %void None %signature %e# = OpLabel ",
    );
    let cases = [
        (types("%t$ = OpTypeStruct %t# %t# "), copy.clone(), "structs may nest at most 255 deep"),
        (types("%t$ = OpTypeArray %t# %most "), copy, ""),
        (String::new(), ifs.collect(), "constructs may nest at most 1023 deep"),
        (String::new(), calls.collect(), ""),
        ("%4294967294 = OpUndef %int".into(), String::new(), "must be at most 4194303"),
    ];
    for (globals, body, limit) in cases {
        let text = format!(
            "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\"
            OpExecutionMode %main LocalSize 1 1 1 %void = OpTypeVoid %signature = OpTypeFunction %void
            %int = OpTypeInt 32 0 %most = OpConstant %int 4294967295 %bool = OpTypeBool
            %if = OpSpecConstantTrue %bool {globals}
            %main = OpFunction %void None %signature %entry = OpLabel {body} OpReturn OpFunctionEnd"
        );
        let work = move || {
            let options = AssembleOptions { version: None, numeric_ids: NumericIds::Preserve };
            let input = Input::from_text(text, &options).unwrap();
            let pipeline = Pipeline::from_flags(["-O"]).unwrap();
            properties::listing(&input.words, &input.names);
            properties::views(&input, &pipeline);
            properties::alignment(&input, &input);
            properties::optimizer(&input.words, &pipeline);
            properties::problems(&input.words).join("\n")
        };
        let problems = thread::Builder::new().stack_size(SMALL_STACK).spawn(work).unwrap().join();
        let problems = problems.unwrap();
        assert!(problems.contains(limit) && problems.is_empty() == limit.is_empty(), "{problems}");
    }
}

/// `try_one` says whether its input was accepted. Unless both outcomes are common, the damage is
/// too heavy or too light to test much.
fn for_seeds(count: u64, try_one: impl Fn(&mut Rng) -> bool + Sync) {
    let accepted = AtomicU64::new(0);
    check_all(&Vec::from_iter(0..count), |&seed| {
        accepted.fetch_add(try_one(&mut Rng::with_seed(seed)).into(), Ordering::Relaxed);
        Ok(())
    });
    let percent = accepted.into_inner() * 100 / count;
    assert!((2..=90).contains(&percent), "{percent}% were accepted");
}

/// Says whether the module is valid.
fn use_module(input: &Input, random: &mut Rng) -> bool {
    let pipeline = properties::pipeline(random.u64(..));
    properties::listing(&input.words, &input.names);
    properties::loading(&input.words);
    properties::views(input, &pipeline);
    properties::optimizer(&input.words, &pipeline)
}

fn examples() -> Vec<Input> {
    let files = fs::read_dir(project_root().join("www/examples")).unwrap().flatten();
    let mut paths = Vec::from_iter(files.map(|file| file.path()));
    paths.retain(|path| path.extension().is_some_and(|it| it == "spvasm"));
    paths.sort();
    let read = |path| Input::read(&fs::read(path).unwrap(), &Input::KEEP_IDS).unwrap();
    paths.iter().map(read).collect()
}

fn pick<'a, T>(items: &'a [T], random: &mut Rng) -> &'a T {
    &items[random.usize(..items.len())]
}

/// One to three changes, of the kinds that disks, editors and fingers make.
fn damaged(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..=3) {
        let at = random.usize(..bytes.len().max(1));
        let (aligned, length) = (at & !3, 1 << random.u32(..7));
        let from = random.usize(..original.len()) & !3;
        let (range, new) = match random.u8(..8) {
            0 => (at..usize::MAX, Vec::new()),
            1 => (aligned..aligned + length, Vec::new()),
            2 => (aligned..aligned, original[from..].iter().copied().take(length).collect()),
            3 => (aligned..aligned + 4, pick(&EXTREMES, random).to_le_bytes().into()),
            4 => (at..at, pick(&EXTREMES, random).to_string().into()),
            5 => (at..at + 1, vec![*pick(original, random)]),
            _ => (at..at + 1, vec![bytes.get(at).unwrap_or(&0) ^ 1 << random.u32(..8)]),
        };
        bytes.splice(range.start..range.end.min(bytes.len()), new);
    }
    bytes
}
