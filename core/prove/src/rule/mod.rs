//! Decides whether a peephole rule is true, at each choice of its types.
//!
//! Most wrong rules fail on an edge value, so those are tried first. What is left goes to the
//! solver, and a rule with few enough values is tried on them all. Only the evaluator refutes:
//! a model of the solver's is a suspicion until it has been replayed.

mod cases;
mod counterexample;
mod formula;
mod values;

use std::fmt;

use spvlab_rules::notation::{Identity, ParsedRule};

pub use self::counterexample::Counterexample;
use self::values::{Instance, Trial};

/// A rule for any width has up to eight choices for each of its types.
const MAX_TYPE_CHOICES: usize = 512;
/// The part of the steps that edge values may take is one in so many.
const SAMPLING_SHARE: u64 = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum RuleVerdict {
    Proved,
    Refuted(Counterexample),
    /// With a clause that can follow "since".
    Unknown(&'static str),
}

/// Takes about `steps` at most, in the unit of [`Options::steps`](crate::Options::steps).
pub fn prove_rule(rule: &ParsedRule, steps: u64) -> RuleVerdict {
    let identity: &Identity = &rule.identity;
    let choices = Vec::from_iter(identity.type_choices().take(MAX_TYPE_CHOICES + 1));
    let instances = choices.iter().map(|types| Instance::new(identity, types));
    let instances = Vec::from_iter(instances.filter(Instance::is_well_typed));
    let refuted = |instance: &Instance, trial| {
        RuleVerdict::Refuted(Counterexample::new(rule, instance, trial))
    };

    for instance in &instances {
        let share = steps / SAMPLING_SHARE / instances.len() as u64;
        if let Some(trial) = instance.try_edge_values(share) {
            return refuted(instance, trial);
        }
    }
    let mut doubt = match (choices.len() > MAX_TYPE_CHOICES, instances.is_empty()) {
        (true, _) => Some("it has too many choices of types"),
        (_, true) => Some("a Bitcast in it changes the number of lanes"),
        _ if !instances.iter().any(cases::may_apply) => Some(
            "it never applies: its left side is undefined or its conditions fail for all values (`<` is unsigned)",
        ),
        _ => None,
    };
    let mut steps_left = steps - steps / SAMPLING_SHARE;
    for instance in &instances {
        match cases::decide(instance, &mut steps_left) {
            Decision::Holds => {}
            Decision::Fails(trial) => return refuted(instance, trial),
            Decision::Open(why) => doubt = doubt.or(Some(why)),
        }
    }
    doubt.map_or(RuleVerdict::Proved, RuleVerdict::Unknown)
}

/// What is known of a rule at one choice of types.
enum Decision {
    Holds,
    Fails(Trial),
    Open(&'static str),
}

impl fmt::Display for RuleVerdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            RuleVerdict::Proved => formatter.write_str("proved"),
            RuleVerdict::Refuted(counterexample) => write!(formatter, "refuted: {counterexample}"),
            RuleVerdict::Unknown(why) => {
                write!(
                    formatter,
                    "unknown: no value tried refutes it, and it is not proved, since {why}"
                )
            }
        }
    }
}
