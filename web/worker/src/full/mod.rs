//! All that the first engine does, and what is too large for the first load.

mod commands;
mod comparison;
mod cost;
mod debugging;
mod execution;
mod fates;
mod files;
mod findings;
mod folders;
mod inputs;
mod insight;
mod lessons;
mod pictures;
mod player;
mod reduction;
mod report;
mod rules;
mod scene;
mod sliders;
mod sources;
mod spirv_tools;
mod tracker_report;

use std::sync::Arc;

use spvlab::driver::StepChecks;
use spvlab::grammar::bytes_from_words;
use spvlab::graph::Annotations;
use spvlab::timeline::source_rows;
use spvlab::{flags, permalink};
use spvlab_protocol::query::{self, QueryKind};
use spvlab_protocol::wire::{Basis, Request};
use spvlab_protocol::{ByteBuf, Comparison, Goal, Pictures, Pinned, TimelineKind};

use self::comparison::PinnedRun;
use self::insight::PassSearch;
use self::reduction::Reduction;
pub use self::spirv_tools::{Accident, ToolReport, lend_spirv_tools};
use crate::cached::Cached;
use crate::views::Views;
use crate::{Clock, Engine, FirstEngine, Result, catalog};

/// A cache's key starts with the number of a job.
pub struct FullEngine {
    first: FirstEngine,
    timeline: Cached<(u32, u32), (Views, Option<Comparison>)>,
    pinned: Cached<(u32, Arc<Pinned>), PinnedRun>,
    checks: Cached<u32, StepChecks>,
    search: Cached<u32, PassSearch>,
    reduction: Cached<(u32, Goal, usize), Reduction>,
    /// By the input and not the job, since no pass changes it.
    preview: Cached<(Vec<u32>, Option<String>), Option<Pictures>>,
    players: player::Players,
}

impl Engine for FullEngine {
    fn new(clock: Clock) -> FullEngine {
        let (timeline, pinned, checks, search, reduction, preview) = Default::default();
        FullEngine {
            first: FirstEngine::with(sources::trace, clock),
            timeline,
            pinned,
            checks,
            search,
            reduction,
            preview,
            players: Default::default(),
        }
    }

