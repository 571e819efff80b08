//! What a pass is.

use spvlab_ir::{Editor, Func, Module, Op, Rule};
use spvlab_rules::RuleSet;

use crate::Question;
use crate::recorder::{Algorithm, Recorder};
use crate::refusal::Inquiry;

pub struct Pass {
    /// The flag without its dashes. It is spirv-opt's where that has such a pass.
    pub name: &'static str,
    /// Other flags of spirv-opt for the same work.
    pub aliases: &'static [&'static str],
    /// One line that says what it does.
    pub summary: &'static str,
    /// A few sentences for someone who is learning: how it works, and what stops it.
    pub explanation: &'static str,
    pub fidelity: Fidelity,
    pub argument: Option<Argument>,
    /// Its rules of a fixed shape, each with its line of the notation.
    pub identities: RuleSet,
    /// Its rules that are code.
    pub(crate) rules: &'static [&'static [&'static Rule]],
    /// What it can be asked about the instructions that it leaves alone.
    pub questions: &'static [&'static Question],
    /// What it tells a [`Recorder`] of, if anything.
    pub algorithm: Option<Algorithm>,
    /// Whether the application counts on all of its work, so that a refusal deserves a warning.
    pub(crate) warns_of_refusals: bool,
    /// The pass has nothing to do in a module without any of these. Empty means always.
    pub(crate) needs: &'static [Op],
    /// A quick test for what `needs` can't say. The pass is skipped where it fails.
    pub(crate) has_work: fn(&Editor) -> bool,
    /// Whether the pass is there to make this module valid, and so takes it under relaxed rules.
    pub(crate) relaxes_input: fn(&Module) -> bool,
    pub(crate) run: fn(&mut Editor, &Context),
    /// False for spirv-opt's passes.
    pub(crate) is_built: bool,
}

/// What a pass promises about behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fidelity {
    /// Every defined result keeps its bits.
    Exact,
    /// Exact for the default values of specialization constants, which can no longer be changed.
    FixesSpecialization,
    /// It changes behaviour because that is its job, so there is nothing to check it against.
    Deliberate,
    /// Floats may round differently, and zeros, infinities and NaNs may come out otherwise.
    Inexact,
    /// It simplifies a test case: the module stays valid, but computes something else.
    Reducing,
    /// It miscompiles on purpose, to show the checks at work.
    Wrong,
    /// It runs a user's rules, and is as right as they are.
    Unchecked,
}

/// What is known of a rule. The tests hold this to the answers of the SMT solver z3.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleStatus {
    /// An identity that keeps every defined result, at every width.
    Proved,
    /// An identity of real numbers, which floats break.
    Inexact,
    /// A rule that is code, and so has tests but no proof.
    Tested,
}

impl RuleStatus {
    /// How the pass reference says it.
    pub fn mark(self) -> &'static str {
        match self {
            RuleStatus::Proved => "proved",
            RuleStatus::Inexact => "inexact",
            RuleStatus::Tested => "not proved",
        }
    }
}

/// What may follow `=` in a pass's flag.
#[derive(Clone, Copy)]
pub struct Argument {
    /// How to write it, such as `N`.
    pub form: &'static str,
    pub help: &'static str,
    pub(crate) accepts: fn(&str) -> bool,
}

/// What must survive though nothing uses it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub preserve_bindings: bool,
    pub preserve_interface: bool,
    pub preserve_spec_constants: bool,
}

/// What one run of a pass is given, besides the module.
pub struct Context<'a> {
    /// The functions with a body that have changed since the pass last ran.
    pub funcs: &'a [Func],
    pub argument: Option<&'a str>,
    pub options: Options,
    /// Listens to the pass's refusals, if someone has asked "why not?".
    pub inquiry: Inquiry,
    /// Listens to the steps of its analysis, if someone is watching.
    pub recorder: Recorder,
}

impl Pass {
    /// The fields that most passes leave as they are.
    pub(crate) const DEFAULT: Pass = Pass {
        name: "",
        aliases: &[],
        summary: "",
        explanation: "",
        fidelity: Fidelity::Exact,
        argument: None,
        identities: RuleSet::EMPTY,
        rules: &[],
        questions: &[],
        algorithm: None,
        warns_of_refusals: false,
        needs: &[],
        has_work: |_| true,
        relaxes_input: |_| false,
        run: |_, _| {},
        is_built: true,
    };

    pub fn rules(&self) -> impl Iterator<Item = &'static Rule> + use<> {
        let identities = self.identities.peepholes.iter().map(|peephole| &peephole.rule);
        identities.chain(self.rules.iter().copied().flatten().copied())
    }

    /// The line of one of [`Pass::rules`], such as `IAdd(x, 0) => x`, if it is an identity.
    pub fn line_of(&self, rule: &Rule) -> Option<&'static str> {
        self.identities.peepholes.iter().find(|it| std::ptr::eq(&it.rule, rule)).map(|it| it.line)
    }

    /// Whether one of [`Pass::rules`] is proved.
    pub fn status_of(&self, rule: &Rule) -> RuleStatus {
        match (self.line_of(rule), self.fidelity) {
            (Some(_), Fidelity::Exact) => RuleStatus::Proved,
            (Some(_), Fidelity::Inexact) => RuleStatus::Inexact,
            _ => RuleStatus::Tested,
        }
    }
}

impl PartialEq for Pass {
    fn eq(&self, other: &Pass) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Pass {}

impl std::fmt::Debug for Pass {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// Declares a file's rules, and `RULES`, the list of them.
macro_rules! rules {
    ($($constant:ident = $name:literal: $template:literal;)*) => {
        $(static $constant: spvlab_ir::Rule = spvlab_ir::Rule { name: $name, template: $template };)*
        pub static RULES: &[&spvlab_ir::Rule] = &[$(&$constant),*];
    };
}
pub(crate) use rules;
