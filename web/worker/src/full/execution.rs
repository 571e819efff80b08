//! Runs the modules before and after a step on the same inputs, and draws them if it can.

use std::collections::BTreeMap;

use spvlab::ir::Module;
use spvlab::run::fields::{self, Ending, Query, Table};
use spvlab::run::{Data, Error, can_draw, entry_point, plausible_inputs, scene_parts};
use spvlab_protocol::{Execution, Field, Output, Step, Value};

use super::inputs::{from_json, pack, to_json};
use super::pictures::{RUN_VIEW_BUDGET, draw_both};
use super::scene::choices;
use super::sliders;
use crate::job::TracedJob;

const FRAGMENT: &str = "Fragment";

pub fn execute(
    run: &TracedJob,
    step: Step,
    rewrite: Option<usize>,
    inputs: Option<&str>,
    search: &str,
) -> Execution {
    try_to_execute(run, step, rewrite, inputs, search).unwrap_or_else(|message| Execution {
        inputs: inputs.map_or_else(|| to_json(&Data::from_seed(0)), String::from),
        endings: [message.clone(), message],
        ..Execution::default()
    })
}

fn try_to_execute(
    run: &TracedJob,
    step: Step,
    rewrite: Option<usize>,
    inputs: Option<&str>,
    search: &str,
) -> Result<Execution, String> {
    let mut given = inputs.map_or(Ok(Data::from_seed(0)), from_json)?;
    let modules = modules(run, step, rewrite)?;
    let [before, after] = &modules;

    // Until the visitor chooses, the entry point to run is one that has a picture.
    let prefers_picture = inputs.is_none() && can_draw(before);
    let stage = if prefers_picture { Some(FRAGMENT) } else { given.stage.as_deref() };
    let entry = entry_point(before, given.entry_point.as_deref(), stage).ok();
    let is_drawn = entry.as_ref().is_some_and(|it| it.stage == FRAGMENT);
    let entry_point = entry.filter(|it| !it.is_alone).map(|it| (it.name, it.stage.into()));
    if let Some((name, stage)) = entry_point.clone() {
        (given.entry_point, given.stage) = (Some(name), Some(stage));
    }

    let names = run.timeline().names(run.timeline().before(step));
    if is_drawn && (inputs.is_none() || given.scene.is_some()) {
        // What keeps inputs from being chosen also keeps them from being drawn, and is reported then.
        given = plausible_inputs(before, names, &given).unwrap_or(given);
    }
    let after = Some(after).filter(|_| step != Step::Input);
    let tabulate = |inputs: &Data, search: &str| {
        let table = Table::new(before, after, inputs, Query { names, search, is_limited: true });
        table.map_err(|error| ending(&Err(error)))
    };
    let mut table = tabulate(&given, if inputs.is_none() { "" } else { search })?;
    if inputs.is_none() {
        if let Some(short) = table.with_short_arrays(&given)
            && let shorter = tabulate(&short, "")?
            && (is_defined(&shorter) || !is_defined(&table))
        {
            (given, table) = (short, shorter);
        }
        // Only now, since a search must not change the inputs.
        if !search.is_empty() {
            table = tabulate(&given, search)?;
        }
    }

    let drawn = table.picture_inputs.as_ref();
    let mut pictures =
        drawn.map(|inputs| draw_both(modules.each_ref(), [inputs; 2], names, RUN_VIEW_BUDGET));
    if let Some(Ok(pictures)) = &mut pictures {
        let mut values = table.outputs.iter().flat_map(|output| &output.values);
        pictures.differs_elsewhere = values.any(|value| value.differs);
    }
    let scene = drawn.and_then(|inputs| {
        Some(choices(inputs.scene.as_ref()?, scene_parts(before, names, inputs).ok()?))
    });
    // Constants may share an id, which the pass takes only once.
    let constants = BTreeMap::from_iter(table.constants);
    let constants = constants.iter().map(|(id, value)| format!("{id}:{value}"));
    Ok(Execution {
        entry_point,
        inputs: to_json(&table.inputs),
        fields: under_headings(table.fields.into_iter().map(field), |it| &mut it.heading),
        outputs: under_headings(table.outputs.into_iter().map(output), |it| &mut it.heading),
        is_cut: table.is_cut,
        endings: table.endings.each_ref().map(ending),
        pictures: pictures.map(|drawn| drawn.map_err(|error| error.to_string())),
        scene,
        specialization: Vec::from_iter(constants).join(" "),
    })
}

/// Those before and after a step, or one rewrite of it.
pub fn modules(run: &TracedJob, step: Step, rewrite: Option<usize>) -> Result<[Module; 2], String> {
    let of_step = || [&**run.timeline().before(step), run.after(step)].map(|it| it.to_words());
    let words = run.rewrite_words(step, rewrite).unwrap_or_else(of_step);
    let [before, after] = words.map(|it| Module::from_words(&it).map_err(|it| it.to_string()));
    Ok([before?, after?])
}

fn is_defined(table: &Table) -> bool {
    matches!(table.endings[0], Ok(Ending { undefined_behaviour: None, .. }))
}

fn ending(run: &Result<Ending, Error>) -> String {
    match run {
        Ok(Ending { undefined_behaviour: Some(fault), .. }) => {
            format!("Undefined behaviour: {fault}")
        }
        Ok(run) => format!("{} instructions executed", run.executed),
        Err(error) => format!("No result: {error}"),
    }
}

fn field(input: fields::Input) -> Field {
    let sliders = sliders::positions(&input);
    let fields::Input { heading, label, text, hint, target } = input;
    Field { heading, label, text, hint: hint.into(), target: pack(&target), sliders }
}

fn output(fields::Output { heading, label, values, rows }: fields::Output) -> Output {
    let value =
        |fields::Value { texts: [before, after], differs }| Value { before, after, differs };
    Output { heading, label, values: values.into_iter().map(value).collect(), rows }
}

/// Leaves a heading only to the first of the neighbours that share it.
fn under_headings<T>(rows: impl Iterator<Item = T>, heading: fn(&mut T) -> &mut String) -> Vec<T> {
    let (mut rows, mut last) = (Vec::from_iter(rows), String::new());
    for heading in rows.iter_mut().map(heading) {
        if *heading == last { heading.clear() } else { last.clone_from(heading) }
    }
    rows
}
