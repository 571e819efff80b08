//! Loops of every shape. Most have a counter that nothing else writes, so they end.

use super::Generator;
use super::body::{Edge, Scope};
use super::declarations::Id;
use super::types::{BOOL, Type, UINT};

const MAX_TRIPS: u32 = 4;
/// How often a statement may run in one call.
const MAX_NESTED_TRIPS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    TestInHeader,
    /// As glslang writes `for` and `while`.
    TestAfterHeader,
    DoWhile,
    SingleBlock,
}

struct Counter {
    /// Where it is kept, if not in a phi.
    variable: Option<Id>,
    start: Id,
    step: Id,
    end: Id,
    comparison: &'static str,
    /// The value in this trip.
    current: Id,
    /// The value for the next trip, which the continue construct defines.
    next: Id,
}

impl Generator {
    pub(super) fn any_loop(&mut self) {
        if self.body.context.trips * MAX_TRIPS as usize > MAX_NESTED_TRIPS {
            return self.selection();
        }
        let shapes =
            [Shape::TestInHeader, Shape::TestAfterHeader, Shape::DoWhile, Shape::SingleBlock];
        let shape = self.random.pick_early(&shapes).expect("the list is not empty");
        // With a constant trip count and no way out, invocations stay together for barriers and
        // derivatives.
        let chance = if self.has_whole_quads() { 70 } else { 30 };
        let is_uniform = self.body.context.is_uniform && self.random.percent(chance);
        let mut counter = self.counter(shape, is_uniform);
        let [header, merge] = [(); 2].map(|()| self.module.fresh_id());
        let continuing = if shape == Shape::SingleBlock { header } else { self.module.fresh_id() };
        self.branch(header);

        let before = self.body.scope;
        self.nested(|generator| {
            let context = &mut generator.body.context;
            context.trips *= MAX_TRIPS as usize;
            context.switch_merge = None;
            context.is_uniform = is_uniform;
            context.is_in_uniform_loop |= is_uniform;
            context.may_return &= !is_uniform;
            context.exits = if is_uniform { Vec::new() } else { vec![merge, continuing] };

            let phis = generator.loop_header(header, &mut counter);
            generator.loop_blocks(shape, &counter, [header, continuing, merge]);
            let back_edge = generator.take_edges(header)[0];
            generator.close_phis(phis, &counter, back_edge);
        });
        self.merge(merge, before);
    }

    /// A loop with no test. `write` gets its continue target and its merge block, and must see to
    /// it that each invocation leaves.
    pub(super) fn endless_loop(&mut self, write: impl FnOnce(&mut Self, [Id; 2])) {
        let [header, body, continuing, merge] = [(); 4].map(|()| self.module.fresh_id());
        let before = self.body.scope;
        self.branch(header);
        self.open_block(header);
        self.emit(format!("OpLoopMerge {merge} {continuing} None"));
        self.branch(body);
        self.nested(|generator| {
            generator.body.context.switch_merge = None;
            generator.body.context.exits.clear();
            generator.join(body, None);
            write(generator, [continuing, merge]);
            generator.join(continuing, before);
            generator.branch(header);
        });
        self.take_edges(header);
        self.merge(merge, before);
    }

    fn counter(&mut self, shape: Shape, is_constant: bool) -> Counter {
        let tests_last = matches!(shape, Shape::DoWhile | Shape::SingleBlock);
        let trips = self.random.pick(&[u32::from(tests_last), 1, 2, 2, 3, 3, MAX_TRIPS]);
        let (start, step, comparison) = match self.random.below(4) {
            0 => (self.random.bits(32) as u32, self.random.pick(&[1, 3, u32::MAX]), "OpINotEqual"),
            1 => (2u32.wrapping_neg(), self.random.between(1, 2), "OpSLessThan"),
            _ => (0, 1, "OpULessThan"),
        };
        let end = if comparison == "OpULessThan" && !is_constant && self.random.percent(60) {
            self.bounded(MAX_TRIPS + 1)
        } else {
            self.module.uint(start.wrapping_add(step.wrapping_mul(trips)))
        };
        let (start, step) = (self.module.uint(start), self.module.uint(step));
        let variable = self.random.percent(50).then(|| self.hidden_variable(&UINT.into(), None));
        self.body.lines.extend(variable.map(|variable| format!("OpStore {variable} {start}")));
        Counter {
            variable,
            start,
            step,
            end,
            comparison,
            current: start,
            next: self.module.fresh_id(),
        }
    }

