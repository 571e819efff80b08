//! The assembler and the disassembler, against `spirv-as`, `spirv-dis` and `spirv-val`.

use spvlab_grammar::{Header, words_from_bytes};
use spvlab_tests::corpus::{self, Case};
use spvlab_tests::{Khronos, check_all};
use spvlab_text::{AssembleOptions, Assembly, DisassembleOptions, Names, NumericIds, Severity};

const VALID: &[&str] = &["shaders", "passes"];

fn assemble(text: &str, numeric_ids: NumericIds) -> Result<Assembly, String> {
    let options = AssembleOptions { numeric_ids, version: None };
    spvlab_text::assemble(text, &options).map_err(|errors| {
        errors.iter().find(|it| it.severity == Severity::Error).unwrap().to_string()
    })
}

fn disassemble(words: &[u32], names: &Names, raw_id: bool) -> Result<String, String> {
    let options = DisassembleOptions { raw_id, ..Default::default() };
    spvlab_text::disassemble(words, names, &options).map_err(|error| error.to_string())
}

fn words(case: &Case) -> Result<Vec<u32>, String> {
    match case.assembly() {
        Some(text) => Ok(assemble(&text, NumericIds::Renumber)?.words),
        None => Ok(words_from_bytes(&case.bytes()).unwrap()),
    }
}

fn same_words(ours: &[u32], expected: &[u32]) -> Result<(), String> {
    let length = ours.len().max(expected.len());
    match (0..length).find(|&index| ours.get(index) != expected.get(index)) {
        Some(at) => Err(format!("word {at} is {:x?}, not {:x?}", ours.get(at), expected.get(at))),
        None => Ok(()),
    }
}

fn same_text(ours: &str, expected: &str) -> Result<(), String> {
    match ours.lines().zip(expected.lines()).find(|(ours, expected)| ours != expected) {
        Some((ours, expected)) => Err(format!("we print\n{ours}\nnot\n{expected}")),
        None if ours != expected => Err("the listings differ in length or line ends".into()),
        None => Ok(()),
    }
}

#[test]
fn every_module_survives_our_text_word_for_word() {
    let Some(cases) = corpus::cases(VALID) else { return };
    check_all(&cases, |case| {
        let words = words(case)?;
        let raw = disassemble(&words, &Names::default(), true)?;
        same_words(&assemble(&raw, NumericIds::Preserve)?.words, &words)?;

        // Friendly names renumber the ids, and nothing else changes.
        let friendly = disassemble(&words, &Names::default(), false)?;
        let renumbered = assemble(&friendly, NumericIds::Renumber)?;
        same_words(&renumbered.words, &assemble(&raw, NumericIds::Renumber)?.words)?;

        let kept = assemble(&friendly, NumericIds::Prefer)?;
        let body = |text: &str| text.splitn(6, '\n').last().unwrap().to_owned();
        same_text(&body(&disassemble(&kept.words, &kept.names, false)?), &body(&friendly))
    });
}

#[test]
fn we_assemble_and_print_exactly_as_the_khronos_tools_do() {
    let (Some(tools), Some(cases)) = (Khronos::find(), corpus::cases(VALID)) else { return };
    check_all(&cases, |case| {
        let words = words(case)?;
        same_words(&words, &case.words(tools))?;
        same_text(&disassemble(&words, &Names::default(), false)?, &tools.disassemble(&words, &[])?)
    });
}

