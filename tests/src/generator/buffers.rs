//! The buffers: how they are declared, and who may touch which of their words.
//!
//! Binding 1 has a checksum and a record for each invocation. Binding 0 has words that are only
//! read, and a few that only atomics change. Under [`Bindings::SameBuffer`] those come after the
//! records, and under [`Bindings::Array`] each invocation also owns a few words of binding 0.

use std::ops::Range;

use super::Generator;
use super::declarations::{Declarations, Id};
use super::features::Features;
use super::globals::MAX_INVOCATIONS;
use super::memory::Place;
use super::random::Random;
use super::types::{Basic, Class, INT, Type, UINT};
use crate::{BUFFER_WORDS, Bindings};

/// The bytes between the members of a struct in a buffer: room for the largest of them.
pub const SPACING: u32 = 64;
const RECORD_MEMBERS: u32 = 6;
pub const RECORD_STRIDE: u32 = SPACING * RECORD_MEMBERS;
/// The bytes from the first descriptor of an array to the second, and between their members. So
/// each member of the second is the next member of the first.
const SECOND_DESCRIPTOR: u32 = 256;
pub const TABLE_MEMBER: u32 = 3;
const BUFFER_BYTES: u32 = 4 * BUFFER_WORDS as u32;

pub struct Buffers {
    /// The class of storage buffers.
    pub class: Class,
    /// Binding 0: a block with an array of words. In an array of blocks, three such and a table.
    pub input: Id,
    pub input_class: Class,
    pub read_only: Range<u32>,
    /// The first of the words that all invocations change by atomics.
    pub shared: Option<u32>,
    /// Binding 1.
    pub output: Id,
    pub output_block: Type,
    pub record: Type,
    /// Binding 1 again, as an array of a storage-only type.
    pub narrow: Option<(Id, Basic)>,
    /// The push constants, which hold the address of binding 1.
    pub address: Option<Id>,
}

/// The member of each descriptor in an array that is copied whole.
pub fn table_type(stride: Option<u32>) -> Type {
    Type::array(UINT.with_lanes(4), 2, stride)
}

/// It holds only integers, since any bits are a valid integer.
pub fn record_type(random: &mut Random) -> Type {
    let member = |_| {
        let basic = random.pick(&[UINT, UINT, INT]).with_lanes(random.pick(&[1, 1, 2, 3, 4]));
        if random.percent(40) {
            Type::array(basic, random.between(2, 4), Some(16))
        } else {
            basic.into()
        }
    };
    let members = (1..RECORD_MEMBERS).map(member).chain([UINT.into()]).collect();
    Type::Struct { members, spacing: Some(SPACING) }
}

impl Buffers {
    pub fn declare(
        module: &mut Declarations,
        random: &mut Random,
        features: &Features,
        class: Class,
        record: Type,
    ) -> Self {
        let (length, stride, read_only, shared) = match features.bindings {
            Bindings::Separate => (BUFFER_BYTES / 4, 4, 0..512, Some(512)),
            Bindings::SameBuffer => (BUFFER_BYTES / 4, 4, 800..1024, Some(790)),
            Bindings::Array => (64, 4, 32..64, Some(20)),
            Bindings::UniformArray => (16, 16, 0..16, None),
        };
        let is_uniform = features.bindings == Bindings::UniformArray;
        let input_class = if is_uniform { Class::Uniform } else { class };
        let kind = if class == Class::Uniform { "BufferBlock" } else { "Block" };
        let words = Type::array(UINT, length, Some(stride));
        let input_type = if features.has_descriptor_array() {
            let members = vec![words.clone(), words.clone(), words, table_type(Some(16))];
            let element = Type::Struct { members, spacing: Some(SECOND_DESCRIPTOR) };
            Type::array(as_block(module, if is_uniform { "Block" } else { kind }, element), 2, None)
        } else {
            block(module, kind, vec![words])
        };
        let input = module.variable(input_class, &input_type, None);
        module.bind(input, 0);

        let checksums = Type::array(UINT, MAX_INVOCATIONS, Some(4));
        let records = Type::array(&record, MAX_INVOCATIONS, Some(RECORD_STRIDE));
        let output_block = block(module, kind, vec![checksums, records]);
        let output = module.variable(class, &output_block, None);
        module.bind(output, 1);

        let narrow = features.storage_only.map(|width| {
            let lanes = random.pick(&[1, 1, 2, 32 / width]);
            let element = UINT.with_lanes(lanes).as_int(width, random.percent(30));
            let array = Type::array(element, BUFFER_BYTES / element.bytes(), Some(element.bytes()));
            let ty = block(module, kind, vec![array]);
            let variable = module.variable(class, &ty, None);
            module.bind(variable, 1);
            (variable, element)
        });
        let address = features.physical_pointers.then(|| {
            let ty = block(
                module,
                "Block",
                vec![Type::pointer(Class::PhysicalStorageBuffer, &output_block)],
            );
            module.variable(Class::PushConstant, &ty, None)
        });

        // Two declarations of one binding are certain to overlap, so they always say so.
        if narrow.is_some() || features.qualifiers && random.percent(35) {
            let qualifier = match features.has_overlap() || narrow.is_some() {
                _ if !features.writes_buffers => "NonWritable",
                true => "Aliased",
                false => "Restrict",
            };
            let variables = [(!is_uniform).then_some(input), Some(output), narrow.map(|it| it.0)];
            variables.into_iter().flatten().for_each(|id| module.decorate(id, qualifier));
        }
        Self {
            class,
            input,
            input_class,
            read_only,
            shared,
            output,
            output_block,
            record,
            narrow,
            address,
        }
    }
}

