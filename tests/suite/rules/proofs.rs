//! z3 proves each rule that the pass reference calls proved, and refutes those that it calls inexact.

use spvlab::passes::RuleStatus;
use spvlab::rules::notation::{Identity, parse};
use spvlab_eval::{Operation, Scalar};
use spvlab_grammar::spirv::GlslStd450Op;
use spvlab_tests::{Satisfiability, Z3, check_all};

use super::instance::{Floats, Instance};
use super::lines::{Line, WRONG_LINES, lines};
use super::smt::{self, Untranslated};

/// For one rule at one choice of types, in z3's units of work.
const LIMIT: u32 = 200_000_000;

#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// At every choice of types.
    Proved,
    Refuted(Vec<Scalar>),
    Undecided(Vec<Scalar>),
    Untranslated(Operation),
}

pub fn judge(z3: &Z3, identity: &Identity, choices: Vec<Vec<Scalar>>) -> Result<Outcome, String> {
    let (mut asked, mut queries) = (Vec::new(), Vec::new());
    for types in choices {
        match smt::counterexample(identity, &types) {
            Ok(query) => queries.push(query),
            Err(Untranslated::IllTyped) => continue,
            Err(Untranslated::Operation(operation)) => return Ok(Outcome::Untranslated(operation)),
        }
        asked.push(types);
    }
    assert!(!asked.is_empty(), "no types suit the rule");
    let answers = z3.decide(&queries, LIMIT)?;
    let first = |wanted| Some(asked[answers.iter().position(|&it| it == wanted)?].clone());
    let failure = first(Satisfiability::Sat).map(Outcome::Refuted);
    let failure = failure.or_else(|| first(Satisfiability::Unknown).map(Outcome::Undecided));
    Ok(failure.unwrap_or(Outcome::Proved))
}

#[test]
fn z3_agrees_with_what_the_reference_says_of_each_rule() {
    let Some(z3) = Z3::find() else { return };
    check_all(&lines(), |Line(pass, line)| {
        let claim = pass.status_of(&line.rule);
        let mut choices = Vec::from_iter(line.identity.type_choices());
        // One counterexample refutes a rule, and those with narrow floats are the quickest to find.
        if claim == RuleStatus::Inexact {
            choices.retain(|types| types[0] == Scalar::Float(16));
        }
        match (claim, judge(z3, &line.identity, choices)?) {
            (RuleStatus::Proved, Outcome::Proved) | (RuleStatus::Inexact, Outcome::Refuted(_)) => {
                Ok(())
            }
            // No standard fixes the bits of a power.
            (RuleStatus::Inexact, Outcome::Untranslated(Operation::Glsl(GlslStd450Op::Pow))) => {
                Ok(())
            }
            (claim, outcome) => Err(format!("it is marked {claim:?}, but is {outcome:?}")),
        }
    });
}

#[test]
fn z3_refutes_wrong_rules() {
    let Some(z3) = Z3::find() else { return };
    // Edge values miss these: they fail for one number, or only through poison.
    let subtle = "IEqual(IMul(x:i32, 0x9E3779B1), 77) => false
        Select(c, true, y) => LogicalOr(c, y)
        ShiftLeftLogical(x:i32, BitwiseAnd(y, 31)) => ShiftLeftLogical(x, y)
        UMod(x:i8, 1) => ISub(UDiv(x, x), 1)";
    // The first fails in one of the cases that a query lists, and the second in none of them.
    let split = "SDiv(x:i8, C) => ShiftRightArithmetic(x, FindUMsb(C)) if BitCount(C) == 1
        BitwiseAnd(x:N, C) => x if C > N";
    let rules = parse(&format!("{WRONG_LINES}\n{subtle}\n{split}")).unwrap();
    check_all(&Vec::from_iter(rules.iter().map(|rule| &rule.line)), |&line| {
        let identity = &rules.iter().find(|rule| rule.line == *line).unwrap().identity;
        match judge(z3, identity, identity.type_choices().collect())? {
            Outcome::Refuted(_) => Ok(()),
            outcome => Err(format!("it is {outcome:?}")),
        }
    });
}

/// A proof is empty if the translation's assumptions can't be met, and beside the point if it gives
/// an operation another meaning than the passes do.
#[test]
fn the_translation_of_each_pattern_has_the_value_that_the_evaluator_gives() {
    let Some(z3) = Z3::find() else { return };
    let proved = |Line(pass, line): &Line| pass.status_of(&line.rule) == RuleStatus::Proved;
    check_all(&Vec::from_iter(lines().into_iter().filter(proved)), |Line(_, line)| {
        let instances = Instance::all(&line.identity, Floats::Edges, 100);
        let query = |it: &Instance| smt::pattern_gives(it, it.bits(&line.identity.pattern)?).ok();
        let queries = Vec::from_iter(instances.iter().filter_map(query).take(4));
        assert!(!queries.is_empty(), "no values meet its conditions");
        let answers = z3.decide(&queries, LIMIT)?;
        match answers.iter().position(|&it| it != Satisfiability::Sat) {
            Some(index) => Err(format!("z3 finds no model of\n{}", queries[index])),
            None => Ok(()),
        }
    });
}