    /// Writes the header up to its merge declaration. Returns the line of each phi, and its type
    /// unless it is the counter: they all lack the back edge's operand.
    fn loop_header(&mut self, header: Id, counter: &mut Counter) -> Vec<(usize, Option<Type>)> {
        let entry = self.take_edges(header);
        self.open_block(header);
        let mut phis = Vec::new();
        for _ in 0..self.random.below(4) {
            // Several of one type can feed each other, which tests that phis read simultaneously.
            let ty =
                if self.random.percent(50) { UINT.into() } else { self.type_in(entry[0].scope) };
            phis.push((self.body.lines.len(), Some(ty.clone())));
            self.phi(&ty, &entry);
        }
        counter.current = match counter.variable {
            Some(variable) => self.temporary("OpLoad", UINT, variable),
            None => {
                phis.push((self.body.lines.len(), None));
                self.temporary("OpPhi", UINT, format!("{} {}", counter.start, entry[0].from))
            }
        };
        self.offer(counter.current, UINT.into(), None);
        phis
    }

    fn close_phis(&mut self, phis: Vec<(usize, Option<Type>)>, counter: &Counter, back_edge: Edge) {
        for (line, ty) in phis {
            let operand = match ty {
                Some(ty) => self.phi_operand(&ty, back_edge),
                None => format!(" {} {}", counter.next, back_edge.from),
            };
            self.body.lines[line] += &operand;
        }
    }

    fn loop_blocks(
        &mut self,
        shape: Shape,
        counter: &Counter,
        [header, continuing, merge]: [Id; 3],
    ) {
        let control = self.random.pick(&["None", "None", "None", "Unroll", "DontUnroll"]);
        let declaration = format!("OpLoopMerge {merge} {continuing} {control}");
        let in_header =
            if shape == Shape::SingleBlock { 4 } else { self.random.pick(&[0, 0, 1, 2]) };
        let first = self.body.values.len();
        for _ in 0..in_header {
            self.simple_statement();
        }
        self.observe_since(first);
        if shape == Shape::SingleBlock {
            self.advance(counter);
            return self.test(Some(declaration), counter, counter.next, header, merge);
        }

        let (in_loop, body) = (self.body.scope, self.module.fresh_id());
        if shape == Shape::TestInHeader {
            self.test(Some(declaration), counter, counter.current, body, merge);
        } else {
            let next = if shape == Shape::DoWhile { body } else { self.module.fresh_id() };
            self.emit(declaration);
            self.branch(next);
            if next != body {
                self.join(next, None);
                self.test(None, counter, counter.current, body, merge);
            }
        }
        self.join(body, None);
        self.statements(5);
        if self.body.block.is_some() {
            let rest = self.module.fresh_id();
            self.branch(rest);
            self.arm(rest, continuing);
        }

        self.continue_construct(continuing, in_loop);
        self.advance(counter);
        match shape {
            Shape::DoWhile => self.test(None, counter, counter.next, header, merge),
            _ => self.branch(header),
        }
    }

    fn continue_construct(&mut self, label: Id, header: Scope) {
        self.body.context.exits.clear();
        self.body.context.may_return = false;
        self.body.context.is_continuing = true;
        self.join(label, header);
        if self.random.percent(40) {
            self.statements(2);
        }
    }

    fn advance(&mut self, counter: &Counter) {
        let Counter { current, step, next, .. } = *counter;
        let uint = self.module.type_id(UINT);
        self.emit(format!("{next} = OpIAdd {uint} {current} {step}"));
        self.body
            .lines
            .extend(counter.variable.map(|variable| format!("OpStore {variable} {next}")));
        self.offer(next, UINT.into(), None);
    }

    fn test(
        &mut self,
        declaration: Option<String>,
        counter: &Counter,
        value: Id,
        stay: Id,
        leave: Id,
    ) {
        let condition = self.binary(counter.comparison, BOOL, value, counter.end);
        self.branch_if(declaration, condition, stay, leave);
    }
}