#[test]
fn comments_offsets_and_nesting_are_those_of_spirv_dis() {
    let (Some(tools), Some(cases)) = (Khronos::find(), corpus::cases(&["shaders"])) else { return };
    let flags = ["--comment", "--offsets", "--nested-indent", "--reorder-blocks", "--no-indent"];
    check_all(&cases, |case| {
        let words = words(case)?;
        // `spirv-dis` loses a block's successors if an `OpLine` follows its branch.
        if case.name.ends_with("cross-line-directive-frag.spvasm") {
            return Ok(());
        }
        // Each module gets one of the combinations.
        let is_set: [bool; 5] = std::array::from_fn(|bit| words.len() >> bit & 1 == 1);
        let [comment, offsets, nested_indent, reorder_blocks, no_indent] = is_set;
        let options = DisassembleOptions {
            comment,
            offsets,
            nested_indent,
            reorder_blocks,
            no_indent,
            ..Default::default()
        };
        let flags = Vec::from_iter(flags.into_iter().zip(is_set).filter(|it| it.1).map(|it| it.0));
        let ours = spvlab_text::disassemble(&words, &Names::default(), &options).unwrap();
        same_text(&ours, &tools.disassemble(&words, &flags)?)
            .map_err(|it| format!("{flags:?} {it}"))
    });
}

#[test]
fn spirv_as_gives_back_the_words_from_our_raw_ids() {
    let (Some(tools), Some(cases)) = (Khronos::find(), corpus::cases(&["shaders"])) else { return };
    check_all(&cases, |case| {
        let words = words(case)?;
        let text = disassemble(&words, &Names::default(), true)?;
        let theirs = tools.assemble(&text, &["--preserve-numeric-ids"])?;
        same_words(&theirs[Header::WORDS..], &words[Header::WORDS..])
    });
}

#[test]
fn text_with_no_header_gets_the_lowest_version_that_is_valid() {
    let (Some(tools), Some(cases)) = (Khronos::find(), corpus::cases(VALID)) else { return };
    check_all(&cases, |case| {
        let original = words(case)?;
        let options = DisassembleOptions { no_header: true, ..Default::default() };
        let text = spvlab_text::disassemble(&original, &Names::default(), &options).unwrap();
        let mut inferred = assemble(&text, NumericIds::Renumber)?.words;
        let validate = |words: &[u32]| {
            tools.validate(words, &format!("spv{}", Header::read(words).unwrap().version))
        };
        if inferred[1] != original[1] {
            validate(&inferred)?;
        }
        if inferred[1] > 0x0001_0000 {
            inferred[1] -= 0x100;
            assert!(validate(&inferred).is_err(), "{:#x} would do", inferred[1]);
        }
        Ok(())
    });
}

#[test]
fn conversion_to_rspirv_and_back_loses_only_lines_or_is_refused() {
    let Some(cases) = corpus::cases(VALID) else { return };
    let without_lines = |words: &[u32]| -> Result<String, String> {
        let text = disassemble(words, &Names::default(), true)?;
        let is_line = |line: &str| line.contains(" OpLine ") || line.ends_with(" OpNoLine");
        Ok(text.split_inclusive('\n').filter(|line| !is_line(line.trim_end())).collect())
    };
    let known_limits = ["OpExtInst is outside any block", "found extra operands"];
    check_all(&cases, |case| {
        let words = words(case)?;
        match spvlab::to_rspirv(&words).map_err(|error| error.to_string()) {
            Ok(module) => {
                same_text(&without_lines(&spvlab::from_rspirv(&module))?, &without_lines(&words)?)
            }
            Err(error) if known_limits.iter().any(|limit| error.contains(limit)) => Ok(()),
            Err(error) => Err(error),
        }
    });
}

#[test]
fn a_damaged_binary_is_refused_or_survives_our_text() {
    let Some(cases) = corpus::cases(&["shaders"]) else { return };
    check_all(&cases, |case| {
        let original = words(case)?;
        for seed in 1..=6_u64 {
            let random = (seed + original.len() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 16;
            let mut words = original.clone();
            let at = Header::WORDS + (random >> 5) as usize % (words.len() - Header::WORDS);
            words[at] ^= 1 << (random % 32);
            let Ok(text) = disassemble(&words, &Names::default(), true) else { continue };
            let again = assemble(&text, NumericIds::Preserve)?.words;
            // An id past the bound raises it.
            same_words(&again[Header::WORDS..], &words[Header::WORDS..])?;
        }
        Ok(())
    });
}
