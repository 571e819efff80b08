//! Calls, with their value and pointer arguments.

use super::Generator;
use super::body::Demands;
use super::declarations::{Id, spaced};
use super::types::{Class, Type};

/// The most statements that one call site may run. This bounds run time and inlined size.
const MAX_CALL_COST: usize = 600;

#[derive(Clone)]
pub struct Callee {
    pub id: Id,
    pub return_type: Option<Type>,
    pub parameters: Vec<Type>,
    /// Whether one variable may be passed for several parameters.
    pub is_aliased: bool,
    pub is_pure: bool,
    pub demands: Demands,
    pub cost: usize,
    pub is_called: bool,
}

impl Generator {
    pub(super) fn call(&mut self) {
        let Some(callee) = self.choose_callee() else { return };
        self.body.cost += callee.cost * self.body.context.trips;
        self.body.demands.quad |= callee.demands.quad;
        self.body.demands.tangle |= callee.demands.tangle;
        self.body.demands.kill |= callee.demands.kill;
        self.body.may_have_left |= callee.demands.kill;
        let mut arguments = Vec::new();
        for (index, ty) in callee.parameters.iter().enumerate() {
            let may_repeat = callee.is_aliased && index > 0 && callee.parameters[index - 1] == *ty;
            let argument = match ty {
                _ if may_repeat && self.random.percent(60) => arguments[index - 1],
                Type::Pointer(class @ (Class::Function | Class::Private), ty) => {
                    self.pointer_argument(*class, ty, &arguments, callee.is_aliased)
                }
                _ => self.value(ty),
            };
            arguments.push(argument);
        }
        let (ty, id) = (self.result_type_id(callee.return_type.clone()), self.module.fresh_id());
        self.emit(format!("{id} = OpFunctionCall {ty} {}{}", callee.id, spaced(arguments)));
        if let Some(ty) = callee.return_type {
            self.offer(id, ty, None);
        }
    }

    /// Mostly one that has no caller yet, so that few functions are dead.
    fn choose_callee(&mut self) -> Option<Callee> {
        let is_allowed = |callee: &Callee| {
            (callee.is_pure || self.body.invocation.is_some())
                && self.meets(callee.demands)
                && callee.cost * self.body.context.trips <= MAX_CALL_COST
                && (self.body.is_main || self.body.cost + callee.cost <= MAX_CALL_COST / 4)
        };
        let mut allowed: Vec<usize> =
            (0..self.callees.len()).filter(|&index| is_allowed(&self.callees[index])).collect();
        allowed.reverse();
        let uncalled = allowed.iter().copied().find(|&index| !self.callees[index].is_called);
        let index = uncalled.or_else(|| self.random.pick_early(&allowed))?;
        self.callees[index].is_called = true;
        Some(self.callees[index].clone())
    }

    fn meets(&self, demands: Demands) -> bool {
        let context = &self.body.context;
        let is_unmet = demands.quad && !self.has_whole_quads()
            || demands.tangle && context.is_tangle_open
            || demands.kill && context.is_in_uniform_loop;
        !is_unmet
    }

    /// A whole variable or parameter, which overlaps an earlier argument only if that is allowed.
    fn pointer_argument(&mut self, class: Class, ty: &Type, earlier: &[Id], may_alias: bool) -> Id {
        let may_alias = may_alias || class == Class::Private;
        // This function's own parameters may overlap each other.
        let parameters = &self.body.places[..self.body.parameter_places];
        let passed_on = parameters.iter().any(|place| earlier.contains(&place.base));
        let skipped = if passed_on && !may_alias { parameters.len() } else { 0 };
        let fitting = self.body.places[skipped..]
            .iter()
            .filter(|place| place.class == class && place.ty == *ty);
        let mut bases: Vec<Id> = fitting.map(|place| place.base).collect();
        bases.retain(|base| may_alias || !earlier.contains(base));
        self.random.pick_early(&bases).unwrap_or_else(|| self.new_variable(ty).base)
    }
}
