//! A module lowered to flat code over registers, to be run many times.
//!
//! SPIR-V has no recursion, so every value and variable gets fixed cells. Lowering checks every
//! size, which lets the machine index registers freely whatever the module holds.

mod code;
mod entries;
mod fast_math;
mod functions;
mod globals;
mod groups;
mod layout;
mod memory;
mod notes;
mod opaque;
mod pointers;
mod ports;
mod reflect;
mod sharing;
mod values;
mod watch;

pub use code::*;
pub use entries::{Entry, exports, has_default, has_entries};
pub use layout::{Element, Leaf, Leaves, MatrixLayout};
pub use notes::{Content, Note, Notes, Spelling, Time, Variable};
pub use ports::Port;
pub use reflect::reflect;
pub use sharing::{Barrier, Fence, Group, MemoryOperands, Sharing, Storage};
pub use watch::{Comparison, Relation, Watch};

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use spvlab_eval::{Scalar, Shape};
use spvlab_ir::spirv::{BuiltIn, Capability, Decoration};
use spvlab_ir::{Func, Inst, InstMap, Marks, Module, Obstacle, Section, op_name};

use crate::compute::{Compute, Register, Registers, Shaped, Slot};
use crate::world::{Binding, Place, PortName, World};
use crate::{Error, MAX_SCALARS};
use layout::Layouts;

#[derive(Default)]
pub struct Program {
    pub code: Vec<Instruction>,
    pub blocks: Vec<BasicBlock>,
    pub edges: Vec<Edge>,
    /// The code of each loop. One comes before those within it.
    pub loops: Vec<Range<usize>>,
    /// By [`Func::index`]. Only those that can be called are lowered.
    pub functions: Vec<Option<Function>>,
    pub entries: Vec<Entry>,
    /// The initial value of the shared cells.
    pub constants: Registers,
    /// The shared slots and one frame's.
    pub slots: u32,
    /// The regions that constants point into, without words. The first is that of null.
    pub world: World,
    /// Sets up an invocation's global variables.
    pub prologue: Vec<RegisterVariable>,
    /// The id and type of each specialization constant.
    pub specialization: Vec<(u32, Scalar)>,
    /// The bits and the width of each scalar float constant.
    pub float_constants: Vec<(u64, u8)>,
    /// The slots of results that are `NoContraction`, and so closed to float algebra.
    pub precise: FxHashSet<Slot>,
    /// Whether anything is `RelaxedPrecision`. Only an instrumented program knows.
    pub has_relaxed_precision: bool,
    /// Whether invocations take turns anywhere but at barriers.
    pub interleaves: bool,
    /// Whether they do so for more than derivatives.
    pub has_subgroup_operations: bool,
    /// Whether invocations may wait for others at a barrier.
    pub has_barriers: bool,
    /// Whether some variable has no binding or location, and was told apart by its name.
    pub relies_on_names: bool,
    /// Whether some such variable lacks a name too.
    pub lacks_names: bool,
    /// Whether it has [`Watch`]es, and its runs look for hazards and endless loops.
    pub is_instrumented: bool,
    pub comparisons: Vec<Comparison>,
    /// Whether some watch asks which invocations run it together.
    pub needs_groups: bool,
    /// Whether it stores to buffers, images or workgroup memory.
    pub writes_shared_memory: bool,
    /// Whether it has outputs or a payload that invocations share.
    pub has_shared_cells: bool,
    /// Whether it accesses memory that other invocations may write at any time.
    pub polls: bool,
    /// Whether it has an `OpIsHelperInvocationEXT`.
    pub has_helper_query: bool,
    /// Whether it has memory barriers.
    pub has_fences: bool,
    /// Whether its accesses can differ in how they are protected.
    pub has_memory_operands: bool,
    /// The id and the name of each.
    pub workgroup_variables: FxHashMap<Place, (u32, Option<String>)>,
    /// Present if its runs are recorded.
    pub notes: Option<Notes>,
    volatile_bindings: FxHashSet<Binding>,
}

