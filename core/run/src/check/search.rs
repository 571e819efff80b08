//! Looks for inputs on which a module is defined, and that together take many of its branches.
//!
//! Fresh seeds come first. Once there are enough, an input is kept only if it takes a new branch,
//! and every other try changes a few words of an input that did.

use spvlab_eval::Scalar;
use spvlab_ir::Module;

use super::compare::defined_outputs;
use super::{Effort, Sample, Variant};
use crate::machine::{Dispatch, Machine, Mode};
use crate::program::{Element, Program};
use crate::world::{Dictionary, Generator, World, hash};
use crate::{Data, Error, Words};

/// How many seeds may be tried for each input that is wanted.
const TRIES_PER_INPUT: u32 = 12;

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

/// How the search for one entry point stands.
#[derive(Default)]
struct Progress {
    samples: Vec<Sample>,
    /// The samples that took new branches.
    pioneers: Vec<usize>,
    /// The steps of all tries, and of those that were kept.
    spent: u64,
    kept: u64,
    /// The most steps that a sample with outputs took.
    longest: Option<u64>,
    /// How many tries ran out of steps.
    endless: u32,
}

impl Progress {
    fn has_enough(&self, effort: Effort) -> bool {
        self.samples.len() >= effort.inputs as usize || self.kept > effort.steps / 2
    }

    /// The steps that the next try may take, if there is to be one.
    fn limit(&self, effort: Effort) -> Option<u64> {
        // Most inputs that run long never end, so the limit only rises while nothing has come out.
        let is_starved = self.samples.is_empty() || self.longest.is_none() && self.endless > 0;
        if is_starved {
            return (self.spent < 24 * effort.steps)
                .then(|| (effort.steps / 8) << self.endless.min(7));
        }
        let limit =
            self.longest.map_or(effort.steps / 8, |longest| (4 * longest).max(effort.steps / 32));
        (self.spent < 3 * effort.steps && self.kept < effort.steps).then_some(limit)
    }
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
        let effort = Effort { steps: effort.steps / program.entries.len() as u64, ..effort };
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
        let (mut progress, mut last_error) = (Progress::default(), Error::Steps(effort.steps));
        for seed in 0..effort.inputs.max(1).saturating_mul(TRIES_PER_INPUT) {
            let Some(limit) = progress.limit(effort) else { break };
            let has_enough = progress.has_enough(effort);
            if has_enough && progress.longest.is_some() && !self.taken.contains(&false) {
                break;
            }
            let (given, dispatch) = starting_point(&progress, seed, has_enough);
            let (generator, size) =
                (Generator::guided(seed, self.dictionary), program.entries[entry].size);
            let mut machine = Machine::new(
                program,
                &program.entries[entry],
                &given,
                generator,
                Mode::Compare,
                limit,
            )?;
            let result = machine.dispatch(dispatch);
            let outcome = machine.finish();
            progress.spent += outcome.steps.min(limit);
            match result {
                Ok(()) => {
                    let is_small = generator.is_small() && given.words.is_empty();
                    let sample = Sample { entry, size, seed, is_small, dispatch, outcome };
                    self.consider(sample, &mut progress, has_enough);
                }
                Err(error @ (Error::Steps(_) | Error::Memory | Error::Undefined(_))) => {
                    progress.endless += u32::from(matches!(error, Error::Steps(_)));
                    last_error = error;
                }
                Err(error) => return Err(error),
            }
        }
        if progress.samples.is_empty() { Err(last_error) } else { Ok(progress.samples) }
    }

    fn consider(&mut self, sample: Sample, progress: &mut Progress, has_enough: bool) {
        let (outcome, has_outputs) = (&sample.outcome, defined_outputs(&sample.outcome) > 0);
        let mut is_pioneer = has_outputs && progress.longest.is_none();
        for (known, &taken) in self.taken.iter_mut().zip(&outcome.taken) {
            is_pioneer |= taken && !*known;
            *known |= taken;
        }
        if is_pioneer {
            progress.pioneers.push(progress.samples.len());
        } else if has_enough || !has_outputs && progress.longest.is_some() {
            return;
        }
        progress.longest = progress.longest.max(has_outputs.then_some(outcome.steps));
        progress.kept += outcome.steps;
        progress.samples.push(sample);
    }
}

/// What a try is given: nothing, or most of the words of a pioneer.
fn starting_point(progress: &Progress, seed: u32, has_enough: bool) -> (World, Dispatch) {
    let random = |key: u64| hash([seed.into(), key]);
    let pick = (random(3) as u32 as usize).checked_rem(progress.pioneers.len());
    let Some(pick) = pick.filter(|_| has_enough && random(4) % 2 == 0) else {
        // Mostly the first workgroup, whose ids stay in bounds.
        let first = [0, 1, 2].map(|axis| (random(axis) % 3) as u32 * u32::from(seed % 13 % 3 == 2));
        return (World::default(), Dispatch { first, count: [1; 3] });
    };
    let parent = &progress.samples[progress.pioneers[pick]];
    let (mut world, rarity) = (parent.outcome.world.clone(), 2 << (random(5) % 4));
    world
        .words
        .retain(|&(region, index), _| hash([random(6), region.into(), index.into()]) % rarity != 0);
    (world, parent.dispatch)
}
