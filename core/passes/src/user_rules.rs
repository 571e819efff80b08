//! The pass that applies a user's own rules, whose text is its argument.
//!
//! It is not in the table of passes, whose entries all come with their rules, an example and tests.
//! Nothing here checks that the rules are true: a wrong one runs, so that the check can catch it.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use spvlab_rules::notation::parse;
use spvlab_rules::{Endless, RuleSet};

use crate::prelude::*;
use crate::table::IS_FIRST_ENGINE;
use crate::{Fidelity, Step};

pub static APPLY_RULES: Pass = Pass {
    name: "apply-rules",
    summary: "Applies rules that you write, such as `IMul(x, 8) => ShiftLeftLogical(x, 3)`.",
    explanation: "Wherever the left side of a rule matches, the right side takes its place, until no \
        rule applies. A rule that is refuted runs too.",
    fidelity: Fidelity::Unchecked,
    argument: Some(Argument { form: "RULES", help: "The rules, one a line.", accepts: |_| true }),
    run: if IS_FIRST_ENGINE { |_, _| {} } else { run },
    is_built: !IS_FIRST_ENGINE,
    ..Pass::DEFAULT
};

fn run(editor: &mut Editor, context: &Context) {
    if let Err(Endless { last, rewrites }) =
        rule_set(context.argument.unwrap_or_default()).run(editor)
    {
        editor.give_up(Obstacle::EndlessRules { last, rewrites });
    }
}

/// The memory of a rule set is never freed, so each text gets only one.
fn rule_set(text: &str) -> RuleSet {
    static MADE: Mutex<Option<FxHashMap<String, RuleSet>>> = Mutex::new(None);
    let mut made = MADE.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    // A step that was read from a flag has no error in its text.
    let make = || parse(text).map_or(RuleSet::EMPTY, RuleSet::leak);
    *made.get_or_insert_default().entry(text.into()).or_insert_with(make)
}

impl Step {
    /// The text of its rules, if it applies a user's.
    pub fn user_rules(&self) -> Option<&str> {
        (*self.pass == APPLY_RULES).then(|| self.argument.as_deref().unwrap_or_default())
    }

    /// What messages call it: its flag, but without a text of rules.
    pub fn label(&self) -> String {
        self.user_rules().map_or_else(|| self.to_string(), |_| self.pass.name.into())
    }
}