/// A module as it would be read from its binary, if it has the shape that lowering relies on.
pub fn reload(module: &Module) -> Result<Module, Error> {
    let invalid = |cause: &dyn ToString| Error::Invalid(cause.to_string());
    let module = Module::from_words(&module.to_words()).map_err(|error| invalid(&error))?;
    match module.obstacle() {
        Some(unknown @ Obstacle::UnknownWords { .. }) => {
            Err(Error::Unsupported(format!("this module: {unknown}")))
        }
        Some(obstacle) => Err(invalid(&obstacle)),
        None => Ok(module),
    }
}

impl Program {
    /// `module` comes from [`reload`]. `specialized` has the bits of constants, by their id.
    pub fn new(module: &Module, specialized: &[(u32, u64)]) -> Result<Program, Error> {
        Ok(Lowering::of(module, specialized)?.program)
    }

    /// The same, with what a check needs to watch its runs.
    pub fn instrumented(module: &Module, specialized: &[(u32, u64)]) -> Result<Program, Error> {
        let has_memory_operands = module.has_capability(Capability::VulkanMemoryModel);
        let has_relaxed_precision = module.section(Section::Annotations).any(|inst| {
            let applied = module.as_decoration(inst);
            applied.is_some_and(|it| it.decoration == Decoration::RelaxedPrecision as u32)
        });
        let program = Program {
            is_instrumented: true,
            has_memory_operands,
            has_relaxed_precision,
            ..Program::default()
        };
        Ok(Lowering::onto(program, module, specialized)?.program)
    }

    /// The first entry point that has the name and the stage, where those are given.
    pub fn entry(&self, name: Option<&str>, stage: Option<&str>) -> Result<&Entry, Error> {
        let is_wanted = |entry: &&Entry| {
            name.is_none_or(|name| name == entry.name)
                && stage.is_none_or(|stage| stage == entry.stage_name())
        };
        self.entries.iter().find(is_wanted).ok_or_else(|| {
            let all: Vec<_> = self.entries.iter().map(Entry::to_string).collect();
            Error::Inputs(format!("no such entry point: the module has {}", all.join(", ")))
        })
    }

    /// Names the block that holds an instruction, for a message.
    pub fn locate(&self, position: usize) -> String {
        format!("in block %{}", self.block_at(position).id)
    }

    pub fn block_at(&self, position: usize) -> &BasicBlock {
        let after = self.blocks.partition_point(|block| block.start as usize <= position);
        &self.blocks[after.saturating_sub(1)]
    }

    /// Names a word for a message. Only the program knows what its workgroup variables are called.
    pub fn name_word(&self, place: Place, word: u32) -> String {
        match self.workgroup_variables.get(&place) {
            Some((_, Some(name))) => format!("workgroup variable {name}, word {word}"),
            Some((id, None)) => format!("workgroup variable %{id}, word {word}"),
            None => place.describe(word),
        }
    }

    /// Whether it can matter which other invocations run beside one.
    pub fn depends_on_company(&self) -> bool {
        self.writes_shared_memory || self.needs_groups || self.has_subgroup_operations
    }

    /// Whether an invocation can find out that it is a helper.
    pub fn asks_for_helpers(&self, entry: &Entry) -> bool {
        let flag = PortName::BuiltIn(BuiltIn::HelperInvocation as u32);
        self.has_helper_query || entry.inputs.iter().any(|port| port.name == flag)
    }

    /// Whether the place belongs to a variable that is volatile as a whole.
    pub fn is_volatile(&self, place: Place) -> bool {
        place.array().is_some_and(|array| self.volatile_bindings.contains(&array))
    }
}

struct Lowering<'a> {
    module: &'a Module,
    specialized: &'a [(u32, u64)],
    program: Program,
    layouts: Layouts<'a>,
    registers: InstMap<Option<Register>>,
    /// The contents of each global variable that lives in cells.
    storage: InstMap<Option<Register>>,
    /// The last [`Cell::alias`](crate::compute::Cell::alias) given out in each region.
    aliases: FxHashMap<u32, u8>,
    pending: Vec<Func>,
    /// The instruction being lowered.
    current: Inst,
    /// See [`Lowering::spend`].
    spent: usize,
}

