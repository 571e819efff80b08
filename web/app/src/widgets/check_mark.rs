//! The mark of a check, and the legend of all marks. Its shape is the verdict, and its colour says
//! whether that is cause for concern.

use spvlab_protocol::{Aspect, Finding, Outcome, VerdictKind};
use yew::prelude::*;

use super::{icon, icons, prose};
use crate::model::CheckState;

#[derive(Clone, Copy)]
pub struct CheckMark {
    pub outcome: &'static str,
    /// Validity has none.
    pub verdict: Option<&'static str>,
    path: &'static str,
}

impl CheckMark {
    const PENDING: CheckMark = CheckMark { outcome: "pending", verdict: None, path: icons::DOT };
    /// It is no cause for concern, but it is not drawn in green, since nothing was checked.
    const UNCHANGED: CheckMark =
        CheckMark { outcome: "good", verdict: Some("unchanged"), path: icons::MINUS };

    pub fn of(aspect: Aspect, state: &CheckState) -> CheckMark {
        match (state, aspect) {
            (CheckState::Pending, _) => CheckMark::PENDING,
            (CheckState::Unchanged, _) => CheckMark::UNCHANGED,
            (CheckState::Found(finding), Aspect::Validity) => CheckMark::validity(finding.outcome),
            (CheckState::Found(finding), Aspect::Behaviour) => CheckMark::behaviour(
                finding.verdict.unwrap_or(VerdictKind::Inconclusive),
                finding.outcome,
            ),
        }
    }

    fn validity(outcome: Outcome) -> CheckMark {
        let path = match outcome {
            Outcome::Good => icons::CHECK,
            Outcome::Bad => icons::CROSS,
            Outcome::Expected | Outcome::Inconclusive => icons::QUESTION,
        };
        CheckMark { outcome: name(outcome), verdict: None, path }
    }

    fn behaviour(verdict: VerdictKind, outcome: Outcome) -> CheckMark {
        let (verdict, path) = match verdict {
            VerdictKind::Proved => ("proved", icons::IDENTICAL),
            VerdictKind::Tested => ("tested", icons::EQUAL),
            VerdictKind::Rounding => ("rounding", icons::ABOUT),
            VerdictKind::Different => ("different", icons::UNEQUAL),
            VerdictKind::Inconclusive => ("inconclusive", icons::QUESTION),
        };
        CheckMark { outcome: name(outcome), verdict: Some(verdict), path }
    }

    pub fn view(self) -> Html {
        let look = format!("{} {}", self.outcome, self.verdict.unwrap_or_default());
        html! { <span class="mark" data-look={look}>{icon(self.path)}</span> }
    }
}

fn name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Good => "good",
        Outcome::Bad => "bad",
        Outcome::Expected => "expected",
        Outcome::Inconclusive => "inconclusive",
    }
}

/// Findings, each after its mark. Those that are outdated claim nothing.
pub fn checklist(findings: &[Finding], is_outdated: bool) -> Html {
    let row = |finding: &Finding| {
        let mark = match finding.verdict {
            _ if is_outdated => CheckMark::PENDING,
            Some(verdict) => CheckMark::behaviour(verdict, finding.outcome),
            None => CheckMark::validity(finding.outcome),
        };
        html! { <li data-outcome={mark.outcome}>{mark.view()}<span>{prose(&finding.summary)}</span></li> }
    };
    html! { <ul class="checklist">{for findings.iter().map(row)}</ul> }
}

pub fn legend() -> Html {
    use Outcome::{Bad, Expected, Good};
    use VerdictKind::{Different, Inconclusive, Proved, Rounding, Tested};
    let rows = [
        (CheckMark::behaviour(Proved, Good), "Same, proved", "for all inputs"),
        (
            CheckMark::behaviour(Tested, Good),
            "Same on the inputs tried",
            "which left out no block and no output",
        ),
        (
            CheckMark::behaviour(Rounding, Expected),
            "Different by rounding",
            "in red if the pass must be exact",
        ),
        (CheckMark::behaviour(Different, Bad), "Different", "in amber if that is the pass's job"),
        (
            CheckMark::behaviour(Inconclusive, Outcome::Inconclusive),
            "Inconclusive",
            "and the step says why",
        ),
        (CheckMark::UNCHANGED, "Unchanged", "so there is nothing to compare"),
        (CheckMark::validity(Good), "Valid", "after this step"),
        (CheckMark::validity(Bad), "Invalid", "after this step"),
    ];
    let row = |(mark, title, detail): (CheckMark, &str, &str)| {
        html! { <li>{mark.view()}<span><b>{title}</b>{", "}{detail}</span></li> }
    };
    html! {
        <details class="mark-legend">
            <summary>{"What the marks mean"}</summary>
            <ul>{for rows.map(row)}</ul>
        </details>
    }
}
