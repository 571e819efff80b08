//! What our own prover says of a user's rule, held against z3 and the evaluator.

use spvlab::passes::RuleStatus;
use spvlab::rules::notation::parse;
use spvlab::{RuleVerdict, check_rules};
use spvlab_tests::{Z3, check_all};

use super::lines::{Line, WRONG_LINES, lines};
use super::proofs::{Outcome, judge};

fn verdict(text: &str) -> RuleVerdict {
    check_rules(text).pop().unwrap().unwrap_or_else(|error| panic!("{text}: {error}")).verdict
}

#[test]
fn a_refutation_has_values_and_both_results() {
    for (rule, values, left, right) in [
        ("SDiv(x, 4) => ShiftRightArithmetic(x, 2)", "x = -1", "0", "-1"),
        ("FAdd(x, 0.0) => x", "x = -0.0", "0.0", "-0.0"),
        ("FSub(x:f16, x) => 0.0", "x:f16 = inf", "NaN", "0.0"),
        // No edge value finds these.
        ("IEqual(IMul(x, 0x9E3779B1), 1) => false", "x = 0xE8B2F51", "true", "false"),
        (
            "Select(c, true, y) => LogicalOr(c, y)",
            "c = true, y = poison",
            "true",
            "an undefined value",
        ),
        (
            "IAdd(x, y) => Select(true, x + y, UDiv(x, y))",
            "x = 0, y = 0",
            "0",
            "undefined behaviour in a division",
        ),
    ] {
        let expected = format!(
            "refuted: for {values}, the left side gives {left} and the right side gives {right}"
        );
        assert_eq!(verdict(rule).to_string(), expected);
    }
}

#[test]
fn rules_that_a_student_would_try_are_proved() {
    let rules = [
        "IMul(x, 8) => ShiftLeftLogical(x, 3)",
        "IMul(x, C) => ShiftLeftLogical(x, FindUMsb(C)) if BitCount(C) == 1",
        "UDiv(x, C) => ShiftRightLogical(x, FindUMsb(C)) if BitCount(C) == 1",
        "IMul(x, 7) => ShiftLeftLogical(x, 3) - x",
        "BitwiseAnd(x, y) + BitwiseOr(x, y) => x + y",
        "IAdd(IMul(x, y), IMul(x, z)) => IMul(x, y + z)",
        "SDiv(x, 4) => ShiftRightArithmetic(x + ShiftRightLogical(ShiftRightArithmetic(x, 31), 30), 2)",
        "ShiftLeftLogical(ShiftLeftLogical(x, A), B) => ShiftLeftLogical(x, A + B) if A + B < 32",
        "SMin(x, y) => Select(SLessThan(x, y), x, y)",
        "Select(c, true, y) => LogicalOr(c, y) if defined(y)",
        // The rule does not apply where a constant of its result is undefined.
        "IMul(x, C) => IMul(x, IMul(C, UDiv(C, C)))",
        "FAdd(x, -0.0) => x",
        "FMul(x, 2.0) => FAdd(x, x)",
        "FDiv(x, 4.0) => FMul(x, 0.25)",
        // Only by trying every value.
        "FMul(x:f16, -1.0) => FNegate(x)",
    ];
    check_all(&rules, |rule| match verdict(rule) {
        RuleVerdict::Proved => Ok(()),
        verdict => Err(verdict.to_string()),
    });
}

#[test]
fn a_rule_that_is_neither_proved_nor_refuted_is_unknown() {
    for rule in [
        "Sin(FNegate(x)) => FNegate(Sin(x))",
        // Every value can be tried, but no standard fixes the bits of a sine.
        "Sin(FNegate(x:f16)) => FNegate(Sin(x))",
        "Bitcast(Bitcast(x:i64):i32) => x",
    ] {
        assert!(matches!(verdict(rule), RuleVerdict::Unknown(_)), "{rule}");
    }
    for rule in
        ["FDiv(x, 3.0) => FMul(x, 0.33333334)", "FDiv(x:f16, 5.9604645e-8) => FMul(x, 16777216.0)"]
    {
        assert!(matches!(verdict(rule), RuleVerdict::Refuted(_)), "{rule}");
    }
}