impl<'a> Lowering<'a> {
    fn of(module: &'a Module, specialized: &'a [(u32, u64)]) -> Result<Self, Error> {
        Lowering::onto(Program::default(), module, specialized)
    }

    /// `program` is empty, and says whether it is to be instrumented.
    fn onto(
        program: Program,
        module: &'a Module,
        specialized: &'a [(u32, u64)],
    ) -> Result<Self, Error> {
        let mut lowering = Lowering {
            module,
            specialized,
            program,
            layouts: Layouts::new(module),
            registers: InstMap::new(module),
            storage: InstMap::new(module),
            aliases: FxHashMap::default(),
            pending: Vec::new(),
            current: Inst::NONE,
            spent: 0,
        };
        lowering.program.functions.resize_with(module.func_bound(), || None);
        lowering.program.world.region(Place::Memory { high: 0 }, &World::default());
        // No variable may start at the cell that null points to.
        lowering.allocate(1)?;
        lowering.lower_globals()?;
        lowering.lower_entries()?;
        while let Some(func) = lowering.pending.pop() {
            lowering.lower_function(func)?;
        }
        Ok(lowering)
    }

    fn allocate(&mut self, len: u32) -> Result<Register, Error> {
        let start = self.program.slots;
        let end = start.checked_add(len).filter(|&end| end as usize <= MAX_SCALARS);
        self.program.slots = end.ok_or(Error::Memory)?;
        Ok(Register { start, len })
    }

    /// Bounds the tables that grow with the size of a type, and not with that of the module.
    fn spend(&mut self, entries: u32) -> Result<(), Error> {
        self.spent = self.spent.saturating_add(entries as usize);
        if self.spent > MAX_SCALARS { Err(Error::Memory) } else { Ok(()) }
    }

    /// The cells of a value, which may be defined later.
    fn register(&mut self, value: Inst) -> Result<Register, Error> {
        if let Some(register) = self.registers[value] {
            return Ok(register);
        }
        let ty = self.module.ty(value).some().ok_or_else(|| self.mismatch())?;
        let register = self.allocate(self.layouts.cells(ty))?;
        self.registers[value] = Some(register);
        if self.module.marks(value).contains(Marks::NO_CONTRACTION) {
            self.program.precise.extend(register.slots());
        }
        Ok(register)
    }

    fn sized(&mut self, value: Inst, len: u32) -> Result<Register, Error> {
        let register = self.register(value)?;
        if register.len == len { Ok(register) } else { Err(self.mismatch()) }
    }

    /// The one cell of a scalar, pointer or resource.
    fn slot(&mut self, value: Inst) -> Result<Slot, Error> {
        Ok(self.sized(value, 1)?.start)
    }

    fn optional_slot(&mut self, value: Inst) -> Result<Option<Slot>, Error> {
        value.some().map(|value| self.slot(value)).transpose()
    }

    fn shape(&self, value: Inst) -> Option<Shape> {
        self.layouts.shape(self.module.ty(value))
    }

    fn shaped(&mut self, value: Inst) -> Result<Shaped, Error> {
        Ok((self.register(value)?.start, self.shape(value).ok_or_else(|| self.mismatch())?))
    }

    /// The value of a scalar constant, specialized.
    fn constant(&self, value: Inst) -> Option<u64> {
        let register = self.registers[value].filter(|register| register.len == 1)?;
        let cell = self.program.constants.cells.get(register.start as usize)?;
        let is_constant = self.module.func_of(value).is_none() && !cell.is_undefined();
        is_constant.then_some(cell.bits)
    }

    fn emit(&mut self, instruction: Instruction) {
        self.program.code.push(instruction);
    }

    fn compute(&mut self, compute: Compute) {
        self.emit(Instruction::Compute(compute));
    }

    fn mismatch(&self) -> Error {
        let (number, name) = (self.current.index(), op_name(self.module.op(self.current)));
        Error::Invalid(format!("instruction {number}, an {name}, has operands of the wrong types"))
    }
}
