//! The verdicts on a visitor's own rules, in the page's terms.

use spvlab::{CheckedRule, RuleVerdict, check_rules};
use spvlab_protocol::{Finding, Outcome, VerdictKind};

/// One for each rule, and for each line that has an error. Only a rule's has a verdict.
pub fn findings(text: &str) -> Vec<Finding> {
    let finding = |line| match line {
        Ok(CheckedRule { line_number, verdict, .. }) => {
            let (outcome, kind) = match verdict {
                RuleVerdict::Proved => (Outcome::Good, VerdictKind::Proved),
                RuleVerdict::Refuted(_) => (Outcome::Bad, VerdictKind::Different),
                RuleVerdict::Unknown(_) => (Outcome::Inconclusive, VerdictKind::Inconclusive),
            };
            let summary = format!("line {line_number} is {verdict}");
            Finding { outcome, verdict: Some(kind), summary, ..Finding::default() }
        }
        Err(error) => {
            Finding { outcome: Outcome::Bad, summary: format!("{error}"), ..Finding::default() }
        }
    };
    check_rules(text).into_iter().map(finding).collect()
}
