//! What the page would show, as plain text for tests to look through.

use spvlab_protocol::{Aspect, Line, Mark, Row, Step, TokenClass};

use crate::state::{State, Verdict};

pub fn screen(state: &State) -> String {
    let mut lines = Vec::from_iter(state.listing.rows.rows.iter().flat_map(row));
    lines.extend(state.notice.iter().chain(&state.caution).chain(&state.alert).cloned());
    lines.extend(selection(state));
    lines.extend(verdicts(state));
    lines.extend(passes(state));
    let nodes = state.graph.drawing.iter().flat_map(|drawing| &drawing.graph.nodes);
    lines.extend(nodes.map(|node| format!("block {}: {}", node.name, node.roles)));
    lines.join("\n")
}

pub fn text(line: &Line) -> String {
    let tokens = line.tokens.iter().filter(|token| token.mark != Mark::Old);
    let words = tokens.map(|token| match token.class {
        TokenClass::Result => format!(" {} =", token.text),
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
    if let Some(insight) = &state.inspect.insight.value {
        lines.extend(insight.why_not.iter().map(|why| format!("{} {}", why.question, why.answer)));
        let events = insight.history.events.iter();
        lines.extend(events.map(|it| format!("{:?} by {}", it.fate, state.passes()[it.pass].name)));
    }
    if let Some((name, uses)) =
        state.session.view.lit.as_ref().zip(state.inspect.uses.value.as_ref())
    {
        lines.push(format!("{name} has {} uses", uses.uses.len()));
        lines.extend(uses.uses.iter().map(text));
    }
    lines
}

fn verdicts(state: &State) -> Vec<String> {
    let mut lines = Vec::new();
    for aspect in [Aspect::Validity, Aspect::Behaviour] {
        if let Verdict::Found(finding) = state.verdict(state.session.view.step, aspect) {
            lines.push(format!("{aspect:?}: {}", finding.summary));
            lines.extend(finding.faults.iter().map(|fault| fault.message.clone()));
        }
    }
    if let Some((Step::Pass(index), _)) = state.first_failure() {
        lines.push(format!("First failure: {}", state.passes()[index].name));
    }
    lines.extend(state.pinned_behaviour().map(|it| format!("Pinned behaviour: {}", it.summary)));
    let parting = state
        .comparison
        .figures
        .iter()
        .flatten()
        .flat_map(|it| &it.parting)
        .filter(|_| state.is_comparing());
    lines.extend(
        parting.flat_map(|it| it.current).map(|it| format!("parts at {}", state.passes()[it].name)),
    );
    lines
}

fn passes(state: &State) -> Vec<String> {
    let (mut lines, mut size, mut largest) = (Vec::new(), 0, (0, "the input"));
    for (index, pass) in state.passes().iter().enumerate() {
        let summary = state.pass_summary(index).unwrap_or_default();
        lines.extend((!summary.changed).then(|| format!("idle: {}", pass.name)));
        size += summary.delta;
        if size > largest.0 {
            largest = (size, &pass.name);
        }
    }
    lines.push(format!("largest after {}", largest.1));
    if let Some([first, .., last]) = state.reduction.as_ref().map(|it| &it.stages[..]) {
        let size = if last.instructions < first.instructions { "smaller" } else { "no smaller" };
        lines.push(format!("reduced to {} pass, and {size}", last.plan.passes.len()));
    }
    lines
}
