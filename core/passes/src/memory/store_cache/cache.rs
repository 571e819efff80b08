//! What is known to be in memory, at one point of a walk down the dominator tree.
//!
//! Nothing is ever searched for and erased. A write stamps its place with the time, and a value
//! counts only if no stamp on an overlapping place is later than it. So forgetting takes as long
//! as the place is deep, however much is known.

use std::ops::Range;

use super::places::{Node, Place, Places, Target};
use crate::prelude::*;

type Time = u32;

pub struct Cache<'a> {
    places: &'a Places,
    now: Time,
    nodes: Vec<NodeState>,
    /// For each kind of memory, the writes that may reach a root of each [`Aliasing`].
    kinds: [[Writes; 3]; 8],
    undo: Vec<Undo>,
    /// For each open block, where its dominated blocks end and how long `undo` was.
    scopes: SmallVec<[(u32, usize); 16]>,
    /// What made it forget on the way here, and when. Kept only for an inquiry.
    writers: Option<Vec<(Time, Inst, Target)>>,
}

#[derive(Clone, Copy, Default)]
struct NodeState {
    /// When it was last written as a whole.
    written: Time,
    /// When it or a part of it was.
    touched: Time,
    /// The store or load that tells its value, and when that ran.
    witness: Inst,
    known: Time,
}

/// The latest write, and the latest through any other root than that one's.
#[derive(Clone, Copy, Default)]
struct Writes {
    root: Option<u32>,
    latest: Time,
    latest_by_others: Time,
}

enum Undo {
    Node(Node, NodeState),
    Kind(usize, [Writes; 3]),
    Writer,
}

fn kind_indices(memory: Memory) -> impl Iterator<Item = usize> {
    (0..8).filter(move |bit| memory.bits() >> bit & 1 != 0)
}

impl<'a> Cache<'a> {
    pub fn new(places: &'a Places, inquiry: &Inquiry) -> Cache<'a> {
        let nodes = vec![NodeState::default(); places.node_count()];
        Cache {
            places,
            now: 0,
            nodes,
            kinds: Default::default(),
            undo: Vec::new(),
            scopes: SmallVec::new(),
            writers: inquiry.is_open().then(Vec::new),
        }
    }

    /// Goes back to what was known at the end of a block's immediate dominator.
    pub fn enter(&mut self, dominated: Range<u32>) {
        while let Some(&(_, kept)) = self.scopes.last().filter(|scope| scope.0 <= dominated.start) {
            self.scopes.pop();
            for undo in self.undo.drain(kept..).rev() {
                match undo {
                    Undo::Node(node, state) => self.nodes[node as usize] = state,
                    Undo::Kind(index, writes) => self.kinds[index] = writes,
                    Undo::Writer => drop(self.writers.as_mut().and_then(Vec::pop)),
                }
            }
        }
        self.scopes.push((dominated.end, self.undo.len()));
    }

    pub fn remember(&mut self, place: Place, witness: Inst) {
        let known = self.now;
        let state = self.change(place.exact);
        (state.witness, state.known) = (witness, known);
    }

    /// `writer` is a write, a loop declaration, the label of a join, or `Inst::NONE` to forget without a cause.
    pub fn forget(&mut self, writer: Inst, target: Target) {
        self.now += 1;
        if let Some(writers) = &mut self.writers {
            writers.push((self.now, writer, target));
            self.undo.push(Undo::Writer);
        }
        let place = match target {
            Target::Place(place) => place,
            Target::Everything(memory) => return self.stamp_kinds(memory, None, Aliasing::Unknown),
        };
        let (places, now) = (self.places, self.now);
        let root = places.roots[place.root as usize];
        self.stamp_kinds(root.memory, Some(place.root), root.aliasing);
        for node in [place.fixed, place.shape] {
            let state = self.change(node);
            (state.written, state.touched) = (now, now);
            places.ancestors(node).for_each(|ancestor| self.change(ancestor).touched = now);
        }
    }

    /// A store or load that tells the value at a place, and the path from its value to that.
    pub fn recall(&self, place: Place) -> Option<(Inst, SmallVec<[u32; 4]>)> {
        let overwritten = self.last_write(place);
        let (mut node, mut path) = (place.exact, SmallVec::new());
        loop {
            let NodeState { witness, known, .. } = self.nodes[node as usize];
            if witness != Inst::NONE && known >= overwritten {
                return Some((witness, path));
            }
            let (parent, member) = self.places.as_member(node)?;
            path.insert(0, member);
            node = parent;
        }
    }

    /// All that made the cache forget anything since it last knew the value at a place, the latest
    /// first. `None` if it never knew.
    pub fn since_last_known(&self, place: Place) -> Option<impl Iterator<Item = (Inst, Target)>> {
        let enclosing = |&node: &Node| self.places.as_member(node).map(|(parent, _)| parent);
        let states =
            std::iter::successors(Some(place.exact), enclosing).map(|it| self.nodes[it as usize]);
        let latest = states.filter(|it| it.witness != Inst::NONE).max_by_key(|it| it.known)?;
        let later = self.writers.iter().flatten().rev().take_while(move |it| it.0 > latest.known);
        Some(later.map(|&(_, writer, target)| (writer, target)))
    }

    /// No write that overlaps the place is later than this.
    fn last_write(&self, place: Place) -> Time {
        let in_tree = |node: Node| {
            let enclosing = self.places.ancestors(node).map(|it| self.nodes[it as usize].written);
            enclosing.fold(self.nodes[node as usize].touched, Time::max)
        };
        let root = self.places.roots[place.root as usize];
        let through_other_roots = kind_indices(root.memory).map(|index| {
            let writes = self.kinds[index][root.aliasing as usize];
            if writes.root == Some(place.root) { writes.latest_by_others } else { writes.latest }
        });
        through_other_roots.fold(in_tree(place.fixed).min(in_tree(place.shape)), Time::max)
    }

    fn stamp_kinds(&mut self, memory: Memory, root: Option<u32>, aliasing: Aliasing) {
        for index in kind_indices(memory) {
            self.undo.push(Undo::Kind(index, self.kinds[index]));
            for reached in Aliasing::ALL.into_iter().filter(|it| it.may_overlap(aliasing)) {
                let writes = &mut self.kinds[index][reached as usize];
                let latest_by_others =
                    if writes.root == root { writes.latest_by_others } else { writes.latest };
                *writes = Writes { root, latest: self.now, latest_by_others };
            }
        }
    }

    fn change(&mut self, node: Node) -> &mut NodeState {
        let state = &mut self.nodes[node as usize];
        // Nothing goes back to before the entry block.
        if self.scopes.len() > 1 {
            self.undo.push(Undo::Node(node, *state));
        }
        state
    }
}
