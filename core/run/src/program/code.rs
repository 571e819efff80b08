//! The instructions of a lowered program.

use std::ops::Range;

use spvlab_eval::{Lanewise, Scalar};
use spvlab_ir::Inst;
use spvlab_ir::spirv::GroupOperation;

use super::{Barrier, Fence, Leaves, MatrixLayout, MemoryOperands, Sharing, Watch};
use crate::compute::{Compute, Register, Slot};
use crate::world::ReadAs;

/// An index into the program's edges.
pub type EdgeId = u32;

pub enum Instruction {
    Compute(Compute),
    Variable(RegisterVariable),
    Load {
        result: Register,
        pointer: Slot,
        access: Addressing,
    },
    Store {
        value: Register,
        pointer: Slot,
        access: Addressing,
    },
    Chain {
        result: Slot,
        base: Slot,
        steps: Box<[ChainStep]>,
    },
    /// Makes a pointer to a texel of a storage image.
    Texel {
        result: Slot,
        image: Slot,
        coordinate: Register,
        sample: Option<Slot>,
    },
    ArrayLength {
        result: Slot,
        pointer: Slot,
        offset: u32,
        stride: u32,
    },
    SamePointer {
        result: Slot,
        pointers: [Slot; 2],
        expected: bool,
    },
    PointerDistance {
        result: Slot,
        pointers: [Slot; 2],
        stride: u32,
        width: u8,
    },
    /// Pairs an image with a sampler, or with none.
    Combine {
        result: Slot,
        image: Slot,
        sampler: Option<Slot>,
    },
    /// The bits of a NaN vary, so a comparison must not see them.
    HideNan {
        value: Register,
        width: u8,
    },
    /// Makes a value defined. A comparison skips it, since each module may pick other bits.
    Freeze(Register),
    Opaque(Box<Opaque>),
    Collective(Box<Collective>),
    Barrier(Barrier),
    Fence(Fence),
    Watch(Box<Watch>),
    /// An index into the notes of a program that is recorded.
    Note(u32),
    /// Hands the outputs over, as a vertex or a reported hit.
    Emit(Outputs),
    Demote,
    IsHelper {
        result: Slot,
    },
    Assume {
        condition: Slot,
    },
    Call {
        callee: Callee,
        arguments: Box<[Register]>,
        result: Register,
    },
    /// Begins an iteration of the loop whose code ends at `end`.
    Loop {
        end: u32,
    },
    Jump(EdgeId),
    Branch {
        condition: Slot,
        edges: [EdgeId; 2],
    },
    /// The cases are sorted.
    Switch {
        selector: Slot,
        cases: Box<[(u64, EdgeId)]>,
        default: EdgeId,
    },
    Return(Register),
    /// Ends the invocation.
    Exit,
    Unreachable,
}

/// What becomes of the output variables once they are handed over.
#[derive(Clone, Copy, PartialEq)]
pub enum Outputs {
    Kept,
    Cleared,
}

/// A variable that lives in registers.
pub struct RegisterVariable {
    pub pointer: Slot,
    pub storage: Register,
    pub initializer: Option<Register>,
}

pub enum Callee {
    Direct(usize),
    /// Holds one more than the function's index, so that null is no function.
    Pointer(Slot),
}

pub struct Function {
    pub parameters: Vec<Register>,
    pub entry: EdgeId,
    pub code: Range<usize>,
}

#[derive(Default)]
pub struct BasicBlock {
    /// The label's number, for messages.
    pub id: u32,
    pub label: Inst,
    pub start: u32,
    /// How many of the module's instructions it stands for.
    pub instructions: u32,
    /// What it takes from the budget of steps. Large values cost more.
    pub steps: u32,
    /// Whether a path of branches leads here, and may go on without undefined behaviour.
    pub is_reachable: bool,
    /// Whether every such path takes a branch against its constant condition.
    pub is_dead: bool,
}

pub struct Edge {
    pub block: u32,
    /// The target's phis, each with its value.
    pub moves: Box<[(Slot, Register)]>,
}

/// How a storage class is addressed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    /// Variables among the registers, addressed by cell.
    Cells,
    /// Regions of the world, addressed by byte.
    Bytes,
    /// Descriptors, addressed by element.
    Descriptors,
}

