//! Functions: their signatures, their first instructions and their returns.

use super::Generator;
use super::body::{Body, Context};
use super::calls::Callee;
use super::declarations::{Id, spaced};
use super::features::Discard;
use super::memory::Place;
use super::types::{Class, Type, UINT};
use crate::Stage;

impl Generator {
    pub(super) fn helper_function(&mut self, statements: usize) -> String {
        let is_pure = self.random.percent(25);
        let is_aliased = self.random.percent(35);
        let return_type = match is_pure {
            true => Some(UINT.into()),
            false => self
                .buffer_pointer_type()
                .or_else(|| self.random.percent(75).then(|| self.any_type())),
        };
        let parameters = self.parameter_types(is_pure);
        self.start_body(statements);
        self.body.return_type = return_type.clone();
        // If it then takes a derivative, it is called only where quads are whole.
        self.body.context.is_uniform =
            !is_pure && self.features.stage == Stage::Fragment && self.random.percent(50);

        let id = self.module.fresh_id();
        self.module.name(id, "function");
        let control = self.random.pick(&["None", "None", "None", "None", "Inline", "DontInline"]);
        self.declare_function(&id.to_string(), control, &parameters);
        let first_word = self.declare_parameters(&parameters, is_aliased);
        let text = self.function_body(|generator| match is_pure {
            true => generator.enter_pure(first_word),
            false => generator.enter_with_globals(),
        });
        let cost = self.body.cost;
        self.callees.push(Callee {
            id,
            return_type,
            parameters,
            is_aliased,
            is_pure,
            demands: self.body.demands,
            cost,
            is_called: false,
        });
        text
    }

    pub(super) fn main_function(&mut self, statements: usize) -> String {
        self.start_body(statements);
        self.body.is_main = true;
        // An invocation that has returned cannot meet the others at a barrier.
        self.body.context.may_return =
            self.globals.workgroup.is_none() || self.globals.invocations == 1;
        self.body.context.is_uniform = true;
        self.declare_function("%main", "None", &[]);
        self.function_body(|generator| {
            generator.enter_with_globals();
            generator.initialize_globals();
            if generator.features.discard.is_some_and(Discard::ends_invocation) {
                generator.touch_each_descriptor();
            }
        })
    }

    fn start_body(&mut self, statements: usize) {
        self.body = Body::default();
        self.body.statements_left = statements;
        self.body.context = Context { may_return: true, trips: 1, ..Context::default() };
    }

    /// The first is a word, so that even a pure function has something unknown to work on.
    fn parameter_types(&mut self, is_pure: bool) -> Vec<Type> {
        let mut types = vec![Type::from(UINT)];
        for _ in 0..self.random.below(4) {
            let (ty, last) = (self.any_type(), types[types.len() - 1].clone());
            let privates = &self.globals.privates;
            let takes_private =
                self.globals.has_private_parameters && !is_pure && !privates.is_empty();
            types.push(match self.random.below(10) {
                0..3 if matches!(last, Type::Pointer(..)) => last,
                3..5 if takes_private => {
                    Type::pointer(Class::Private, self.random.pick(privates).ty)
                }
                0..6 => Type::pointer(Class::Function, ty),
                _ => ty,
            });
        }
        if !is_pure {
            types.extend(self.buffer_pointer_type());
        }
        types
    }

    fn declare_function(&mut self, name: &str, control: &str, parameters: &[Type]) {
        let result = self.result_type_id(self.body.return_type.clone());
        let parameters = spaced(parameters.iter().map(|ty| self.module.type_id(ty)));
        let signature = self.module.intern(format!("OpTypeFunction {result}{parameters}"));
        self.emit(format!("{name} = OpFunction {result} {control} {signature}"));
    }

    pub(super) fn result_type_id(&mut self, ty: Option<Type>) -> Id {
        match ty {
            Some(ty) => self.module.type_id(ty),
            None => self.module.intern("OpTypeVoid".to_owned()),
        }
    }

    /// Returns the first of them.
    fn declare_parameters(&mut self, parameters: &[Type], is_aliased: bool) -> Id {
        for ty in parameters {
            let id = self.temporary("OpFunctionParameter", ty, "");
            self.offer(id, ty.clone(), None);
            let Type::Pointer(class, pointee) = ty else { continue };
            self.body.places.push(Place::whole(id, *class, (**pointee).clone()));
            if is_aliased || *class != Class::Function {
                self.module.decorate(id, "Aliased");
            }
        }
        self.body.parameter_places = self.body.places.len();
        self.body.values[0].id
    }

