//! Steps through the run of a module, or through those of two side by side.

mod marks;
mod pairing;
mod panels;
mod parting;
mod runs;
mod side;

use spvlab_run::{Data, Pixel};
use spvlab_timeline::{Diff, Step, Timeline};

use self::runs::{Choice, Runs, Stepping};
use self::side::Side;
use crate::track::Track;
use crate::{Frame, Line, Motion, PICTURE_SIZE, Playing};

/// What is to be run.
pub struct Setup {
    pub step: Step,
    /// Whether the module before the step runs beside the one after it.
    pub is_pair: bool,
    pub inputs: Data,
    /// The pixels along a side of its picture, if it has one.
    pub picture_size: Option<u32>,
    /// By handle, the line that each instruction came from.
    pub lines: Vec<Option<Line>>,
    /// Whether those are lines of something other than assembly.
    pub has_source: bool,
}

/// Its methods take the timeline that it was made from.
pub struct Debugger {
    setup: Setup,
    /// One, or two with the module before the step first.
    sides: Vec<Side>,
    /// Those of the invocation that was last asked for.
    runs: Option<Runs>,
}

impl Debugger {
    pub fn new(timeline: &Timeline, setup: Setup) -> Result<Debugger, String> {
        let diff = if setup.is_pair { Diff::new } else { Diff::of_module }(timeline, setup.step);
        Ok(Debugger { sides: Side::all_of(timeline, &diff, &setup)?, setup, runs: None })
    }

    /// With `shows_code`, a step is a statement of the code form, and otherwise an instruction.
    pub fn frame(
        &mut self,
        timeline: &Timeline,
        mut playing: Playing,
        motion: Motion,
        shows_code: bool,
    ) -> Frame {
        let mut runs = self.take_runs(&playing);
        match motion {
            Motion::ToInvocation(_) | Motion::ToPixel(_) => {
                choose(&mut playing, runs.choice, motion);
                let others = self.take_runs(&playing);
                playing.position = others.position_like(&runs, playing.position);
                runs = others;
            }
            Motion::ToParting => {
                if runs.parting.is_none()
                    && let Some(invocation) = self.parting_invocation(runs.choice)
                {
                    choose(&mut playing, runs.choice, Motion::ToInvocation(invocation));
                    runs = self.take_runs(&playing);
                }
                playing.position = runs.parting_position().unwrap_or(playing.position);
            }
            _ => {}
        }

        let (sides, by_line) = (&*self.sides, playing.by_line && self.setup.has_source);
        let stepping = Stepping { sides, runs: &runs, playing: &playing, by_line, shows_code };
        let position = stepping.travel(playing.position, motion);
        let mut frame = stepping.frame(timeline, position, self.setup.has_source);
        if motion == Motion::ToParting && runs.parting.is_none() && !runs.recordings.is_empty() {
            frame.note += " None was found in the other invocations, as far as they were recorded.";
        }
        self.runs = Some(runs);
        Frame { playing: Playing { position, ..playing }, step: self.setup.step, ..frame }
    }

    fn take_runs(&mut self, playing: &Playing) -> Runs {
        let choice = self.choice(playing);
        let kept = self.runs.take().filter(|runs| runs.choice == choice);
        kept.unwrap_or_else(|| Runs::new(&self.sides, &self.setup.inputs, choice))
    }

    fn choice(&self, playing: &Playing) -> Choice {
        let inputs = &self.setup.inputs;
        let has_scene = inputs.scene.is_some() && playing.invocation.is_none();
        let pixel = playing.pixel.or(has_scene.then_some((PICTURE_SIZE / 2, PICTURE_SIZE / 2)));
        if let Some(((x, y), size)) = pixel.zip(self.setup.picture_size) {
            let at = [x, y].map(|it| it.min(PICTURE_SIZE - 1) * size / PICTURE_SIZE);
            let pixel = Pixel { at, size };
            return Choice { pixel: Some(pixel), invocation: pixel.invocation() };
        }
        let first_in_primitive = inputs.helpers.unwrap_or(0).trailing_ones();
        let first = inputs.invocations.map_or(first_in_primitive, |[first, _]| first);
        Choice { pixel: None, invocation: playing.invocation.unwrap_or(first) }
    }

    /// The first invocation of the dispatch, or of the pixel's quad, whose two runs part.
    fn parting_invocation(&self, Choice { pixel, .. }: Choice) -> Option<u32> {
        let [before, after] = &self.sides[..] else { return None };
        let record = |side: &Side| {
            spvlab_run::record(&side.version.module, &self.setup.inputs, pixel, 0..u32::MAX).ok()
        };
        let (old, new) = (record(before)?, record(after)?);
        let pairs = old.recordings.iter().zip(&new.recordings);
        let mut pairs = pairs.filter(|(old, new)| old.invocation == new.invocation);
        let parted = pairs.find(|&(old, new)| {
            let runs = [(before, old), (after, new)];
            let are_whole = runs.iter().all(|(side, run)| side.is_whole(run));
            parting::find(runs, &pairing::pairs(runs), are_whole).is_some()
        });
        parted.map(|(old, _)| old.invocation)
    }
}

/// Turns to the invocation or the pixel that a motion names.
fn choose(playing: &mut Playing, present: Choice, motion: Motion) {
    (playing.pixel, playing.invocation) = match (motion, present.pixel) {
        (Motion::ToPixel(Some(pixel)), _) => (Some(pixel), None),
        (Motion::ToInvocation(fragment), Some(Pixel { at: [x, y], size })) => {
            let at = [x / 2 * 2 + fragment % 2, y / 2 * 2 + fragment / 2 % 2];
            (Some(in_full_size(Pixel { at, size })), None)
        }
        (Motion::ToInvocation(invocation), None) => (None, Some(invocation)),
        _ => (None, Some(0)),
    };
}

/// A heavy shader's picture has fewer pixels. This is the one of the full size at its centre.
fn in_full_size(Pixel { at, size }: Pixel) -> (u32, u32) {
    at.map(|it| (it * PICTURE_SIZE + PICTURE_SIZE / 2) / size).into()
}
