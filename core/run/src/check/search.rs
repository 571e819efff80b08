//! Looks for inputs on which a module is defined, and that together take many of its branches.

use spvlab_eval::Scalar;
use spvlab_ir::Module;

use super::{Effort, Sample, Variant};
use crate::machine::{Dispatch, Machine, Mode};
use crate::program::{Element, Program};
use crate::world::{Dictionary, Generator, World, hash};
use crate::{Data, Error, Words};

/// How many seeds may be tried for each input that is wanted.
const TRIES_PER_INPUT: u32 = 6;

/// Values for every specialization constant, small enough to be lengths and workgroup sizes.
pub fn specialization(program: &Program, round: u32) -> Vec<Words> {
    let value = |&(id, scalar): &(u32, Scalar)| {
        let random = hash([id.into(), round.into()]);
        let bits = match scalar {
            Scalar::Bool => u64::from(round & 1) ^ (hash([id.into()]) & 1),
            Scalar::Int(_) => 1 + random % 8,
            Scalar::Float(_) => Generator::new(Some(round)).value(random, Element::Number(scalar)),
        };
        let words =
            [bits as u32, (bits >> 32) as u32][..scalar.width().div_ceil(32).into()].to_vec();
        Words { id: Some(id), words, ..Words::default() }
    };
    program.specialization.iter().map(value).collect()
}

pub struct Search<'a> {
    pub module: &'a Module,
    pub dictionary: &'a Dictionary,
    /// For each edge, whether a kept input takes it.
    pub taken: Vec<bool>,
}

impl Search<'_> {
    /// Samples every entry point. Fails if there is no defined input for one of them.
    pub fn variant(
        &mut self,
        specialization: Vec<Words>,
        effort: Effort,
    ) -> Result<Variant, Error> {
        let settings = Data { specialization, ..Data::default() };
        let program = Program::new(self.module, &settings.specialized()?)?;
        let effort = Effort { steps: effort.steps / program.entries.len().min(8) as u64, ..effort };
        let mut samples = Vec::new();
        for entry in 0..program.entries.len() {
            samples.extend(self.samples(&program, entry, effort)?);
        }
        Ok(Variant { settings, samples })
    }

    fn samples(
        &mut self,
        program: &Program,
        entry: usize,
        effort: Effort,
    ) -> Result<Vec<Sample>, Error> {
        let (mut samples, mut last_error) = (Vec::<Sample>::new(), None);
        let (mut spent, mut kept_steps, mut endless) = (0, 0, 0);
        let nothing = World::default();
        for seed in 0..effort.inputs.max(1) * TRIES_PER_INPUT {
            let is_full = samples.len() >= effort.inputs as usize || kept_steps > effort.steps / 2;
            let budget = effort.steps * if samples.is_empty() { 16 } else { 3 };
            if spent > budget
                || kept_steps > effort.steps
                || is_full && self.taken.iter().all(|&it| it)
            {
                break;
            }
            // Most inputs that run long never end, so the limit only rises if nothing has ended.
            let longest = samples.iter().map(|sample| sample.outcome.steps).max();
            let limit = longest.map_or((effort.steps / 8) << endless.min(6), |longest| {
                (4 * longest).max(effort.steps / 32)
            });
            let dispatch = dispatch(seed);
            let generator = Generator::guided(seed, self.dictionary);
            let mut machine = Machine::new(
                program,
                &program.entries[entry],
                &nothing,
                generator,
                Mode::Compare,
                limit,
            )?;
            let result = machine.dispatch(dispatch);
            let outcome = machine.finish();
            spent += outcome.steps;
            match result {
                Ok(()) => {}
                Err(error @ (Error::Steps(_) | Error::Memory | Error::Undefined(_))) => {
                    endless += u32::from(matches!(error, Error::Steps(_)));
                    last_error = Some(error);
                    continue;
                }
                Err(error) => return Err(error),
            }
            let is_new =
                self.taken.iter().zip(&outcome.taken).any(|(&known, &taken)| taken && !known);
            if is_new || !is_full {
                self.taken
                    .iter_mut()
                    .zip(&outcome.taken)
                    .for_each(|(known, &taken)| *known |= taken);
                kept_steps += outcome.steps;
                samples.push(Sample {
                    entry,
                    size: program.entries[entry].size,
                    seed,
                    dispatch,
                    outcome,
                });
            }
        }
        last_error.filter(|_| samples.is_empty()).map_or(Ok(samples), Err)
    }
}

/// Mostly the first workgroup, whose ids stay in bounds.
fn dispatch(seed: u32) -> Dispatch {
    let first = [0, 1, 2]
        .map(|axis| (hash([seed.into(), axis]) % 3) as u32 * u32::from(seed % 13 % 3 == 2));
    Dispatch { first, count: [1; 3] }
}
