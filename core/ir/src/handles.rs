//! Typed indices into a module, and side tables over them.

use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};

/// An instruction, and the value, type or label that it defines. Never reused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Inst(pub(crate) u32);

impl Inst {
    /// No instruction. It reads as an `OpNop` without operands or type.
    pub const NONE: Inst = Inst(0);

    /// The instruction that was loaded from this position in the binary, counting from 0.
    pub fn from_ordinal(ordinal: usize) -> Inst {
        Inst(ordinal as u32 + 1)
    }

    /// The position in the loaded binary. It is past the end for instructions made since.
    pub fn ordinal(self) -> usize {
        self.index().wrapping_sub(1)
    }

    /// A small number for indexing tables, below [`Module::inst_bound`](crate::Module::inst_bound).
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn some(self) -> Option<Inst> {
        (self != Inst::NONE).then_some(self)
    }
}

/// A run of instructions: a basic block or, so that every instruction has a home, a section of
/// the module or the head or end of a function. Never reused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block {
    pub(crate) index: u32,
    /// Dense within the function, which keeps a [`BlockMap`] as small as the function.
    pub(crate) slot: u32,
}

impl Block {
    pub(crate) const NONE: Block = Block { index: 0, slot: 0 };

    /// A small number, unique in the module.
    pub fn index(self) -> usize {
        self.index as usize
    }

    pub(crate) fn some(self) -> Option<Block> {
        (self.index != 0).then_some(self)
    }
}

/// A function. Never reused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Func(pub(crate) u32);

impl Func {
    /// A small number, below [`Module::func_bound`](crate::Module::func_bound).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A value for every instruction, including those yet to be made. It grows to the size of the
/// module, so make one for a pass and not for each function.
#[derive(Clone, Debug, Default)]
pub struct InstMap<T> {
    values: Vec<T>,
    absent: T,
}

impl<T: Clone + Default> InstMap<T> {
    pub fn new(module: &crate::Module) -> Self {
        InstMap { values: vec![T::default(); module.inst_bound()], absent: T::default() }
    }

    #[cold]
    fn grow_to_hold(&mut self, inst: Inst) {
        self.values.resize(inst.index() + inst.index() / 4 + 1, T::default());
    }
}

impl<T> Index<Inst> for InstMap<T> {
    type Output = T;

    fn index(&self, inst: Inst) -> &T {
        self.values.get(inst.index()).unwrap_or(&self.absent)
    }
}

impl<T: Clone + Default> IndexMut<Inst> for InstMap<T> {
    fn index_mut(&mut self, inst: Inst) -> &mut T {
        if inst.index() >= self.values.len() {
            self.grow_to_hold(inst);
        }
        &mut self.values[inst.index()]
    }
}

/// A value for every block of one function, including those yet to be made.
#[derive(Clone, Debug, Default)]
pub struct BlockMap<T> {
    values: Vec<T>,
    absent: T,
}

impl<T: Clone + Default> BlockMap<T> {
    pub fn new(module: &crate::Module, func: Func) -> Self {
        let slots = module.funcs[func.index()].slots as usize;
        BlockMap { values: vec![T::default(); slots], absent: T::default() }
    }

    #[cold]
    fn grow_to_hold(&mut self, slot: usize) {
        self.values.resize(slot + 1, T::default());
    }
}

impl<T> Index<Block> for BlockMap<T> {
    type Output = T;

    fn index(&self, block: Block) -> &T {
        self.values.get(block.slot as usize).unwrap_or(&self.absent)
    }
}

impl<T: Clone + Default> IndexMut<Block> for BlockMap<T> {
    fn index_mut(&mut self, block: Block) -> &mut T {
        let slot = block.slot as usize;
        if slot >= self.values.len() {
            self.grow_to_hold(slot);
        }
        &mut self.values[slot]
    }
}