    fn answer(&mut self, request: &Request) -> Result<ByteBuf> {
        let basis = &request.basis;
        // Each arm is a query's fields, and how it is answered.
        macro_rules! serve {
            ($($name:ident { $($field:tt)* } => $answer:expr,)*) => {
                match request.kind {
                    QueryKind::GetCatalog | QueryKind::RunJob => self.first.answer(request),
                    QueryKind::GetRows | QueryKind::GetGraph | QueryKind::GetDetail => self.views(basis)?.answer(request, Some(Annotations::with_remarks)),
                    $(QueryKind::$name => request.serve(|query::$name { $($field)* }| Ok($answer)),)*
                }
            };
        }
        serve! {
            GetReference {} => catalog::passes().map(catalog::reference).collect(),
            Open { file } => files::open(&file)?,
            OpenToPin { file } => files::open_to_pin(&file)?,
            ListCompiled { bytes } => files::list_compiled(&bytes)?,
            Unpack { fragment } => files::open_link(&fragment)?,
            Pack { session } => permalink::pack(&session)?,
            OpenSources { files } => folders::open_sources(&files)?,
            GetSourceRows { earlier, text } => source_rows(earlier.as_deref(), &text),
            ReadFlags { engine, line } => flags::from_line_for(engine, &line)?,
            EditInputs { inputs, edit } => inputs::edit(&inputs, &edit)?,
            CheckRules { text } => rules::findings(&text),
            GetCourse {} => lessons::course(),
            GetLesson { name, progress } => lessons::named(&name, progress.as_deref())?,
            PackLesson { study, packing } => study.pack(packing)?,
            WriteLesson { lesson } => lesson.write()?,
            RenderMarkdown { texts } => texts.iter().map(|text| spvlab_lessons::to_html(text)).collect(),
            CheckGoal { page, answer } => lessons::goal_status(&page, &answer)?,
            ExportModule { step, rewrite, format } => files::export(self.first.traced(basis)?, step, rewrite, format)?,
            ExportForReading { step } => bytes_from_words(&self.first.traced(basis)?.timeline().with_steady_names(step)?).into(),
            GetDebugInfo {} => debugging::debug_info(self.first.traced(basis)?),
            WatchAnalysis { step, playing, motion } => self.watch(basis, step, playing, motion)?,
            DebugRun { subject, shows_code, playing, motion } => self.debug(basis, query::DebugRun { subject, shows_code, playing, motion })?,
            GetCost { step } => cost::report(self.first.traced(basis)?, step)?,
            GetScores {} => cost::scores(self.first.traced(basis)?),
            GetFates { step } => fates::fates(self.first.traced(basis)?, step),
            GetSourceMap {} => fates::source_map(self.first.traced(basis)?),
            AskSpirvVal { step } => findings::second_opinion(self.first.traced(basis)?, step)?,
            MakeTimeline {} => self.other_timeline(basis)?.and_then(|it| it.1.clone()),
            ExportGraph { export } => self.views(basis)?.export_graph(export),
            GetOperands { step, inst } => insight::operands(self.views(basis)?, step, inst),
            GetUses { step, name } => insight::uses(self.views(basis)?, step, &name),
            Inspect { step, inst } => self.inspect(basis, step, inst)?,
            Find { listing, sought } => self.find(basis, listing, &sought)?,
            WriteReport { report } => self.report(basis, &report),
            PrepareChecks {} => _ = self.first.traced(basis)?,
            Check { step, aspect } => findings::check(self.first.traced(basis)?, self.checks.get(&basis.job.number, StepChecks::default), step, aspect),
            CheckComparison {} => self.with_pinned(basis, PinnedRun::check)??,
            DrawComparison { inputs } => self.with_pinned(basis, |pinned, run, step| pinned.draw(run, step, inputs.as_deref()))??,
            GetPreview { inputs } => self.preview(basis, inputs)?.ok_or("it has no picture")?,
            Execute { step, rewrite, inputs, search } => execution::execute(self.first.traced(basis)?, step, rewrite, inputs.as_deref(), &search),
            Reduce { goal, passes, known, .. } => self.reduce(basis, goal, passes, known)?,
        }
    }
}

impl FullEngine {
    fn preview(&mut self, basis: &Basis, inputs: Option<String>) -> Result<Option<Pictures>> {
        let run = self.first.traced(basis)?;
        let key = (run.input.words.clone(), inputs);
        Ok(self.preview.get(&key, || pictures::preview(run, key.1.as_deref())).clone())
    }

    fn views(&mut self, basis: &Basis) -> Result<&mut Views> {
        if basis.timeline.number == 0 {
            return Ok(&mut self.first.traced(basis)?.views);
        }
        Ok(&mut self.other_timeline(basis)?.ok_or("the query needs a timeline")?.0)
    }

    /// Gives nothing for the pipeline's own.
    fn other_timeline(
        &mut self,
        basis: &Basis,
    ) -> Result<Option<&mut (Views, Option<Comparison>)>> {
        let Some(kind) = basis.timeline.value.as_deref() else { return Ok(None) };
        let (clock, run) = (self.first.clock, self.first.traced(basis)?);
        let make = || match *kind {
            TimelineKind::Rewrite { pass, rewrite } => {
                let (traced, _) = sources::trace_either(&run.input, &run.config, || 0.0)?;
                let traced = traced.only_rewrite(&run.config.pipeline, pass, rewrite);
                Ok((Views::new(traced.timeline, None), None))
            }
            TimelineKind::Comparison(ref pinned, step) => {
                let key = (basis.job.number, pinned.clone());
                self.pinned.try_get(&key, || PinnedRun::new(run, pinned, clock))?.compare(run, step)
            }
            TimelineKind::Reduction(ref replay) => {
                Ok((reduction::replay(replay, &run.input.names)?, None))
            }
        };
        self.timeline.try_get(&(basis.job.number, basis.timeline.number), make).map(Some)
    }
}
