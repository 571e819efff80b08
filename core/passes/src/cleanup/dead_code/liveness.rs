//! Marks what the module's visible effects depend on.
//!
//! An instruction is *live* if it has a visible effect, such as a store to an output, or if a live
//! instruction needs it:
//!
//! | A live | needs |
//! |---|---|
//! | instruction | its type, its operands, and the construct that it stands in |
//! | phi | also the branches that lead to it, since they choose its value |
//! | variable | the stores to it |
//! | construct | its own branches, and every break or continue that leaves for it |
//!
//! A construct's mark is on its `OpSelectionMerge` or `OpLoopMerge`. In structured code, the
//! constructs around an instruction stand in for what textbooks call its *control dependences*: the
//! branches that decide whether it runs.
//!
//! The first two rows can be read off the instruction. The last two run against the operands: a
//! store names its variable, and not the other way round. So [`Liveness::new`] first scans the
//! module, to mark the effects and to list such *dependents* under what they wait for. Then it takes
//! marked instructions off a worklist and marks what they need, until the list is empty.

use std::rc::Rc;

use crate::Options;
use crate::prelude::*;
use crate::support::globals::check_droppable;

pub struct Liveness {
    states: InstMap<State>,
    /// What may be removed if it stays unmarked, in the order of the module.
    candidates: Vec<Inst>,
    /// All the lists of dependents, linked through one vector: an instruction, and the index of the
    /// next on its list. Index 0 ends a list.
    dependents: Vec<(Inst, u32)>,
    /// What is marked, but has not had its own needs marked yet.
    worklist: Vec<Inst>,
}

#[derive(Clone, Copy, Default)]
struct State {
    is_live: bool,
    /// Where its list starts in `Liveness::dependents`.
    first_dependent: u32,
    /// The merge declaration of the construct that it stands in.
    construct: Inst,
}

impl Liveness {
    pub fn new(editor: &Editor, options: Options, recorder: &Recorder) -> Liveness {
        let mut liveness = Liveness {
            states: InstMap::new(editor),
            candidates: Vec::with_capacity(editor.inst_count()),
            dependents: Vec::with_capacity(32),
            worklist: Vec::with_capacity(128),
        };
        liveness.dependents.push((Inst::NONE, 0));
        liveness.states[Inst::NONE].is_live = true;
        let summaries = Summaries::new(editor);
        for block in editor.all_blocks() {
            match (editor.kind(block), editor.parent(block)) {
                // Names follow what they name, and code is scanned with its function.
                (BlockKind::Section(Section::Capabilities | Section::Names), _)
                | (BlockKind::Basic, _) => {}
                (BlockKind::Section(Section::Annotations), _) => liveness.scan_annotations(editor),
                (BlockKind::Section(Section::Globals), _) => liveness.scan_globals(editor, options),
                // Entry points, execution modes and the heads and ends of functions all stay.
                (kind, func) => {
                    editor.insts(block).for_each(|inst| liveness.mark(inst));
                    if let (BlockKind::FunctionHead, Some(func)) = (kind, func) {
                        liveness.scan_function(editor, func, &summaries);
                    }
                }
            }
        }
        recorder.note(|| Event::Roots {
            marked: liveness.worklist.clone(),
            worklist: Worklist::of(&liveness.worklist),
        });
        while let Some(inst) = liveness.worklist.pop() {
            let waiting = liveness.worklist.len();
            liveness.mark_needs(editor, inst);
            recorder.note(|| Event::Needs {
                inst,
                marked: liveness.worklist[waiting..].to_vec(),
                worklist: Worklist::of(&liveness.worklist),
            });
        }
        liveness
    }