    fn function_body(&mut self, enter: impl FnOnce(&mut Self)) -> String {
        let entry = self.module.fresh_id();
        self.open_block(entry);
        let after_label = self.body.lines.len();
        enter(self);
        for _ in 0..self.random.between(1, 3) {
            let ty = self.any_type();
            let place = self.new_variable(&ty);
            self.body.places.push(place);
        }
        while self.body.block.is_some() && self.body.statements_left > 0 {
            self.statements(12);
        }
        if self.body.block.is_some() {
            self.leave_function();
        }
        self.emit("OpFunctionEnd\n".to_owned());
        self.body.lines.splice(after_label..after_label, self.body.variables.drain(..));
        self.body.lines.join("\n")
    }

    fn enter_pure(&mut self, word: Id) {
        self.body.checksum = self.hidden_variable(&UINT.into(), None);
        self.emit(format!("OpStore {} {word}", self.body.checksum));
    }

    fn enter_with_globals(&mut self) {
        let (invocation, writes_buffers) = (self.load_invocation(), self.features.writes_buffers);
        self.body.invocation = Some(invocation);
        self.body.checksum = match !writes_buffers || self.random.percent(70) {
            true => self.globals.checksum,
            false => self.checksum_in_buffer(invocation),
        };
        if writes_buffers {
            let buffers = &self.globals.buffers;
            let record = self.record_place(buffers.output, buffers.class, invocation);
            self.body.places.push(record);
        }
        let (globals, places) = (&self.globals, &mut self.body.places);
        places.extend(globals.interface.integer_outputs.iter().cloned());
        places.extend(
            globals.privates.iter().map(|own| Place::whole(own.id, Class::Private, own.ty.clone())),
        );
        if let Some((base, ty)) = globals.workgroup.clone() {
            places.push(Place { base, indices: vec![invocation], class: Class::Workgroup, ty });
        }
        self.enter_with_pointers(invocation);
        self.input_word();
    }

    fn initialize_globals(&mut self) {
        for place in self.body.places.clone() {
            let needs_store = match place.class {
                Class::Private => self
                    .globals
                    .privates
                    .iter()
                    .any(|own| own.id == place.base && !own.has_initializer),
                class => matches!(class, Class::Workgroup | Class::Output),
            };
            if needs_store {
                self.initialize(&place);
            }
        }
        if self.features.stage != Stage::Compute {
            self.initialize_outputs();
        }
    }

    pub(super) fn leave_function(&mut self) {
        self.body.may_have_left = true;
        let mut observed = Vec::new();
        for place in self.body.places.clone() {
            let is_global = matches!(place.class, Class::Private | Class::Workgroup);
            let ends_here = place.class == Class::Function || is_global && self.body.is_main;
            if ends_here && self.random.percent(60) {
                observed.push((self.hidden_pointer(&place), Type::pointer(place.class, place.ty)));
            }
        }
        self.observe(observed);

        let result = match (self.body.return_type.clone(), self.body.invocation) {
            (_, None) => Some(self.temporary("OpLoad", UINT, self.body.checksum)),
            (Some(ty), _) => Some(self.operand(ty)),
            (None, Some(invocation)) if self.body.is_main => {
                self.publish_checksum(invocation);
                None
            }
            (None, _) => None,
        };
        self.terminate(
            result.map_or("OpReturn".to_owned(), |id| format!("OpReturnValue {id}")),
            &[],
        );
    }

    /// Adds the Private checksum to the one in the buffer, and to an output.
    fn publish_checksum(&mut self, invocation: Id) {
        let in_buffer = self.features.writes_buffers.then(|| self.checksum_in_buffer(invocation));
        for pointer in in_buffer.into_iter().chain(self.checksum_in_output()) {
            let sums = [pointer, self.globals.checksum]
                .map(|source| self.temporary("OpLoad", UINT, source));
            let total = self.temporary("OpIAdd", UINT, spaced(sums));
            self.emit(format!("OpStore {pointer} {total}"));
        }
    }
}
