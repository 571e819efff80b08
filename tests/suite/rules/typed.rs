//! Rules from run time: what they do to a shader, and what their errors say.

use spvlab::ir::{Editor, Module, Op};
use spvlab::rules::notation::parse;
use spvlab::rules::{Endless, RuleSet};
use spvlab::run::{Baseline, Effort};
use spvlab::validate::{Options, validate};

/// A shader that computes `%r` of type `%int` from the inputs `%x` and `%y`.
fn shader(code: &str) -> Module {
    let text = format!(
        "OpCapability Shader\nOpCapability Int64\n%glsl = OpExtInstImport \"GLSL.std.450\"
        OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1\nOpDecorate %Buffer Block
        OpMemberDecorate %Buffer 0 Offset 0\nOpMemberDecorate %Buffer 1 Offset 4
        OpDecorate %buffer DescriptorSet 0\nOpDecorate %buffer Binding 0
        %void = OpTypeVoid\n%function = OpTypeFunction %void\n%float = OpTypeFloat 32
        %int = OpTypeInt 32 1\n%uint = OpTypeInt 32 0\n%long = OpTypeInt 64 1
        %ivec2 = OpTypeVector %int 2\n%zero = OpConstant %int 0\n%one = OpConstant %int 1
        %four = OpConstant %int 4\n%eight = OpConstant %int 8\n%long8 = OpConstant %long 8
        %f0 = OpConstant %float 0\n%Buffer = OpTypeStruct %int %int
        %block = OpTypePointer StorageBuffer %Buffer\n%word = OpTypePointer StorageBuffer %int
        %buffer = OpVariable %block StorageBuffer\n%main = OpFunction %void None %function
        %entry = OpLabel\n%first = OpAccessChain %word %buffer %zero
        %second = OpAccessChain %word %buffer %one\n%x = OpLoad %int %first\n%y = OpLoad %int %second
        {code}\nOpStore %first %r\nOpReturn\nOpFunctionEnd"
    );
    let words = spvlab::text::assemble(&text, &Default::default()).unwrap().words;
    assert_eq!(validate(&words, &Options::default()).len(), 0);
    Module::from_words(&words).unwrap()
}

struct Outcome {
    /// The opcodes between the loads and the store.
    ops: Vec<Op>,
    reasons: Vec<String>,
    is_same: bool,
    end: Result<(), Endless>,
}

fn run(rules: &str, code: &str) -> Outcome {
    let mut editor = Editor::new(shader(code)).ok().unwrap();
    editor.start_tracing();
    let end = RuleSet::leak(parse(rules).unwrap()).run(&mut editor);
    let rewrites = editor.take_trace().rewrites;
    let reasons = rewrites.iter().map(|it| it.why.describe(|_| "%r".into())).collect();
    let after = editor.finish();
    let problems = validate(&after.to_words(), &Options::default());
    assert!(problems.is_empty(), "{rules}: {}", problems[0]);

    let ops = after.all_insts().map(|inst| after.op(inst)).skip_while(|&op| op != Op::Label);
    let ops = ops.filter(|op| !matches!(op, Op::Label | Op::AccessChain | Op::Load));
    let ops = ops.take_while(|&op| op != Op::Store).collect();
    let verdict = spvlab_tests::cross_check(&Baseline::new(&shader(code), Effort::QUICK), &after);
    let is_same = verdict.agreement().is_some();
    assert!(is_same || verdict.difference().is_some(), "{rules}: {verdict}");
    Outcome { ops, reasons, is_same, end }
}

#[track_caller]
fn assert_gives(rules: &str, code: &str, ops: &[Op]) {
    let outcome = run(rules, code);
    assert_eq!(outcome.ops, ops);
    assert!(outcome.is_same && outcome.end.is_ok());
}

#[test]
fn a_typed_rule_rewrites_either_order_of_operands_and_says_why() {
    let rule = "IMul(x, 8) => ShiftLeftLogical(x, 3)";
    assert_gives(rule, "%r = OpIMul %int %x %eight", &[Op::ShiftLeftLogical]);
    assert_gives(rule, "%r = OpIMul %int %eight %x", &[Op::ShiftLeftLogical]);
    assert_gives(rule, "%r = OpIMul %int %x %four", &[Op::IMul]);
    let reasons = run(rule, "%r = OpIMul %int %x %eight").reasons;
    assert_eq!(reasons, [format!("%r matches the rule {rule}")]);
}

#[test]
fn a_wrong_rule_runs_and_the_interpreter_sees_it() {
    let outcome = run("SDiv(x, 4) => ShiftRightArithmetic(x, 2)", "%r = OpSDiv %int %x %four");
    assert_eq!((&outcome.ops[..], outcome.is_same), (&[Op::ShiftRightArithmetic][..], false));
    let code = "%f = OpConvertSToF %float %zero\n%n = OpFNegate %float %f
        %sum = OpFAdd %float %n %f0\n%r = OpBitcast %int %sum";
    assert!(!run("FAdd(x, 0.0) => x", code).ops.contains(&Op::FAdd));
}

