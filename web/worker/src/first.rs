//! What the first paint needs: a run of the opening example, which comes compiled, its rows and its graph.

use std::sync::Arc;

use spvlab_protocol::query::{GetCatalog, QueryKind, RunJob};
use spvlab_protocol::wire::{Basis, Request};
use spvlab_protocol::{ByteBuf, Job, JobResult};

use crate::cached::Cached;
use crate::catalog::catalog;
use crate::job::TracedJob;
use crate::markers::read_compiled;
use crate::{Clock, Engine, NoAnswer, Result};

const OPENING: &[u8] = include_bytes!("../../../www/examples/glow.frag.spv");

pub struct FirstEngine {
    pub(crate) clock: Clock,
    trace: fn(Arc<Job>, Clock) -> Result<TracedJob>,
    last: Cached<u32, TracedJob>,
}

impl FirstEngine {
    pub(crate) fn with(trace: fn(Arc<Job>, Clock) -> Result<TracedJob>, clock: Clock) -> Self {
        FirstEngine { clock, trace, last: Cached::default() }
    }

    pub(crate) fn traced(&mut self, basis: &Basis) -> Result<&mut TracedJob> {
        let job = basis.job.value.clone().ok_or("the query needs a job")?;
        self.last.try_get(&basis.job.number, || (self.trace)(job, self.clock))
    }
}

impl Engine for FirstEngine {
    fn new(clock: Clock) -> FirstEngine {
        FirstEngine::with(trace_opening, clock)
    }

    fn answer(&mut self, request: &Request) -> Result<ByteBuf> {
        let basis = &request.basis;
        match request.kind {
            QueryKind::GetCatalog => request.serve(|GetCatalog {}| Ok(catalog())),
            QueryKind::RunJob => request
                .serve(|RunJob {}| Ok(JobResult::Ran(self.traced(basis)?.summary.clone().into()))),
            QueryKind::GetRows | QueryKind::GetGraph | QueryKind::GetDetail
                if basis.timeline.number == 0 =>
            {
                self.traced(basis)?.views.answer(request, None)
            }
            _ => Err(NoAnswer::NeedsFullEngine),
        }
    }
}

/// The wasm for the first paint has only the passes that this one job needs.
fn trace_opening(job: Arc<Job>, clock: Clock) -> Result<TracedJob> {
    let is_opening = job.compiled.as_ref().is_some_and(|binary| binary[..] == *OPENING)
        && job.plan.passes.iter().all(|pass| pass.engine() == spvlab_protocol::Engine::Spvlab)
        && spvlab::flags::to_line(&job.plan) == "-O";
    if !is_opening {
        return Err(NoAnswer::NeedsFullEngine);
    }
    let (input, lines) = read_compiled(OPENING)?;
    TracedJob::new(job, input, lines, clock)
}
