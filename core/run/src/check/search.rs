//! Looks for inputs on which a module is defined, and that together take many of its branches.
//!
//! Fresh seeds come first. Once there are enough, an input is kept only if it takes a new branch,
//! and every other try changes a few words of an input that did.

use spvlab_eval::Scalar;
use spvlab_ir::Module;

use super::compare::defined_outputs;
use super::{Effort, Sample, Variant};
use crate::machine::{Dispatch, Machine, Mode, SUBGROUP_SIZE, Task};
use crate::program::{Element, Entry, Program};
use crate::world::{Dictionary, Generator, World, hash};
use crate::{Data, Error, Words};

/// How many seeds may be tried for each input that is wanted.
const TRIES_PER_INPUT: u32 = 12;

/// Keeps the answer for a shader that never ends to about a second.
const MAX_FRUITLESS_STEPS: u64 = 40_000_000;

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

    /// Most of the words of a pioneer. The seed generates the others afresh.
    fn mutate(&self, seed: u32) -> Option<(World, Dispatch)> {
        let random = hash([seed.into()]);
        let parent = &self.samples
            [self.pioneers[(random as u32 as usize).checked_rem(self.pioneers.len())?]];
        let (mut world, rarity) = (parent.outcome.world.clone(), 2 << (random >> 62));
        world.words.retain(|&(region, index), _| {
            !hash([random, region.into(), index.into()]).is_multiple_of(rarity)
        });
        Some((world, parent.dispatch))
    }

    /// The steps that the next try may take, if there is to be one.
    fn limit(&self, effort: Effort) -> Option<u64> {
        // Most inputs that run long never end, so the limit only rises while nothing has come out.
        let is_starved = self.samples.is_empty() || self.longest.is_none() && self.endless > 0;
        if is_starved {
            return (self.spent < MAX_FRUITLESS_STEPS.min(24 * effort.steps))
                .then(|| (effort.steps / 8) << (self.endless / 2).min(7));
        }
        let limit =
            self.longest.map_or(effort.steps / 8, |longest| (4 * longest).max(effort.steps / 32));
        (self.spent < 3 * effort.steps && self.kept < effort.steps).then_some(limit)
    }
}

impl Search<'_> {
    /// Samples every entry point.
    pub fn variant(
        &mut self,
        specialization: Vec<Words>,
        effort: Effort,
    ) -> Result<Variant, Error> {
        let settings = Data { specialization, ..Data::default() };
        let program = Program::new(self.module, &settings.specialized()?)?;
        let effort = Effort { steps: effort.steps / program.entries.len() as u64, ..effort };
        let mut variant = Variant { settings, samples: Vec::new(), gap: None };
        for entry in 0..program.entries.len() {
            match self.samples(&program, entry, effort) {
                Ok(samples) => variant.samples.extend(samples),
                Err(error) => variant.gap = Some(error),
            }
        }
        Ok(variant)
    }

    fn samples(
        &mut self,
        program: &Program,
        index: usize,
        effort: Effort,
    ) -> Result<Vec<Sample>, Error> {
        let (mut progress, mut last_error) = (Progress::default(), Error::Steps(effort.steps));
        let entry = &program.entries[index];
        let grain = grain(program, entry);
        let mut width = entry.invocations();
        for seed in 0..effort.inputs.max(1).saturating_mul(TRIES_PER_INPUT) {
            let Some(limit) = progress.limit(effort) else { break };
            let has_enough = progress.has_enough(effort);
            if has_enough && progress.longest.is_some() && !self.taken.contains(&false) {
                break;
            }
            let mutated = (has_enough && seed % 2 == 1).then(|| progress.mutate(seed)).flatten();
            let (given, dispatch) =
                mutated.unwrap_or_else(|| (World::default(), dispatch(entry, width, seed)));
            let generator = Generator::guided(seed, self.dictionary);
            let task = Task {
                entry,
                dispatch,
                given: &given,
                generator,
                mode: Mode::Compare,
                max_steps: limit,
            };
            let (outcome, result) = Machine::new(program, task)?.run();
            let is_heavy = outcome.steps * u64::from(effort.inputs) > effort.steps;
            if is_heavy && width > grain && (result.is_ok() || progress.samples.is_empty()) {
                width = (width.next_power_of_two() / 4).max(grain);
            }
            progress.spent += outcome.steps.min(limit) + u64::from(program.slots) / 16 + 1;
            match result {
                Ok(()) => {
                    let is_small = generator.is_small() && given.words.is_empty();
                    let sample = Sample {
                        entry: index,
                        size: entry.size,
                        seed,
                        is_small,
                        dispatch,
                        outcome,
                    };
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
        // Its words stay in memory, so they count too.
        progress.kept += outcome.steps + 4 * outcome.world.words.len() as u64;
        progress.samples.push(sample);
    }
}

/// The fewest invocations that can run without the rest. Heavy shaders run only part of their
/// workgroup, since more inputs find more faults than more invocations do.
fn grain(program: &Program, entry: &Entry) -> u32 {
    match (program.has_barriers || !entry.has_workgroups(), program.interleaves) {
        (true, _) => entry.invocations(),
        (false, true) => SUBGROUP_SIZE,
        (false, false) => 2,
    }
}

/// Mostly the first invocations of the first workgroup, whose ids stay in bounds.
fn dispatch(entry: &Entry, width: u32, seed: u32) -> Dispatch {
    let random = |key: u64| (hash([seed.into(), key]) >> 32) as u32;
    let strays = |turn: u32| u32::from(seed % 13 % 3 == turn);
    let part = (width < entry.invocations()).then(|| {
        let first = random(3) % entry.invocations() / width * width * (1 - strays(0));
        [first, width.min(entry.invocations() - first)]
    });
    Dispatch { first: [0, 1, 2].map(|axis| random(axis) % 3 * strays(2)), count: [1; 3], part }
}
