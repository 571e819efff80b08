//! A module as it stood at one time, in chunks that later snapshots share.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spvlab_grammar::{BinaryError, Header, Raw, Version};
use spvlab_ir::{Block, BlockKind, Inst, Module, Op, Section};

use crate::Handle;

pub struct Snapshot {
    pub(crate) header: Header,
    pub(crate) numbering: usize,
    pub chunks: Vec<Arc<Chunk>>,
    /// Indices into `chunks`.
    functions: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModuleSize {
    pub instructions: usize,
    pub bytes: usize,
}

/// The instructions of one block. It is never changed, only replaced.
#[derive(PartialEq, Eq)]
#[expect(clippy::len_without_is_empty)]
pub struct Chunk {
    pub kind: BlockKind,
    pub numbering: usize,
    /// Each instruction, and where its words start.
    rows: Vec<(Inst, u32)>,
    words: Vec<u32>,
    /// For each row, whether it only serves a debugger. Empty if none does.
    is_debug: Vec<bool>,
}

/// Where a snapshot has an instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub chunk: u32,
    pub row: u32,
}

impl Snapshot {
    pub(super) fn empty(header: Header, numbering: usize) -> Snapshot {
        Snapshot { header, numbering, chunks: Vec::new(), functions: Vec::new() }
    }

    pub(super) fn push(&mut self, chunk: Arc<Chunk>) {
        let index = self.chunks.len();
        match (chunk.kind, self.functions.last_mut()) {
            (BlockKind::FunctionHead, _) => self.functions.push(index..index + 1),
            (BlockKind::Basic | BlockKind::FunctionEnd, Some(chunks)) => chunks.end = index + 1,
            _ => {}
        }
        self.chunks.push(chunk);
    }

    /// The module's binary.
    pub fn to_words(&self) -> Vec<u32> {
        let mut words = self.header.to_words().to_vec();
        self.chunks.iter().for_each(|chunk| words.extend(&chunk.words));
        words
    }

    /// The module, loaded afresh. Its handles are the ordinals of [`Snapshot::insts`].
    pub fn to_module(&self) -> Result<Module, BinaryError> {
        Module::from_words(&self.to_words())
    }

    /// Whether it has line markers, the instructions of a debug set, or the text of its source.
    pub fn has_debug_code(&self) -> bool {
        let is_text = |raw: Raw| raw.opcode == Op::Source as u16 && raw.operands.len() > 3;
        let has_text = |it: &Chunk| {
            it.kind == BlockKind::Section(Section::Sources)
                && (0..it.len()).filter_map(|row| it.raw(row)).any(is_text)
        };
        self.chunks.iter().any(|chunk| !chunk.is_debug.is_empty() || has_text(chunk))
    }

    pub fn version(&self) -> Version {
        self.header.version
    }

    pub fn size(&self) -> ModuleSize {
        let words: usize = self.chunks.iter().map(|chunk| chunk.words.len()).sum();
        let instructions = self.chunks.iter().map(|chunk| chunk.len()).sum();
        ModuleSize { instructions, bytes: 4 * (Header::WORDS + words) }
    }

    /// Every instruction, in the order of the binary.
    pub fn insts(&self) -> impl Iterator<Item = Inst> {
        self.rows().map(|(inst, _)| inst)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = (Inst, Position)> {
        (0..).zip(&self.chunks).flat_map(|(chunk, contents)| {
            (0..).zip(&contents.rows).map(move |(row, &(inst, _))| (inst, Position { chunk, row }))
        })
    }

    pub(crate) fn words(&self, at: Position) -> &[u32] {
        self.chunks[at.chunk as usize].words(at.row as usize)
    }

    pub(crate) fn raw(&self, at: Position) -> Option<Raw<'_>> {
        self.chunks[at.chunk as usize].raw(at.row as usize)
    }

    pub(crate) fn find(&self, inst: Inst) -> Option<Position> {
        self.rows().find(|row| row.0 == inst).map(|row| row.1)
    }

    /// The chunk of a position, and the row in it.
    pub fn row(&self, at: Position) -> (&Chunk, usize) {
        (&self.chunks[at.chunk as usize], at.row as usize)
    }

    /// The chunks of each function, from its head to its end.
    pub fn functions(&self) -> impl Iterator<Item = &[Arc<Chunk>]> {
        self.functions.iter().map(|function| &self.chunks[function.clone()])
    }

    /// The head of the function that has this position.
    pub(crate) fn function_at(&self, at: Position) -> Option<&Chunk> {
        let chunk = at.chunk as usize;
        let function = self.functions.get(self.functions.partition_point(|it| it.end <= chunk))?;
        function.contains(&chunk).then(|| &*self.chunks[function.start])
    }
}

impl Chunk {
    pub fn new(module: &Module, block: Block) -> Chunk {
        // Most of a timeline's memory is here, so none is left spare.
        let add = |(rows, words), inst| (rows + 1, words + module.word_count(inst));
        let (rows, words) = module.insts(block).fold((0, 0), add);
        let (mut rows, mut words) = (Vec::with_capacity(rows), Vec::with_capacity(words));
        for inst in module.insts(block) {
            rows.push((inst, words.len() as u32));
            module.encode(inst, &mut words);
        }
        let serves_debugger = |inst| {
            let is_source = Section::of(module.op(inst)) == Section::Sources;
            module.is_debug(inst) || is_source || module.op(inst) == Op::ModuleProcessed
        };
        let mut is_debug = Vec::new();
        if module.has_debug_code() {
            is_debug.extend(module.insts(block).map(serves_debugger));
        }
        // So a block is equal to itself after a pass that takes the last of such code elsewhere.
        is_debug.truncate(if is_debug.contains(&true) { rows.len() } else { 0 });
        let (kind, numbering) = (module.kind(block), module.numbering() as usize);
        Chunk { kind, numbering, rows, words, is_debug }
    }

    /// The same words under other handles, which are given by ordinal.
    pub fn adopted(mut self, numbering: usize, handles: &[Inst]) -> Chunk {
        self.rows.iter_mut().for_each(|(inst, _)| *inst = handles[inst.ordinal()]);
        Chunk { numbering, ..self }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_debug(&self, row: usize) -> bool {
        self.is_debug.get(row) == Some(&true)
    }

    pub fn inst(&self, row: usize) -> Inst {
        self.rows[row].0
    }

    pub fn handles(&self) -> impl Iterator<Item = Handle> {
        self.rows.iter().map(|&(inst, _)| handle(inst))
    }

    pub fn words(&self, row: usize) -> &[u32] {
        let end = self.rows.get(row + 1).map_or(self.words.len(), |&(_, start)| start as usize);
        &self.words[self.rows[row].1 as usize..end]
    }

    pub fn raw(&self, row: usize) -> Option<Raw<'_>> {
        Raw::read(self.words(row), 0).ok()
    }

    /// The label of a basic block, or the `OpFunction` of a function's head.
    pub fn label(&self) -> Handle {
        handle(self.leader().0)
    }

    pub fn label_id(&self) -> u32 {
        self.leader().1
    }

    fn leader(&self) -> (Inst, u32) {
        let defines = |row| Some((self.inst(row), self.raw(row)?.result)).filter(|it| it.1 != 0);
        (0..self.len()).find_map(defines).unwrap_or_default()
    }
}

pub fn handle(inst: Inst) -> Handle {
    inst.index() as Handle
}

pub(crate) fn inst_of(handle: Handle) -> Inst {
    handle.checked_sub(1).map_or(Inst::NONE, |ordinal| Inst::from_ordinal(ordinal as usize))
}
