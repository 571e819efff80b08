//! Accesses through the array of two descriptors at binding 0.
//!
//! Its index must be the same in the whole subgroup, or the pointer must be marked NonUniform.

use super::Generator;
use super::buffers::{TABLE_MEMBER, table_type};
use super::declarations::{Id, spaced};
use super::memory::Place;
use super::types::{BOOL, Class, Type, UINT};
use crate::Bindings;

/// An invocation owns this many words in each of a descriptor's first two members.
const OWN_WORDS: u32 = 2;

#[derive(Clone, Copy)]
struct Element {
    index: Id,
    is_non_uniform: bool,
}

impl Generator {
    pub(super) fn descriptor_access(&mut self) {
        let element = match self.random.below(5) {
            0 => Element { index: self.module.uint(self.random.below(2)), is_non_uniform: false },
            1 | 2 => {
                let word = self.uniform_word();
                Element { index: self.mask(UINT, word, 1), is_non_uniform: false }
            }
            _ => {
                let bit = self.varying_bit();
                let index = self.temporary("OpCopyObject", UINT, bit);
                self.module.decorate(index, "NonUniform");
                Element { index, is_non_uniform: true }
            }
        };
        if self.random.percent(70) {
            return self.access_word(element);
        }
        let copy = self.copy_table(element);
        self.read_copy(copy);
    }

    /// Serves one index at a time, so that none needs NonUniform. Whoever runs it together, each
    /// invocation gets its own element, once:
    ///
    /// ```text
    /// for (;;) { first = subgroupBroadcastFirst(mine); if (first == mine) { a[first]...; break; } }
    /// ```
    pub(super) fn waterfall(&mut self) {
        let (mine, mut copy) = (self.varying_bit(), None);
        self.endless_loop(|generator, [continuing, merge]| {
            let first = generator.broadcast_first(mine);
            let is_served = generator.temporary("OpIEqual", BOOL, format!("{first} {mine}"));
            let [served, waiting] = [(); 2].map(|()| generator.module.fresh_id());
            let declaration = format!("OpSelectionMerge {waiting} None");
            generator.branch_if(Some(declaration), is_served, served, waiting);

            generator.join(served, None);
            let element = Element { index: first, is_non_uniform: false };
            if generator.random.percent(50) {
                copy = Some(generator.copy_table(element));
            } else {
                generator.access_word(element);
            }
            if generator.random.percent(40) {
                // It gives `first` again, but keeps the block from joining the loop's merge.
                let again = generator.broadcast_first(first);
                generator.observe(vec![(again, UINT.into())]);
            }
            if generator.random.percent(30) {
                generator.statements(3);
            }
            generator.branch(merge);
            generator.join(waiting, None);
            generator.branch(continuing);
        });
        if let Some(copy) = copy.filter(|_| self.body.block.is_some()) {
            self.read_copy(copy);
        }
    }

    /// The same word through each descriptor.
    pub(super) fn views_of_an_array_word(&mut self) -> Vec<Place> {
        let word = self.random.below(OWN_WORDS);
        let index = self.own_index(word, OWN_WORDS);
        let view = |(element, member)| {
            let element = self.module.uint(element);
            self.input_place(Some(element), member, index)
        };
        [(0, 1), (1, 0)].map(view).to_vec()
    }

    fn varying_bit(&mut self) -> Id {
        let word = self.varying_word();
        self.mask(UINT, word, 1)
    }

    fn access_word(&mut self, element: Element) {
        let is_writable = self.features.bindings == Bindings::Array && self.features.writes_buffers;
        let is_own = is_writable && self.random.percent(60);
        let index = if is_own {
            let first = self.random.below(OWN_WORDS);
            self.own_index(first, OWN_WORDS)
        } else {
            self.read_only_index()
        };
        let member = self.random.below(2);
        let place = self.input_place(Some(element.index), member, index);
        let pointer = self.element_pointer(element, place);
        if is_own && self.random.percent(50) {
            let value = self.operand(UINT);
            return self.emit(format!("OpStore {pointer} {value}"));
        }
        self.once_only("OpLoad", UINT, pointer);
    }

    /// Later code doesn't get it, since its index may be uniform only here.
    fn element_pointer(&mut self, element: Element, place: Place) -> Id {
        let pointer = self.hidden_pointer(&place);
        if element.is_non_uniform {
            self.module.decorate(pointer, "NonUniform");
        }
        pointer
    }

    /// Copies an element's table into a variable that nothing else writes.
    fn copy_table(&mut self, element: Element) -> Place {
        let (laid_out, plain) = (table_type(Some(16)), table_type(None));
        let (base, class) = (self.globals.buffers.input, self.globals.buffers.input_class);
        let indices = vec![element.index, self.module.uint(TABLE_MEMBER)];
        let pointer =
            self.element_pointer(element, Place { base, indices, class, ty: laid_out.clone() });
        let table = self.temporary("OpLoad", &laid_out, pointer);
        // Compilers have each of these ways to shed the layout.
        let (value, ty): (Id, Type) = match (self.random.percent(70), self.features.minor_version) {
            (true, ..4) => (table, laid_out),
            (true, _) => (self.temporary("OpCopyLogical", &plain, table), plain),
            (false, _) => {
                let row = |row| {
                    self.temporary(
                        "OpCompositeExtract",
                        UINT.with_lanes(4),
                        format!("{table} {row}"),
                    )
                };
                let rows = spaced([0, 1].map(row));
                (self.temporary("OpCompositeConstruct", &plain, rows), plain)
            }
        };
        let variable = self.hidden_variable(&ty, None);
        self.emit(format!("OpStore {variable} {value}"));
        Place::whole(variable, Class::Function, ty)
    }

    fn read_copy(&mut self, copy: Place) {
        let indices = vec![self.bounded(2), self.module.uint(self.random.below(4))];
        let pointer = self.hidden_pointer(&Place { indices, ty: UINT.into(), ..copy });
        self.op("OpLoad", UINT, pointer.to_string());
    }
}
