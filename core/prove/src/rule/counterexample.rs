//! Values that refute a rule, spelled as the notation would.

use std::fmt;

use spvlab_eval::{Scalar, float_from_bits, sign_extend};
use spvlab_rules::notation::ParsedRule;

use super::values::{Instance, Trial};

#[derive(Clone, Debug, PartialEq)]
pub struct Counterexample {
    /// Each name, with its type unless that has the usual width, and its value.
    pub values: Vec<(String, String)>,
    /// What the two sides give.
    pub pattern: String,
    pub result: String,
}

impl Counterexample {
    pub(super) fn new(rule: &ParsedRule, instance: &Instance, trial: Trial) -> Counterexample {
        let named = rule.names.iter().zip(&instance.names).zip(trial.values);
        let values = named.map(|((name, it), value)| {
            let text =
                if value.undefined { "poison".into() } else { spelled(value.bits, it.scalar) };
            (name.clone() + &type_suffix(it.scalar), text)
        });
        let scalar = instance.scalar(&rule.identity.pattern);
        let result = match trial.result {
            it if it.traps => "undefined behaviour in a division".into(),
            it if it.is_poison => "an undefined value".into(),
            it => spelled(it.bits, scalar),
        };
        Counterexample { values: values.collect(), pattern: spelled(trial.pattern, scalar), result }
    }
}

fn type_suffix(scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool | Scalar::Int(32) | Scalar::Float(32) => String::new(),
        Scalar::Int(width) => format!(":i{width}"),
        Scalar::Float(width) => format!(":f{width}"),
    }
}

/// An integer has no sign of its own. It reads best as a small number if it can be one.
fn spelled(bits: u64, scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => (bits == 1).to_string(),
        Scalar::Int(width) => match sign_extend(bits, width) {
            small @ -65_536..=65_536 => small.to_string(),
            _ => format!("{bits:#X}"),
        },
        Scalar::Float(64) => format!("{:?}", f64::from_bits(bits)),
        Scalar::Float(width) => format!("{:?}", float_from_bits(bits, width) as f32),
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (index, (name, value)) in self.values.iter().enumerate() {
            write!(formatter, "{}{name} = {value}, ", if index == 0 { "for " } else { "" })?;
        }
        write!(
            formatter,
            "the left side gives {} and the right side gives {}",
            self.pattern, self.result
        )
    }
}
