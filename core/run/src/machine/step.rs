//! One invocation's instructions, and its control flow.

use spvlab_eval::{float_from_bits, truncate};

use super::{Enclosing, Machine, Mode, State};
use crate::Error;
use crate::compute::{Cell, Definedness, Register, Slot};
use crate::program::{Barrier, Callee, EdgeId, Group, Instruction, RegisterVariable};

impl Machine<'_> {
    /// Runs the current invocation until it ends or must wait.
    pub(super) fn resume(&mut self) -> Result<(), Error> {
        while self.current.state == State::Ready {
            self.step()?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn step(&mut self) -> Result<(), Error> {
        let program = self.program;
        match &program.code[self.current.position] {
            Instruction::Compute(compute) => {
                match &mut self.probe {
                    None => compute.execute(&mut self.registers),
                    Some(probe) => compute.execute_with(*probe, &mut self.registers),
                }
                self.current.position += 1;
            }
            &Instruction::Jump(edge) => self.follow(edge)?,
            Instruction::Branch { condition, edges } => {
                let [if_true, if_false] = *edges;
                let is_true = if_true == if_false || self.decide(*condition)? != 0;
                self.follow(if is_true { if_true } else { if_false })?;
            }
            Instruction::Switch { selector, cases, default } => {
                let bits = if cases.is_empty() { 0 } else { self.decide(*selector)? };
                let found = cases.binary_search_by_key(&bits, |&(value, _)| value);
                self.follow(found.map_or(*default, |index| cases[index].1))?;
            }
            Instruction::Call { callee, arguments, .. } => self.call(callee, arguments)?,
            &Instruction::Return(value) => self.leave(value)?,
            Instruction::Exit => self.current.state = State::Done,
            Instruction::Unreachable => {
                self.fault("OpUnreachable was reached")?;
                self.current.state = State::Done;
            }
            Instruction::Barrier(Barrier { group: Group::Workgroup, .. }) => {
                self.wait(State::AwaitsWorkgroup)
            }
            Instruction::Barrier(_) | Instruction::Collective(_) => {
                self.wait(State::AwaitsSubgroup)
            }
            instruction => {
                self.execute(instruction)?;
                self.current.position += 1;
            }
        }
        Ok(())
    }

    /// The instructions that neither jump nor wait.
    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction) -> Result<(), Error> {
        match *instruction {
            Instruction::Variable(ref variable) => self.declare(variable),
            Instruction::Load { result, pointer, ref access } => {
                self.load(result, pointer, access)?
            }
            Instruction::Store { value, pointer, ref access } => {
                self.store(value, pointer, access)?
            }
            Instruction::Chain { result, base, ref steps } => {
                self.registers[result] = self.chain(base, steps)
            }
            Instruction::Texel { result, image, coordinate, sample } => {
                self.registers[result] = self.texel(image, coordinate, sample);
            }
            Instruction::ArrayLength { result, pointer, offset, stride } => {
                self.registers[result] = self.array_length(pointer, offset, stride);
            }
            Instruction::SamePointer { result, pointers, expected } => {
                let [left, right] = pointers.map(|slot| self.registers[slot]);
                let is_same = (left.region, left.bits) == (right.region, right.bits);
                self.registers[result] = Cell::new((is_same == expected).into())
                    .undefined_if(left.is_undefined() || right.is_undefined());
            }
            Instruction::PointerDistance { result, pointers, stride, width } => {
                let [left, right] = pointers.map(|slot| self.registers[slot]);
                let distance = left.bits.wrapping_sub(right.bits) as i64 / i64::from(stride);
                self.registers[result] = Cell::new(truncate(distance as u64, width)).undefined_if(
                    left.is_undefined() || right.is_undefined() || left.region != right.region,
                );
            }
            Instruction::Combine { result, image, sampler } => {
                let sampler =
                    sampler.map_or(Cell::new(0), |slot| self.identify(self.registers[slot]));
                let image = self.registers[image].undefined_if(sampler.is_undefined());
                self.registers[result] = Cell { bits: sampler.bits, ..image };
            }
            Instruction::HideNan { value, width } if self.task.mode == Mode::Compare => {
                for cell in self.registers.get_mut(value) {
                    *cell = cell.undefined_if(float_from_bits(cell.bits, width).is_nan());
                }
            }
            Instruction::Freeze(value) if self.task.mode != Mode::Compare => {
                for cell in self.registers.get_mut(value) {
                    cell.definedness = Definedness::Defined;
                }
            }
            Instruction::Opaque(ref opaque) => self.opaque(opaque)?,
            Instruction::Emit(outputs) => self.emit(outputs)?,
            Instruction::Demote => self.demote(),
            Instruction::IsHelper { result } => {
                self.registers[result] = Cell::new(self.current.is_helper.into())
            }
            Instruction::Assume { condition } if self.registers[condition] == Cell::new(0) => {
                self.fault("a false assumption")?;
            }
            Instruction::Loop { end } => self.iterate(end)?,
            Instruction::Fence(fence) => {
                self.current.barriers += 1;
                self.detector.fence(fence);
            }
            Instruction::Watch(ref watch) => self.watch(watch)?,
            Instruction::Note(index) => self.take_note(index),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn declare(&mut self, variable: &RegisterVariable) {
        self.registers[variable.pointer] = Cell::variable(self.registers.range(variable.storage));
        match variable.initializer {
            Some(value) => self.registers.copy(variable.storage.start, value),
            None => self.registers.get_mut(variable.storage).fill(Cell::UNDEFINED),
        }
    }

    /// The bits that a branch goes by. A branch with only one way to go does not ask.
    #[inline]
    fn decide(&mut self, selector: Slot) -> Result<u64, Error> {
        let cell = self.registers[selector];
        if cell.is_undefined() {
            self.branch_on_undefined(cell.definedness)?;
        }
        Ok(cell.bits)
    }

    #[cold]
    fn branch_on_undefined(&mut self, definedness: Definedness) -> Result<(), Error> {
        const FAULT: &str = "a branch on an undefined value";
        if definedness != Definedness::OutsideDomain || self.task.mode != Mode::Compare {
            let path = self.current.path.max(definedness.min(Definedness::Undefined));
            let result = self.fault(FAULT);
            self.current.path = path;
            return result;
        }
        let describe = || format!("{FAULT} {}", self.program.locate(self.current.position));
        self.outcome.branch_outside_domain.get_or_insert_with(describe);
        Ok(())
    }

    #[inline]
    pub(super) fn follow(&mut self, id: EdgeId) -> Result<(), Error> {
        let edge = &self.program.edges[id as usize];
        if let [(to, from)] = *edge.moves {
            self.registers.copy(to, from);
        } else if !edge.moves.is_empty() {
            // Phis read all their values before any changes.
            self.scratch.clear();
            for &(_, from) in &edge.moves {
                self.scratch.extend_from_slice(self.registers.get(from));
            }
            let mut values = self.scratch.iter();
            for &(start, Register { len, .. }) in &edge.moves {
                let cells = self.registers.get_mut(Register { start, len });
                cells.iter_mut().zip(&mut values).for_each(|(cell, value)| *cell = *value);
            }
        }
        let block = &self.program.blocks[edge.block as usize];
        self.current.position = block.start as usize;
        self.outcome.taken[id as usize] = true;
        self.outcome.executed += u64::from(block.instructions);
        self.spend(block.steps.into())
    }

    fn call(&mut self, callee: &Callee, arguments: &[Register]) -> Result<(), Error> {
        let index = match *callee {
            Callee::Direct(index) => index,
            Callee::Pointer(slot) => (self.decide(slot)? as usize).wrapping_sub(1),
        };
        let Some(Some(function)) = self.program.functions.get(index) else {
            return self.fail(Error::Undefined, "a call through a pointer to no function");
        };
        let size = |register: &Register| register.len;
        if !arguments.iter().map(size).eq(function.parameters.iter().map(size)) {
            return self.fail(Error::Invalid, "a call's arguments do not match");
        }
        self.leave_loops();
        let position = self.current.position;
        self.spend(self.current.nesting.len() as u64 / 8)?;
        // A second activation would share the first one's registers.
        let is_active = |call: usize| function.code.contains(&call);
        let calls = self.current.nesting.iter().filter(|level| level.end.is_none());
        if calls.map(|level| level.position).chain([position]).any(is_active) {
            return self.fail(Error::Unsupported, "recursion, as");
        }
        for (parameter, &argument) in function.parameters.iter().zip(arguments) {
            self.registers.copy(parameter.start, argument);
        }
        self.current.nesting.push(Enclosing { position, iteration: 0, end: None });
        self.follow(function.entry)
    }

    fn leave(&mut self, value: Register) -> Result<(), Error> {
        while let Some(level) = self.current.nesting.pop() {
            let Instruction::Call { result, .. } = self.program.code[level.position] else {
                continue;
            };
            if result.len != value.len {
                return self.fail(Error::Invalid, "the wrong type is returned");
            }
            self.registers.copy(result.start, value);
            self.current.position = level.position + 1;
            return Ok(());
        }
        if value.len == self.task.entry.result.len {
            self.registers.copy(self.task.entry.result.start, value);
        }
        self.current.state = State::Done;
        Ok(())
    }

    fn fail(&self, error: fn(String) -> Error, what: &str) -> Result<(), Error> {
        Err(error(format!("{what} {}", self.program.locate(self.current.position))))
    }

    fn wait(&mut self, state: State) {
        self.leave_loops();
        let is_barrier =
            matches!(self.program.code[self.current.position], Instruction::Barrier(_));
        self.current.barriers += u32::from(is_barrier);
        self.current.state = state;
    }

    /// Counts iterations, which decide what invocations are together.
    fn iterate(&mut self, end: u32) -> Result<(), Error> {
        if self.program.is_instrumented {
            self.current.trips += 1;
            if self.current.trips >= self.next_lookahead {
                self.look_for_endless_loop()?;
            }
        }
        if !self.program.interleaves && !self.program.needs_groups && self.program.notes.is_none() {
            return Ok(());
        }
        self.leave_loops();
        let position = self.current.position;
        match self.current.nesting.last_mut() {
            Some(level) if level.position == position => level.iteration += 1,
            _ => self.current.nesting.push(Enclosing { position, iteration: 0, end: Some(end) }),
        }
        Ok(())
    }

    /// Forgets the loops that the invocation has left since it last looked.
    pub(super) fn leave_loops(&mut self) {
        let position = self.current.position;
        let is_left = |level: &mut Enclosing| {
            level.end.is_some_and(|end| !(level.position..end as usize).contains(&position))
        };
        while self.current.nesting.pop_if(is_left).is_some() {}
    }
}
