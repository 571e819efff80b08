//! Runs the modules before and after a step on the same inputs, and draws them if it can.

use spvlab::ir::Module;
use spvlab::protocol::{Execution, Output, Pictures, Trial};
use spvlab::run::{Data, Error, can_draw, draw, entry_point};

use super::findings::modules;
use super::inputs::{entries, fields, from_json, to_json};
use super::outputs::outputs;
use crate::run::Run;

const FRAGMENT: &str = "Fragment";
const MAX_FIELDS: usize = 200;
const MAX_OUTPUTS: usize = 300;
/// A heavy shader gets a smaller picture, so that it takes about this many instructions.
const PICTURE_BUDGET: u64 = 10_000_000;
const PICTURE_SIZES: std::ops::RangeInclusive<u64> = 8..=160;

pub fn execute(run: &Run, trial: &Trial) -> Execution {
    let given = trial.inputs.as_deref().map_or(Ok(Data::from_seed(0)), from_json);
    match given.and_then(|given| Ok((given, modules(run, trial.step)?))) {
        Ok((mut given, modules)) => {
            // Until the visitor chooses, the entry point to run is one that has a picture.
            let prefers_picture = trial.inputs.is_none() && can_draw(&modules[0]);
            let stage = if prefers_picture { Some(FRAGMENT) } else { given.stage.as_deref() };
            let entry = entry_point(&modules[0], given.entry_point.as_deref(), stage).ok();
            let is_drawn = entry.as_ref().is_some_and(|entry| entry.stage == FRAGMENT);
            let among_others = entry.filter(|it| !it.is_alone).map(|it| (it.name, it.stage.into()));
            if let Some((name, stage)) = among_others.clone() {
                (given.entry_point, given.stage) = (Some(name), Some(stage));
            }
            Execution { entry_point: among_others, ..compare(&given, &modules, is_drawn) }
        }
        Err(message) => Execution {
            inputs: trial.inputs.clone().unwrap_or_default(),
            endings: [message.clone(), message],
            ..Execution::default()
        },
    }
}

fn compare(given: &Data, modules: &[Module; 2], is_drawn: bool) -> Execution {
    // Each run adds the words that it generated, so both see the same and all can be edited.
    let before = spvlab::run::run(&modules[0], given);
    let so_far = before.as_ref().map_or(given, |run| &run.inputs);
    let after = spvlab::run::run(&modules[1], so_far);
    let inputs = after.as_ref().map_or(so_far, |run| &run.inputs);

    let [old, new] = [&before, &after].map(|run| run.as_ref().ok().map(|run| &run.outputs));
    let mut outputs = outputs(inputs, old, new);
    let omitted = [entries(inputs).count().saturating_sub(MAX_FIELDS), cut(&mut outputs)];
    let executed = before.as_ref().ok().filter(|_| is_drawn).map(|run| run.executed);
    Execution {
        entry_point: None,
        inputs: to_json(inputs),
        fields: fields(inputs).take(MAX_FIELDS).collect(),
        outputs,
        omitted,
        endings: [&before, &after].map(ending),
        pictures: executed
            .map(|executed| pictures(modules, inputs, executed).map_err(|it| it.to_string())),
    }
}

fn ending(run: &Result<spvlab::run::Run, Error>) -> String {
    match run {
        Ok(spvlab::run::Run { undefined_behaviour: Some(fault), .. }) => {
            format!("Undefined behaviour: {fault}")
        }
        Ok(run) => format!("{} instructions executed", run.executed),
        Err(error) => format!("No result: {error}"),
    }
}

/// Drops rows past the limit, those that agree first. Returns how many.
fn cut(outputs: &mut Vec<Output>) -> usize {
    let differs = |output: &Output| output.values.iter().any(|value| value.differs);
    let count = outputs.len();
    let mut spare = MAX_OUTPUTS.saturating_sub(outputs.iter().filter(|it| differs(it)).count());
    outputs.retain(|output| {
        differs(output) || spare.checked_sub(1).inspect(|&left| spare = left).is_some()
    });
    outputs.truncate(MAX_OUTPUTS);
    count - outputs.len()
}

fn pictures(
    modules: &[Module; 2],
    inputs: &Data,
    executed_in_a_quad: u64,
) -> Result<Pictures, Error> {
    let affordable = (4 * PICTURE_BUDGET / executed_in_a_quad.max(1)).isqrt();
    let size = affordable.clamp(*PICTURE_SIZES.start(), *PICTURE_SIZES.end()) as u32;
    // These would hold every pixel at the values of the one quad.
    let inputs = Data { locations: Vec::new(), built_ins: Vec::new(), ..inputs.clone() };
    let (before, after) =
        (draw(&modules[0], &inputs, size, size)?, draw(&modules[1], &inputs, size, size)?);
    let pixels = before.rgba.chunks(4).zip(after.rgba.chunks(4));
    Ok(Pictures {
        size,
        differing_pixels: pixels.filter(|(one, other)| one != other).count(),
        difference: before.difference(&after).rgba.into(),
        before: before.rgba.into(),
        after: after.rgba.into(),
    })
}
