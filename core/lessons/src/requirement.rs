//! One line of a goal: a bound on something that can be counted.
//!
//! ```text
//! line    = ("no" | ("at most" | "under" | "at least" | "exactly") NUMBER) subject
//! subject = "instructions" | "passes" | "cost" | words of an instruction, with its opcode
//! ```

use std::collections::HashMap;
use std::ops::{Bound, RangeBounds};

use spvlab::Timeline;
use spvlab::cost::Estimate;
use spvlab::grammar::instruction_named;
use spvlab::passes::Pipeline;
use spvlab::text::{Line, TokenClass};
use spvlab::timeline::Step;

use crate::Result;

const MAX_CHARACTERS: usize = 200;

pub(crate) struct Requirement<'a> {
    pub line: &'a str,
    bounds: (Bound<u64>, Bound<u64>),
    subject: Subject<'a>,
}

enum Subject<'a> {
    Instructions,
    Passes,
    Cost,
    /// The instructions that have these words, in this order.
    Matches(Vec<&'a str>),
}

impl<'a> Requirement<'a> {
    pub fn parse(line: &'a str) -> Result<Requirement<'a>> {
        use Bound::{Excluded, Included, Unbounded};
        if line.chars().count() > MAX_CHARACTERS {
            return Err(format!("a requirement has at most {MAX_CHARACTERS} characters"));
        }
        let words = Vec::from_iter(
            line.split(|it: char| it.is_whitespace() || it == '=').filter(|it| !it.is_empty()),
        );
        let lowered = Vec::from_iter(words.iter().map(|word| word.to_ascii_lowercase()));
        let lowered = Vec::from_iter(lowered.iter().map(String::as_str));
        let number = |word: &str| {
            word.parse().map_err(|_| format!("in `{line}`, `{word}` is no whole number"))
        };
        let (bounds, length) = match lowered[..] {
            ["no", ..] => ((Unbounded, Included(0)), 1),
            ["under", count, ..] => ((Unbounded, Excluded(number(count)?)), 2),
            ["exactly", count, ..] => ((Included(number(count)?), Included(number(count)?)), 2),
            ["at", "most", count, ..] => ((Unbounded, Included(number(count)?)), 3),
            ["at", "least", count, ..] => ((Included(number(count)?), Unbounded), 3),
            _ => {
                return Err(format!(
                    "`{line}` must start with `no`, `under`, `at most`, `at least` or `exactly`"
                ));
            }
        };
        let subject = match (&lowered[length..], &words[length..]) {
            (["instruction" | "instructions"], _) => Subject::Instructions,
            (["pass" | "passes"], _) => Subject::Passes,
            (["cost"], _) => Subject::Cost,
            (_, words) if words.iter().any(|word| instruction_named(word).is_some()) => {
                Subject::Matches(words.into())
            }
            _ => {
                return Err(format!(
                    "`{line}` must end in `instructions`, `passes`, `cost`, or words with an opcode such as `OpLoad`"
                ));
            }
        };
        Ok(Requirement { line, bounds, subject })
    }

    pub fn allows(&self, count: u64) -> bool {
        self.bounds.contains(&count)
    }

    /// In the output. A module that is too broken has no cost.
    pub fn count(&self, timeline: &Timeline, pipeline: &Pipeline) -> Option<u64> {
        let output = timeline.after(Step::Output);
        let count = match &self.subject {
            Subject::Instructions => output.size().instructions,
            Subject::Passes => pipeline.enabled_steps().count(),
            Subject::Cost => {
                return Some(Estimate::new(output.to_module().ok()?).ok()?.cost.work.score());
            }
            Subject::Matches(words) => count_matches(timeline, words),
        };
        Some(count as u64)
    }
}

/// An instruction also goes by the name that it has in the input. So renaming it, or inlining it,
/// does not pass for removing it.
fn count_matches(timeline: &Timeline, words: &[&str]) -> usize {
    let name = |line: &Line| {
        let result = line.tokens.first().filter(|token| token.class == TokenClass::Result)?;
        Some(line.text_of(result).to_owned())
    };
    let input = timeline.lines(timeline.after(Step::Input));
    let names: HashMap<_, _> =
        input.filter_map(|(inst, line)| Some((inst, name(&line)?))).collect();
    let matching = timeline.lines(timeline.after(Step::Output)).filter(|(inst, line)| {
        let first_name = timeline.origin(*inst).and_then(|origin| names.get(&origin));
        let own = line.tokens.iter().map(|token| line.text_of(token));
        let mut tokens = first_name.map(String::as_str).into_iter().chain(own);
        words.iter().all(|word| tokens.any(|token| token == *word))
    });
    matching.count()
}
