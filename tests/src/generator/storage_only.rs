//! Integers of 8 or 16 bits in a module that lacks the capability to compute with them.
//!
//! They may not be constants, local variables or phis, so an optimizer that needs such a value
//! elsewhere is tempted to load it again.

use super::Generator;
use super::buffers::SPACING;
use super::declarations::Id;
use super::memory::Place;
use super::types::{Basic, Type, UINT};

impl Generator {
    /// The type, if it is storage-only.
    pub(super) fn storage_only(&self, ty: &Type) -> Option<Basic> {
        match *ty {
            Type::Basic(basic) if Some(basic.width()) == self.features.storage_only => Some(basic),
            _ => None,
        }
    }

    /// Loads a value, and mostly overwrites its source while it is still to be used.
    pub(super) fn storage_only_access(&mut self) {
        let offset = SPACING + 4 * self.random.below(3);
        let place = self.narrow_place(offset).expect("the module has a storage-only type");
        let place = Place::whole(self.pointer(&place), place.class, place.ty);
        let mut value = self.temporary("OpLoad", &place.ty, place.base);
        if self.random.percent(50) {
            value = self.temporary("OpCopyObject", &place.ty, value);
        }
        if self.random.percent(70) {
            self.store_to(&place);
        }
        self.offer(value, place.ty, None);
    }

    pub(super) fn storage_only_value(&mut self, ty: Basic) -> Id {
        if self.random.percent(40)
            && let Some(earlier) = self.earlier(&ty.into())
        {
            return earlier;
        }
        let wide = UINT.with_lanes(ty.lanes);
        let value = self.value(wide);
        self.convert(value, wide, ty)
    }
}
