use spvlab_text::{Diagnostic, Severity, assemble};

fn errors(text: &str) -> Vec<Diagnostic> {
    assemble(text, &Default::default()).unwrap_err()
}

fn messages(text: &str) -> Vec<String> {
    let errors = errors(text).into_iter().filter(|it| it.severity == Severity::Error);
    errors.map(|error| error.to_string()).collect()
}

#[test]
fn several_misspellings_are_reported_with_suggestions() {
    let text = "OpCapability shader
%glsl = OpExtInstImport \"GLSL.std.450\"
%float = OpTypeFlaot 32
%int = OpTypeInt 32 1
%one = OpConstant %itn 1
%root = OpExtInst %float %glsl Sqr %one
OpStore %root %one Volatile|Alined 4
OpStore %root %one
Return";
    assert_eq!(
        errors(text).iter().map(Diagnostic::to_string).collect::<Vec<_>>(),
        [
            "1:14: unknown Capability `shader`; did you mean `Shader`?",
            "3:10: unknown opcode `OpTypeFlaot`; did you mean `OpTypeFloat`?",
            "5:19: `%itn` must be an integer or float type that is defined above; did you mean `%int`?",
            "6:32: unknown extended instruction `Sqr`; did you mean `Sqrt`?",
            "7:29: unknown MemoryAccess `Alined`; did you mean `Aligned`?",
            "9:1: unknown opcode `Return`; did you mean `OpReturn`?",
        ]
    );
}

#[test]
fn a_wrong_id_is_a_warning_so_that_invalid_modules_assemble() {
    let text = "%total = OpLabel\nOpBranch %totla\n%total = OpLabel";
    let warnings = assemble(text, &Default::default()).unwrap().warnings;
    assert_eq!(
        warnings.iter().map(Diagnostic::to_string).collect::<Vec<_>>(),
        [
            "2:10: `%totla` is never defined; did you mean `%total`?",
            "3:1: `%total` is already defined on line 1"
        ]
    );
}

#[test]
fn columns_and_lengths_count_characters() {
    let error = &errors("\u{feff}OpNop\r\nOpSourceExtension \"é\" ünd\r\n")[0];
    assert_eq!((error.line, error.column, error.length), (2, 23, 3));
}

#[test]
fn spans_cover_each_instruction() {
    let text = "; note\n  %s = OpString \"a\nb\" ; note\nOpNop";
    let spans = assemble(text, &Default::default()).unwrap().spans;
    let found: Vec<_> = spans.iter().map(|span| (span.line, &text[span.start..span.end])).collect();
    assert_eq!(found, [(2, "%s = OpString \"a\nb\""), (4, "OpNop")]);
}

#[test]
fn each_kind_of_mistake_has_one_message() {
    let constant =
        |kind: &str, literal: &str| format!("%t = OpType{kind} %c = OpConstant %t {literal}");
    let cases = [
        ("OpBranch\nOpReturn", "1:1: OpBranch needs another operand after this: an id"),
        ("OpReturn %a", "1:10: OpReturn takes no more operands, but found `%a`"),
        ("OpLabel", "OpLabel has a result: write `%name = OpLabel`"),
        ("%a = OpReturn", "1:1: OpReturn has no result"),
        ("%a =", "expected an opcode after the `=`"),
        ("%a = OpLabel OpBranch a", "found `a`; did you mean `%a`?"),
        ("%a.b = OpLabel", "an id is `%` and then letters, digits or `_`"),
        ("%a = OpTypeVoid %a = OpTypeBool", "`%a` is already defined on line 1"),
        ("OpName %a b", "expected a string in double quotes, found `b`"),
        ("OpName %a \"b\nOpReturn", "1:11: this string is never closed"),
        ("OpSource 2 450", "did you mean `GLSL`?"),
        ("OpSelectionMerge %a Maybe", "the choices are None, Flatten, DontFlatten"),
        ("OpUnknown(1, 3) 5", "the word count is 3, but the instruction has 2"),
        ("%c = OpSpecConstantOp %t IAd", "found `IAd`; did you mean `IAdd`?"),
        ("; Version: 1.9\nOpNop", "1:1: there is no SPIR-V 1.9"),
        (&constant("Int 32 0", "-1"), "an unsigned integer can't be negative"),
        (&constant("Int 8 1", "128"), "does not fit in 8 signed bits"),
        (&constant("Int 32 1", "1.5"), "`1.5`: expected an integer"),
        (&constant("Float 32", "inf"), "infinity is `0x1p+128`"),
        (&constant("Float 32", "1e39"), "too large for a float of 32 bits"),
        (&constant("Float 16", "65536"), "too large for a float of 16 bits"),
        (&format!("OpName %a \"{}\"", "x".repeat(1 << 18)), "but the most is 65535"),
    ];
    for (text, expected) in cases {
        let found = messages(text);
        assert!(found.len() == 1 && found[0].contains(expected), "{found:?} lacks {expected}");
    }
}

#[test]
fn the_search_for_a_misspelt_name_is_bounded() {
    let name = |number: usize| format!("%{}{number:05}", "long_".repeat(12));
    let labels = String::from_iter((0..20_000).map(|number| name(number) + " = OpLabel\n"));
    let suggestion = |number| {
        let text = format!("{labels}OpBranch {}x", name(number));
        assemble(&text, &Default::default()).unwrap().warnings.remove(0).suggestion
    };
    assert_eq!(suggestion(3), Some(name(3)));
    assert_ne!(suggestion(19_999), Some(name(19_999)));
}

#[test]
fn messages_are_limited() {
    assert_eq!(errors(&"OpNope\n".repeat(1000)).len(), 20);
}

#[test]
fn damaged_text_never_panics() {
    let text = "; Version: 1.3\n%g = OpExtInstImport \"GLSL.std.450\" %é = OpTypeFloat 16
        %c = OpConstant %é -0x1.8p+3 %r = OpExtInst %é %g FAbs %c OpUnknown(1, 2) !0x5
        OpSwitch %c %a 1 %b OpStore %a %b Aligned|Volatile 4 %s = OpSpecConstantOp %é IAdd %c %c";
    let boundaries: Vec<usize> = text.char_indices().map(|(index, _)| index).collect();
    for &start in &boundaries {
        for &end in boundaries.iter().filter(|&&end| end > start) {
            if let Err(errors) =
                assemble(&[&text[..start], &text[end..]].concat(), &Default::default())
            {
                assert!(errors.iter().any(|error| error.severity == Severity::Error));
            }
        }
    }
}
