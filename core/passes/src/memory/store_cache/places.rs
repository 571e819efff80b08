//! Numbers the places that pointers point to, as nodes of two trees under each root.
//!
//! In the *exact* tree an edge is a member, or a run-time index by its value. In the *shape* tree
//! all the elements of an array are one node. Two accesses are disjoint if they part ways in
//! either: `a[0][i]` and `a[1][j]` in the first, `a[i].x` and `a[j].y` in the second.
//!
//! The elements of an array of buffers may be bound over one another at any offset, so that even
//! their different members overlap. Each element is therefore a root of its own.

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
    /// The root of each element of an array of buffers, by the array's root and the index.
    buffers: FxHashMap<(u32, Edge), Place>,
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
                _ => {
                    let place = self.add_root(module.root(pointer));
                    self.by_pointer.insert(pointer, place);
                    break place;
                }
            }
        };
        for chain in chains.into_iter().rev() {
            if let View::AccessChain { base, indices } = module.view(chain) {
                let mut ty = module.pointee(base);
                for &index in indices {
                    (place, ty) = self.step(module, place, ty, index);
                }
            }
            self.by_pointer.insert(chain, place);
        }
        place
    }

    fn add_root(&mut self, root: Root) -> Place {
        let exact = self.nodes.len() as Node;
        let place = Place { root: self.roots.len() as u32, exact, fixed: exact, shape: exact + 1 };
        self.nodes.extend([None, None]);
        self.roots.push(root);
        place
    }

    fn step(&mut self, module: &Module, place: Place, ty: Inst, index: Inst) -> (Place, Inst) {
        let member = match module.as_type(ty) {
            Type::RuntimeArray { .. } => {
                module.signed_value(index).and_then(|it| it.try_into().ok())
            }
            _ => module.member_index(ty, index),
        };
        let edge = member.map_or(Edge::Index(index), Edge::Member);
        let part = module.member_type(ty, member.unwrap_or(0)).unwrap_or_default();
        if self.roots[place.root as usize].memory == Memory::BUFFER
            && module.is_array_of_buffers(ty)
        {
            return (self.buffer(place.root, edge), part);
        }
        let exact = self.child(place.exact, edge);
        let fixed =
            if member.is_some() && place.fixed == place.exact { exact } else { place.fixed };
        let field = member.filter(|_| module.op(ty) == Op::TypeStruct);
        let shape = self.child(place.shape, field.map_or(Edge::AnyElement, Edge::Member));
        (Place { root: place.root, exact, fixed, shape }, part)
    }

    fn buffer(&mut self, array: u32, index: Edge) -> Place {
        if let Some(&place) = self.buffers.get(&(array, index)) {
            return place;
        }
        let place = self.add_root(self.roots[array as usize]);
        self.buffers.insert((array, index), place);
        place
    }

    /// Whether a write to `target` may change some of what is at `place`.
    pub fn may_overlap(&self, place: Place, target: Target) -> bool {
        let root = self.roots[place.root as usize];
        let is_within =
            |inner, outer| inner == outer || self.ancestors(inner).any(|it| it == outer);
        let meet = |first, second| is_within(first, second) || is_within(second, first);
        match target {
            Target::Everything(memory) => root.memory.intersects(memory),
            Target::Place(other) if other.root == place.root => {
                meet(place.fixed, other.fixed) && meet(place.shape, other.shape)
            }
            Target::Place(other) => {
                let other = self.roots[other.root as usize];
                root.memory.intersects(other.memory) && root.aliasing.may_overlap(other.aliasing)
            }
        }
    }

    fn child(&mut self, parent: Node, edge: Edge) -> Node {
        *self.children.entry((parent, edge)).or_insert_with(|| {
            self.nodes.push(Some((parent, edge)));
            self.nodes.len() as Node - 1
        })
    }
}
