//! Accesses to one word through different descriptors, types and addresses.

use super::Generator;
use super::buffers::{RECORD_STRIDE, SPACING};
use super::memory::Place;
use super::types::Class;
use crate::Bindings;

impl Generator {
    /// Accesses a word in one way, then in another, then in the first again. An optimizer that
    /// takes the two for disjoint forwards or drops a store.
    pub(super) fn overlapping_accesses(&mut self) {
        let mut views = self.views_of_a_record_word();
        if self.features.bindings == Bindings::Array && (views.len() < 2 || self.random.percent(50))
        {
            views = self.views_of_an_array_word();
        }
        let [outer, inner] = [(); 2].map(|()| {
            let view = views.swap_remove(self.random.index(views.len()));
            Place::whole(self.view_pointer(&view), view.class, view.ty)
        });
        for (place, stores) in [(&outer, 65), (&inner, 80), (&outer, 25)] {
            if self.random.percent(stores) { self.store_to(place) } else { self.load_from(place) }
        }
    }

    /// Each way to reach some word of the invocation's record, or a part of that word.
    fn views_of_a_record_word(&mut self) -> Vec<Place> {
        let record = self.globals.buffers.record.clone();
        let (path, _) = self.any_path(&record, 100);
        let offset = SPACING + record.offset_of(&path);
        let mut views = self.body.places[self.body.parameter_places..].to_vec();
        views.retain(|place| place.ty == record);
        let mut views: Vec<Place> =
            views.into_iter().map(|place| self.descend(place, &path, 0)).collect();
        if self.features.bindings == Bindings::SameBuffer {
            let index = self.own_index(offset / 4, RECORD_STRIDE / 4);
            views.push(self.input_place(None, 0, index));
        }
        views.extend(self.narrow_place(offset));
        views
    }

    /// Some part of the word at `offset` in binding 1, or of its like in this invocation's record.
    pub(super) fn narrow_place(&mut self, offset: u32) -> Option<Place> {
        let (base, element) = self.globals.buffers.narrow?;
        let first = (offset + self.random.below(4)) / element.bytes();
        let indices =
            vec![self.module.uint(0), self.own_index(first, RECORD_STRIDE / element.bytes())];
        Some(Place { base, indices, class: Class::StorageBuffer, ty: element.into() })
    }
}
