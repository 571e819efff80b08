//! What the page would show, as plain text for tests to look through.

use spvlab_protocol::{Aspect, DiffLine, Finding, Mark, Row, Step, TokenStyle};

use crate::model::CheckState;
use crate::panes::compare;
use crate::shared::Shared;
use crate::state::State;

pub fn screen(state: &State) -> String {
    let mut lines = Vec::from_iter(state.panes.listing.rows.rows.iter().flat_map(row));
    lines.extend(
        state
            .model
            .messages
            .notice
            .iter()
            .chain(&state.model.messages.caution)
            .chain(&state.model.messages.alert)
            .cloned(),
    );
    lines.extend(selection(state));
    lines.extend(verdicts(state));
    lines.extend(passes(state));
    let of_rules = state.panes.rules.findings.iter().flatten().flat_map(|it| it.iter());
    lines.extend(of_rules.map(|it| it.summary.clone()));
    let nodes = state.panes.graph.drawing.iter().flat_map(|drawing| &drawing.graph.nodes);
    lines.extend(nodes.map(|node| format!("block {}: {} {}", node.name, node.roles, node.note)));
    lines.join("\n")
}

pub fn text(line: &DiffLine) -> String {
    let tokens = line.tokens.iter().filter(|token| token.mark != Mark::Old);
    let words = tokens.map(|token| match token.class {
        TokenStyle::Result => format!(" {} =", token.text),
        _ => format!(" {}", token.text),
    });
    [line.change.sign().to_string()].into_iter().chain(words).collect()
}

fn row(row: &Row) -> Vec<String> {
    match row {
        Row::Line(line) => vec![text(line)],
        Row::Pair { before, after } => before.iter().chain(after).map(text).collect(),
        Row::Reason(reason) => vec![reason.clone()],
        Row::Fold { .. } => Vec::new(),
    }
}

fn selection(state: &State) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(insight) = &state.panes.inspector.insight {
        lines.extend(insight.why_not.iter().map(|why| format!("{} {}", why.question, why.answer)));
        let events = insight.history.events.iter();
        lines.extend(
            events.map(|it| format!("{:?} by {}", it.fate, state.model.passes()[it.pass].name)),
        );
    }
    if let Some((name, uses)) =
        state.model.session.view.lit.as_ref().zip(state.panes.inspector.uses.as_ref())
    {
        lines.push(format!("{name} has {} uses", uses.uses.len()));
        lines.extend(uses.uses.iter().map(text));
    }
    lines
}

pub fn pinned_behaviour(state: &State) -> Option<Shared<Finding>> {
    match compare::behaviour(&state.model) {
        CheckState::Found(finding) => Some(finding),
        _ => None,
    }
}

fn verdicts(state: &State) -> Vec<String> {
    let mut lines = Vec::new();
    for aspect in [Aspect::Validity, Aspect::Behaviour] {
        if let CheckState::Found(finding) =
            state.model.check_state(state.model.session.view.step, aspect)
        {
            lines.push(format!("{aspect:?}: {}", finding.summary));
            lines.extend(finding.faults.iter().map(|fault| fault.message.clone()));
        }
    }
    if let Some((Step::Pass(index), _)) = state.model.first_failure() {
        lines.push(format!("First failure: {}", state.model.passes()[index].label()));
    }
    lines.extend(pinned_behaviour(state).map(|it| format!("Pinned behaviour: {}", it.summary)));
    let figures = state.panes.compare.figures.iter().flatten().flat_map(|it| it.as_ref());
    let parting = figures.flat_map(|it| &it.parting);
    lines.extend(
        parting
            .flat_map(|it| it.current)
            .map(|it| format!("parts at {}", state.model.passes()[it].name)),
    );
    lines
}

fn passes(state: &State) -> Vec<String> {
    let (mut lines, mut size, mut largest) = (Vec::new(), 0, (0, "the input"));
    for (index, pass) in state.model.passes().iter().enumerate() {
        let summary = state.model.pass_summary(index).unwrap_or_default();
        lines.extend((!summary.changed).then(|| format!("idle: {}", pass.name)));
        size += summary.delta;
        if size > largest.0 {
            largest = (size, &pass.name);
        }
    }
    lines.push(format!("largest after {}", largest.1));
    if let [first, .., last] = &state.panes.reduce.checkpoints[..] {
        let size = if last.instructions < first.instructions { "smaller" } else { "no smaller" };
        lines.push(format!("reduced to {} pass, and {size}", last.plan.passes.len()));
    }
    lines
}
