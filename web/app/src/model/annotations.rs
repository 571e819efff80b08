//! What annotates the selected step: its cost, a picture, and the bands and fates of the source's lines.

use std::collections::BTreeMap;

use spvlab_protocol::query::{GetCost, GetFates, GetPreview, GetSourceMap};
use spvlab_protocol::{FateKind, Handle, SourcePlace, Step, Tab, View};

use super::{Model, Run};
use crate::ports::LineNote;

/// A larger module's cost waits until its view is opened.
const MAX_ANNOTATED_INSTRUCTIONS: usize = 20_000;
const BANDS: usize = 6;

impl Model {
    /// Whether the module has lines in something other than assembly.
    pub fn has_source(&self) -> bool {
        self.session.language.is_some() || !self.embedded_sources().is_empty()
    }

    pub fn shows_code(&self) -> bool {
        // An analysis goes by instructions, which code would fold together.
        let view = &self.session.view;
        view.tab != Tab::WATCH && view.shows_code.unwrap_or(self.has_source())
    }

    pub(super) fn fetch_annotations(&mut self) {
        let step = self.session.view.step;
        let is_small = self.is_annotated();
        let wants_cost = is_small || self.own_run().is_some() && self.session.view.tab == Tab::COST;
        let last = self.cost.take().filter(|_| wants_cost);
        self.cost = wants_cost.then(|| self.want(&GetCost { step })).flatten().or(last);

        let has_lines = is_small && self.has_source();
        let (mut fates, mut map) = (self.fates.take(), self.source_map.take());
        self.refresh(&mut fates, has_lines.then_some(GetFates { step }));
        self.refresh(&mut map, (has_lines && !self.is_comparing()).then_some(GetSourceMap {}));
        (self.fates, self.source_map) = (fates, map);
    }

    /// Comes after the checks, which a heavy shader's picture must not hold up.
    pub fn fetch_preview(&mut self) {
        let View { step, tab, inputs, .. } = &self.session.view;
        let has_room = !matches!(step, Step::Pass(_)) && [Tab::DIFF, Tab::LISTING].contains(tab);
        let query =
            (has_room && self.is_annotated()).then(|| GetPreview { inputs: inputs.clone() });
        let mut preview = self.preview.take();
        self.refresh(&mut preview, query);
        self.preview = preview;
    }

    /// Not one of the last document, or one that a reduction hides.
    fn own_run(&self) -> Option<&Run> {
        self.run().filter(|_| !self.build.is_new_document && !self.is_replaying())
    }

    fn is_annotated(&self) -> bool {
        self.own_run()
            .is_some_and(|run| run.summary.input.instructions <= MAX_ANNOTATED_INSTRUCTIONS)
    }

    pub fn is_estimating(&self) -> bool {
        self.cost.is_some() && self.get(&GetCost { step: self.session.view.step }).is_none()
    }

    /// Without its indentation. Empty if the text on screen has not been run.
    pub fn source_line(&self, SourcePlace { file, line }: SourcePlace) -> &str {
        let text = self.other_file(file).map_or(&self.session.source, |it| &it.text);
        let line = text.lines().nth(line.saturating_sub(1)).filter(|_| !self.is_stale());
        let line = line.unwrap_or_default().trim();
        &line[..line.floor_char_boundary(200)]
    }

    /// For the file on screen, in the order of its lines.
    pub fn line_notes(&self) -> Vec<LineNote> {
        let mut notes = BTreeMap::<usize, LineNote>::new();
        let tab = self.shown_tab();
        let report = self
            .cost
            .iter()
            .flatten()
            .filter(|_| self.has_source() || self.session.view.tab == Tab::COST);
        for cost in report.flat_map(|it| &it.lines).filter(|it| it.place.file == tab) {
            let note = notes.entry(cost.place.line).or_default();
            (note.heat, note.percent) = (cost.heat.into(), cost.percent as u32);
            note.band = self.has_source().then(|| band(cost.place));
        }
        for fate in self.fates.iter().flat_map(|it| it.iter()).filter(|it| it.place.file == tab) {
            let word = match fate.kind {
                FateKind::Simplified => "simplified",
                FateKind::Folded => "folded",
                FateKind::Removed => "removed",
                FateKind::Moved => "moved",
            };
            notes.entry(fate.place.line).or_default().fate =
                Some((word.into(), fate.pass, self.pass_name(fate.pass).into()));
        }
        notes.into_iter().map(|(line, note)| LineNote { line, ..note }).collect()
    }
}

/// The colour that an instruction shares with its line.
pub fn band_of(map: &[Option<SourcePlace>], inst: Handle) -> Option<u32> {
    map.get(inst as usize)?.map(band)
}

fn band(place: SourcePlace) -> u32 {
    ((place.line + place.file) % BANDS) as u32
}
