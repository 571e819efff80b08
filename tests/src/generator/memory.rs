//! Variables, access chains, loads, stores, atomics and barriers.

use super::Generator;
use super::declarations::{Id, spaced};
use super::types::{BOOL, Class, INT, Type, UINT};
use crate::BUFFER_WORDS;

/// The words of binding 0 that are only read. Those after them are only changed by atomics.
const READ_ONLY_WORDS: u32 = BUFFER_WORDS as u32 / 2;

const SCOPE_DEVICE: u32 = 1;
const SCOPE_WORKGROUP: u32 = 2;
const ACQUIRE_RELEASE_WORKGROUP_MEMORY: u32 = 0x108;

/// The outcome of each of these does not depend on the order of its calls.
const COMMUTATIVE_ATOMICS: &[&str] =
    &["OpAtomicIAdd", "OpAtomicISub", "OpAtomicXor", "OpAtomicUMax", "OpAtomicSMin", "OpAtomicOr"];

/// Initialized memory that belongs to this invocation alone.
#[derive(Clone)]
pub struct Place {
    pub base: Id,
    pub indices: Vec<Id>,
    pub class: Class,
    pub ty: Type,
}

impl Place {
    pub fn whole(base: Id, class: Class, ty: Type) -> Self {
        Self { base, indices: Vec::new(), class, ty }
    }
}

impl Generator {
    /// Declares a variable that code after this point may use.
    pub(super) fn new_variable(&mut self, ty: &Type) -> Place {
        let initializer =
            self.random.percent(30).then(|| self.module.random_constant(&mut self.random, ty));
        let place =
            Place::whole(self.hidden_variable(ty, initializer), Class::Function, ty.clone());
        if initializer.is_none() {
            self.initialize(&place);
        }
        self.offer(place.base, Type::pointer(Class::Function, ty), None);
        place
    }

    pub(super) fn hidden_variable(&mut self, ty: &Type, initializer: Option<Id>) -> Id {
        let pointer = self.module.type_id(Type::pointer(Class::Function, ty));
        let id = self.module.fresh_id();
        self.body
            .variables
            .push(format!("{id} = OpVariable {pointer} Function{}", spaced(initializer)));
        if self.random.percent(50) {
            self.module.name(id, "local");
        }
        id
    }

    /// Stores to all of a place, at once or part by part.
    pub(super) fn initialize(&mut self, place: &Place) {
        let parts = place.ty.parts().len() as u32;
        let pieces = match parts > 0 && self.random.percent(30) {
            true => (0..parts).map(|index| self.descend(place.clone(), &[index], 0)).collect(),
            false => vec![place.clone()],
        };
        for piece in pieces {
            let (pointer, value) = (self.hidden_pointer(&piece), self.value(&piece.ty));
            self.emit(format!("OpStore {pointer} {value}"));
        }
    }

    pub(super) fn load(&mut self) {
        let place = self.any_place();
        let (pointer, access) = (self.pointer(&place), self.memory_access());
        self.op("OpLoad", place.ty, format!("{pointer}{access}"));
    }

    pub(super) fn store(&mut self) {
        let place = self.any_place();
        let pointer = self.pointer(&place);
        if self.random.percent(25) {
            // The new value is then likely to be, or to depend on, the old one.
            self.op("OpLoad", &place.ty, pointer.to_string());
        }
        let (value, access) = (self.operand(&place.ty), self.memory_access());
        self.emit(format!("OpStore {pointer} {value}{access}"));
    }

    pub(super) fn copy_memory(&mut self) {
        let target = self.any_place();
        let Some(source) = self.place_of_type(&target.ty, |_| true) else { return };
        let (target, source) = (self.pointer(&target), self.pointer(&source));
        self.emit(format!("OpCopyMemory {target} {source}"));
    }