/// How a load or a store finds its scalars, by the [`Space`] of its pointer.
pub enum Addressing {
    Cells,
    /// Cells that invocations may share, in an instrumented program.
    SharedCells(Sharing),
    Bytes(ByteAccess),
    Descriptors(Leaves),
}

pub struct ByteAccess {
    pub leaves: Leaves,
    pub sharing: Sharing,
    pub operands: MemoryOperands,
    pub read_as: ReadAs,
}

/// One step of an access chain.
pub enum ChainStep {
    Member { offset: u32, matrix: MatrixLayout },
    Index { index: Slot, width: u8, count: Option<u32>, stride: Stride },
}

#[derive(Clone, Copy)]
pub enum Stride {
    Fixed(u32),
    /// The element index of `OpPtrAccessChain`, which may be negative.
    Element(u32),
    /// The sizes of a scalar and of a column that has no stride of its own.
    Column {
        scalar: u32,
        natural: u32,
    },
    Component {
        scalar: u32,
    },
    /// Selects among an array of buffers.
    Descriptor(u32),
}

/// An instruction that is not modelled. Its result is an arbitrary function of what it depends on.
pub struct Opaque {
    pub name: &'static str,
    /// Stands for the opcode and the literals.
    pub key: u64,
    pub role: Role,
    pub sampling: Sampling,
    /// Whether it reads texels that a store before the last barrier may have changed.
    pub follows_barriers: bool,
    /// Whether it runs other shaders, as tracing a ray does.
    pub calls_shaders: bool,
    pub operands: Box<[OpaqueOperand]>,
    pub result: Register,
    pub leaves: Leaves,
}

/// How an instruction reads a texture. Only a picture's scene goes by it.
#[derive(Clone, Copy, Default)]
pub struct Sampling {
    /// The coordinates within one layer.
    pub axes: u8,
    pub is_cube: bool,
    /// Whether its coordinates count texels.
    pub is_fetch: bool,
    pub is_projective: bool,
    pub is_sparse: bool,
    pub compares: bool,
    pub gathers: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Function,
    /// The operands begin with an image and a coordinate.
    Texture,
    /// Gives positive sizes.
    ImageSize,
    /// Is recorded in order, and overwrites the variables that it is given.
    Effect,
    /// Is recorded, and ends the invocation.
    LastEffect,
}

pub struct OpaqueOperand {
    pub register: Register,
    /// Stands for what it means to the instruction: its position, or its kind of image operand.
    pub key: u64,
    /// Whether the register points to a variable in cells, which the leaves then describe.
    pub is_variable: bool,
    pub leaves: Leaves,
}

/// An operation among the invocations of a subgroup that reach it together.
pub struct Collective {
    pub kind: CollectiveKind,
    pub result: Register,
    pub value: Register,
    /// The lane, mask, distance or direction that some operations take.
    pub selector: Option<Slot>,
}

pub enum CollectiveKind {
    Elect,
    Ballot,
    AllEqual(Scalar),
    /// Reads the value of another invocation.
    Shuffle(Shuffle),
    /// Folds the values of each cluster.
    Fold {
        function: Lanewise,
        identity: u64,
        operation: GroupOperation,
        cluster: u32,
    },
    /// Asks about a ballot.
    Bits(BallotQuery),
    Derivative {
        axes: Axes,
        /// Without one, the device chooses.
        detail: Option<Detail>,
        width: u8,
    },
    /// Leaves the result defined only if the whole quad is here.
    NeedsQuad,
}

#[derive(Clone, Copy)]
pub enum Axes {
    X,
    Y,
    /// The sum of both slopes' magnitudes, as in `OpFwidth`.
    Both,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Each fragment uses its own row and column of the quad.
    Fine,
    /// All use those of the first.
    Coarse,
}

#[derive(Clone, Copy)]
pub enum Shuffle {
    First,
    At,
    Xor,
    Up,
    Down,
    Rotate { cluster: u32 },
    QuadAt,
    QuadSwap,
}

#[derive(Clone, Copy)]
pub enum BallotQuery {
    Own,
    At,
    Count(GroupOperation),
    Lowest,
    Highest,
}
