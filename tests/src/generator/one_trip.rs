//! Constructs that run once, with a return inside them and their values used after them.
//!
//! Only the end of the body leads to the merge block, so all its values are known there. Once the
//! return is turned into a break they no longer are, and each needs a phi or a substitute.

use super::Generator;
use super::declarations::Id;
use super::types::Type;

impl Generator {
    pub(super) fn one_trip_construct(&mut self) {
        let first = self.body.values.len();
        if self.random.percent(50) {
            self.one_case_switch();
        } else {
            self.endless_loop(|generator, [_, merge]| generator.one_trip_body(merge));
        }
        if self.body.block.is_none() {
            return;
        }
        let mut live_out = Vec::new();
        for index in self.body.visible(self.body.scope).take_while(|&index| index >= first) {
            let value = &self.body.values[index];
            let is_special =
                matches!(value.ty, Type::Pointer(..)) || self.storage_only(&value.ty).is_some();
            if self.random.percent(if is_special { 60 } else { 10 }) {
                live_out.push((value.id, value.ty.clone()));
            }
        }
        self.observe(live_out);
    }

    fn one_case_switch(&mut self) {
        let [body, merge] = [(); 2].map(|()| self.module.fresh_id());
        let (selector, header) = (self.module.uint(0), self.body.scope);
        self.emit(format!("OpSelectionMerge {merge} None"));
        self.terminate(format!("OpSwitch {selector} {body}"), &[body]);
        self.nested(|generator| {
            generator.body.context.enter_switch(merge);
            generator.body.context.exits.pop();
            generator.join(body, None);
            generator.one_trip_body(merge);
        });
        self.merge(merge, header);
    }

    fn one_trip_body(&mut self, merge: Id) {
        self.conditional_return();
        for _ in 0..self.random.between(1, 2) {
            if self.body.block.is_some() {
                self.featured_statement();
            }
        }
        if self.random.percent(50) {
            self.statements(3);
        }
        self.branch(merge);
    }
}
