//! The frames of the debugger and of playbacks.

use spvlab::player::{Debugger, Playback, Setup, Subject};
use spvlab_protocol::query::DebugRun;
use spvlab_protocol::wire::Basis;
use spvlab_protocol::{Frame, Motion, Playing, RunSubject, Step};

use super::FullEngine;
use super::fates::source_map;
use super::inputs::from_json;
use crate::Result;
use crate::cached::Cached;

/// Each key starts with the number of a job, and a debugger's goes on with that of a timeline.
#[derive(Default)]
pub struct Players {
    debugger: Cached<(u32, u32, RunSubject), Debugger>,
    playback: Cached<(u32, Subject), Playback>,
}

impl FullEngine {
    pub(super) fn debug(&mut self, basis: &Basis, query: DebugRun) -> Result<Frame> {
        let DebugRun { subject, shows_code, playing, motion } = query;
        let mut players = std::mem::take(&mut self.players);
        let key = (basis.job.number, basis.timeline.number, subject);
        let frame = players
            .debugger
            .try_get(&key, || self.debugger(basis, &key.2))
            .and_then(|it| Ok(it.frame(&self.views(basis)?.timeline, playing, motion, shows_code)));
        self.players = players;
        frame
    }

    fn debugger(&mut self, basis: &Basis, subject: &RunSubject) -> Result<Debugger> {
        let run = self.first.traced(basis)?;
        let lines = source_map(run).into_iter().map(|place| place.map(|it| (it.file, it.line)));
        let setup = Setup {
            step: subject.step,
            is_pair: subject.is_pair,
            inputs: from_json(&subject.inputs)?,
            picture_size: subject.picture_size,
            lines: lines.collect(),
            has_source: run.job.compiled.is_some() || !run.embedded_lines.is_empty(),
        };
        Ok(Debugger::new(&self.views(basis)?.timeline, setup)?)
    }

    pub(super) fn watch(
        &mut self,
        basis: &Basis,
        step: Step,
        mut playing: Playing,
        motion: Motion,
    ) -> Result<Frame> {
        let run = self.first.traced(basis)?;
        let (timeline, pipeline) = (run.timeline(), &run.config.pipeline);
        let mut subject = Subject::new(timeline, pipeline, step, playing.analysis);
        if let Motion::ToAnalysis(index) = motion {
            subject = subject.choices(timeline, pipeline).get(index).copied().unwrap_or(subject);
            (playing.analysis, playing.position) = (subject.analysis(), 0);
        }
        let make = || Playback::new(timeline, pipeline, subject);
        let playback = self.players.playback.try_get(&(basis.job.number, subject), make)?;
        Ok(subject.offer(timeline, pipeline, playback.frame(timeline, playing, motion)))
    }
}
