//! Pointers as a variable and a list of indices, so that two can be compared however they are spelled.

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Index {
    Constant(u64),
    Value(Inst),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Inst,
    pub indices: SmallVec<[Index; 4]>,
}

/// A pointer to one lane of a vector.
pub struct LaneAddress {
    pub vector: Address,
    pub vector_type: Inst,
    pub lane: u32,
}

/// Longer chains of chains are rare, and the last one read then counts as the base.
const MOST_CHAINS: usize = 8;

impl Address {
    pub fn of(module: &Module, pointer: Inst) -> Address {
        let mut address = Address { base: pointer, indices: SmallVec::new() };
        let index =
            |&value: &Inst| module.int_value(value).map_or(Index::Value(value), Index::Constant);
        for _ in 0..MOST_CHAINS {
            let View::AccessChain { base, indices } = module.view(address.base) else { break };
            address.indices.insert_many(0, indices.iter().map(index));
            address.base = base;
        }
        address
    }

    /// The constant members that lead from this place to a part of it.
    pub fn path_to(&self, module: &Module, part: &Address, mut ty: Inst) -> Option<Path> {
        let rest =
            part.indices.strip_prefix(&self.indices[..]).filter(|_| part.base == self.base)?;
        let step = |index: &Index| {
            let &Index::Constant(member) = index else { return None };
            (member < module.member_count(ty)?.into()).then_some(())?;
            ty = module.member_type(ty, member as u32)?;
            Some(member as u32)
        };
        rest.iter().map(step).collect()
    }
}

impl LaneAddress {
    /// `None` unless `pointer` is a plain chain whose last index is a constant lane.
    #[inline]
    pub fn of(module: &Module, pointer: Inst) -> Option<LaneAddress> {
        let View::AccessChain { base, indices: [outer @ .., last] } = module.view(pointer) else {
            return None;
        };
        let is_plain =
            !module.marks(pointer).intersects(Marks::DECORATED - Marks::RELAXED_PRECISION);
        (is_plain && module.lane_count(module.pointee(pointer)) == Some(1)).then_some(())?;
        let step =
            |ty, &index: &Inst| module.member_type(ty, module.int_value(index).unwrap_or(0) as u32);
        let vector_type = outer.iter().try_fold(module.pointee(base), step)?;
        (module.op(vector_type) == Op::TypeVector && module.is_plain_data(vector_type))
            .then_some(())?;
        let lane = module.member_index(vector_type, *last)?;
        let mut vector = Address::of(module, pointer);
        vector.indices.pop();
        Some(LaneAddress { vector, vector_type, lane })
    }

    /// Makes a pointer to the whole vector from `chain`, the one to its lane.
    pub fn vector_pointer(&self, edit: &mut Edit, chain: Inst, at: At) -> Inst {
        let mut operands = edit.operand_list(chain);
        operands.pop();
        match edit.storage_class(chain).filter(|_| operands.len() > 1) {
            Some(class) => {
                let ty = edit.pointer_type(class, self.vector_type);
                edit.insert_for(chain, at, edit.op(chain), ty, &operands)
            }
            None => edit.operand(chain, 0),
        }
    }
}