fn block(module: &mut Declarations, kind: &str, members: Vec<Type>) -> Type {
    as_block(module, kind, Type::Struct { members, spacing: Some(SPACING) })
}

fn as_block(module: &mut Declarations, kind: &str, block: Type) -> Type {
    let id = module.type_id(&block);
    module.decorate(id, kind);
    block
}

impl Generator {
    /// A word that no optimizer can know. A pure function has only its checksum to offer.
    pub(super) fn input_word(&mut self) -> Id {
        let Some(invocation) = self.body.invocation else {
            return self.op("OpLoad", UINT, self.body.checksum.to_string());
        };
        let mut index = self.read_only_index();
        if self.random.percent(50) {
            index = self.temporary("OpIAdd", UINT, format!("{index} {invocation}"));
        }
        self.load_input(index)
    }

    /// An input word that is the same in all invocations.
    pub(super) fn uniform_word(&mut self) -> Id {
        let index = self.read_only_index();
        self.load_input(index)
    }

    fn load_input(&mut self, index: Id) -> Id {
        let element =
            self.features.has_descriptor_array().then(|| self.module.uint(self.random.below(2)));
        let place = self.input_place(element, 0, index);
        let pointer = self.hidden_pointer(&place);
        self.op("OpLoad", UINT, pointer.to_string())
    }

    /// It stays among the read-only words if an invocation's index is added.
    pub(super) fn read_only_index(&mut self) -> Id {
        let Range { start, end } = self.globals.buffers.read_only;
        self.module.uint(start + self.random.below(end - start - self.globals.invocations))
    }

    /// A word of binding 0, or of an `element` of it.
    pub(super) fn input_place(&mut self, element: Option<Id>, member: u32, index: Id) -> Place {
        let member = self.module.uint(member);
        let Buffers { input: base, input_class: class, .. } = self.globals.buffers;
        let indices = element.into_iter().chain([member, index]).collect();
        Place { base, indices, class, ty: UINT.into() }
    }

    pub(super) fn checksum_in_buffer(&mut self, invocation: Id) -> Id {
        let Buffers { output: base, class, .. } = self.globals.buffers;
        let indices = vec![self.module.uint(0), invocation];
        self.hidden_pointer(&Place { base, indices, class, ty: UINT.into() })
    }

    /// The invocation's record, given a pointer to the block of binding 1.
    pub(super) fn record_place(&mut self, base: Id, class: Class, invocation: Id) -> Place {
        let indices = vec![self.module.uint(1), invocation];
        Place { base, indices, class, ty: self.globals.buffers.record.clone() }
    }

    /// `first` for the first invocation, and `stride` more for each after it.
    pub(super) fn own_index(&mut self, first: u32, stride: u32) -> Id {
        let first = self.module.uint(first);
        if self.globals.invocations == 1 {
            return first;
        }
        let (invocation, stride) = (self.invocation(), self.module.uint(stride));
        let offset = self.temporary("OpIMul", UINT, format!("{invocation} {stride}"));
        self.temporary("OpIAdd", UINT, format!("{offset} {first}"))
    }
}