    fn memory_access(&mut self) -> &'static str {
        if self.random.percent(3) { " Volatile" } else { "" }
    }

    /// The function's own places, and what its recent pointers lead to.
    pub(super) fn places(&self) -> Vec<Place> {
        let values = self.body.visible(self.body.scope).map(|index| &self.body.values[index]);
        let pointed_to = values.filter_map(|value| match &value.ty {
            Type::Pointer(class, ty) => Some(Place::whole(value.id, *class, (**ty).clone())),
            _ => None,
        });
        pointed_to.take(6).chain(self.body.places.iter().cloned()).collect()
    }

    /// All or part of some place.
    pub(super) fn any_place(&mut self) -> Place {
        let places = self.places();
        let place = self.random.pick(&places);
        if self.random.percent(35) {
            return place;
        }
        let (path, _) = self.any_path(&place.ty, 70);
        self.descend(place, &path, 25)
    }

    fn place_of_type(&mut self, ty: &Type, allowed: impl Fn(Class) -> bool) -> Option<Place> {
        let mut places = self.places();
        places.retain(|place| allowed(place.class) && (place.ty == *ty || place.ty.contains(ty)));
        let place = self.random.pick_early(&places)?;
        let path = self.path_to(&place.ty, ty);
        Some(self.descend(place, &path, 25))
    }

    /// Follows a path. With a chance of `dynamic` percent, an index is left to run time.
    fn descend(&mut self, mut place: Place, path: &[u32], dynamic: u32) -> Place {
        for &index in path {
            let mut parts = place.ty.parts();
            let index_id =
                if !matches!(place.ty, Type::Struct { .. }) && self.random.percent(dynamic) {
                    let (index, ty) = (self.bounded(parts.len() as u32), self.integer_type(1));
                    self.convert(index, UINT, ty)
                } else {
                    self.module.integer(self.random.pick(&[UINT, UINT, INT]), index.into())
                };
            place.indices.push(index_id);
            place.ty = parts.swap_remove(index as usize);
        }
        place
    }

    /// A pointer to the place, which later code may use as well.
    pub(super) fn pointer(&mut self, place: &Place) -> Id {
        if place.indices.is_empty() {
            return place.base;
        }
        let opcode =
            if self.random.percent(10) { "OpInBoundsAccessChain" } else { "OpAccessChain" };
        let operands = format!("{}{}", place.base, spaced(&place.indices));
        self.op(opcode, Type::pointer(place.class, &place.ty), operands)
    }

    pub(super) fn hidden_pointer(&mut self, place: &Place) -> Id {
        if place.indices.is_empty() {
            return place.base;
        }
        let operands = format!("{}{}", place.base, spaced(&place.indices));
        self.temporary("OpAccessChain", Type::pointer(place.class, &place.ty), operands)
    }

    /// Chooses between two pointers into the buffer at run time.
    pub(super) fn select_pointer(&mut self) {
        let in_buffer = |class| class == Class::StorageBuffer;
        let Some(first) = self.place_of_type(&UINT.into(), in_buffer) else { return };
        let Some(second) = self.place_of_type(&UINT.into(), in_buffer) else { return };
        let (condition, first, second) =
            (self.value(BOOL), self.pointer(&first), self.pointer(&second));
        let ty = Type::pointer(Class::StorageBuffer, UINT);
        self.op("OpSelect", ty, format!("{condition} {first} {second}"));
    }

    /// A word that no optimizer can know. A pure function has only its checksum to offer.
    pub(super) fn input_word(&mut self) -> Id {
        let Some(invocation) = self.body.invocation else {
            return self.op("OpLoad", UINT, self.body.checksum.to_string());
        };
        let mut index =
            self.module.uint(self.random.below(READ_ONLY_WORDS - self.globals.invocations));
        if self.random.percent(50) {
            index = self.temporary("OpIAdd", UINT, format!("{index} {invocation}"));
        }
        let pointer = self.buffer_word(self.globals.input, index);
        self.op("OpLoad", UINT, pointer.to_string())
    }

    /// A pointer into the array of words that each buffer begins with.
    pub(super) fn buffer_word(&mut self, buffer: Id, index: Id) -> Id {
        let indices = vec![self.module.uint(0), index];
        self.hidden_pointer(&Place {
            base: buffer,
            indices,
            class: self.globals.buffer_class,
            ty: UINT.into(),
        })
    }

    pub(super) fn atomic(&mut self) {
        let ordering = spaced([SCOPE_DEVICE, 0].map(|constant| self.module.uint(constant)));
        let value = self.value(UINT);
        let kind = self.random.index(COMMUTATIVE_ATOMICS.len());
        let own = self.place_of_type(&UINT.into(), |class| {
            !matches!(class, Class::Function | Class::Private)
        });
        let Some(own) = own.filter(|_| self.random.percent(70)) else {
            // All invocations share this word, so what the atomic returns depends on their order.
            let index = self.module.uint(READ_ONLY_WORDS + kind as u32);
            let pointer = self.buffer_word(self.globals.input, index);
            self.temporary(COMMUTATIVE_ATOMICS[kind], UINT, format!("{pointer}{ordering} {value}"));
            return;
        };
        let target = format!("{}{ordering}", self.pointer(&own));
        let result = match self.random.below(6) {
            0 => return self.emit(format!("OpAtomicStore {target} {value}")),
            1 => self.temporary("OpAtomicLoad", UINT, target),
            2 => self.temporary("OpAtomicExchange", UINT, format!("{target} {value}")),
            _ => self.temporary(COMMUTATIVE_ATOMICS[kind], UINT, format!("{target} {value}")),
        };
        self.offer(result, UINT.into(), None);
    }

    /// Reads an invocation's Workgroup memory, between two barriers so that nobody writes it.
    pub(super) fn exchange(&mut self) {
        let Some((base, ty)) = self.globals.workgroup.clone() else { return };
        let indices = vec![self.index_below(self.globals.invocations)];
        let pointer =
            self.hidden_pointer(&Place { base, indices, class: Class::Workgroup, ty: ty.clone() });
        let operands = [SCOPE_WORKGROUP, SCOPE_WORKGROUP, ACQUIRE_RELEASE_WORKGROUP_MEMORY];
        let barrier =
            format!("OpControlBarrier{}", spaced(operands.map(|word| self.module.uint(word))));
        self.emit(barrier.clone());
        let value = self.temporary("OpLoad", &ty, pointer);
        self.emit(barrier);
        self.offer(value, ty, None);
    }
}
