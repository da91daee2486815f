//! Guesses at what a misspelt name was meant to be.

/// How alike two names must be, from 0 to 1, for one to be taken as a slip for the other.
const ALIKE: f64 = 0.65;

/// The known name that is most like `name`, if any is close.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let comparable = known.into_iter().filter(|known| name.len() <= 2 * known.len());
    let scored = comparable.map(|known| (strsim::normalized_damerau_levenshtein(&name, &known.to_lowercase()), known));
    scored.filter(|(score, _)| *score >= ALIKE).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, known)| known)
}
