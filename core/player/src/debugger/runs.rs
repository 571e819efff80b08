//! The recorded runs of one invocation, as one row of positions.

use spvlab_ir::Op;
use spvlab_run::{Data, Error, MAX_MOMENTS, Pixel, Recording, record};

use super::pairing;
use super::parting::{self, Parting};
use super::side::{Run, Side};
use crate::Playing;
use crate::track::Track;

#[derive(Clone, Copy, PartialEq)]
pub struct Choice {
    pub pixel: Option<Pixel>,
    pub invocation: u32,
}

pub struct Runs {
    pub choice: Choice,
    /// One for each side, or none if some side did not run.
    pub recordings: Vec<Recording>,
    /// At each position, the latest moment of each side. A single run has both.
    pub positions: Vec<[usize; 2]>,
    pub parting: Option<Parting>,
    /// Whether both recordings go on to the invocation's end.
    pub are_whole: bool,
    /// Whether every invocation has run to its end, so that it is known who is active where.
    pub have_all_ended: bool,
    pub invocations: u32,
    /// Sentences about how the runs went, or why they did not.
    pub remarks: Vec<String>,
}

impl Runs {
    pub fn new(sides: &[Side], inputs: &Data, choice: Choice) -> Runs {
        let (recordings, positions, remarks) = Default::default();
        let mut runs = Runs {
            choice,
            recordings,
            positions,
            parting: None,
            are_whole: true,
            have_all_ended: true,
            invocations: 0,
            remarks,
        };
        let names: &[&str] =
            if sides.len() == 1 { &["The run"] } else { &["The run before", "The run after"] };
        for (side, name) in sides.iter().zip(names) {
            if let Err(why) = runs.add(side, name, inputs) {
                return Runs { recordings: Vec::new(), remarks: vec![why], ..runs };
            }
        }
        if let ([before, after], [old, new]) = (sides, &runs.recordings[..]) {
            let both = [(before, old), (after, new)];
            let pairs = pairing::pairs(both);
            runs.parting = parting::find(both, &pairs, runs.are_whole);
            let fixed = runs.parting.and_then(Parting::pair);
            runs.positions = pairing::interleave(pairs, fixed, [old.moments(), new.moments()]);
        } else {
            runs.positions.extend((0..runs.recordings[0].moments()).map(|it| [it; 2]));
        }
        runs
    }

    fn add(&mut self, side: &Side, name: &str, inputs: &Data) -> Result<(), String> {
        let Choice { pixel, invocation } = self.choice;
        let failed = |error: Error| format!("{name} can't be recorded: {error}.");
        let wanted = invocation..invocation.saturating_add(1);
        let mut recorded = record(&side.version.module, inputs, pixel, wanted).map_err(failed)?;
        self.invocations = recorded.invocations;
        let Some(recording) = recorded.recordings.pop() else {
            return Err(match (recorded.error, pixel) {
                (Some(error), _) => failed(error),
                (None, Some(_)) => {
                    "The surface does not cover this pixel, so no fragment runs there.".to_owned()
                }
                (None, None) => format!("Invocation {invocation} does not run on these inputs."),
            });
        };
        // Another invocation may be what has stopped the run.
        let is_whole = side.is_whole(&recording);
        self.recordings.push(recording);
        self.are_whole &= is_whole;
        self.have_all_ended &= !recorded.is_cut && recorded.error.is_none();
        self.remarks.extend(match recorded.error {
            _ if is_whole => None,
            _ if recorded.is_cut => Some(format!(
                "{name} goes on past its recording, which holds at most {MAX_MOMENTS} instructions."
            )),
            error => error.map(|error| format!("{name} was stopped: {error}.")),
        });
        let fault = recorded.undefined_behaviour;
        self.remarks.extend(
            fault.map(|it| format!("{name} has undefined behaviour in some invocation: {it}.")),
        );
        Ok(())
    }

