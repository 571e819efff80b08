//! One module, and the judges that compare its optimized forms with it.

use std::fmt;

use spvlab_grammar::spirv::{Decoration, Op};
use spvlab_grammar::{Header, TargetEnv, instructions};
use spvlab_ir::Module;
use spvlab_passes::{Pipeline, Step};
use spvlab_run::{Baseline, Effort, Verdict};
use spvlab_tests::{BUFFER_WORDS, Khronos, Lavapipe, VULKAN, ValServer, without_panic};

const INPUTS: [u32; 4] = [1, 2, 3, 4];

/// The oldest Vulkan that takes each minor version of SPIR-V.
const VULKAN_BY_VERSION: [&str; 7] = [
    "vulkan1.0",
    "vulkan1.1",
    "vulkan1.1",
    "vulkan1.1",
    "vulkan1.1spv1.4",
    "vulkan1.2",
    "vulkan1.3",
];

pub struct Trial {
    pub tools: &'static Khronos,
    judge: &'static ValServer,
    pub words: Vec<u32>,
    /// The environments in which the module is valid.
    target_envs: Vec<String>,
    baseline: Baseline,
    /// Only for a module that lavapipe can run: the driver, and what it wrote.
    outputs: Option<(&'static Lavapipe, Vec<Vec<u32>>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Judge {
    /// The optimizer panicked or gave up.
    Optimizer,
    SpirvVal,
    Validator,
    Lavapipe,
    Interpreter,
}

pub struct Objection {
    pub judge: Judge,
    message: String,
}

impl Trial {
    /// For any valid module.
    pub fn new(tools: &'static Khronos, words: Vec<u32>, target_env: &str) -> Self {
        let judge = ValServer::find().expect("the tools come with their library");
        let mut target_envs = vec![target_env.to_owned()];
        let vulkan = VULKAN_BY_VERSION[usize::from(Header::read(&words).unwrap().version.minor)];
        if vulkan != target_env && judge.validate(&words, vulkan).is_ok() {
            target_envs.push(vulkan.to_owned());
        }
        let baseline = Baseline::new(&Module::from_words(&words).unwrap(), Effort::QUICK);
        Self { tools, judge, words, target_envs, baseline, outputs: None }
    }

    /// For a fully defined module that lavapipe can run.
    pub fn running(
        tools: &'static Khronos,
        driver: &'static Lavapipe,
        words: Vec<u32>,
    ) -> Result<Self, String> {
        let trial = Self::new(tools, words, VULKAN);
        trial.judge.validate(&trial.words, VULKAN)?;
        Ok(Self { outputs: Some((driver, run_on_driver(driver, &trial.words)?)), ..trial })
    }

    pub fn optimize(&self, steps: &[Step]) -> Result<Vec<u32>, String> {
        let pipeline = Pipeline { steps: steps.to_vec(), ..Pipeline::default() };
        without_panic(|| {
            Ok(spvlab::optimize(&self.words, &pipeline).map_err(|error| error.to_string())?.words)
        })
    }

    /// What the judges hold against the result of the steps.
    pub fn objections(&self, steps: &[Step]) -> Vec<Objection> {
        let words = match self.optimize(steps) {
            Ok(words) if words == self.words => return Vec::new(),
            Ok(words) => words,
            Err(message) => return vec![Objection { judge: Judge::Optimizer, message }],
        };
        // A driver may do anything with an invalid module.
        if let Err(message) =
            self.target_envs.iter().try_for_each(|env| self.judge.validate(&words, env))
        {
            return vec![Objection { judge: Judge::SpirvVal, message }];
        }
        let verdicts = [
            (Judge::Validator, without_panic(|| self.ask_validator(&words))),
            (Judge::Lavapipe, self.ask_driver(&words)),
            (Judge::Interpreter, without_panic(|| self.ask_interpreter(&words))),
        ];
        let objection = |(judge, verdict): (Judge, Result<(), String>)| {
            Some(Objection { judge, message: verdict.err()? })
        };
        verdicts.into_iter().filter_map(objection).collect()
    }

