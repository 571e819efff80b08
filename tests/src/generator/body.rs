//! The function being written: its text, its blocks, and which values may be used where.
//!
//! Each value links to the one that was defined last before it on every path. So the values that
//! dominate a point form a chain, and those that dominate a join are where the chains meet.

use std::collections::HashMap;
use std::fmt::Display;
use std::iter;

use super::Generator;
use super::declarations::Id;
use super::memory::Place;
use super::types::{BOOL, Type};

/// How far back a value is looked for. The limit keeps generation linear.
const WINDOW: usize = 120;

#[derive(Default)]
pub struct Body {
    pub lines: Vec<String>,
    pub variables: Vec<String>,
    pub values: Vec<Value>,
    /// `None` after a terminator.
    pub block: Option<Id>,
    pub scope: Scope,
    /// The edges to blocks that have not begun.
    pub edges: HashMap<Id, Vec<Edge>>,
    pub context: Context,
    /// Memory that the whole function can reach.
    pub places: Vec<Place>,
    /// How many of the first places are parameters.
    pub parameter_places: usize,
    pub checksum: Id,
    /// The invocation's index. A pure function has none, and touches no global.
    pub invocation: Option<Id>,
    pub return_type: Option<Type>,
    pub is_main: bool,
    pub demands: Demands,
    /// Whether some invocations may have returned or been killed by now.
    pub may_have_left: bool,
    /// Stand-ins for the constants that pointer types lack.
    pub default_pointers: HashMap<Type, Id>,
    pub statements_left: usize,
    /// Statements written so far, with those of callees, each as often as it may run.
    pub cost: usize,
}

/// What a function, with its callees, asks of the places where it is called.
#[derive(Clone, Copy, Default)]
pub struct Demands {
    /// It takes derivatives.
    pub quad: bool,
    /// Its results depend on the tangle: the invocations that run it together.
    pub tangle: bool,
    /// It may end the invocation.
    pub kill: bool,
}

/// The end of a chain: an index into `Body::values`.
pub type Scope = Option<usize>;

#[derive(Clone)]
pub struct Value {
    pub id: Id,
    pub ty: Type,
    /// The opcode and operands, if they may be evaluated again.
    pub recipe: Option<(&'static str, String)>,
    pub is_used: bool,
    previous: Scope,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: Id,
    pub scope: Scope,
}

/// What the enclosing constructs allow.
#[derive(Clone, Default)]
pub struct Context {
    /// The blocks that a break or a continue may go to.
    pub exits: Vec<Id>,
    pub switch_merge: Option<Id>,
    pub may_return: bool,
    /// Every path through a continue construct must reach its back edge.
    pub is_continuing: bool,
    /// Whether all invocations get here together.
    pub is_uniform: bool,
    /// Whether an enclosing loop counts on all invocations coming round again.
    pub is_in_uniform_loop: bool,
    /// Whether a driver may choose which invocations get here together.
    pub is_tangle_open: bool,
    pub depth: usize,
    /// How often this point may run in one call.
    pub trips: usize,
}

impl Context {
    /// Only the innermost switch may be broken out of.
    pub fn enter_switch(&mut self, merge: Id) {
        let outer = self.switch_merge.replace(merge);
        self.exits.retain(|&exit| Some(exit) != outer);
        self.exits.push(merge);
    }
}

impl Body {
    /// The indices of the latest values that dominate the end of `scope`, newest first.
    pub fn visible(&self, scope: Scope) -> impl Iterator<Item = usize> {
        self.chain(scope).take(WINDOW)
    }

    pub fn chain(&self, scope: Scope) -> impl Iterator<Item = usize> {
        iter::successors(scope, |&index| self.values[index].previous)
    }

    fn common_scope(&self, mut left: Scope, mut right: Scope) -> Scope {
        while left != right {
            let later = if left > right { &mut left } else { &mut right };
            *later = self.values[(*later)?].previous;
        }
        left
    }
}

impl Generator {
    pub(super) fn emit(&mut self, line: String) {
        self.body.lines.push(line);
    }

    /// Defines a value that later code may use and repeat.
    pub(super) fn op(&mut self, opcode: &'static str, ty: impl Into<Type>, operands: String) -> Id {
        let ty = ty.into();
        let id = self.temporary(opcode, &ty, &operands);
        self.offer(id, ty, Some((opcode, operands)))
    }

