//! Shows a recorder what the store cache holds, by asking it of every place.

use rustc_hash::FxHashSet;

use super::StoreCache;
use super::events::Event;
use crate::prelude::*;
use crate::recorder::{self, CacheEntry};

pub struct Watcher {
    recorder: Recorder,
    /// Each place that the function accesses, with one of the pointers to it.
    places: Vec<(Inst, Place)>,
}

impl StoreCache {
    #[inline]
    pub fn recorded_by(mut self, module: &Module, recorder: &Recorder) -> StoreCache {
        if recorder.is_on() {
            let mut seen = FxHashSet::default();
            let places = self.events.iter().filter_map(|event| match *event {
                Event::Load(access, place) | Event::Store(access, place) => {
                    let pointer = module.accessed_pointer(access).some().unwrap_or(access);
                    seen.insert(place.exact).then_some((pointer, place))
                }
                Event::Enter(_) | Event::Write(..) => None,
            });
            let watcher = Watcher { recorder: recorder.clone(), places: places.collect() };
            self.watcher = Some(watcher.into());
        }
        self
    }

    /// Notes what the latest event has left, once the pass has dealt with it.
    #[inline(always)]
    pub(super) fn show_contents(&self, module: &Module) {
        let Some(watcher) = self.watcher.as_ref().filter(|it| it.recorder.is_on()) else { return };
        let Some(latest) = self.played.checked_sub(1) else { return };
        watcher.recorder.add(watcher.places.len() / 4, || {
            let entry = |&(pointer, place): &(Inst, Place)| {
                let known = self.recall(place)?;
                let (value, is_part) = (known.value(module), !known.path.is_empty());
                Some(CacheEntry { pointer, witness: known.witness, value, is_part })
            };
            let after = match self.events[latest] {
                Event::Enter(block) => module.label(block),
                Event::Load(inst, _) | Event::Store(inst, _) | Event::Write(inst, _) => inst,
            };
            let contents = watcher.places.iter().filter_map(entry).collect();
            recorder::Event::Cache { after, contents }
        });
    }
}
