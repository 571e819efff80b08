//! The store cache: a walk over a function that knows, at each load and store, what is in memory.
//!
//! `store-cache` uses it to remove loads, and `eliminate-dead-stores` to remove stores of a value
//! that is there already.
//!
//! # Terms
//!
//! - A *place* is a variable or a part of one, and a write's *footprint* is all that it may change.
//!   [`Places`], in the IR's `analysis/places.rs`, numbers them and says which may overlap.
//! - A *witness* of a place is a store, a load or an initializer, which tells what it held then.
//! - Block A *dominates* block B if every path from the entry to B goes through A. The nearest such
//!   A other than B is B's *immediate dominator*, its parent in the *dominator tree*.
//! - A *join* of a block is where a path through it first meets one that avoids it, such as the
//!   block after an if, or the header of a loop around it. The joins of a join count too. Together
//!   they are its *iterated dominance frontier*, the blocks where `ssa-rewrite` would put phis.
//!
//! # How it works
//!
//! 1. `events` lists the function's loads, stores and other writes, block by block, going down the
//!    dominator tree. It also lists, for each join, the footprints of the writes that it is a join of.
//! 2. [`StoreCache::next_access`] plays the events back. A block starts with what was known at the
//!    end of its immediate dominator, less the footprints listed for it. A write makes the cache
//!    forget its footprint. At a load or a store the walk stops, and the pass decides what to do.
//! 3. `known_values` holds the witnesses meanwhile, so that forgetting needs no search.
//!
//! `miss` puts into words why a load has no witness, and `watch` shows the cache to a recorder. The
//! whole takes near-linear time.
//!
//! # Why it is sound
//!
//! The claim: if [`StoreCache::recall`] gives a witness, then the place still holds the value from
//! the last time that the witness ran.
//!
//! The walk keeps only what it learned in the current block and its dominators, so the witness has
//! run. Take any write that can run between the witness and the access at hand, and that may
//! overlap the place. There are two cases.
//!
//! - The write comes after the witness on the walk's own way down the tree. Then the walk has
//!   played it, and forgotten the place.
//! - It lies off that way: in an arm of an if, or later in a loop. Then its path comes back to the
//!   way at one of its joins, below the witness's block, and the walk has forgotten the place there.
//!   A path that came back any higher would run the witness again, which makes its value fresh.
//!
//! The same holds for a run-time index: in `a[i]`, the definition of `i` dominates the witness, so
//! `i` can't change without the witness running again before the access.
//!
//! That leaves writes that are no stores. [`Module::for_each_write`] gives a footprint to each call,
//! atomic and barrier, and takes an instruction that it does not know to write all memory that
//! other invocations can reach.
//!
//! Another invocation's write need only be seen after such an instruction, with two exceptions.
//! Volatile and coherent memory is never cached. And a loop may be waiting for a workgroup variable
//! to change, so all of those are forgotten at each loop's header.
//!
//! Every doubt is settled by forgetting more, which can cost an optimization but never a result.

mod events;
mod known_values;
mod miss;
mod watch;

use std::rc::Rc;

pub use events::may_repeat_a_place;
use events::{Event, JoinedWrite, list_events, writes_at_joins};
pub use known_values::Known;
use known_values::KnownValues;

use crate::prelude::*;

/// What the cache forgets on entering a block.
#[derive(Clone, Copy, PartialEq)]
pub enum AtLabel {
    /// What may have been written on the paths that join there.
    ForgetJoinedWrites,
    ForgetEverything,
    /// Wrong on purpose: it goes on as if the block came straight after its immediate dominator.
    IgnoreJoins,
}

pub struct StoreCache {
    pub at_label: AtLabel,
    pub places: Rc<Places>,
    cfg: Rc<Cfg>,
    events: Vec<Event>,
    /// How many of the events have been played.
    played: usize,
    /// For the joins that are still to be entered, the next one last.
    joined: Vec<JoinedWrite>,
    known: KnownValues,
    watcher: Option<Box<watch::Watcher>>,
}

impl StoreCache {
    /// The events are listed now, so a pass may remove or replace each access as it comes.
    pub fn new(
        editor: &Editor,
        func: Func,
        summaries: &Summaries,
        at_label: AtLabel,
        inquiry: &Inquiry,
    ) -> StoreCache {
        let (cfg, places) = (editor.cfg(func), editor.places(func));
        let events = list_events(editor, &cfg, summaries, &places, inquiry);
        let has_joins = at_label == AtLabel::ForgetJoinedWrites && cfg.order().len() > 1;
        let joined =
            if has_joins { writes_at_joins(editor, func, &cfg, &events) } else { Vec::new() };
        let known = KnownValues::new(places.clone(), inquiry);
        StoreCache { at_label, places, cfg, events, played: 0, joined, known, watcher: None }
    }

    /// Walks on to the next load, store or initialized variable. The caller must record a store
    /// unless it removes it, and may record a load.
    pub fn next_access(&mut self, module: &Module) -> Option<(Inst, Place)> {
        loop {
            self.show_contents(module);
            let event = *self.events.get(self.played)?;
            self.played += 1;
            match event {
                Event::Enter(block) => self.enter(module, block),
                Event::Write(write, footprint) => self.known.forget(write, footprint),
                Event::Load(access, place) | Event::Store(access, place) => {
                    return Some((access, place));
                }
            }
        }
    }

    /// What a place holds at the current access, if that is known.
    pub fn recall(&self, place: Place) -> Option<Known> {
        self.known.recall(place)
    }

    /// A store outdates all that it may overlap, and is then the witness of its own place.
    pub fn record_store(&mut self, store: Inst, place: Place) {
        self.known.forget(store, place.footprint());
        self.known.remember(place, store);
    }

    pub fn record_load(&mut self, load: Inst, place: Place) {
        self.known.remember(place, load);
    }

    fn enter(&mut self, module: &Module, block: Block) {
        let dominated = self.cfg.dominated(block);
        self.known.enter(dominated.clone());
        while let Some(write) = self.joined.pop_if(|it| it.join == dominated.start) {
            self.known.forget(module.label(block), write.footprint);
        }
        if let Some(merge) = module.merge(block).filter(|it| it.continue_target.is_some()) {
            self.known.forget(merge.inst, Footprint::everything(Memory::WORKGROUP));
        }
        if self.at_label == AtLabel::ForgetEverything {
            self.known.forget(module.label(block), Footprint::everything(Memory::all()));
        }
    }
}
