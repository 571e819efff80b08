//! Finds the name that was probably meant.

/// Comparing takes quadratic time, and nobody types a longer name by hand.
const LONGEST: usize = 80;
/// How many pairs of characters one search may compare, however many names a module has.
const MOST_WORK: usize = 2_000_000;

/// The candidate nearest to `word`, if it is near enough to be a slip of spelling or case.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > LONGEST {
        return None;
    }
    let word = word.to_ascii_lowercase();
    let allowed = (word.len() + 1) / 3;
    (candidates.into_iter())
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed)
        .take(MOST_WORK / (word.len() + 1).pow(2))
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
