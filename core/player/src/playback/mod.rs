//! Steps through an analysis, as the real code recorded it.
//!
//! Each of the other files reads one kind of recording. It writes what the events so far have left
//! on a [`Board`], and tells of the latest.

mod board;
mod constants;
mod dominance;
mod liveness;
mod numbering;
mod phis;
mod store_cache;
mod subjects;

use spvlab_ir::{Editor, Inst};
use spvlab_passes::Pipeline;
use spvlab_passes::recorder::{Algorithm, Event};
use spvlab_timeline::{Handle, Step, Timeline};

use self::board::Board;
use self::dominance::Finding;
pub use self::subjects::Subject;
use self::subjects::Topic;
use crate::track::Track;
use crate::version::{MAX_MARKED, Version};
use crate::{Frame, Motion, Playing};

/// Its methods take the timeline that it was made from.
pub struct Playback {
    subject: Subject,
    /// The module that is shown.
    before: Version,
    /// The one that has what the pass makes.
    after: Option<Version>,
    script: Script,
    /// One for each position. The first is before any event.
    stops: Vec<Stop>,
    is_cut: bool,
}

enum Script {
    Dominance(Vec<Finding>),
    Pass(Algorithm, Vec<Event>),
}

#[derive(Clone, Copy, Default)]
struct Stop {
    /// How many events have happened.
    end: usize,
    /// The instruction that the step is at.
    focus: Inst,
    starts_phase: bool,
}

impl Playback {
    pub fn new(
        timeline: &Timeline,
        pipeline: &Pipeline,
        subject: Subject,
    ) -> Result<Playback, String> {
        let (before, after, script, is_cut) = match (subject.topic, subject.step) {
            (Topic::Pass(algorithm), step @ Step::Pass(pass)) => {
                let watched = timeline.watch(pipeline, pass);
                let ([old, new], recording) = watched.ok_or("the pass can't run on this module")?;
                let after = Some(Version::of(new, timeline.after(step)));
                let script = Script::Pass(algorithm, recording.events);
                (Version::of(old, timeline.before(step)), after, script, recording.is_cut)
            }
            (topic, step) => {
                let is_pass = matches!(step, Step::Pass(_));
                let version = Version::loaded(if is_pass {
                    timeline.before(step)
                } else {
                    timeline.after(step)
                })?;
                let editor = Editor::new(version.module.clone()).map_err(|it| it.1.to_string())?;
                let script =
                    Script::Dominance(dominance::record(&editor, topic == Topic::Frontiers));
                (version, None, script, false)
            }
        };
        let stops = stops(&script, &before);
        Ok(Playback { subject, before, after, script, stops, is_cut })
    }

    pub fn last(&self) -> usize {
        self.stops.len() - 1
    }

    /// The frame that a motion leads to. Its list of analyses is for [`Subject::offer`] to fill in.
    pub fn frame(&self, timeline: &Timeline, playing: Playing, motion: Motion) -> Frame {
        let track = Stops { playback: self, breakpoints: &playing.breakpoints };
        let position = track.travel(playing.position, motion);
        let is_at_breakpoint = track.is_breakpoint(position);
        let frame = self.frame_at(timeline, position, MAX_MARKED);
        Frame { playing: Playing { position, ..playing }, is_at_breakpoint, ..frame }
    }

    /// At most `reach` instructions have marks.
    pub fn frame_at(&self, timeline: &Timeline, position: usize, reach: usize) -> Frame {
        let Stop { end, focus, .. } = self.stops[position];
        let start = self.stops[position.saturating_sub(1)].end;
        let is_done = position == self.last() && !self.is_cut;
        let mut board = Board::new(timeline, &self.before, self.after.as_ref(), focus, reach);
        match &self.script {
            _ if position == 0 => {}
            Script::Dominance(findings) => dominance::show(&findings[..end], &mut board),
            Script::Pass(algorithm, events) => {
                let (past, latest) = (&events[..end], &events[start..end]);
                match algorithm {
                    Algorithm::PhiPlacement => phis::show(past, &mut board),
                    Algorithm::ConstantPropagation => {
                        constants::show(past, latest, is_done, &mut board)
                    }
                    Algorithm::Liveness => liveness::show(past, &mut board),
                    Algorithm::StoreCache => store_cache::show(past, latest, &mut board),
                    Algorithm::ValueNumbering => numbering::show(past, &mut board),
                }
            }
        }
        let mut frame = Frame { step: self.subject.step, last: self.last(), ..board.into_frame() };
        if position == 0 {
            frame.sentence = self.subject.topic.introduction().to_owned();
        }
        if self.last() == 0 {
            frame.note = "There is nothing to play: it finds no work in this module, or none that is new since it last ran.".to_owned();
        } else if self.is_cut {
            frame.note =
                "The pass goes on past its recording, which has reached its limit.".to_owned();
        }
        frame
    }
}

fn stops(script: &Script, shown: &Version) -> Vec<Stop> {
    // Where each event is a step, and whether it starts a phase.
    let steps: Vec<Option<(Inst, bool)>> = match script {
        Script::Dominance(findings) => {
            findings.iter().map(|it| Some((it.block(), false))).collect()
        }
        Script::Pass(algorithm, events) => {
            events.iter().map(|event| step_of(*algorithm, event, shown)).collect()
        }
    };
    let (mut stops, count) = (vec![Stop::default()], steps.len());
    for (end, step) in (1..).zip(steps) {
        let last = stops[stops.len() - 1].focus;
        let Some((focus, starts_phase)) = step.or((end == count).then_some((last, false))) else {
            continue;
        };
        // What a pass has made is not in the module that is shown.
        let focus = if shown.is_in_block(focus) { focus } else { last };
        let starts_phase = starts_phase || shown.function_of(focus) != shown.function_of(last);
        stops.push(Stop { end, focus, starts_phase });
    }
    stops
}

/// The instruction that a step is at, and whether it starts a phase. Any other event is a part of the next step.
fn step_of(algorithm: Algorithm, event: &Event, shown: &Version) -> Option<(Inst, bool)> {
    let module = &shown.module;
    let focus = match *event {
        Event::Variable { variable, .. } => return Some((variable, true)),
        Event::Roots { .. } | Event::Swept { .. } => return Some((Inst::NONE, true)),
        Event::Join { block } | Event::Phi { block, .. } | Event::PhiEntry { from: block, .. } => {
            block
        }
        Event::Promoted => Inst::NONE,
        Event::Visited { inst, .. } if module.id(inst) != 0 || module.is_branch(inst) => inst,
        Event::Needs { inst, .. } if shown.is_in_block(inst) => inst,
        Event::Cache { after: inst, .. } | Event::Numbered { inst, .. } => inst,
        Event::Replaced { inst, .. } if algorithm != Algorithm::StoreCache => inst,
        _ => return None,
    };
    Some((focus, false))
}

struct Stops<'a> {
    playback: &'a Playback,
    breakpoints: &'a [Handle],
}

impl Track for Stops<'_> {
    fn last(&self) -> usize {
        self.playback.last()
    }

    fn is_stop(&self, _: usize) -> bool {
        true
    }

    fn is_breakpoint(&self, position: usize) -> bool {
        let Playback { before, stops, .. } = self.playback;
        self.breakpoints.contains(&before.handle(stops[position].focus))
    }

    fn is_deeper(&self, _: usize, _: usize) -> bool {
        false
    }

    fn is_outside(&self, position: usize, _: usize) -> bool {
        self.playback.stops[position].starts_phase
    }
}
