//! Gives workgroup memory types of its own, where naga shares them with a buffer.
//!
//! A buffer's types need offsets and strides, and Vulkan forbids both in workgroup memory. So each
//! such type gets a plain *twin*, which every `Workgroup` pointer then points to. Values keep the
//! original type, so a whole load or store converts with a function made for that type. SPIR-V 1.3
//! has no `OpCopyLogical`. An array is converted in a loop, so the code is linear in the types.

use std::collections::HashMap;

use spvlab_grammar::Header;
use spvlab_grammar::spirv::{LoopControl, StorageClass};
use spvlab_ir::{Inst, InstMap, Module, Op, Section, Type, View};

use crate::tidy::{BUFFER_CLASSES, types_reached_from};

/// A loop over this many elements at most is marked for unrolling, which leaves plain values.
const LONGEST_UNROLLED: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Direction {
    ToTwin,
    FromTwin,
}

/// The module with twins, or `None` if it needs none. Twins have no decorations.
pub fn separate_types(module: &Module) -> Option<Vec<u32>> {
    let mut writer = Writer::new(module);
    if writer.bound == module.header().bound {
        return None;
    }
    // The conversions are made on the way, and add declarations that must come before the code.
    let is_code = |&inst: &Inst| module.func_of(inst).is_some();
    let mut code = Vec::new();
    module.all_insts().filter(is_code).for_each(|inst| writer.write_code(inst, &mut code));
    while let Some((ty, direction)) = writer.unwritten.pop() {
        writer.write_conversion(ty, direction, &mut code);
    }
    let mut words = Header { bound: writer.bound, ..module.header() }.to_words().to_vec();
    module.all_insts().filter(|it| !is_code(it)).for_each(|it| writer.write_global(it, &mut words));
    Some([words, writer.declarations, code].concat())
}

struct Writer<'a> {
    module: &'a Module,
    bound: u32,
    /// The id of each type's twin, or 0.
    twins: InstMap<u32>,
    /// The id of each new or shareable global, by its opcode and its words but the id.
    interned: HashMap<(Op, Vec<u32>), u32>,
    declarations: Vec<u32>,
    conversions: HashMap<(Inst, Direction), u32>,
    unwritten: Vec<(Inst, Direction)>,
}

fn emit(out: &mut Vec<u32>, op: Op, operands: &[u32]) {
    out.push((operands.len() as u32 + 1) << 16 | op as u32);
    out.extend(operands);
}

