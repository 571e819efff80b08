//! The module after each pass of a pipeline, with the reasons for every change.
//!
//! A pass costs only the blocks that it changed: the rest are shared with the snapshot before.
//! Nothing is printed until a view asks for it.

mod lineage;
mod naming;
mod reading;
mod reasons;
mod rewrites;
mod snapshot;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use spvlab_grammar::Raw;
use spvlab_input::Input;
use spvlab_ir::{Inst, Module, Trace};
use spvlab_text::{Line, Names, Printer};

use self::lineage::Lineage;
use self::naming::Naming;
pub use self::naming::names_for;
pub use self::reasons::quote;
pub(crate) use self::snapshot::inst_of;
pub use self::snapshot::{Chunk, ModuleSize, Position, Snapshot, handle};
use crate::Step;

pub struct Timeline {
    /// The input, and then one for each pass.
    snapshots: Vec<Arc<Snapshot>>,
    traces: Vec<Trace>,
    /// For each pass, the words of the instructions without a result that its reasons name.
    quoted: Vec<FxHashMap<Inst, Vec<u32>>>,
    /// The newest chunk of each block, with the revision that it was made from.
    chunks: Vec<Option<(u32, Arc<Chunk>)>>,
    /// One for each numbering of the ids so far.
    namings: Vec<Naming>,
    pub(crate) lineage: Lineage,
    /// After each run of spirv-opt's passes, the index of the next pass and the module that it gets.
    pub(crate) restarts: Vec<(usize, Module)>,
    /// Whether another tool made its steps, which then have no reasons and no rewrites.
    pub(crate) is_foreign: bool,
    /// A log states no versions, so a change from one guess to another is no change.
    pub(crate) guesses_versions: bool,
}

impl Timeline {
    pub fn new(input: &Module, names: &Names) -> Timeline {
        let mut timeline = Timeline {
            snapshots: Vec::new(),
            traces: Vec::new(),
            quoted: Vec::new(),
            chunks: Vec::new(),
            namings: vec![Naming::new(names.clone())],
            lineage: Lineage::new(input),
            restarts: Vec::new(),
            is_foreign: false,
            guesses_versions: false,
        };
        let snapshot = timeline.snapshot(input);
        timeline.snapshots.push(snapshot);
        timeline
    }

    /// Adds a pass, given the module after it and what a tracing editor recorded of it.
    pub fn record(&mut self, module: &Module, trace: Trace) {
        if trace.changes.is_empty() {
            return self.record_idle();
        }
        self.lineage.record(self.traces.len(), module, &trace);
        let numbering = self.follow_numbering(module);
        self.namings[numbering].name_creations(module, &trace, &self.lineage);
        self.push(module, trace);
    }

    fn push(&mut self, module: &Module, trace: Trace) {
        let snapshot = self.snapshot(module);
        // A pass may undo its own changes.
        if snapshot.chunks == self.after(Step::Output).chunks {
            return self.record_idle();
        }
        self.snapshots.push(snapshot);
        let mut quoted = FxHashMap::<Inst, Vec<u32>>::default();
        for inst in trace.rewrites.iter().flat_map(|rewrite| rewrite.why.about) {
            if inst != Inst::NONE && module.id(inst) == 0 && !quoted.contains_key(&inst) {
                module.encode(inst, quoted.entry(inst).or_default());
            }
        }
        self.quoted.push(quoted);
        self.traces.push(trace);
    }

    /// Adds a step without reasons, whose module has the handles of the one before but its own blocks.
    pub(crate) fn record_successor(&mut self, module: &Module) {
        self.chunks.clear();
        self.lineage.record(self.traces.len(), module, &Trace::default());
        self.push(module, Trace::default());
    }

    /// Adds a pass that changed nothing, or did not run.
    pub fn record_idle(&mut self) {
        self.snapshots.push(self.after(Step::Output).clone());
        self.quoted.push(FxHashMap::default());
        self.traces.push(Trace::default());
    }

    /// Adds a step that another tool made, which has no reasons. `handles` has one for each
    /// instruction of `module`, in the order in which they were loaded.
    pub(crate) fn record_foreign(&mut self, module: &Module, handles: &[Inst], names: Names) {
        let numbering = self.add_naming(Naming::new(names), module);
        let mut snapshot = Snapshot::empty(module.header(), numbering);
        for block in module.all_blocks() {
            snapshot.push(Arc::new(Chunk::new(module, block).adopted(numbering, handles)));
        }
        self.record_idle();
        self.snapshots[self.traces.len()] = Arc::new(snapshot);
    }

