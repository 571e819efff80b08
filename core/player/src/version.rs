//! One of a timeline's modules, in the words and the handles of that timeline.

use std::ops::Range;
use std::sync::Arc;

use spvlab_graph::{InstMark, Marks, Tone};
use spvlab_ir::{BlockKind, Inst, InstMap, Module};
use spvlab_timeline::{Handle, Snapshot, Timeline, handle, quote};

/// Of a larger module, only so many instructions around the step have marks.
pub const MAX_MARKED: usize = 3000;

pub struct Version {
    pub module: Module,
    pub snapshot: Arc<Snapshot>,
    /// By ordinal. Empty if the module has the timeline's own handles.
    handles: Vec<Handle>,
    /// Each instruction's place in the binary, from 1.
    places: InstMap<usize>,
}

impl Version {
    pub fn loaded(snapshot: &Arc<Snapshot>) -> Result<Version, String> {
        let module = snapshot.to_module().map_err(|error| error.to_string())?;
        let handles = snapshot.insts().map(handle).collect();
        Ok(Version { handles, ..Version::of(module, snapshot) })
    }

    /// `module` has the snapshot's handles.
    pub fn of(module: Module, snapshot: &Arc<Snapshot>) -> Version {
        let mut places = InstMap::new(&module);
        module.all_insts().zip(1..).for_each(|(inst, place)| places[inst] = place);
        Version { module, snapshot: snapshot.clone(), handles: Vec::new(), places }
    }

    pub fn handle(&self, inst: Inst) -> Handle {
        self.handles.get(inst.ordinal()).copied().unwrap_or(handle(inst))
    }

    pub fn has(&self, inst: Inst) -> bool {
        self.places[inst] != 0
    }

    pub fn is_in_block(&self, inst: Inst) -> bool {
        self.has(inst) && self.module.kind(self.module.block_of(inst)) == BlockKind::Basic
    }

    pub fn label_of(&self, inst: Inst) -> Inst {
        self.module.label(self.module.block_of(inst))
    }

    /// The `OpFunction` around an instruction.
    pub fn function_of(&self, inst: Inst) -> Option<Inst> {
        self.module.func_of(inst).map(|func| self.module.def(func))
    }

    /// Such as `%sum`, without backticks.
    pub fn name(&self, timeline: &Timeline, inst: Inst) -> String {
        timeline.printer(&self.snapshot).name(self.module.id(inst))
    }

    /// Its whole line, in backticks.
    pub fn quote(&self, timeline: &Timeline, inst: Inst) -> String {
        let mut words = Vec::new();
        self.module.encode(inst, &mut words);
        quote(timeline.printer(&self.snapshot), &words)
    }

    /// By its name or, if it has none, by its line. Either is in backticks.
    pub fn mention(&self, timeline: &Timeline, inst: Inst) -> String {
        match self.module.id(inst) {
            0 => self.quote(timeline, inst),
            _ => format!("`{}`", self.name(timeline, inst)),
        }
    }

    /// The `count` places around an instruction.
    pub fn window(&self, middle: Inst, count: usize) -> Range<usize> {
        let latest_start = (self.module.inst_count() + 1).saturating_sub(count);
        let start = self.places[middle].saturating_sub(count / 2).min(latest_start).max(1);
        start..start.saturating_add(count)
    }

    pub fn is_within(&self, window: &Range<usize>, inst: Inst) -> bool {
        window.contains(&self.places[inst])
    }

    /// Edges are given by their labels.
    pub fn marks(
        &self,
        insts: impl IntoIterator<Item = (Inst, (Tone, String))>,
        edges: impl IntoIterator<Item = ([Inst; 2], Tone)>,
        current: Inst,
    ) -> Marks {
        let mark = |(inst, (tone, text))| InstMark { inst: self.handle(inst), text, tone };
        let edge = |(ends, tone): ([Inst; 2], Tone)| (ends.map(|it| self.handle(it)), tone);
        let current = self.is_in_block(current).then(|| [current, self.label_of(current)]);
        let mut marks = Marks {
            insts: insts.into_iter().map(mark).collect(),
            edges: edges.into_iter().map(edge).collect(),
            current: current.into_iter().flatten().map(|it| self.handle(it)).collect(),
        };
        marks.insts.sort_unstable_by_key(|mark| mark.inst);
        marks.edges.sort_unstable();
        marks
    }
}
