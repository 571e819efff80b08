//! Regular expressions over text with one instruction a line.

use std::fmt;

use regex_lite::{Regex, RegexBuilder};

/// `^` and `$` match at the ends of each line.
#[derive(Clone, Debug)]
pub struct Pattern(Regex);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a regular expression: {cause}")]
pub struct PatternError {
    text: String,
    cause: regex_lite::Error,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Pattern, PatternError> {
        let regex = RegexBuilder::new(text).multi_line(true).build();
        regex.map(Pattern).map_err(|cause| PatternError { text: text.to_owned(), cause })
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0.as_str())
    }
}