    /// Gives its index.
    fn add_naming(&mut self, mut naming: Naming, module: &Module) -> usize {
        // Words that were loaded decode.
        let _ = naming.printer.observe_module(&module.to_words());
        self.namings.push(naming);
        self.namings.len() - 1
    }

    /// Gives the index of the naming that fits the module's numbers.
    fn follow_numbering(&mut self, module: &Module) -> usize {
        let numbering = module.numbering() as usize;
        while self.namings.len() <= numbering {
            let latest = &self.namings[self.namings.len() - 1];
            self.add_naming(latest.renumbered(&self.namings[0], module), module);
        }
        numbering
    }

    fn snapshot(&mut self, module: &Module) -> Arc<Snapshot> {
        let numbering = self.follow_numbering(module);
        let naming = &mut self.namings[numbering];
        let mut snapshot = Snapshot::empty(module.header(), numbering);
        for block in module.all_blocks() {
            if self.chunks.len() <= block.index() {
                self.chunks.resize(block.index() + 1, None);
            }
            let newest = &mut self.chunks[block.index()];
            newest.take_if(|(revision, _)| *revision != module.revision(block));
            let (_, chunk) = newest.get_or_insert_with(|| {
                let chunk = Chunk::new(module, block);
                naming.observe(&chunk);
                (module.revision(block), Arc::new(chunk))
            });
            snapshot.push(chunk.clone());
        }
        naming.catch_up(module);
        Arc::new(snapshot)
    }

    /// The passes that a step covers. A pass that the timeline lacks covers none.
    pub fn passes(&self, step: Step) -> Range<usize> {
        let count = self.traces.len();
        match step {
            Step::Input => 0..0,
            Step::Pass(index) if index < count => index..index + 1,
            Step::Pass(_) => count..count,
            Step::Output => 0..count,
        }
    }

    pub fn before(&self, step: Step) -> &Arc<Snapshot> {
        &self.snapshots[self.passes(step).start]
    }

    pub fn after(&self, step: Step) -> &Arc<Snapshot> {
        &self.snapshots[self.passes(step).end]
    }

    /// The module after a step, with its names, as if it had been read from a file.
    pub fn to_input(&self, step: Step) -> Input {
        let snapshot = self.after(step);
        Input { words: snapshot.to_words(), names: self.names(snapshot).clone(), source: None }
    }

    /// Above the handle of every instruction that has a [history](Timeline::history).
    pub fn handle_bound(&self) -> crate::Handle {
        self.lineage.bound as crate::Handle
    }

    pub fn is_foreign(&self) -> bool {
        self.is_foreign
    }

    pub fn trace(&self, pass: usize) -> &Trace {
        &self.traces[pass]
    }

    /// Whether a pass left the module other than it found it.
    pub fn changed(&self, pass: usize) -> bool {
        let (before, after) = (&self.snapshots[pass], &self.snapshots[pass + 1]);
        !Arc::ptr_eq(before, after)
    }

    /// Knows the name of every id in a snapshot.
    pub fn printer(&self, snapshot: &Snapshot) -> &Printer {
        &self.namings[snapshot.numbering].printer
    }

    /// The user's names and those of phis, clones and members, under a snapshot's numbers.
    pub fn names(&self, snapshot: &Snapshot) -> &Names {
        self.namings[snapshot.numbering].names()
    }

    /// The name of the block or function that a chunk begins.
    pub fn name_of(&self, chunk: &Chunk) -> String {
        self.namings[chunk.numbering].printer.name(chunk.label_id())
    }

    /// Every instruction of a snapshot, printed.
    pub fn lines(&self, snapshot: &Snapshot) -> impl Iterator<Item = (crate::Handle, Line)> {
        snapshot.rows().map(|(inst, at)| {
            let ((chunk, row), mut line) = (snapshot.row(at), Line::default());
            self.print(chunk, row, &mut line);
            (handle(inst), line)
        })
    }

    pub fn print(&self, chunk: &Chunk, row: usize, line: &mut Line) {
        print(&self.namings[chunk.numbering].printer, chunk.words(row), line);
    }
}

fn print(printer: &Printer, words: &[u32], line: &mut Line) {
    // Only a faulty pass makes words that don't decode. They are shown as the complaint.
    if let Err(error) = Raw::read(words, 0).and_then(|raw| printer.print(&raw, line)) {
        line.text = format!("; {error}");
        let (class, range) = (spvlab_text::TokenClass::String, 0..line.text.len());
        line.tokens = vec![spvlab_text::Token { class, range, id: None }];
    }
}
