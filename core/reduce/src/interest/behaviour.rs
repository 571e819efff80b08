//! The test that a pipeline changes behaviour.
//!
//! The check already ignores what is undefined, so any difference is a real one. But a module that
//! computes on undefined values invites the reply that the fault is its own, so none may come in.

use spvlab_ir::{Module, Op};
use spvlab_run::{Baseline, Data, Difference, Effort, Error, Run, Verdict, run};

use crate::Case;

/// How the input's miscompile was found.
pub struct Miscompile {
    /// Rising efforts, of which the last was needed.
    efforts: Vec<Effort>,
    /// Whether a lesser effort found the modules the same.
    is_elusive: bool,
    /// Whether the difference was that the passes' result does not end.
    may_run_away: bool,
    /// Whether the input itself takes longer than a brief run.
    may_be_endless: bool,
    /// What was undefined in the input already. `None` allows anything.
    allowed: Option<Undefined>,
}

/// How often `OpUndef` is used, and for the telling input and then for some others, whether a run
/// is undefined, gives an undefined output, or gives no result.
struct Undefined {
    uses: usize,
    troubles: [[bool; 3]; 2],
}

/// The seeds of the other inputs.
const SEEDS: std::ops::Range<u32> = 0..4;

impl Miscompile {
    pub fn find(
        input: &Case,
        output: &[u32],
        allows_undefined: bool,
    ) -> Result<Miscompile, String> {
        let specializes = input.pipeline.keeps_specialization();
        let longer = Effort { steps: 4 * Effort::QUICK.steps, ..Effort::QUICK };
        let efforts =
            [Effort::QUICK, longer, Effort::default()].map(|it| Effort { specializes, ..it });

        let (module, output) = (load(&input.words)?, load(output)?);
        let (mut is_elusive, mut complaint) = (false, String::new());
        for (index, &effort) in efforts.iter().enumerate() {
            match Baseline::new(&module, effort).check(&output) {
                Verdict::Different(found) => {
                    return Ok(Miscompile {
                        efforts: efforts[..=index].to_vec(),
                        is_elusive,
                        may_run_away: found.is_runaway(),
                        may_be_endless: is_endless(&module),
                        allowed: (!allows_undefined).then(|| Undefined::of(&module, found.inputs)),
                    });
                }
                verdict => {
                    is_elusive |= matches!(verdict, Verdict::Same(_));
                    complaint =
                        format!("the check of the passes' result against it says: {verdict}");
                }
            }
        }
        Err(complaint)
    }

    pub fn recurs(&self, case: &Case, output: &[u32]) -> bool {
        let (Ok(module), Ok(after)) = (load(&case.words), load(output)) else { return false };
        // Many candidates have lost the way out of a loop, which the check would take long to see.
        if case.words == output || !self.may_be_endless && is_endless(&module) {
            return false;
        }
        self.difference(&module, &after).is_some_and(|found| {
            let is_allowed =
                |allowed| !Undefined::of(&module, found.inputs.clone()).exceeds(allowed);
            (self.may_run_away || !found.is_runaway())
                && self.allowed.as_ref().is_none_or(is_allowed)
        })
    }

    /// A smaller module usually gives its fault away for less effort than the input did.
    fn difference(&self, before: &Module, after: &Module) -> Option<Difference> {
        for &effort in &self.efforts {
            match Baseline::new(before, effort).check(after) {
                Verdict::Different(found) => return Some(*found),
                Verdict::Same(_) if !self.is_elusive => break,
                _ => {}
            }
        }
        None
    }
}

fn load(words: &[u32]) -> Result<Module, String> {
    Module::from_words(words).map_err(|error| error.to_string())
}

fn run_briefly(module: &Module, inputs: Data) -> Result<Run, Error> {
    run(module, &Data { max_steps: Effort::QUICK.steps.try_into().ok(), ..inputs })
}

fn is_endless(module: &Module) -> bool {
    matches!(run_briefly(module, Data::from_seed(0)), Err(Error::Steps(_)))
}

impl Undefined {
    fn of(module: &Module, telling: Data) -> Undefined {
        let undefs = module.all_insts().filter(|&inst| module.op(inst) == Op::Undef);
        let seeded = |seed| Data {
            entry_point: telling.entry_point.clone(),
            stage: telling.stage.clone(),
            ..Data::from_seed(seed)
        };
        let others = SEEDS.map(|seed| troubles(module, seeded(seed)));
        let others = others.fold([false; 3], |all, one| [0, 1, 2].map(|at| all[at] || one[at]));
        Undefined {
            uses: undefs.map(|undef| module.uses(undef).count()).sum(),
            troubles: [troubles(module, telling), others],
        }
    }

    fn exceeds(&self, allowed: &Undefined) -> bool {
        let mut pairs = self.troubles.as_flattened().iter().zip(allowed.troubles.as_flattened());
        self.uses > allowed.uses || pairs.any(|(&has, &may_have)| has && !may_have)
    }
}

fn troubles(module: &Module, inputs: Data) -> [bool; 3] {
    let Ok(result) = run_briefly(module, inputs) else { return [false, false, true] };
    let lists = result.outputs.lists();
    let has_undefined_output =
        lists.iter().flat_map(|(_, list)| list.iter()).any(|words| !words.undefined.is_empty())
            || result.outputs.effects.iter().any(|effect| effect.operands.contains(&None));
    [result.undefined_behaviour.is_some(), has_undefined_output, false]
}
