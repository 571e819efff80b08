//! Functions, blocks and control flow.
//!
//! Blocks are laid out in structured order: a construct's blocks come together, before its merge
//! block. So of two invocations in one iteration, the one at the lower position is behind.

use rustc_hash::FxHashMap;
use spvlab_ir::{Block, BlockMap, Func, Inst, InstWords, Op, View};

use super::{BasicBlock, Callee, Edge, EdgeId, Function, Instruction, Lowering, Outputs, Time};
use crate::Error;
use crate::compute::{Register, Slot};

/// Moving this many cells costs one more step.
const CELLS_PER_STEP: u32 = 4;

enum Visit {
    Enter(Block),
    Leave(Block),
}

/// The blocks and edges of the function that is being lowered.
struct FlowTables {
    /// Each block's index in the program.
    numbers: BlockMap<u32>,
    /// What the phis take along each edge, by source and target.
    moves: FxHashMap<(Block, Block), Vec<(Slot, Register)>>,
    edges: FxHashMap<(Block, Block), EdgeId>,
}

impl Lowering<'_> {
    pub(super) fn lower_function(&mut self, func: Func) -> Result<(), Error> {
        let module = self.module;
        let entry = module.entry(func).filter(|_| self.program.functions[func.index()].is_none());
        let Some(entry) = entry else { return Ok(()) };
        let order = self.structured_order(func, entry);
        let first = self.program.blocks.len();
        let (moves, edges) = Default::default();
        let mut flow = FlowTables { numbers: BlockMap::new(module, func), moves, edges };
        let mut is_reachable = BlockMap::new(module, func);
        let mut is_live = BlockMap::new(module, func);
        (is_reachable[entry], is_live[entry]) = (true, true);
        for (number, &block) in (first as u32..).zip(&order) {
            flow.numbers[block] = number;
            self.gather_phis(block, &mut flow)?;
        }
        for &block in &order {
            let lowered = self.lower_block(block, &mut flow)?;
            let is_trap = module.op(module.terminator(block)) == Op::Unreachable;
            self.program.blocks.push(BasicBlock {
                is_reachable: is_reachable[block] && !is_trap,
                is_dead: !is_live[block],
                ..lowered
            });
            let known = module.known_target(block);
            for successor in module.successors(block) {
                is_reachable[successor] |= is_reachable[block];
                is_live[successor] |= is_live[block] && known.is_none_or(|it| it == successor);
            }
        }
        for &block in order.iter().filter(|&&block| module.is_loop_header(block)) {
            let start = |block| self.program.blocks[flow.numbers[block] as usize].start;
            let (header, end) = (start(block), module.merge(block).map_or(0, |it| start(it.block)));
            self.program.code[header as usize] = Instruction::Loop { end };
            self.program.loops.push(header as usize..end as usize);
        }
        let parameters =
            module.params(func).map(|it| self.register(it)).collect::<Result<_, _>>()?;
        self.program.edges.push(Edge { block: first as u32, moves: Box::default() });
        let entry = self.program.edges.len() as EdgeId - 1;
        let code = self.program.blocks[first].start as usize..self.program.code.len();
        self.program.functions[func.index()] = Some(Function { parameters, entry, code });
        Ok(())
    }

    /// Reverse postorder, in a walk that takes a header's merge and continue target first.
    fn structured_order(&self, func: Func, entry: Block) -> Vec<Block> {
        let mut seen: BlockMap<bool> = BlockMap::new(self.module, func);
        let (mut order, mut stack) = (Vec::new(), vec![Visit::Enter(entry)]);
        while let Some(visit) = stack.pop() {
            match visit {
                Visit::Leave(block) => order.push(block),
                Visit::Enter(block) if seen[block] => {}
                Visit::Enter(block) => {
                    seen[block] = true;
                    stack.push(Visit::Leave(block));
                    let merge = self.module.merge(block);
                    let declared =
                        [merge.and_then(|it| it.continue_target), merge.map(|it| it.block)];
                    let next = self.module.successors(block).chain(declared.into_iter().flatten());
                    stack.extend(next.map(Visit::Enter));
                }
            }
        }
        order.reverse();
        order
    }

    fn gather_phis(&mut self, block: Block, flow: &mut FlowTables) -> Result<(), Error> {
        let module = self.module;
        for phi in module.phis(block) {
            self.current = phi;
            let result = self.register(phi)?;
            for (value, from) in module.incoming(phi) {
                let moves = flow.moves.entry((from, block)).or_default();
                moves.push((result.start, self.sized(value, result.len)?));
            }
        }
        Ok(())
    }

    fn lower_block(&mut self, block: Block, flow: &mut FlowTables) -> Result<BasicBlock, Error> {
        let module = self.module;
        let (label, start) = (module.label(block), self.program.code.len() as u32);
        let mut lowered =
            BasicBlock { id: module.id(label), label, start, ..BasicBlock::default() };
        if module.is_loop_header(block) {
            self.emit(Instruction::Loop { end: 0 });
        }
        self.note(label, Time::After)?;
        for inst in module.code(block) {
            self.current = inst;
            let (source, slots) = (InstWords::new(module, inst), self.program.slots);
            if self.program.is_instrumented {
                self.watch(source)?;
            }
            let is_terminator = module.is_terminator(inst);
            if is_terminator || source.op == Op::FunctionCall {
                self.note(inst, Time::Before)?;
            }
            match source.op {
                Op::SelectionMerge | Op::LoopMerge => {
                    self.note(inst, Time::After)?;
                    continue;
                }
                Op::Phi | Op::Nop | Op::LifetimeStart | Op::LifetimeStop => {}
                _ if is_terminator => self.lower_terminator(source, block, flow)?,
                _ => self.lower_instruction(source)?,
            }
            self.assume_finite(source)?;
            if !is_terminator {
                self.note(inst, Time::After)?;
            }
            // An instruction costs more steps if it moves many cells, or has many operands. An
            // extraction moves only what it takes out.
            let read = source.ids().filter(|_| source.op != Op::CompositeExtract);
            let touched = read.chain([inst]).filter_map(|id| self.registers[id]);
            let cells = touched.map(|register| register.len).max().unwrap_or(0);
            let weight = cells.max(self.program.slots - slots).max(source.words.len() as u32 / 2);
            lowered.instructions += 1;
            lowered.steps = lowered.steps.saturating_add(1 + weight / CELLS_PER_STEP);
        }
        Ok(lowered)
    }

    fn lower_instruction(&mut self, source: InstWords) -> Result<(), Error> {
        let instruction = match source.op {
            Op::Variable | Op::UntypedVariableKHR => {
                Instruction::Variable(self.variable(source.inst)?)
            }
            Op::FunctionCall | Op::FunctionPointerCallINTEL => return self.lower_call(source),
            Op::MemoryBarrier => {
                self.lower_opaque(source)?;
                self.program.has_fences = true;
                Instruction::Fence(self.fence(source))
            }
            Op::DemoteToHelperInvocation => Instruction::Demote,
            Op::IsHelperInvocationEXT => {
                self.program.has_helper_query = true;
                Instruction::IsHelper { result: self.slot(source.inst)? }
            }
            Op::AssumeTrueKHR => {
                let [condition] = source.operands();
                Instruction::Assume { condition: self.slot(condition)? }
            }
            Op::EmitVertex | Op::EmitStreamVertex | Op::ReportIntersectionKHR => {
                self.lower_opaque(source)?;
                Instruction::Emit(if source.op == Op::EmitVertex {
                    Outputs::Cleared
                } else {
                    Outputs::Kept
                })
            }
            _ => {
                let is_modelled = self.lower_memory(source)?
                    || self.lower_value(source)?
                    || self.lower_group(source)?;
                return if is_modelled { Ok(()) } else { self.lower_opaque(source) };
            }
        };
        self.emit(instruction);
        Ok(())
    }

    fn lower_call(&mut self, source: InstWords) -> Result<(), Error> {
        let [function] = source.operands();
        let callee = match self.module.as_func(function) {
            Some(func) if self.module.entry(func).is_none() => return self.lower_opaque(source),
            Some(func) => {
                self.pending.push(func);
                Callee::Direct(func.index())
            }
            None => Callee::Pointer(self.slot(function)?),
        };
        let arguments =
            source.skip(1).ids().map(|id| self.register(id)).collect::<Result<_, _>>()?;
        let result = self.register(source.inst)?;
        self.emit(Instruction::Call { callee, arguments, result });
        Ok(())
    }

    fn lower_terminator(
        &mut self,
        source: InstWords,
        from: Block,
        flow: &mut FlowTables,
    ) -> Result<(), Error> {
        let module = self.module;
        let mut edge = |lowering: &mut Self, label: Inst| {
            let (to, edges) = (module.block_of(label), &mut lowering.program.edges);
            *flow.edges.entry((from, to)).or_insert_with(|| {
                let moves = flow.moves.remove(&(from, to)).unwrap_or_default().into();
                edges.push(Edge { block: flow.numbers[to], moves });
                edges.len() as EdgeId - 1
            })
        };
        let instruction = match module.view(source.inst) {
            View::Branch { target } => Instruction::Jump(edge(self, target)),
            View::BranchIf { condition, if_true, if_false } => Instruction::Branch {
                condition: self.slot(condition)?,
                edges: [edge(self, if_true), edge(self, if_false)],
            },
            View::Switch { selector, default } => {
                let (slot, shape) = (self.slot(selector)?, self.shaped(selector)?.1);
                let mut cases: Box<[_]> = (module.switch_cases(source.inst))
                    .map(|(value, label)| {
                        (spvlab_eval::truncate(value, shape.scalar.width()), edge(self, label))
                    })
                    .collect();
                cases.sort_unstable();
                Instruction::Switch { selector: slot, cases, default: edge(self, default) }
            }
            View::Return { value: Some(value) } => Instruction::Return(self.register(value)?),
            View::Return { value: None } => Instruction::Return(Register::default()),
            _ if source.op == Op::Unreachable => Instruction::Unreachable,
            _ => {
                match source.op {
                    Op::Kill | Op::TerminateInvocation => self.emit(Instruction::Demote),
                    _ => self.lower_opaque(source)?,
                }
                Instruction::Exit
            }
        };
        self.emit(instruction);
        Ok(())
    }
}