#[test]
fn every_wrong_line_is_refuted() {
    for rule in check_rules(WRONG_LINES).into_iter().map(Result::unwrap) {
        assert!(
            matches!(rule.verdict, RuleVerdict::Refuted(_)),
            "{}: {}",
            rule.rule.line,
            rule.verdict
        );
    }
}

/// z3 has proved the exact ones, and refuted the inexact ones.
#[test]
fn no_verdict_on_a_rule_of_the_passes_is_at_odds_with_its_mark() {
    check_all(&lines(), |Line(pass, line)| {
        match (pass.status_of(&line.rule), verdict(&format!("for any width\n{}", line.line))) {
            (RuleStatus::Proved, wrong @ RuleVerdict::Refuted(_))
            | (RuleStatus::Inexact, wrong @ RuleVerdict::Proved) => Err(wrong.to_string()),
            _ => Ok(()),
        }
    });
}

/// Small random rules over few operations are true often enough to test both verdicts.
#[test]
fn z3_gives_random_rules_the_same_verdicts() {
    let Some(z3) = Z3::find() else { return };
    let (mut random, mut counts) = (fastrand::Rng::with_seed(1), [0; 2]);
    let mut decided = Vec::new();
    for _ in 0..6000 {
        let condition =
            random.choice(["", "", " if C < 8", " if BitCount(C) == 1", " if defined(x)"]).unwrap();
        let text = format!("({}):i8 => {}{condition}", term(&mut random, 2), term(&mut random, 1));
        // z3's translation has no case for a constant of the result that is undefined.
        let is_plain = |rule: &spvlab::rules::notation::ParsedRule| {
            rule.identity.result.subterms().all(|it| !it.is_constant() || it.operands().is_empty())
        };
        let Some(rule) = parse(&text).ok().and_then(|mut rules| rules.pop()).filter(is_plain)
        else {
            continue;
        };
        let is_proved = match verdict(&text) {
            RuleVerdict::Unknown(_) => continue,
            verdict => verdict == RuleVerdict::Proved,
        };
        counts[usize::from(is_proved)] += 1;
        decided.extend((counts[usize::from(is_proved)] <= 60).then_some((rule, is_proved)));
    }
    assert!(counts.iter().all(|&count| count >= 60), "{counts:?}");
    check_all(&Vec::from_iter(decided.iter().map(|it| &it.0.line)), |&line| {
        let (rule, is_proved) = decided.iter().find(|it| it.0.line == *line).unwrap();
        match (is_proved, judge(z3, &rule.identity, rule.identity.type_choices().collect())?) {
            (true, Outcome::Proved) | (false, Outcome::Refuted(_)) => Ok(()),
            (_, outcome) => Err(format!("we say {is_proved}, and z3 says {outcome:?}")),
        }
    });
}

fn term(random: &mut fastrand::Rng, depth: u32) -> String {
    if depth == 0 || random.u8(..4) == 0 {
        return random
            .choice(["x:i8", "x:i8", "x:i8", "y:i8", "C:i8", "0:i8", "1:i8", "-1:i8"])
            .unwrap()
            .into();
    }
    let [left, right] = [(); 2].map(|()| term(random, depth - 1));
    let binary = [
        "IAdd",
        "ISub",
        "IMul",
        "BitwiseAnd",
        "BitwiseOr",
        "BitwiseXor",
        "ShiftLeftLogical",
        "ShiftRightArithmetic",
    ];
    match random.choice(binary).filter(|_| random.u8(..8) > 0) {
        Some(op) => format!("{op}({left}, {right})"),
        None => format!("Select(SLessThan({left}, {right}), {left}, {})", term(random, 0)),
    }
}

#[test]
fn a_rule_that_never_applies_is_not_called_proved() {
    for text in ["SDiv(x, C) => 0 if C < 0", "ShiftLeftLogical(x, 32) => 5"] {
        assert!(verdict(text).to_string().contains("never applies"), "{text}");
    }
}
