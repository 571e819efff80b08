//! The ids in a text. They are numbered in order of first appearance, as `spirv-as` numbers them,
//! and given the numbers that the user wrote at the end, when all of those are known.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::Token;
use super::{Fault, NumericIds};
use crate::names::as_number;
use crate::number::parse_unsigned;
use crate::{Names, Span, closest};

/// Half of SPIR-V's limit on the bound, which leaves room for the ids that passes add.
const LARGEST_PREFERRED: u32 = 1 << 21;

#[derive(Default)]
pub struct Ids<'a> {
    by_name: FxHashMap<&'a str, u32>,
    /// Indexed by id - 1.
    entries: Vec<Entry<'a>>,
    /// Which of the module's words are ids.
    positions: Vec<usize>,
}

struct Entry<'a> {
    name: &'a str,
    first_seen: Span,
    defined_on_line: Option<u32>,
}

impl<'a> Ids<'a> {
    /// Appends the id that `token` names.
    pub fn push(&mut self, token: Token<'a>, words: &mut Vec<u32>) -> Result<u32, Fault> {
        let id = self.intern(token)?;
        self.positions.push(words.len());
        words.push(id);
        Ok(id)
    }

    pub fn intern(&mut self, token: Token<'a>) -> Result<u32, Fault> {
        let Some(name) = token.text.strip_prefix('%') else {
            let with_sign =
                self.by_name.contains_key(token.text).then(|| format!("%{}", token.text));
            return Err(Fault::expected("an id, such as `%name`", token).suggesting(with_sign));
        };
        if let Some(&id) = self.by_name.get(name) {
            return Ok(id);
        }
        if name.is_empty() || !name.chars().all(|it| it.is_alphanumeric() || it == '_') {
            return Err(Fault::new(token.span, "an id is `%` and then letters, digits or `_`"));
        }
        self.entries.push(Entry { name, first_seen: token.span, defined_on_line: None });
        self.by_name.insert(name, self.entries.len() as u32);
        Ok(self.entries.len() as u32)
    }

    /// Records a definition, and returns the line of an earlier one.
    pub fn define(&mut self, id: u32, line: u32) -> Option<u32> {
        let entry = &mut self.entries[id as usize - 1];
        let earlier = entry.defined_on_line;
        entry.defined_on_line.get_or_insert(line);
        earlier
    }

    /// The defined id that `name` may be a misspelling of.
    pub fn nearest(&self, name: &str) -> Option<String> {
        // One number is as near as another.
        if as_number(name).is_some() {
            return None;
        }
        let defined = self.entries.iter().filter(|entry| entry.defined_on_line.is_some());
        let others = defined.map(|entry| entry.name).filter(|&other| other != name);
        closest(name, others).map(|name| format!("%{name}"))
    }

    /// A fault at the first use of each id that has no definition.
    pub fn undefined(&self) -> impl Iterator<Item = Fault> {
        self.entries.iter().filter(|entry| entry.defined_on_line.is_none()).map(|entry| {
            Fault::new(entry.first_seen, format!("`%{}` is never defined", entry.name))
                .suggesting(self.nearest(entry.name))
        })
    }

    /// Writes the final numbers into `words`.
    pub fn finish(self, policy: NumericIds, words: &mut [u32]) -> Names {
        let names = self.entries.iter().map(|entry| entry.name);
        if policy == NumericIds::Renumber {
            return (1..).zip(names).collect();
        }

        let written: Vec<_> = names.clone().map(|name| written_number(name, policy)).collect();
        let taken: FxHashSet<u32> = written.iter().flatten().copied().collect();
        let mut gaps = (1..).filter(|number| !taken.contains(number));
        let numbers: Vec<u32> = written.iter().flat_map(|it| it.or_else(|| gaps.next())).collect();
        for position in self.positions {
            words[position] = numbers[words[position] as usize - 1];
        }
        numbers.into_iter().zip(names).collect()
    }
}

/// No id is 0 or has no bound above it, so `%0` and `%4294967295` are names like any other.
fn written_number(name: &str, policy: NumericIds) -> Option<u32> {
    if policy == NumericIds::Prefer {
        return as_number(name).filter(|&number| number <= LARGEST_PREFERRED);
    }
    let number = u32::try_from(parse_unsigned(name).ok()?).ok()?;
    (1..u32::MAX).contains(&number).then_some(number)
}