    pub fn dead(&self) -> impl DoubleEndedIterator<Item = Inst> + '_ {
        self.candidates.iter().copied().filter(|&inst| !self.is_live(inst))
    }

    pub fn is_live(&self, inst: Inst) -> bool {
        self.states[inst].is_live
    }

    /// The merge declarations of the constructs that an instruction stands in, innermost first.
    pub fn constructs_around(&self, inst: Inst) -> impl Iterator<Item = Inst> + '_ {
        std::iter::successors(Some(inst), |&it| self.states[it].construct.some()).skip(1)
    }

    #[inline]
    fn mark(&mut self, inst: Inst) {
        if !std::mem::replace(&mut self.states[inst].is_live, true) {
            self.worklist.push(inst);
        }
    }

    /// Lists `inst` as a dependent of `trigger`. `Inst::NONE` stands for the function itself, which
    /// is live.
    fn mark_with(&mut self, trigger: Inst, inst: Inst) {
        if trigger == Inst::NONE {
            return self.mark(inst);
        }
        let next = std::mem::replace(
            &mut self.states[trigger].first_dependent,
            self.dependents.len() as u32,
        );
        self.dependents.push((inst, next));
    }

    fn mark_needs(&mut self, module: &Module, inst: Inst) {
        let State { mut first_dependent, construct, .. } = self.states[inst];
        self.mark(module.ty(inst));
        self.mark(construct);
        let is_phi = module.op(inst) == Op::Phi;
        for (position, operand) in module.id_operands(inst) {
            // Every other operand of a phi is the label of a predecessor.
            if is_phi && position % 2 == 1 {
                self.mark(module.terminator(module.block_of(operand)));
            } else if !module.is_mention(inst, position, operand) {
                self.mark(operand);
            }
        }
        while first_dependent != 0 {
            let (dependent, next) = self.dependents[first_dependent as usize];
            self.mark(dependent);
            first_dependent = next;
        }
    }

    /// A decoration that names another id needs that id for as long as its own target lives.
    fn scan_annotations(&mut self, module: &Module) {
        if !module.may_contain(Op::DecorateId) && !module.may_contain(Op::MemberDecorateIdEXT) {
            return;
        }
        for inst in module.section(Section::Annotations) {
            match module.op(inst) {
                Op::DecorationGroup => self.mark(inst),
                Op::DecorateId | Op::MemberDecorateIdEXT => {
                    let target = module.operand(inst, 0);
                    self.mark_with(target, inst)
                }
                _ => {}
            }
        }
    }

    fn scan_globals(&mut self, module: &Module, options: Options) {
        for inst in module.section(Section::Globals) {
            if check_droppable(module, inst, options).is_ok() {
                self.candidates.push(inst);
            } else {
                self.mark(inst);
            }
        }
    }

    fn scan_function(&mut self, editor: &Editor, func: Func, summaries: &Summaries) {
        let nesting = Nesting::new(editor, func);
        for block in editor.blocks(func) {
            // What follows a loop that polls may count on having waited.
            if editor.may_poll()
                && let Some(looped) = nesting.as_ref().and_then(|it| it.loop_around(editor, block))
                && editor.code(block).any(|inst| summaries.polls(editor, inst))
            {
                self.mark(looped);
            }
            self.scan_block(editor, block, nesting.as_ref(), summaries);
        }
    }

    #[inline]
    fn scan_block(
        &mut self,
        module: &Module,
        block: Block,
        nesting: Option<&Nesting>,
        summaries: &Summaries,
    ) {
        let (outer, own) = nesting.map_or_else(Default::default, |it| it.around(module, block));
        // A loop header runs on every iteration. A selection header runs before its construct.
        let construct = if module.is_loop_header(block) { own } else { outer };
        for inst in module.insts(block) {
            match module.op(inst) {
                // Debug instructions only mention values, so they keep none alive.
                _ if module.is_debug(inst) => self.mark(inst),
                Op::Label => {}
                Op::SelectionMerge | Op::LoopMerge => {
                    self.states[inst].construct = outer;
                    self.candidates.push(inst);
                    // With no way out, bypassing the construct would run into `OpUnreachable`.
                    if nesting.is_none_or(|it| !it.can_end(module, block)) {
                        self.mark_with(outer, inst);
                    }
                }
                op if module.is_branch(inst) || op == Op::Unreachable => {
                    self.states[inst].construct = own;
                    self.mark_with(own, inst);
                    for left in nesting.iter().flat_map(|it| it.left_by(module, block)) {
                        if left != own {
                            self.mark_with(left, inst);
                        }
                    }
                }
                _ => {
                    self.states[inst].construct = construct;
                    self.scan_code(module, inst, summaries);
                }
            }
        }
    }

    /// Marks an instruction that has a visible effect. Any other may yet turn out to be dead.
    #[inline]
    fn scan_code(&mut self, module: &Module, inst: Inst, summaries: &Summaries) {
        match module.effect(inst) {
            Effect::Pure | Effect::Derivative | Effect::Observes | Effect::Reads => {}
            Effect::Structure if !module.is_terminator(inst) => {}
            Effect::Call if matches!(module.view(inst), View::Call { callee, .. } if !summaries.of(module, callee).has_effects) =>
                {}
            Effect::Writes { pointer } if is_own_memory(module, pointer) => {
                self.mark_with(module.base_of(pointer), inst);
            }
            _ => return self.mark(inst),
        }
        self.candidates.push(inst);
    }
}

/// The constructs of a structured function with several blocks.
pub struct Nesting {
    cfg: Rc<Cfg>,
    constructs: Rc<Constructs>,
}

impl Nesting {
    pub fn new(editor: &Editor, func: Func) -> Option<Nesting> {
        editor.blocks(func).nth(1).filter(|_| editor.is_structured())?;
        Some(Nesting { cfg: editor.cfg(func), constructs: editor.constructs(func) })
    }

    /// The construct around a block, and the one that its terminator belongs to.
    fn around(&self, module: &Module, block: Block) -> (Inst, Inst) {
        let declared = |header: Block| module.merge(header).map(|merge| merge.inst);
        let outer = self.constructs.enclosing(block).and_then(declared).unwrap_or_default();
        (outer, declared(block).unwrap_or(outer))
    }

    /// The declaration of the innermost loop that repeats a block.
    fn loop_around(&self, module: &Module, block: Block) -> Option<Inst> {
        let own = Some(block).filter(|&block| module.is_loop_header(block));
        Some(module.merge(own.or(self.constructs.enclosing_loop(block))?)?.inst)
    }

    /// The constructs that a block's branch breaks out of or continues.
    pub fn left_by(&self, module: &Module, block: Block) -> impl Iterator<Item = Inst> {
        let headers = module.successors(block).filter_map(|to| self.constructs.exit_of(to));
        headers.filter_map(|header| Some(module.merge(header)?.inst))
    }

    /// Whether any path leads to a construct's merge block.
    pub fn can_end(&self, module: &Module, header: Block) -> bool {
        module.merge(header).is_some_and(|merge| self.cfg.is_reachable(merge.block))
    }
}

/// Whether only this module's own loads can see what is stored through a pointer.
pub fn is_own_memory(module: &Module, pointer: Inst) -> bool {
    let root = module.root(pointer);
    // Workgroup blocks with a layout share their memory.
    let is_overlaid = root.memory == Memory::WORKGROUP
        && module.has_capability(spirv::Capability::WorkgroupMemoryExplicitLayoutKHR);
    matches!(root.memory, Memory::LOCAL | Memory::PRIVATE | Memory::WORKGROUP)
        && root.aliasing == Aliasing::Distinct
        && !is_overlaid
        && !module.marks(root.pointer).contains(Marks::LINKED)
}