    pub(super) fn binary(&mut self, opcode: &'static str, ty: impl Into<Type>, a: Id, b: Id) -> Id {
        self.op(opcode, ty, format!("{a} {b}"))
    }

    /// Defines a value that later code may use, but not compute again.
    pub(super) fn once_only(
        &mut self,
        opcode: &str,
        ty: impl Into<Type>,
        operands: impl Display,
    ) -> Id {
        let ty = ty.into();
        let id = self.temporary(opcode, &ty, operands);
        self.offer(id, ty, None)
    }

    /// Defines a value for the caller alone.
    pub(super) fn temporary(
        &mut self,
        opcode: &str,
        ty: impl Into<Type>,
        operands: impl Display,
    ) -> Id {
        let ty = self.module.type_id(ty);
        self.instruction(opcode, ty, operands)
    }

    pub(super) fn instruction(&mut self, opcode: &str, ty: Id, operands: impl Display) -> Id {
        let id = self.module.fresh_id();
        self.emit(format!("{id} = {opcode} {ty} {operands}"));
        id
    }

    /// Lets the code that follows use a value.
    pub(super) fn offer(&mut self, id: Id, ty: Type, recipe: Option<(&'static str, String)>) -> Id {
        let previous = self.body.scope.replace(self.body.values.len());
        self.body.values.push(Value { id, ty, recipe, is_used: false, previous });
        id
    }

    /// Ends the current block.
    pub(super) fn terminate(&mut self, terminator: String, targets: &[Id]) {
        self.emit(terminator);
        let from = self.body.block.take().expect("a block is open");
        for &target in targets {
            let edges = self.body.edges.entry(target).or_default();
            if edges.last().is_none_or(|edge| edge.from != from) {
                edges.push(Edge { from, scope: self.body.scope });
            }
        }
    }

    /// Branches to `target`, unless the block has ended already.
    pub(super) fn branch(&mut self, target: Id) {
        if self.body.block.is_some() {
            self.terminate(format!("OpBranch {target}"), &[target]);
        }
    }

    /// Branches to `taken` if the condition holds, sometimes spelled by its negation.
    pub(super) fn branch_if(&mut self, merge: Option<String>, condition: Id, taken: Id, other: Id) {
        let mut operands = format!("{condition} {taken} {other}");
        if self.random.percent(15) {
            let negated = self.op("OpLogicalNot", BOOL, condition.to_string());
            operands = format!("{negated} {other} {taken}");
        }
        if self.random.percent(5) {
            operands += " 3 1";
        }
        self.body.lines.extend(merge);
        self.terminate(format!("OpBranchConditional {operands}"), &[taken, other]);
    }

    pub(super) fn take_edges(&mut self, label: Id) -> Vec<Edge> {
        self.body.edges.remove(&label).unwrap_or_default()
    }

    pub(super) fn open_block(&mut self, label: Id) {
        self.emit(format!("{label} = OpLabel"));
        self.body.block = Some(label);
    }

    /// Begins a block whose predecessors are all written, with phis over what they hold.
    /// If it has none, it is unreachable, sees `otherwise`, and the result is false.
    pub(super) fn join(&mut self, label: Id, otherwise: Scope) -> bool {
        self.open_block(label);
        let edges = self.take_edges(label);
        let scopes = edges.iter().map(|edge| edge.scope);
        let common = scopes.reduce(|left, right| self.body.common_scope(left, right));
        self.body.scope = common.unwrap_or(otherwise);
        let phis = match edges.len() {
            0 => 0,
            1 => self.random.percent(5).into(),
            _ => self.random.below(3),
        };
        for _ in 0..phis {
            let ty = self.type_in(edges[0].scope);
            self.phi(&ty, &edges);
        }
        !edges.is_empty()
    }

    pub(super) fn phi(&mut self, ty: &Type, edges: &[Edge]) {
        let operands: String = edges.iter().map(|&edge| self.phi_operand(ty, edge)).collect();
        self.once_only("OpPhi", ty, operands.trim_start());
    }

    pub(super) fn phi_operand(&mut self, ty: &Type, edge: Edge) -> String {
        let value =
            self.find(edge.scope, |value| value.ty == *ty).filter(|_| self.random.percent(85));
        let value = value.map_or_else(|| self.constant(ty), |value| value.id);
        format!(" {value} {}", edge.from)
    }
}
