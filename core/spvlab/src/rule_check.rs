//! The verdict on each line of a text of rules.

use std::cell::RefCell;

use spvlab_prove::{RuleVerdict, prove_rule};
use spvlab_rules::notation::{ParseError, ParsedRule, parse_each};

/// The steps for one rule.
const RULE_STEPS: u64 = 10_000_000;
/// More rules than this share the steps of so many, so that any text is checked within seconds.
const RULES_WITH_ALL_STEPS: u64 = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct CheckedRule {
    /// Counted from 1.
    pub line_number: usize,
    pub rule: ParsedRule,
    pub verdict: RuleVerdict,
    steps: u64,
}

thread_local! {
    /// Those of the last text. An edit changes one line, and a batch has the same rules for each file.
    static LAST: RefCell<Vec<CheckedRule>> = const { RefCell::new(Vec::new()) };
}

/// Proves or refutes each rule, or says why its line is none. The limit is one of work and not of
/// time, so every machine gives the same verdicts.
///
/// ```
/// let checked = spvlab::check_rules("SDiv(x, 4) => ShiftRightArithmetic(x, 2)");
/// assert_eq!(
///     checked[0].as_ref().unwrap().verdict.to_string(),
///     "refuted: for x = -1, the left side gives 0 and the right side gives -1"
/// );
/// ```
pub fn check_rules(text: &str) -> Vec<Result<CheckedRule, ParseError>> {
    let (lines, last) = (parse_each(text), LAST.take());
    let steps = RULE_STEPS * RULES_WITH_ALL_STEPS / RULES_WITH_ALL_STEPS.max(lines.len() as u64);
    let check = |(line_number, rule): (usize, ParsedRule)| {
        let known = last.iter().find(|it| {
            (it.steps, &it.rule.identity, &it.rule.line) == (steps, &rule.identity, &rule.line)
        });
        let verdict = known.map_or_else(|| prove_rule(&rule, steps), |it| it.verdict.clone());
        CheckedRule { line_number, rule, verdict, steps }
    };
    let checked = Vec::from_iter(lines.into_iter().map(|line| line.map(check)));
    LAST.set(checked.iter().flatten().cloned().collect());
    checked
}

/// A sentence about each rule of a text that is not proved.
pub fn rule_warnings(text: &str) -> Vec<String> {
    let unproved =
        check_rules(text).into_iter().flatten().filter(|it| it.verdict != RuleVerdict::Proved);
    unproved.map(|it| format!("the rule `{}` is {}", it.rule.line, it.verdict)).collect()
}
