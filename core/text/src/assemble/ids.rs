//! The ids in a text. They are numbered in order of first appearance, as `spirv-as` numbers them,
//! and given the numbers that the user wrote at the end, when all of those are known.

use rustc_hash::FxHashMap;

use super::lexer::Token;
use super::{Fault, NumericIds};
use crate::names::as_number;
use crate::number::parse_unsigned;
use crate::{MAX_MODULE_BYTES, Names, Span, closest};

/// Half of SPIR-V's limit on the bound, which leaves room for the ids that passes add.
const LARGEST_PREFERRED: u32 = 1 << 21;

pub struct Ids<'a> {
    source: &'a str,
    pub policy: NumericIds,
    by_name: FxHashMap<&'a str, u32>,
    /// Most names are small numbers, which need no hashing. 0 is for one not seen yet.
    by_number: Vec<u32>,
    /// Indexed by id - 1.
    entries: Vec<Entry>,
    /// Which of the module's words are ids, if they will be numbered again.
    positions: Vec<usize>,
}

struct Entry {
    first_seen: Span,
    defined_on_line: Option<u32>,
}

impl<'a> Ids<'a> {
    pub fn new(source: &'a str, policy: NumericIds) -> Ids<'a> {
        Ids {
            source,
            policy,
            by_name: FxHashMap::default(),
            by_number: vec![0; source.len() / 32],
            entries: Vec::with_capacity(source.len() / 32),
            positions: Vec::new(),
        }
    }

    /// Appends the id that `token` names.
    #[inline(always)]
    pub fn push(&mut self, token: Token<'a>, words: &mut Vec<u32>) -> Result<(), Fault> {
        if self.policy != NumericIds::Renumber {
            self.positions.push(words.len());
        }
        words.push(self.intern(token)?);
        Ok(())
    }

    #[inline(always)]
    pub fn intern(&mut self, token: Token<'a>) -> Result<u32, Fault> {
        let number = token.text.strip_prefix('%').and_then(as_number);
        match number.and_then(|number| self.by_number.get(number as usize)) {
            Some(&id) if id != 0 => Ok(id),
            _ => self.find_or_add(token, number),
        }
    }

    fn find_or_add(&mut self, token: Token<'a>, number: Option<u32>) -> Result<u32, Fault> {
        let Some(name) = token.text.strip_prefix('%') else {
            let with_sign =
                self.by_name.contains_key(token.text).then(|| format!("%{}", token.text));
            return Err(Fault::expected("an id, such as `%name`", token).suggesting(with_sign));
        };
        let id = match number.and_then(|number| self.by_number.get_mut(number as usize)) {
            Some(id) => id,
            None => self.by_name.entry(name).or_default(),
        };
        if *id == 0 {
            // Some scripts need marks that are no letters, so all that is not ASCII may be in a name.
            let is_allowed = |it: u8| it.is_ascii_alphanumeric() || it == b'_' || !it.is_ascii();
            if name.is_empty() || !name.bytes().all(is_allowed) {
                return Err(Fault::new(token.span, "an id is `%` and then letters, digits or `_`"));
            }
            // It takes at least two words to define an id.
            if self.entries.len() > MAX_MODULE_BYTES / size_of::<[u32; 2]>() {
                return Err(Fault::too_large(token.span));
            }
            self.entries.push(Entry { first_seen: token.span, defined_on_line: None });
            *id = self.entries.len() as u32;
        }
        Ok(*id)
    }

    fn name(&self, entry: &Entry) -> &'a str {
        &self.source[entry.first_seen.start + "%".len()..entry.first_seen.end]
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
        let others = defined.map(|entry| self.name(entry)).filter(|&other| other != name);
        closest(name, others).map(|name| format!("%{name}"))
    }

    /// A fault at the first use of each id that has no definition.
    pub fn undefined(&self) -> impl Iterator<Item = Fault> {
        self.entries.iter().filter(|entry| entry.defined_on_line.is_none()).map(|entry| {
            Fault::new(entry.first_seen, format!("`%{}` is never defined", self.name(entry)))
                .suggesting(self.nearest(self.name(entry)))
        })
    }

    /// Writes the final numbers into `words`.
    pub fn finish(&self, words: &mut [u32]) -> Names {
        let names = self.entries.iter().map(|entry| self.name(entry));
        if self.policy == NumericIds::Renumber {
            return (1..).zip(names).collect();
        }

        let written = Vec::from_iter(names.clone().map(|it| written_number(it, self.policy)));
        // The gaps that are needed are all among these numbers.
        let mut is_taken = vec![false; written.len() + 1];
        for &number in written.iter().flatten() {
            is_taken.get_mut(number as usize).into_iter().for_each(|it| *it = true);
        }
        let mut gaps = (1..).zip(&is_taken[1..]).filter(|(_, is_taken)| !**is_taken);
        let fill = |number: Option<u32>| number.or_else(|| Some(gaps.next()?.0));
        let numbers = Vec::from_iter(written.into_iter().filter_map(fill));
        for &position in &self.positions {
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
