//! What diagnostics say, and how many there are.

use spvlab_validate::{MAX_DIAGNOSTICS, Options, validate};

use crate::{module, report};

#[test]
fn separate_mistakes_are_reported_in_order_with_what_would_be_right() {
    let module = module(
        "%x = OpIAdd %uint %one %half | OpStore %slot %point | %y = OpDot %vec2 %point %point",
    );
    let expected = [
        "operand-type: OpIAdd: %half must be an integer scalar or vector with the size and width of %uint, but it has %float",
        "operand-type: OpStore: %point must have type %uint, which the pointer points to, but it has %vec2",
        "result-type: OpDot: the result type must be a float scalar, not %vec2",
    ];
    assert_eq!(report(&module, &Options::default()), expected);

    let ordinals = validate(&module.words, &Options::default()).into_iter().map(|it| it.ordinal);
    let first = module.spans.len() - 5;
    assert!(ordinals.eq([first, first + 1, first + 2].map(Some)));
}

#[test]
fn one_mistake_gives_one_diagnostic() {
    for additions in [
        "%x = OpIAdd %uint %typo %typo | %y = OpIMul %uint %typo %x | OpStore %slot %y",
        "%vec9 = OpTypeVector %float 9 | %x = OpUndef %vec9 | %y = OpFAdd %vec2 %x %x",
        "%x = OpIAdd %float %one %one | OpStore %slot %x | OpDecorate %x Block",
        "OpEmitVertex | OpEmitVertex",
    ] {
        assert_eq!(report(&module(additions), &Options::default()).len(), 1, "{additions}");
    }
}

#[test]
fn diagnostics_are_capped() {
    let module = module(&"OpStore %slot %half |".repeat(MAX_DIAGNOSTICS * 2));
    assert_eq!(validate(&module.words, &Options::default()).len(), MAX_DIAGNOSTICS);
}

#[test]
fn every_truncation_is_refused() {
    let words = module("OpStore %slot %one").words;
    assert_eq!(validate(&words, &Options::default()), []);
    for length in 0..words.len() {
        assert_eq!(validate(&words[..length], &Options::default()).len(), 1, "{length}");
    }
}

#[test]
fn no_damaged_word_causes_a_panic() {
    let words = module(
        "%pair = OpTypeStruct %uint %vec2 | OpMemberDecorate %pair 1 Offset 8
        | %x = OpCompositeConstruct %pair %one %point | OpSelectionMerge %end None
        | OpSwitch %one %end 1 %case | %case = OpLabel | OpBranch %end | %end = OpLabel
        | %y = OpPhi %uint %one %case %zero %entry | OpStore %slot %y",
    )
    .words;
    let mut refused = 0;
    for (position, &old) in words.iter().enumerate() {
        let opcodes = (0..410).map(|opcode| old & !0xffff | opcode);
        for new in opcodes.chain([u32::MAX, 1 << 31, old ^ 1 << 16]) {
            let mut damaged = words.clone();
            damaged[position] = new;
            refused += usize::from(!validate(&damaged, &crate::options("vulkan1.1")).is_empty());
        }
    }
    assert!(refused > words.len() * 300);
}
