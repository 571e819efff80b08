//! Numbers the places that pointers point to, as nodes of two trees under each root.
//!
//! In the *exact* tree an edge is a member, or a run-time index by its value. In the *shape* tree
//! all the elements of an array are one node. Two accesses are disjoint if they part ways in
//! either: `a[0][i]` and `a[1][j]` in the first, `a[i].x` and `a[j].y` in the second.

use rustc_hash::FxHashMap;

use crate::prelude::*;

pub type Node = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// An index into `Places::roots`.
    pub root: u32,
    pub exact: Node,
    /// The last node on the way to `exact` before any run-time index.
    pub fixed: Node,
    pub shape: Node,
}

impl Place {
    /// Writes that differ only in their run-time indices make the cache forget the same.
    pub fn as_target(self) -> Target {
        Target::Place(Place { exact: self.fixed, ..self })
    }
}

/// What a write may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Place(Place),
    Everything(Memory),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Edge {
    Member(u32),
    Index(Inst),
    AnyElement,
}

#[derive(Default)]
pub struct Places {
    pub roots: Vec<Root>,
    /// Each node's parent and the edge from it.
    nodes: Vec<Option<(Node, Edge)>>,
    children: FxHashMap<(Node, Edge), Node>,
    by_pointer: FxHashMap<Inst, Place>,
}

impl Places {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn ancestors(&self, node: Node) -> impl Iterator<Item = Node> + '_ {
        let parent = |node: Node| self.nodes[node as usize].map(|(parent, _)| parent);
        std::iter::successors(parent(node), move |&node| parent(node))
    }

    /// The parent, and which member of it a node is, when that is a constant within range.
    pub fn as_member(&self, node: Node) -> Option<(Node, u32)> {
        match self.nodes[node as usize]? {
            (parent, Edge::Member(member)) => Some((parent, member)),
            _ => None,
        }
    }

    pub fn target(&mut self, module: &Module, write: Write) -> Target {
        match write {
            Write::Pointee(pointer) => self.of(module, pointer).as_target(),
            Write::Root(pointer) => self.of(module, module.base_of(pointer)).as_target(),
            Write::Everything(memory) => Target::Everything(memory),
        }
    }

    pub fn of(&mut self, module: &Module, mut pointer: Inst) -> Place {
        let mut chains = Insts::new();
        let mut place = loop {
            if let Some(&place) = self.by_pointer.get(&pointer) {
                break place;
            }
            match module.view(pointer) {
                View::AccessChain { base, .. } | View::Copy { source: base } => {
                    chains.push(std::mem::replace(&mut pointer, base));
                }
                _ => break self.add_root(module, pointer),
            }
        };
        for chain in chains.into_iter().rev() {
            if let View::AccessChain { base, indices } = module.view(chain) {
                let mut ty = module.pointee(base);
                // Two elements of an array of buffers may be bound to the same memory.
                let mut selects_buffer = module.op(base) == Op::Variable
                    && self.roots[place.root as usize].memory == Memory::BUFFER;
                for &index in indices {
                    selects_buffer &= module.op(ty) != Op::TypeStruct;
                    (place, ty) = self.step(module, place, ty, index, selects_buffer);
                }
            }
            self.by_pointer.insert(chain, place);
        }
        place
    }

    fn add_root(&mut self, module: &Module, pointer: Inst) -> Place {
        let exact = self.nodes.len() as Node;
        let place = Place { root: self.roots.len() as u32, exact, fixed: exact, shape: exact + 1 };
        self.nodes.extend([None, None]);
        self.roots.push(module.root(pointer));
        self.by_pointer.insert(pointer, place);
        place
    }

    fn step(
        &mut self,
        module: &Module,
        place: Place,
        ty: Inst,
        index: Inst,
        may_overlap: bool,
    ) -> (Place, Inst) {
        let member = match module.as_type(ty) {
            _ if may_overlap => None,
            Type::RuntimeArray { .. } => {
                module.signed_value(index).and_then(|it| it.try_into().ok())
            }
            _ => module.member_index(ty, index),
        };
        let exact = self.child(place.exact, member.map_or(Edge::Index(index), Edge::Member));
        let fixed =
            if member.is_some() && place.fixed == place.exact { exact } else { place.fixed };
        let field = member.filter(|_| module.op(ty) == Op::TypeStruct);
        let shape = self.child(place.shape, field.map_or(Edge::AnyElement, Edge::Member));
        (
            Place { root: place.root, exact, fixed, shape },
            module.member_type(ty, member.unwrap_or(0)).unwrap_or_default(),
        )
    }

    fn child(&mut self, parent: Node, edge: Edge) -> Node {
        *self.children.entry((parent, edge)).or_insert_with(|| {
            self.nodes.push(Some((parent, edge)));
            self.nodes.len() as Node - 1
        })
    }
}
