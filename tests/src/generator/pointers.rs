//! Pointers as values: in selects, phis, variables, parameters and results.
//!
//! Each points into the invocation's own memory. No address shows in a result.

use super::Generator;
use super::buffers::{Buffers, RECORD_STRIDE};
use super::declarations::{Declarations, Id};
use super::features::Features;
use super::memory::Place;
use super::random::Random;
use super::types::{BOOL, Class, Type, UINT};

/// The types of pointer that a module may choose at run time.
pub fn pointer_types(
    module: &mut Declarations,
    random: &mut Random,
    features: &Features,
    buffers: &Buffers,
    workgroup: Option<&Type>,
) -> Vec<Type> {
    let mut types = Vec::new();
    let classes = [
        (features.variable_pointers, Class::StorageBuffer),
        (features.physical_pointers, Class::PhysicalStorageBuffer),
    ];
    for (_, class) in classes.into_iter().filter(|&(is_allowed, _)| is_allowed) {
        let [word, member, record] =
            [UINT.into(), random.pick(&buffers.record.parts()), buffers.record.clone()]
                .map(|pointee| Type::pointer(class, pointee));
        // For `OpPtrAccessChain`.
        let id = module.type_id(&record);
        module.decorate(id, format!("ArrayStride {RECORD_STRIDE}"));
        types.extend([word, member, record]);
    }
    // A variable pointer may not lead to a matrix, or into one.
    if let Some(element) = workgroup.filter(|it| features.variable_pointers && !it.has_matrix()) {
        let mut pointees = element.parts();
        pointees.push(element.clone());
        types.push(Type::pointer(Class::Workgroup, random.pick(&pointees)));
    }
    types
}

impl Generator {
    pub(super) fn is_pointer_value(&self, ty: &Type) -> bool {
        self.globals.pointer_types.contains(ty)
    }

    /// One that may cross a call. A Workgroup variable would have to be Aliased for that.
    pub(super) fn buffer_pointer_type(&mut self) -> Option<Type> {
        let mut types = self.globals.pointer_types.clone();
        types.retain(|ty| !matches!(ty, Type::Pointer(Class::Workgroup, _)));
        (!types.is_empty() && self.random.percent(40)).then(|| self.random.pick(&types))
    }

    /// Reaches the record by its address too, and makes a pointer of each type that any phi may take.
    pub(super) fn enter_with_pointers(&mut self, invocation: Id) {
        if let Some(base) = self.globals.buffers.address {
            let class = Class::PhysicalStorageBuffer;
            let (ty, indices) = (
                Type::pointer(class, &self.globals.buffers.output_block),
                vec![self.module.uint(0)],
            );
            let member = self.hidden_pointer(&Place {
                base,
                indices,
                class: Class::PushConstant,
                ty: ty.clone(),
            });
            let block = self.temporary("OpLoad", ty, member);
            let place = self.record_place(block, class, invocation);
            self.body.places.push(place);
        }
        for ty in self.globals.pointer_types.clone() {
            let place = self.pointee_place(&ty);
            let pointer = self.hidden_pointer(&place);
            self.body.default_pointers.insert(ty, pointer);
        }
    }

    /// A pointer into a second descriptor, which later code gets only if no select or phi could
    /// then make the descriptor differ between invocations.
    pub(super) fn view_pointer(&mut self, view: &Place) -> Id {
        let may_be_chosen = self.globals.has_variable_pointers || self.features.variable_pointers;
        let may_mix = self.features.variable_pointers && self.globals.invocations == 1;
        if view.base == self.globals.buffers.input && may_be_chosen && !may_mix {
            return self.hidden_pointer(view);
        }
        self.pointer(view)
    }

    pub(super) fn pointer_statement(&mut self) {
        let ty = self.random.pick(&self.globals.pointer_types);
        if self.random.percent(20) {
            self.new_variable(&ty);
            return;
        }
        let pointer = self.pointer_expression(&ty);
        self.access_through(pointer, ty);
    }

    /// Makes a pointer in each arm of a selection, and joins them in a phi.
    pub(super) fn pointer_phi(&mut self) {
        let (ty, condition) = (self.random.pick(&self.globals.pointer_types), self.one_in(2));
        let [taken, other, merge] = [(); 3].map(|()| self.module.fresh_id());
        self.branch_if(Some(format!("OpSelectionMerge {merge} None")), condition, taken, other);
        let mut operands = String::new();
        for arm in [taken, other] {
            self.join(arm, None);
            operands += &format!(" {} {arm}", self.pointer_expression(&ty));
            self.branch(merge);
        }
        self.join(merge, None);
        let pointer = self.temporary("OpPhi", &ty, operands.trim_start());
        // Otherwise only what is derived from it lives on.
        if self.random.percent(40) {
            self.offer(pointer, ty.clone(), None);
        }
        self.access_through(pointer, ty);
    }

    fn access_through(&mut self, pointer: Id, ty: Type) {
        let Type::Pointer(class, pointee) = ty else { unreachable!("it is a pointer") };
        let (path, _) = self.any_path(&pointee, 80);
        let place = self.descend(Place::whole(pointer, class, *pointee), &path, 25);
        if self.random.percent(50) { self.store_to(&place) } else { self.load_from(&place) }
    }

    pub(super) fn pointer_value(&mut self, ty: &Type) -> Id {
        if self.random.percent(50)
            && let Some(earlier) = self.earlier(ty)
        {
            return earlier;
        }
        let place = self.pointee_place(ty);
        self.pointer(&place)
    }

    fn pointer_expression(&mut self, ty: &Type) -> Id {
        let Type::Pointer(class, pointee) = ty else { unreachable!("it is a pointer") };
        let first = self.pointer_value(ty);
        match self.random.below(8) {
            0..3 => {
                let (condition, second) = (self.value(BOOL), self.pointer_value(ty));
                self.op("OpSelect", ty, format!("{condition} {first} {second}"))
            }
            3 => self.op("OpCopyObject", ty, first.to_string()),
            4 if *class == Class::PhysicalStorageBuffer => {
                let address = self.temporary("OpBitcast", UINT.with_lanes(2), first);
                self.op("OpBitcast", ty, address.to_string())
            }
            5 | 6 if **pointee == self.globals.buffers.record => {
                // From the first invocation's record to this one's.
                let mut places = self.body.places[self.body.parameter_places..].iter();
                let own = places.find(|place| place.class == *class && place.ty == **pointee);
                let (base, zero) =
                    (own.expect("each class has the record").base, self.module.uint(0));
                let place = self.record_place(base, *class, zero);
                let (start, invocation) = (self.hidden_pointer(&place), self.invocation());
                self.binary("OpPtrAccessChain", ty, start, invocation)
            }
            _ => first,
        }
    }

    fn pointee_place(&mut self, ty: &Type) -> Place {
        let Type::Pointer(class, pointee) = ty else { unreachable!("it is a pointer") };
        self.place_of_type(pointee, |own| own == *class).expect("the type came from a place")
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
}
