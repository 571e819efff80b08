//! The names that the user gave to ids.

use std::ops::Range;

/// Each id's name as it was written, without the `%`. A number is a name too: `%42` is `"42"`
/// whichever id it became. The default, for a binary, is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    text: String,
    /// Sorted by id.
    entries: Vec<(u32, Range<usize>)>,
}

impl Names {
    pub fn get(&self, id: u32) -> Option<&str> {
        let index = self.entries.binary_search_by_key(&id, |entry| entry.0).ok()?;
        Some(&self.text[self.entries[index].1.clone()])
    }

    /// The names after a renumbering, given each id's old and new number. One that is a number
    /// follows its id.
    pub fn renumbered(&self, ids: impl Iterator<Item = (u32, u32)>) -> Names {
        let rename = |(old, new): (u32, u32)| {
            let name = self.get(old)?;
            Some((new, if as_number(name).is_some() { new.to_string() } else { name.to_owned() }))
        };
        let renamed = Vec::from_iter(ids.filter_map(rename));
        renamed.iter().map(|(id, name)| (*id, name.as_str())).collect()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u32, &str)> {
        self.entries.iter().map(|(id, range)| (*id, &self.text[range.clone()]))
    }
}

impl<'a> FromIterator<(u32, &'a str)> for Names {
    fn from_iter<I: IntoIterator<Item = (u32, &'a str)>>(pairs: I) -> Names {
        let mut text = String::new();
        let mut entries = Vec::from_iter(pairs.into_iter().map(|(id, name)| {
            text.push_str(name);
            (id, text.len() - name.len()..text.len())
        }));
        entries.sort_unstable_by_key(|entry| entry.0);
        Names { text, entries }
    }
}

/// The number that prints as `name`, if there is one.
#[inline]
pub(crate) fn as_number(name: &str) -> Option<u32> {
    let digits @ [b'1'..=b'9', ..] = name.as_bytes() else { return None };
    let append = |number: u32, &digit: &u8| {
        number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?)
    };
    digits.iter().try_fold(0, append)
}