impl<'a> Writer<'a> {
    fn new(module: &'a Module) -> Writer<'a> {
        let (interned, declarations, conversions, unwritten) = Default::default();
        let (bound, twins) = (module.header().bound, InstMap::new(module));
        let mut writer =
            Writer { module, bound, twins, interned, declarations, conversions, unwritten };
        let is_in_workgroup = types_reached_from(module, &[StorageClass::Workgroup]);
        let is_in_buffer = types_reached_from(module, BUFFER_CLASSES);
        for ty in module.section(Section::Globals) {
            let op = module.op(ty);
            let has_layout =
                is_in_buffer[ty] || module.id_operands(ty).any(|(_, part)| writer.twins[part] != 0);
            if matches!(op, Op::TypeStruct | Op::TypeArray) && is_in_workgroup[ty] && has_layout {
                writer.twins[ty] = writer.fresh();
            }
            // Declaring one of these twice is invalid.
            if matches!(op, Op::TypeBool | Op::TypeInt | Op::TypeFunction) {
                let mut words = Vec::new();
                module.encode(ty, &mut words);
                writer.interned.insert((op, words.split_off(2)), module.id(ty));
            }
        }
        writer
    }

    fn fresh(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    /// The id of a type's twin, or its own if it has none.
    fn plain(&self, ty: Inst) -> u32 {
        if self.twins[ty] == 0 { self.module.id(ty) } else { self.twins[ty] }
    }

    /// The types that a conversion takes and gives.
    fn ends(&self, ty: Inst, direction: Direction) -> (u32, u32) {
        let (original, twin) = (self.module.id(ty), self.plain(ty));
        if direction == Direction::ToTwin { (original, twin) } else { (twin, original) }
    }

    fn write_global(&self, inst: Inst, out: &mut Vec<u32>) {
        let (module, start) = (self.module, out.len());
        module.encode(inst, out);
        let target = module.operand(inst, 0);
        match module.op(inst) {
            Op::TypePointer if module.words(inst)[0] == StorageClass::Workgroup as u32 => {
                out[start + 3] = self.plain(module.operand(inst, 1));
            }
            Op::Name | Op::MemberName if self.twins[target] != 0 => {
                let copy = out.len();
                module.encode(inst, out);
                out[copy + 1] = self.twins[target];
            }
            op if self.twins[inst] != 0 => {
                let parts = module.id_operands(inst).map(|(_, part)| self.plain(part));
                emit(out, op, &Vec::from_iter([self.twins[inst]].into_iter().chain(parts)));
            }
            _ => {}
        }
    }

    fn write_code(&mut self, inst: Inst, out: &mut Vec<u32>) {
        let module = self.module;
        let pointer = module.operand(inst, 0);
        let ty = module.pointee(pointer);
        let is_twinned =
            module.storage_class(pointer) == Some(StorageClass::Workgroup) && self.twins[ty] != 0;
        let mut words = Vec::new();
        module.encode(inst, &mut words);
        match module.view(inst) {
            View::Load { .. } if is_twinned => {
                (words[1], words[2]) = (self.twins[ty], self.fresh());
                let function = self.conversion(ty, Direction::FromTwin);
                let call = [module.id(ty), module.id(inst), function, words[2]];
                emit(&mut words, Op::FunctionCall, &call);
            }
            // This is how naga clears workgroup memory.
            View::Store { value, .. } if is_twinned && module.op(value) == Op::ConstantNull => {
                words[2] = self.constant(Op::ConstantNull, self.twins[ty], &[]);
            }
            View::Store { .. } if is_twinned => {
                words[2] = self.convert(out, words[2], ty, Direction::ToTwin);
            }
            _ => {}
        }
        out.extend(words);
    }

    fn conversion(&mut self, ty: Inst, direction: Direction) -> u32 {
        if let Some(&function) = self.conversions.get(&(ty, direction)) {
            return function;
        }
        let function = self.fresh();
        self.conversions.insert((ty, direction), function);
        self.unwritten.push((ty, direction));
        function
    }

    fn convert(&mut self, out: &mut Vec<u32>, value: u32, ty: Inst, direction: Direction) -> u32 {
        if self.twins[ty] == 0 {
            return value;
        }
        let function = self.conversion(ty, direction);
        self.compute(out, Op::FunctionCall, self.ends(ty, direction).1, &[function, value])
    }

    fn write_conversion(&mut self, ty: Inst, direction: Direction, out: &mut Vec<u32>) {
        let ((from, to), function) = (self.ends(ty, direction), self.conversion(ty, direction));
        let signature = self.declare(Op::TypeFunction, &[to, from]);
        emit(out, Op::Function, &[to, function, 0, signature]);
        let value = self.compute(out, Op::FunctionParameter, from, &[]);
        let entry = self.fresh();
        emit(out, Op::Label, &[entry]);
        let result = match self.module.as_type(ty) {
            Type::Struct { members } => {
                let parts = members.iter().zip(0..).map(|(&member, index)| {
                    let member_from = self.ends(member, direction).0;
                    let part =
                        self.compute(out, Op::CompositeExtract, member_from, &[value, index]);
                    self.convert(out, part, member, direction)
                });
                let parts = Vec::from_iter(parts);
                self.compute(out, Op::CompositeConstruct, to, &parts)
            }
            _ => self.convert_elements(out, entry, value, ty, direction),
        };
        emit(out, Op::ReturnValue, &[result]);
        emit(out, Op::FunctionEnd, &[]);
    }

    /// `source = value; do target[i] = convert(source[i]); while (++i < length);`
    fn convert_elements(
        &mut self,
        out: &mut Vec<u32>,
        entry: u32,
        value: u32,
        ty: Inst,
        direction: Direction,
    ) -> u32 {
        let (element, length) = (self.module.operand(ty, 0), self.module.member_count(ty));
        let ((from, to), (part_from, part_to)) =
            (self.ends(ty, direction), self.ends(element, direction));
        let local = StorageClass::Function as u32;
        let [to_source, to_target, to_read, to_written] =
            [from, to, part_from, part_to].map(|it| self.declare(Op::TypePointer, &[local, it]));
        let (uint, boolean) =
            (self.declare(Op::TypeInt, &[32, 0]), self.declare(Op::TypeBool, &[]));
        let [zero, one, end] =
            [0, 1, length.unwrap_or(1)].map(|it| self.constant(Op::Constant, uint, &[it]));
        let [body, done, next] = [(); 3].map(|()| self.fresh());

        let source = self.compute(out, Op::Variable, to_source, &[local]);
        let target = self.compute(out, Op::Variable, to_target, &[local]);
        emit(out, Op::Store, &[source, value]);
        emit(out, Op::Branch, &[body]);
        emit(out, Op::Label, &[body]);
        let index = self.compute(out, Op::Phi, uint, &[zero, entry, next, body]);
        let read = self.compute(out, Op::AccessChain, to_read, &[source, index]);
        let part = self.compute(out, Op::Load, part_from, &[read]);
        let part = self.convert(out, part, element, direction);
        let written = self.compute(out, Op::AccessChain, to_written, &[target, index]);
        emit(out, Op::Store, &[written, part]);
        emit(out, Op::IAdd, &[uint, next, index, one]);
        let has_more = self.compute(out, Op::ULessThan, boolean, &[next, end]);
        let is_short = length.is_some_and(|length| length <= LONGEST_UNROLLED);
        let hint = if is_short { LoopControl::UNROLL } else { LoopControl::NONE };
        emit(out, Op::LoopMerge, &[done, body, hint.bits()]);
        emit(out, Op::BranchConditional, &[has_more, body, done]);
        emit(out, Op::Label, &[done]);
        self.compute(out, Op::Load, to, &[target])
    }

    /// Writes an instruction with a result, and gives its id.
    fn compute(&mut self, out: &mut Vec<u32>, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.fresh();
        emit(out, op, &[&[ty, id], operands].concat());
        id
    }

    fn declare(&mut self, op: Op, operands: &[u32]) -> u32 {
        self.intern(op, &[], operands)
    }

    fn constant(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        self.intern(op, &[ty], operands)
    }

    /// The global with these words before and after its id.
    fn intern(&mut self, op: Op, before: &[u32], after: &[u32]) -> u32 {
        let key = (op, [before, after].concat());
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.fresh();
        emit(&mut self.declarations, op, &[before, &[id], after].concat());
        self.interned.insert(key, id);
        id
    }
}