#[test]
fn values_have_32_bits_unless_stated() {
    let code =
        "%wide = OpSConvert %long %x\n%p = OpIMul %long %wide %long8\n%r = OpSConvert %int %p";
    let gives = |rules, op| assert_gives(rules, code, &[Op::SConvert, op, Op::SConvert]);
    gives("IMul(x, 8) => ShiftLeftLogical(x, 3)", Op::IMul);
    gives("IMul(x:i16, 8) => ShiftLeftLogical(x, 3)", Op::IMul);
    gives("IMul(x:i64, 8) => ShiftLeftLogical(x, 3)", Op::ShiftLeftLogical);
    gives("IMul(x:N, 8) => ShiftLeftLogical(x, 3) if N > 32", Op::ShiftLeftLogical);
    gives("IMul(x:N, 8) => ShiftLeftLogical(x, 3) if N <= 32", Op::IMul);
    gives("for any width\nIMul(x, 8) => ShiftLeftLogical(x, 3)", Op::ShiftLeftLogical);
}

#[test]
fn named_constants_meet_conditions_and_are_computed_with() {
    let rule = "IMul(x, C) => IAdd(IMul(x, C - 1), x) if C > 4 and BitCount(C) == 1";
    assert_gives(rule, "%r = OpIMul %int %x %eight", &[Op::IMul, Op::IAdd]);
    assert_gives(rule, "%r = OpIMul %int %x %four", &[Op::IMul]);
    assert_gives(rule, "%r = OpIMul %int %x %y", &[Op::IMul]);
}

#[test]
fn a_result_may_need_types_and_casts_that_the_module_lacks() {
    let rule = "SMin(x, y) => Select(SLessThan(x, y), x, y)";
    assert_gives(rule, "%r = OpExtInst %int %glsl SMin %x %y", &[Op::SLessThan, Op::Select]);
    let vectors = "%v = OpCompositeConstruct %ivec2 %x %y\n%w = OpCompositeConstruct %ivec2 %y %x
        %m = OpExtInst %ivec2 %glsl SMin %v %w\n%r = OpCompositeExtract %int %m 1";
    assert!(run(rule, vectors).ops.contains(&Op::Select));
    let unsigned = "%u = OpBitcast %uint %y\n%r = OpExtInst %int %glsl SMin %x %u";
    assert_gives(rule, unsigned, &[Op::Bitcast, Op::SLessThan, Op::Bitcast, Op::Select]);
    assert_gives("BitwiseOr(x, x) => SMax(x, x)", "%r = OpBitwiseOr %int %x %x", &[Op::ExtInst]);
}

#[test]
fn a_rule_whose_result_would_be_invalid_does_not_apply() {
    let (code, stays) = ("%r = OpShiftRightLogical %int %x %one", [Op::ShiftRightLogical]);
    assert_gives("ShiftRightLogical(x, 1) => UDiv(x, 2)", code, &stays);
    assert_gives("ShiftRightLogical(x, C) => IAdd(x, UDiv(C, 0))", code, &stays);
    assert_gives("ShiftRightLogical(x, 1) => SConvert(SConvert(x):i16)", code, &stays);
    assert_gives("ShiftRightLogical(x, 1) => SConvert(x)", code, &stays);
}

#[test]
fn rules_that_never_finish_are_stopped() {
    for rules in ["swap: IAdd(x, y) => IAdd(y, x)", "swap: IAdd(x, y) => IAdd(IAdd(x, 0), y)"] {
        let outcome = run(rules, "%r = OpIAdd %int %x %y");
        let message = outcome.end.unwrap_err().to_string();
        assert!(message.starts_with("the rules never finish: `swap` still applied"), "{message}");
        assert!(outcome.is_same);
    }
}

