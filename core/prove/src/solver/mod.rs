//! Decides whether a formula can be true.
//!
//! A formula mostly says that two large terms differ, and they are nearly the same. Turning all of
//! it into gates would bury the little that matters. So the SAT solver first gets only the boolean
//! structure, with each comparison as a free variable. Each model that it finds is held to the
//! meanings of the terms, and its flaws say what to add, the cheapest first:
//!
//! 1. Lemmas on whole words: see [`equalities`] and [`polynomials`].
//! 2. Circuits for comparisons, sums and bitwise operations.
//! 3. Circuits for products and quotients.
//!
//! Every clause follows from the meanings of the terms, so a formula whose clauses can't hold is
//! impossible. Nothing else here has to be right for a proof to be.

mod applications;
#[cfg(feature = "audit")]
pub mod audit;
mod circuits;
mod encoding;
mod equalities;
mod evaluation;
mod operations;
mod polynomials;
mod preferences;
mod refinement;
mod repair;
mod samples;
mod sat;
mod search;
#[cfg(test)]
mod tests;

use evaluation::{Evaluation, is_leaf};
pub use samples::scramble;
use samples::{Role, Roles};
use sat::Budget;
use search::Search;

use crate::terms::{Sort, Term, Terms};

pub enum Answer {
    /// No values of the symbols, and no meanings of the functions, make it true.
    Impossible,
    /// These may. The solver knows less of some operators than is true of them.
    Possible(Model),
    /// The steps were used up.
    Unknown,
}

pub struct Model {
    evaluation: Box<Evaluation>,
    leaves: Vec<(Term, u64)>,
}

impl Model {
    fn new(
        terms: &Terms,
        evaluation: Evaluation,
        roles: &Roles,
        is_given: &dyn Fn(Term) -> bool,
    ) -> Model {
        // A word that is only passed on may be an integer or a float, so a replay chooses it better.
        let matters = |&term: &Term| {
            is_leaf(terms, term)
                && (is_given(term)
                    || roles.of(term) != Role::Unknown
                    || terms.sort(term) == Sort::Bool)
        };
        let leaves = evaluation.visited.iter().copied().filter(matters);
        let leaves = leaves.filter_map(|leaf| Some((leaf, evaluation.known(leaf)?))).collect();
        Model { evaluation: Box::new(evaluation), leaves }
    }

    /// The symbols and the reads that matter, each with its bits.
    pub fn leaves(&self) -> Vec<(Term, u64)> {
        self.leaves.clone()
    }

    /// The bits of any term, such as the offset of a read. What does not matter gets some value.
    pub fn value(&mut self, terms: &Terms, term: Term) -> u64 {
        self.evaluation.value(terms, term, &|_| None, &mut Budget(u64::MAX))
    }
}

/// Takes at most `steps`, and spends those that it takes from `terms`.
pub fn solve(terms: &mut Terms, formula: Term, steps: u64) -> Answer {
    if formula == Term::FALSE {
        return Answer::Impossible;
    }
    let steps = steps.min(terms.steps_left());
    let mut search = Search::new(terms, formula, steps);
    let answer = search.run();
    let taken = steps - search.steps_left();
    #[cfg(feature = "audit")]
    audit::note(terms, formula, &answer, taken);
    terms.spend(taken);
    answer
}

/// Whether a formula's boolean structure alone keeps it from being true, whatever its atoms mean.
pub fn is_contradiction(terms: &mut Terms, formula: Term, steps: u64) -> bool {
    if formula == Term::FALSE {
        return true;
    }
    let steps = steps.min(terms.steps_left());
    let mut encoding = encoding::Encoding::new(terms, steps);
    let goal = encoding.lit(formula);
    let is_satisfiable = encoding.sat.solve(&[goal]);
    let taken = steps - encoding.sat.budget.0;
    terms.spend(taken);
    is_satisfiable == Some(false)
}
