//! One graph of terms, which both modules are turned into.
//!
//! A term is made only once, so two that are built alike are the same [`Term`]. Each constructor
//! also brings its term into a normal form. That is where most proofs end: the two modules' outputs
//! turn out to be one term.

mod choices;
mod factoring;
mod floats;
mod formulas;
mod functions;
mod integers;
mod lanes;
mod memory;
mod quotients;
mod substitution;
mod value;

pub use functions::{Function, FunctionId, Numeric};
pub use integers::is_commutative;
pub use memory::{Extent, Root, RootKey, Sharing};
pub use substitution::Substitution;
pub use value::Value;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spvlab_eval::{Operation, Scalar, truncate};

use crate::Port;

/// A term's operands were made before it, and so are less than it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<bool> for Term {
    fn from(value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sort {
    Bool,
    /// An integer or a float of this width. Only operators tell the two apart.
    Bits(u8),
    /// A resource, a pointer, a state of memory, or another value that has no bits to look at.
    Opaque,
}

impl Sort {
    pub fn of(scalar: Scalar) -> Sort {
        if scalar == Scalar::Bool { Sort::Bool } else { Sort::Bits(scalar.width()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Constant(u64),
    /// Stands for any value.
    Symbol(Symbol),
    /// `[atom, then, otherwise]`, as a node of an ordered decision diagram. See [`choices`].
    Choice,
    /// `[condition, then, otherwise]`, in no normal form. See [`formulas`].
    Formula,
    /// Whether two terms that are not booleans are the same. Floats are compared by their bits.
    Equal,
    /// `[constant, factor, term, factor, term, ...]`, which wraps. The factors are constants.
    Sum,
    /// One lane of an operation on integers, as the evaluator has it. Where that is undefined, it
    /// is still some function of the operands.
    Integer(Operation),
    /// The same for an operation that takes or gives floats.
    Float(Operation),
    /// `[index, element, element, ...]`. Past the end, it is some function of the operands.
    Pick,
    /// Some function of the operands.
    Function(FunctionId),
    /// Depends on what the operands are in other invocations too. So equal operands in this
    /// invocation do not make two of these equal.
    Collective(FunctionId),
    /// `[memory, address]`: what an unknown state of memory holds. See [`memory`].
    Read,
    /// `[memory, address, bits, unset, undefined]`: the memory after a store.
    Store,
    /// `[memory, address, unknown memory]`: the first with all of the address's extent taken from
    /// the second.
    Clobber,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// The bits of a value that was never set.
    Unset,
    /// By its `SpecId`.
    Specialization(u32),
    /// A scalar of an input, by its offset in bytes. Inputs of one port differ in how they are sampled.
    Input {
        port: Port,
        sampling: u8,
        offset: u32,
    },
    /// Memory as the invocation finds it.
    Start,
    /// The event with this number, and memory as it leaves it.
    Event(u32),
    /// A scalar that an event gives.
    Result {
        event: u32,
        index: u32,
    },
    /// Any trip of the loop with this number, and memory as that trip finds it.
    Trip(u32),
    /// What one module's loop carries into that trip.
    Carried {
        owner: u32,
        index: u32,
    },
    /// The value of a class of carried values, which are taken to be equal in every trip.
    Class(u32),
    /// The bits of a name in a rule, by its number, and whether it is poison.
    Name(u8),
    Poison(u8),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Node {
    operator: Operator,
    sort: Sort,
    operands: SmallVec<[Term; 4]>,
}

/// What is known of a term from its operands.
#[derive(Clone, Copy)]
struct Traits {
    /// It holds a symbol of some loop.
    is_in_loop: bool,
    /// It is a constant, or a choice between constants.
    has_constant_leaves: bool,
}

pub struct Terms {
    nodes: Vec<(Node, Traits)>,
    numbers: FxHashMap<Node, Term>,
    functions: functions::Table,
    diagrams: choices::Caches,
    reads: memory::Reads,
    factored: factoring::Factored,
    steps_left: u64,
}

impl Terms {
    pub fn new(steps: u64) -> Terms {
        let mut terms = Terms {
            nodes: Vec::new(),
            numbers: FxHashMap::default(),
            functions: Default::default(),
            diagrams: Default::default(),
            reads: Default::default(),
            factored: Default::default(),
            steps_left: steps,
        };
        terms.constant(Sort::Bool, 0);
        terms.constant(Sort::Bool, 1);
        terms
    }

    pub fn spend(&mut self, steps: u64) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }

    pub fn steps_left(&self) -> u64 {
        self.steps_left
    }

    /// Once the steps are used up, constructors give up and return any term of the right sort.
    /// So nothing may be concluded from terms without asking this afterwards.
    pub fn is_exhausted(&self) -> bool {
        self.steps_left == 0
    }

    pub fn operator(&self, term: Term) -> Operator {
        self.nodes[term.index()].0.operator
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.nodes[term.index()].0.sort
    }

    pub fn operands(&self, term: Term) -> &[Term] {
        &self.nodes[term.index()].0.operands
    }

    /// 1 for a boolean, and 0 for what has no bits.
    pub fn width(&self, term: Term) -> u8 {
        match self.sort(term) {
            Sort::Bool => 1,
            Sort::Bits(width) => width,
            Sort::Opaque => 0,
        }
    }

    pub fn as_constant(&self, term: Term) -> Option<u64> {
        match self.operator(term) {
            Operator::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn constant(&mut self, sort: Sort, bits: u64) -> Term {
        let bits = match sort {
            Sort::Bool => u64::from(bits != 0),
            Sort::Bits(width) => truncate(bits, width),
            Sort::Opaque => bits,
        };
        self.make(Operator::Constant(bits), sort, &[])
    }

    pub fn symbol(&mut self, symbol: Symbol, sort: Sort) -> Term {
        self.make(Operator::Symbol(symbol), sort, &[])
    }

    /// Any operator, in its normal form.
    pub fn apply(&mut self, operator: Operator, sort: Sort, operands: &[Term]) -> Term {
        match (operator, operands) {
            (Operator::Choice, &[condition, then, otherwise]) => {
                self.choose(condition, then, otherwise)
            }
            (Operator::Formula, &[condition, then, otherwise]) => {
                self.formula(condition, then, otherwise)
            }
            (Operator::Equal, &[left, right]) => self.equal(left, right),
            (Operator::Sum, [constant, pairs @ ..]) => {
                let factor = |term| self.as_constant(term).unwrap_or(0);
                let pairs = pairs.chunks_exact(2).map(|pair| (factor(pair[0]), pair[1]));
                let parts: SmallVec<[_; 4]> = pairs.chain([(1, *constant)]).collect();
                self.sum(sort, &parts)
            }
            (Operator::Integer(operation), _) => self.integer(operation, sort, operands),
            (Operator::Float(operation), _) => self.float(operation, sort, operands),
            (Operator::Pick, [index, elements @ ..]) => self.pick(*index, elements),
            (Operator::Function(function), _) => self.call(function, sort, operands),
            _ => self.make(operator, sort, operands),
        }
    }

    /// Every term that the roots are made of, in the order of their making. The walk does not go
    /// into a term unless `enters` says so.
    pub fn reachable(
        &mut self,
        roots: impl IntoIterator<Item = Term>,
        enters: impl Fn(&Terms, Term) -> bool,
    ) -> Vec<Term> {
        let (mut seen, mut found) = (rustc_hash::FxHashSet::default(), Vec::new());
        let mut pending = Vec::from_iter(roots);
        while let Some(term) = pending.pop() {
            if enters(self, term) && seen.insert(term) {
                found.push(term);
                pending.extend(self.operands(term));
            }
        }
        self.spend(found.len() as u64);
        found.sort_unstable();
        found
    }

    pub fn is_in_loop(&self, term: Term) -> bool {
        self.nodes[term.index()].1.is_in_loop
    }

    fn has_constant_leaves(&self, term: Term) -> bool {
        self.nodes[term.index()].1.has_constant_leaves
    }

    /// The term as it is given, in no normal form.
    fn make(&mut self, operator: Operator, sort: Sort, operands: &[Term]) -> Term {
        self.spend(2 + operands.len() as u64 / 4);
        let node = Node { operator, sort, operands: operands.into() };
        if let Some(&term) = self.numbers.get(&node) {
            return term;
        }
        let is_in_loop = match operator {
            Operator::Symbol(symbol) => matches!(symbol, Symbol::Trip(_) | Symbol::Carried { .. }),
            _ => operands.iter().any(|&operand| self.is_in_loop(operand)),
        };
        let has_constant_leaves = match operator {
            Operator::Constant(_) => true,
            Operator::Choice => operands[1..].iter().all(|&side| self.has_constant_leaves(side)),
            _ => false,
        };
        let term = Term(self.nodes.len() as u32);
        self.nodes.push((node.clone(), Traits { is_in_loop, has_constant_leaves }));
        self.numbers.insert(node, term);
        term
    }
}
