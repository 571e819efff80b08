use spvlab_grammar::{Header, Raw, Version};
use spvlab_text::*;

fn assembled(text: &str, numeric_ids: NumericIds) -> Assembly {
    assemble(text, &AssembleOptions { numeric_ids, version: None }).unwrap()
}

fn words(text: &str) -> Vec<u32> {
    assembled(text, NumericIds::Renumber).words
}

fn listing(words: &[u32], names: &Names) -> String {
    let bare = DisassembleOptions { no_header: true, no_indent: true, ..Default::default() };
    disassemble(words, names, &bare).unwrap()
}

/// The text after a trip through words, which is checked to give those words again.
fn reprinted(text: &str) -> String {
    let first = assembled(text, NumericIds::Prefer);
    let printed = listing(&first.words, &first.names);
    assert_eq!(assembled(&printed, NumericIds::Prefer).words, first.words, "{printed}");
    printed.trim_end().to_owned()
}

#[test]
fn literals_of_every_width() {
    let cases: &[(&str, &str, &[u32], &str)] = &[
        ("Int 8 1", "0xff", &[u32::MAX], "-1"),
        ("Int 8 0", "0xff", &[255], "255"),
        ("Int 16 1", "-32768", &[0xffff_8000], "-32768"),
        ("Int 32 0", "010", &[8], "8"),
        ("Int 48 1", "-2", &[0xffff_fffe, u32::MAX], "-2"),
        ("Int 64 0", "18446744073709551615", &[u32::MAX; 2], "18446744073709551615"),
        ("Int 64 1", "-9223372036854775808", &[0, 1 << 31], "-9223372036854775808"),
        ("Float 16", "1.2999", &[0x3d33], "0x1.4ccp+0"),
        ("Float 16", "-0x1p-24", &[0x8001], "-0x1p-24"),
        ("Float 16 BFloat16KHR", "1.2999", &[0x3fa6], "0x1.4cp+0"),
        ("Float 8 Float8E4M3EXT", "448", &[0x7e], "0x1.cp+8"),
        ("Float 32", "0.1", &[0x3dcc_cccd], "0.100000001"),
        ("Float 32", "-0.0", &[1 << 31], "-0"),
        ("Float 32", "1e10", &[0x5015_02f9], "1e+10"),
        ("Float 32", "1e-40", &[0x1_16c2], "0x1.16c2p-133"),
        ("Float 32", "0x1.8p+128", &[0x7fc0_0000], "0x1.8p+128"),
        ("Float 64", "0.1", &[0x9999_999a, 0x3fb9_9999], "0.10000000000000001"),
        // No literal gives these.
        ("Int 8 1", "!0x80", &[0x80], "!128"),
        ("Int 128 0", "!1 2 3 4", &[1, 2, 3, 4], "!1 !2 !3 !4"),
    ];
    for (kind, literal, bits, printed) in cases {
        let text = |literal| format!("%t = OpType{kind}\n%c = OpConstant %t {literal}");
        assert!(words(&text(literal)).ends_with(&[&[1, 2], *bits].concat()), "{kind} {literal}");
        assert_eq!(reprinted(&text(literal)), text(printed));
    }
}

#[test]
fn switch_cases_have_the_selectors_type() {
    let text = "%t = OpTypeInt 64 1\n%v = OpUndef %t\nOpSwitch %v %a -1 %b 4294967296 %c";
    assert!(words(text).ends_with(&[u32::MAX, u32::MAX, 4, 0, 1, 5]));
    assert_eq!(reprinted(text), text);
}