#[test]
fn an_error_names_its_place_and_its_cause() {
    let cases = [
        ("IMul(x, 8)", 11, "expected `=>`, but the line ends"),
        ("IMul(x 8) => x", 8, "expected `)`, but found `8)`"),
        ("IMul(x, 8) => x y", 17, "expected the end of the line, but found `y`"),
        ("IMul(x, 8) => if", 15, "expected a value, but found `if`"),
        ("Times(x, 8) => x", 1, "`Times` is no opcode"),
        ("OpIMul(x, 8) => x", 1, "`OpIMul` is no opcode: write `IMul`"),
        ("Load(x) => x", 1, "a rule can have only arithmetic that works lane by lane"),
        ("IMul(x) => x", 1, "this takes 2 operand(s), but has 1"),
        ("IMul(x, 8) => y", 15, "expected a name from the pattern, but found `y`"),
        ("FMul(x, 2) => x", 9, "`2` is an integer, but must be a float"),
        ("IEqual(x, y) => x", 17, "`x` is an integer, but must be a boolean"),
        (
            "IAdd(x:i8, y:i16) => x",
            12,
            "`y:i16` is an integer of 16 bits, but must be an integer of 8 bits",
        ),
        (
            "IAdd(x:i7, y) => x",
            8,
            "expected a type such as i16, f64 or bool, or a width's name, but found `i7,`",
        ),
        ("IAdd(x:i8, 256) => x", 1, "256 does not fit in 8 bits"),
        (
            "IAdd(x, 18446744073709551616) => x",
            9,
            "expected a number of up to 64 bits, but found `18446744073709551616)`",
        ),
        ("IAdd(x, -y) => x", 9, "only a number can have a sign: use SNegate or FNegate"),
        (
            "IAdd(x, C) => x if x > 0",
            20,
            "a condition can compute only with constants, which start with a capital",
        ),
        ("IAdd(x, C) => x if C", 20, "`C` is an integer, but must be a boolean"),
        ("IAdd(x:N, N) => x", 11, "`N` names a width, and can't be matched"),
        ("Not(x) => Bitcast(Bitcast(x))", 11, "a new value needs a stated type, such as `:i32`"),
        ("x => IAdd(x, 0)", 1, "a pattern must have 1 to 8 instructions"),
        ("  first: Not(x) => x", 3, "an earlier rule is named `first` too"),
        ("because \"é", 11, "expected `\"`, but the line ends"),
    ];
    for (line, column, cause) in cases {
        let error = parse(&format!("first: Not(Not(x)) => x # fine\n\n{line}")).unwrap_err();
        assert_eq!(error.to_string(), format!("line 3, column {column}: {cause}"));
    }
}

#[test]
fn nesting_and_size_are_limited() {
    let cause = |text: String| parse(&text).unwrap_err().cause;
    assert_eq!(cause("Not(".repeat(100_000)), "this is nested more than 8 deep");
    assert_eq!(cause("(".repeat(100_000)), "this is nested more than 8 deep");
    assert_eq!(cause(format!("Not(x) => x{}", " + x".repeat(100_000))), "the rule is too long");
    assert_eq!(cause(format!("Not(x{}) => x", ", x".repeat(100_000))), "the rule is too long");
    let conditions = " and single_use".repeat(100_000);
    assert_eq!(cause(format!("Not(x) => x if single_use{conditions}")), "the rule is too long");
    assert_eq!(cause("Not(x) => x\n".repeat(1001)), "there are more than 1000 rules");
    let long = "x".repeat(2001);
    for text in [format!("because \"{long}\""), format!("{long}: Not(x) => x")] {
        assert_eq!(cause(text), "this has more than 2000 characters");
    }
    assert_eq!(cause("a+b+c+d+e+f+g+h+i => a".into()), "the pattern has more than 8 names");
}

#[test]
fn no_damaged_line_makes_the_parser_panic() {
    let lines =
        spvlab::passes::PASSES.iter().flat_map(|pass| pass.identities.peepholes).map(|it| it.line);
    let (lines, mut random) = (Vec::from_iter(lines), fastrand::Rng::with_seed(1));
    let mut accepted = 0;
    for _ in 0..20_000 {
        let [head, tail] = [(); 2].map(|()| lines[random.usize(..lines.len())]);
        let joint = random.choice(["", "", "", "é", ":", "-", "(", ":N", " 1.e-", "#"]).unwrap();
        let (head, tail) =
            (&head[..random.usize(..head.len())], &tail[random.usize(..tail.len())..]);
        accepted += usize::from(parse(&format!("{head}{joint}{tail}")).is_ok());
    }
    assert!(accepted > 100, "only {accepted} lines got through the whole parser");
}

#[test]
fn a_rule_for_one_lane_is_not_applied_to_a_number_that_was_cut_into_two() {
    let rule = "for any width\nBitcast(IAdd(Bitcast(x), Bitcast(x))) => IAdd(x, x)";
    let code = "%wide = OpSConvert %long %x\n%halves = OpBitcast %ivec2 %wide
        %doubled = OpIAdd %ivec2 %halves %halves\n%whole = OpBitcast %long %doubled
        %r = OpSConvert %int %whole";
    assert_gives(rule, code, &[Op::SConvert, Op::Bitcast, Op::IAdd, Op::Bitcast, Op::SConvert]);
}

#[test]
fn no_rule_makes_a_bit_field_of_64_bits() {
    let rule = "BitwiseAnd(x:i64, 8) => BitReverse(BitwiseAnd(BitReverse(x), 0x1000000000000000))";
    let code = "%wide = OpSConvert %long %x\n%bit = OpBitwiseAnd %long %wide %long8\n%r = OpSConvert %int %bit";
    assert_gives(rule, code, &[Op::SConvert, Op::BitwiseAnd, Op::SConvert]);
}