    fn ask_validator(&self, words: &[u32]) -> Result<(), String> {
        self.target_envs.iter().try_for_each(|env| {
            let options = spvlab_validate::Options {
                target: TargetEnv::named(env).unwrap(),
                ..Default::default()
            };
            spvlab_validate::validate(words, &options)
                .first()
                .map_or(Ok(()), |fault| Err(fault.to_string()))
        })
    }

    fn ask_driver(&self, words: &[u32]) -> Result<(), String> {
        let Some((driver, expected)) = &self.outputs else { return Ok(()) };
        let (expected, actual) = (expected.concat(), run_on_driver(driver, words)?.concat());
        let Some(index) = expected.iter().zip(&actual).position(|(before, after)| before != after)
        else {
            return Ok(());
        };
        let (buffer, word) = (index / BUFFER_WORDS, index % BUFFER_WORDS);
        let (run, binding) = (buffer / 2, buffer % 2);
        let (seed, constants) = (
            INPUTS[run % INPUTS.len()],
            ["", " with other specialization constants"][run / INPUTS.len()],
        );
        Err(format!(
            "on input {seed}{constants}, word {word} of binding {binding} was {:#x} and is now {:#x}",
            expected[index], actual[index]
        ))
    }

    fn ask_interpreter(&self, words: &[u32]) -> Result<(), String> {
        match self.baseline.check(&Module::from_words(words).unwrap()) {
            Verdict::Same(_) => Ok(()),
            // Much of the corpus is not meant to be run.
            Verdict::Inconclusive { .. } if self.outputs.is_none() => Ok(()),
            verdict => Err(verdict.to_string()),
        }
    }
}

/// Runs the module as it is, and again with its specialization constants changed.
fn run_on_driver(driver: &Lavapipe, words: &[u32]) -> Result<Vec<Vec<u32>>, String> {
    let mut outputs = driver.run(words, &INPUTS)?;
    let specialized = respecialize(words);
    let changed =
        if specialized == words { outputs.clone() } else { driver.run(&specialized, &INPUTS)? };
    outputs.extend(changed);
    Ok(outputs)
}

/// Gives each specialization constant a small default that depends on its id, and flips booleans.
fn respecialize(words: &[u32]) -> Vec<u32> {
    const SPEC_ID: u32 = Decoration::SpecId as u32;
    let (mut changed, mut spec_ids) = (words.to_vec(), Vec::new());
    for raw in instructions(words).map(Result::unwrap) {
        let own =
            spec_ids.iter().find(|(target, _)| *target == raw.result).map(|&(_, spec_id)| spec_id);
        let with_opcode = |op: Op| words[raw.offset] & !0xffff | op as u32;
        match (Op::from_u32(raw.opcode.into()), raw.operands, own) {
            (Some(Op::Decorate), &[target, SPEC_ID, spec_id], _) => {
                spec_ids.push((target, spec_id))
            }
            (Some(Op::SpecConstant), _, Some(spec_id)) => changed[raw.offset + 3] = spec_id + 3,
            (Some(Op::SpecConstantTrue), _, Some(_)) => {
                changed[raw.offset] = with_opcode(Op::SpecConstantFalse)
            }
            (Some(Op::SpecConstantFalse), _, Some(_)) => {
                changed[raw.offset] = with_opcode(Op::SpecConstantTrue)
            }
            _ => {}
        }
    }
    changed
}

impl fmt::Display for Objection {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}: {}", self.judge, self.message)
    }
}

#[test]
fn the_specialization_traps_do_otherwise_with_other_constants() {
    let (Some(tools), Some(driver)) = (Khronos::find(), Lavapipe::find()) else { return };
    let Some(mut cases) = spvlab_tests::corpus::cases(&["traps"]) else { return };
    cases.retain(|case| case.name.contains("spec-constant-"));
    spvlab_tests::check_all(&cases, |case| {
        let outputs = run_on_driver(driver, &case.words(tools))?;
        assert!(outputs[0] != outputs[INPUTS.len()], "the constants made no difference");
        Ok(())
    });
}