#[test]
fn masks_and_aliases_print_in_their_usual_form() {
    assert_eq!(reprinted("OpStore %p %v Aligned|Volatile 4"), "OpStore %p %v Volatile|Aligned 4");
    assert_eq!(
        reprinted(r#"OpDecorateStringGOOGLE %a HlslSemanticGOOGLE "x""#),
        r#"OpDecorateString %a UserSemantic "x""#
    );
}

#[test]
fn instructions_newer_than_rspirv_have_names() {
    let text = "%a = OpFreezeKHR %t %b\nOpAbortKHR %t %a";
    assert_eq!(words(text)[5..], [4 << 16 | 5159, 1, 2, 3, 3 << 16 | 5121, 1, 2]);
    assert_eq!(reprinted(text), text);
}

#[test]
fn strings_keep_every_byte() {
    let text = "OpName %a \"é; \\\"x\\\\\r\n\"";
    assert_eq!(reprinted(&format!("{text}\n")), text);
    assert_eq!(reprinted("OpEntryPoint Vertex %f !0xff %in"), "OpEntryPoint Vertex %f !255 %in");
    assert_eq!(reprinted("OpName %a !0x61000061"), "OpName %a !1627390049");
}

#[test]
fn raw_words_and_op_unknown_assemble() {
    let expected = words("OpSource GLSL 450");
    for text in ["OpSource !2 450", "!0x30003 2 450", "OpUnknown(3, 3) 2 450"] {
        assert_eq!(words(text), expected);
    }
}

#[test]
fn ids_are_not_renumbered_when_raw_words_may_refer_to_them() {
    let text = "%9 = OpTypeVoid\nOpUnknown(9999, 2) %9\nOpDecorate %9 !99999 %9";
    let original = assembled(text, NumericIds::Preserve).words;
    let printed = listing(&original, &Names::default());
    assert!(printed.ends_with("OpUnknown(9999, 2) 9\nOpDecorate %9 !99999 !9\n"), "{printed}");
    assert_eq!(words(&printed), original);
}

#[test]
fn text_as_people_save_it_gives_the_same_words() {
    let clean = "; Version: 1.3\n%s = OpString \"a\nb\" ; note\nOpName %s \"s\"\n";
    let variants = [
        format!("\u{feff}{clean}"),
        format!("```spirv\n{clean}```\n"),
        clean.replace('\n', "\r\n"),
        clean.replace(' ', "\t"),
        clean.replace(' ', "\u{a0}"),
        clean.replace(" = ", "="),
        clean.replace("%s", "%größe"),
    ];
    for variant in variants {
        assert_eq!(words(&variant), words(clean), "{variant:?}");
    }
}

#[test]
fn numeric_ids_follow_the_policy() {
    let text = "%a = OpLabel %1 = OpLabel %0 = OpLabel %010 = OpLabel %3000000 = OpLabel";
    let ids = |policy| -> Vec<u32> {
        assembled(text, policy).words[6..].iter().step_by(2).copied().collect()
    };
    assert_eq!(ids(NumericIds::Renumber), [1, 2, 3, 4, 5]);
    assert_eq!(ids(NumericIds::Preserve), [2, 1, 3, 8, 3_000_000]);
    assert_eq!(ids(NumericIds::Prefer), [2, 1, 3, 4, 5]);
    assert_eq!(reprinted(text).replace('\n', " "), text);
}

#[test]
fn preserving_ids_keeps_the_whole_header() {
    for generator in [8 << 16 | 11, 999 << 16 | 1] {
        let header = Header { version: Version::new(1, 5), generator, bound: 77, schema: 1 };
        let text = disassemble(&header.to_words(), &Names::default(), &Default::default()).unwrap();
        assert_eq!(assembled(&text, NumericIds::Preserve).words, header.to_words());
    }
}

#[test]
fn the_version_is_the_option_or_the_comment_or_the_lowest() {
    let minor = |text: &str, version| {
        let options = AssembleOptions { version, ..Default::default() };
        Header::read(&assemble(text, &options).unwrap().words).unwrap().version.minor
    };
    let pointer = "%p = OpTypePointer StorageBuffer %t";
    assert_eq!(minor("; Version: 1.5\nOpNop", Some(Version::new(1, 2))), 2);
    assert_eq!(minor("; Version: 1.5\nOpNop", None), 5);
    assert_eq!(minor("; Version: 450\nOpNop\n; Version: 1.5", None), 0);
    assert_eq!(minor(pointer, None), 3);
    let extension = "OpExtension \"SPV_KHR_storage_buffer_storage_class\"";
    assert_eq!(minor(&format!("{extension} {pointer}"), None), 0);
    assert_eq!(minor("OpEntryPoint Vertex %f \"f\" %v\n%v = OpVariable %p Private", None), 4);
    assert_eq!(minor("%s = OpTypeStruct\n%r = OpSelect %s %c %a %b", None), 4);
    assert_eq!(minor("%i = OpExtInstImport \"NonSemantic.Mine\"", None), 6);
}

#[test]
fn friendly_names_never_collide() {
    let text = r#"OpName %1 "3" OpName %2 "x" OpName %4 "x" OpName %5 "9" OpBranch %9
        %3 = OpLabel OpBranch %1 OpBranch %2 OpBranch %4"#;
    let printed = listing(&assembled(text, NumericIds::Preserve).words, &Names::default());
    let expected = "OpBranch %9_\n%3_0 = OpLabel\nOpBranch %3\nOpBranch %x\nOpBranch %x_0\n";
    assert!(printed.ends_with(expected), "{printed}");
}

#[test]
fn new_ids_get_names_that_avoid_the_users() {
    let assembly = assembled(
        "%u = OpTypeInt 32 0\n%u_1 = OpUndef %u\n%5 = OpTypeInt 8 0",
        NumericIds::Renumber,
    );
    let mut printer = Printer::new(&assembly.names);
    printer.observe_module(&assembly.words).unwrap();

    let added: [&[u32]; 3] =
        [&[4 << 16 | 43, 1, 4, 1], &[3 << 16 | 1, 1, 5], &[4 << 16 | 43, 3, 6, 1]];
    let mut line = Line::default();
    let printed = added.map(|words| {
        let raw = Raw::read(words, 0).unwrap();
        printer.observe(&raw);
        printer.print(&raw, &mut line).unwrap();
        line.text.clone()
    });
    assert_eq!(printed, ["%u_1_0 = OpConstant %u 1", "%5_0 = OpUndef %u", "%6 = OpConstant %5 1"]);
}

#[test]
fn tokens_carry_their_class_and_id() {
    use TokenClass::*;
    let assembly =
        assembled("%v = OpLoad %t %p Aligned 4\nOpName %v \"a b\"", NumericIds::Renumber);
    let (printer, mut line) = (Printer::new(&assembly.names), Line::default());
    let mut tokens = Vec::new();
    for raw in spvlab_grammar::instructions(&assembly.words) {
        printer.print(&raw.unwrap(), &mut line).unwrap();
        tokens.extend(line.tokens.iter().map(|it| (it.class, line.text_of(it).to_owned(), it.id)));
    }
    let expected = [
        (Result, "%v", Some(2)),
        (Opcode, "OpLoad", None),
        (Id, "%t", Some(1)),
        (Id, "%p", Some(3)),
        (Enumerant, "Aligned", None),
        (Literal, "4", None),
        (Opcode, "OpName", None),
        (Id, "%v", Some(2)),
        (String, "\"a b\"", None),
    ];
    assert_eq!(tokens, expected.map(|(class, text, id)| (class, text.to_owned(), id)));
}
