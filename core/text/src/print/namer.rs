//! Gives each id one name, and each name one id.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Names;
use crate::names::as_number;
use crate::number::write_unsigned;

/// Names are built from other names, so without a limit a small module could have a huge listing.
const LONGEST: usize = 1024;

/// How many bytes of names may be made up in all. Ids after that go by their numbers.
const ROOM: usize = 32 << 20;

#[derive(Clone)]
pub struct Namer {
    /// `None` for an id that goes by its own number.
    by_id: FxHashMap<u32, Option<Arc<str>>>,
    /// Each name in use, with the suffix to try first for the next id that wants it.
    taken: FxHashMap<Arc<str>, u32>,
    /// Whether any id is named like the number of another. Few modules have such a name.
    has_numeric_names: bool,
    given: Names,
    /// What is left of [`ROOM`].
    room: usize,
}

impl Namer {
    pub fn new(given: &Names) -> Namer {
        let mut namer = Namer {
            by_id: FxHashMap::default(),
            taken: FxHashMap::default(),
            has_numeric_names: false,
            given: given.clone(),
            room: ROOM,
        };
        for (id, name) in given.iter() {
            namer.assign(id, name);
        }
        namer
    }

    pub fn is_named(&self, id: u32) -> bool {
        self.by_id.contains_key(&id)
    }

    pub fn is_full(&self) -> bool {
        self.room == 0
    }

    /// Whether the user wrote this id as a number.
    pub fn was_given_a_number(&self, id: u32) -> bool {
        self.given.get(id).and_then(as_number).is_some()
    }

    pub fn worded_name(&self, id: u32) -> Option<&str> {
        self.by_id.get(&id)?.as_deref().filter(|name| as_number(name).is_none())
    }

    /// The id with this name, or else the number that it is.
    pub fn id_named(&self, name: &str) -> Option<u32> {
        let named = self.by_id.iter().find(|(_, other)| other.as_deref() == Some(name));
        named.map(|(&id, _)| id).or_else(|| as_number(name))
    }

    pub fn write(&self, id: u32, out: &mut String) {
        match self.by_id.get(&id) {
            Some(Some(name)) => out.push_str(name),
            Some(None) => write_unsigned(id, out),
            // An id that is never defined must still not pass for another.
            None => {
                let start = out.len();
                write_unsigned(id, out);
                while self.has_numeric_names && self.taken.contains_key(&out[start..]) {
                    out.push('_');
                }
            }
        }
    }

    /// Names an id after its number, unless it has a name.
    pub fn number(&mut self, id: u32) {
        if !self.has_numeric_names {
            self.by_id.entry(id).or_insert(None);
        } else if !self.is_named(id) {
            self.assign(id, &id.to_string());
        }
    }

    /// Names an id after `wish`, unless it has a name. Each byte that can't be in one becomes `_`.
    pub fn suggest(&mut self, id: u32, wish: impl Iterator<Item = u8>) {
        if self.is_named(id) {
            return;
        }
        let allowed = |byte: u8| if byte.is_ascii_alphanumeric() { char::from(byte) } else { '_' };
        let name: String = wish.map(allowed).collect();
        match name.len() {
            length if length > LONGEST || self.is_full() => self.number(id),
            0 => self.assign(id, "_"),
            length => {
                self.room = self.room.saturating_sub(length);
                self.assign(id, &name);
            }
        }
    }

    fn assign(&mut self, id: u32, wish: &str) {
        let number = as_number(wish);
        let is_another_ids = |other| matches!(self.by_id.get(&other), Some(None));
        let name: Arc<str> = if self.taken.contains_key(wish) || number.is_some_and(is_another_ids)
        {
            self.with_suffix(wish).into()
        } else if number == Some(id) {
            self.by_id.insert(id, None);
            return;
        } else {
            self.has_numeric_names |= number.is_some();
            wish.into()
        };
        self.taken.insert(name.clone(), 0);
        self.by_id.insert(id, Some(name));
    }

    fn with_suffix(&mut self, wish: &str) -> String {
        let mut suffix = self.taken.get(wish).copied().unwrap_or(0);
        loop {
            let name = format!("{wish}_{suffix}");
            suffix += 1;
            if !self.taken.contains_key(name.as_str()) {
                self.taken.insert(wish.into(), suffix);
                return name;
            }
        }
    }
}