    pub fn parting_position(&self) -> Option<usize> {
        let wanted = self.parting?.moments().map(|moment| moment.unwrap_or(0));
        self.positions.iter().position(|it| it[0] >= wanted[0] && it[1] >= wanted[1])
    }

    /// The position at which this invocation is where `other` is, or else the last that they share.
    pub fn position_like(&self, other: &Runs, position: usize) -> usize {
        let (Some(ours), Some(theirs)) = (self.recordings.last(), other.recordings.last()) else {
            return position;
        };
        let wanted = other.positions[position.min(other.positions.len() - 1)][1];
        let levels = |run: &Recording, moment| {
            Vec::from_iter(run.levels(moment).map(|level| (level.inst, level.iteration)))
        };
        let is_same_place = |&moment: &usize| {
            (ours.inst(moment), ours.is_before(moment))
                == (theirs.inst(wanted), theirs.is_before(wanted))
                && levels(ours, moment) == levels(theirs, wanted)
        };
        let shared =
            (0..ours.moments().min(wanted + 1)).take_while(|&it| ours.inst(it) == theirs.inst(it));
        let moment = (0..ours.moments()).find(is_same_place).or(shared.last()).unwrap_or(0);
        self.positions.partition_point(|it| it[1] < moment)
    }
}

/// Some runs, with what decides where a step ends.
pub struct Stepping<'a> {
    pub sides: &'a [Side],
    pub runs: &'a Runs,
    pub playing: &'a Playing,
    pub by_line: bool,
    pub shows_code: bool,
}

impl Stepping<'_> {
    /// Each run with its latest moment.
    pub fn at(
        &self,
        position: usize,
    ) -> impl DoubleEndedIterator<Item = (Run<'_>, usize)> + ExactSizeIterator {
        let moments = self.runs.positions.get(position).copied().unwrap_or_default();
        self.sides.iter().zip(&self.runs.recordings).zip(moments)
    }

    /// The same for those that have come to their moment just now.
    pub fn moved(&self, position: usize) -> impl DoubleEndedIterator<Item = (Run<'_>, usize)> {
        let earlier = position.checked_sub(1).map(|it| self.runs.positions[it]);
        let runs = self.at(position).enumerate();
        runs.filter(move |(side, it)| earlier.is_none_or(|was| was[*side] != it.1)).map(|it| it.1)
    }

    pub fn is_stop_of(&self, (side, run): Run, moment: usize) -> bool {
        match self.by_line {
            true => side.ends_line(run, moment),
            false => !self.shows_code || side.is_statement(run.inst(moment)),
        }
    }

    /// Of the module after the step. A call that has just started counts only if `counts_start`.
    fn depth(&self, position: usize, counts_start: bool) -> usize {
        let Some(((side, run), moment)) = self.at(position).next_back() else { return 0 };
        let is_start = run.is_before(moment) && side.op(run.inst(moment)) == Op::FunctionCall;
        side.calls(run, moment).count() + usize::from(counts_start && is_start)
    }
}

impl Track for Stepping<'_> {
    fn last(&self) -> usize {
        self.runs.positions.len().saturating_sub(1)
    }

    fn is_stop(&self, position: usize) -> bool {
        self.moved(position).any(|(run, moment)| self.is_stop_of(run, moment))
    }

    fn is_breakpoint(&self, position: usize) -> bool {
        let Playing { breakpoints, line_breakpoints, .. } = self.playing;
        self.moved(position).any(|((side, run), moment)| {
            let inst = run.inst(moment);
            breakpoints.contains(&side.version.handle(inst))
                || side.lines[inst].is_some_and(|line| line_breakpoints.contains(&line))
                    && side.ends_line(run, moment)
        })
    }

    fn is_deeper(&self, position: usize, from: usize) -> bool {
        self.depth(position, true) > self.depth(from, false)
    }

    fn is_outside(&self, position: usize, from: usize) -> bool {
        self.depth(position, false) < self.depth(from, false)
    }
}
