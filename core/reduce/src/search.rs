//! The search, one batch of candidates at a time.
//!
//! A batch is what would be tried next if every test failed. The first interesting one is taken,
//! so the size of batches changes how fast a search goes, but not where it ends.

use rustc_hash::FxHashMap;
use spvlab_ir::BinaryError;

use crate::base::Base;
use crate::measure::measure;
use crate::schedule::Cursor;
use crate::validity::Validity;
use crate::{Case, Move, Settings, Size};

pub struct Search {
    best: Base,
    size: Size,
    target_function: Option<u32>,
    validity: Validity,
    cursor: Cursor,
    /// Whether each candidate that has been judged was interesting, by its hash.
    verdicts: FxHashMap<u64, bool>,
    /// The candidates that await a verdict, and how each was come by.
    batch: Vec<Case>,
    origins: Vec<Origin>,
    accepted: Vec<Accepted>,
    tests: usize,
}

#[derive(Clone, Copy)]
struct Origin {
    made: Move,
    cursor: Cursor,
    size: Size,
    hash: u64,
}

/// A step that made the best case smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accepted {
    pub made: Move,
    pub size: Size,
    /// How many candidates had been tested by then.
    pub tests: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Binary(#[from] BinaryError),
    #[error("no function has the id {0}")]
    NoSuchFunction(u32),
}

impl Search {
    /// The case should be interesting. Passes that are switched off are dropped at once.
    pub fn new(mut case: Case, settings: &Settings) -> Result<Search, StartError> {
        case.pipeline.steps.retain(|step| step.enabled);
        let validity = Validity::new(&case.words, settings);
        let best = Base::new(case, settings.target_function, &validity)?;
        if let Some(id) = settings.target_function.filter(|_| !best.has_target()) {
            return Err(StartError::NoSuchFunction(id));
        }
        Ok(Search {
            size: measure(&best.editor, &best.case.pipeline).0,
            best,
            target_function: settings.target_function,
            validity,
            cursor: Cursor::START,
            verdicts: FxHashMap::default(),
            batch: Vec::new(),
            origins: Vec::new(),
            accepted: Vec::new(),
            tests: 0,
        })
    }

    /// Up to `count` cases to test, each smaller than the best and never offered before. They stay
    /// on offer until they are [reported](Search::report). None means that the search has ended.
    pub fn candidates(&mut self, count: usize) -> &[Case] {
        while self.batch.len() < count {
            let resume = self.cursor;
            let Some(made) = self.cursor.next(|stage| self.best.opportunities(stage)) else {
                break;
            };
            let Some((case, origin)) = self.make(made) else { continue };
            if !self.verdicts.contains_key(&origin.hash) {
                self.batch.push(case);
                self.origins.push(origin);
            } else if self.batch.is_empty() {
                // It was interesting before, but not the first of its batch.
                self.accept(case, origin);
            } else {
                self.cursor = resume;
                break;
            }
        }
        &self.batch
    }

    /// How each of the candidates on offer was made.
    pub fn moves(&self) -> impl Iterator<Item = Move> + '_ {
        self.origins.iter().map(|origin| origin.made)
    }

    /// Takes whether each of the candidates was interesting, and says if the best case changed.
    ///
    /// # Panics
    /// Unless there is one verdict for each candidate on offer.
    pub fn report(&mut self, verdicts: &[bool]) -> bool {
        assert_eq!(verdicts.len(), self.batch.len(), "each candidate needs a verdict");
        let (mut batch, origins) =
            (std::mem::take(&mut self.batch), std::mem::take(&mut self.origins));
        self.tests += verdicts.len();
        self.verdicts.extend(origins.iter().map(|it| it.hash).zip(verdicts.iter().copied()));
        let winner = verdicts.iter().position(|&is_interesting| is_interesting);
        winner.inspect(|&index| self.accept(batch.swap_remove(index), origins[index])).is_some()
    }

    /// The smallest interesting case so far.
    pub fn best(&self) -> &Case {
        &self.best.case
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn accepted(&self) -> &[Accepted] {
        &self.accepted
    }

    /// How many verdicts have been reported.
    pub fn tests(&self) -> usize {
        self.tests
    }

    /// `None` for a candidate that is no smaller, has failed before, or has new faults.
    fn make(&mut self, made: Move) -> Option<(Case, Origin)> {
        let (editor, pipeline) = self.best.apply(made)?;
        let (size, hash) = measure(&editor, &pipeline);
        let is_repeat = self.verdicts.get(&hash) == Some(&false)
            || self.origins.iter().any(|origin| origin.hash == hash);
        if size >= self.size || is_repeat {
            return None;
        }
        let words = editor.to_words();
        if !self.validity.admits(&words) {
            self.verdicts.insert(hash, false);
            return None;
        }
        Some((Case { words, pipeline }, Origin { made, cursor: self.cursor, size, hash }))
    }

    fn accept(&mut self, case: Case, Origin { made, cursor, size, .. }: Origin) {
        self.validity.move_to(&case.words);
        self.best = Base::new(case, self.target_function, &self.validity)
            .expect("only candidates that decode are offered");
        (self.size, self.cursor) = (size, cursor.after_success(made));
        self.accepted.push(Accepted { made, size, tests: self.tests });
    }
}
