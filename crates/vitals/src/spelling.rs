//! Guesses at what a misspelt name was meant to be.

/// How alike two names must be, from 0 to 1, for one to be taken as a slip for the other.
const LEAST_SIMILARITY: f64 = 0.65;

/// The known name that is most like `name`, if any is close.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let mut nearest = None;
    let mut best_similarity = LEAST_SIMILARITY;
    for candidate in known {
        // A far longer name cannot be close, and a huge one would take long to compare.
        if name.len() > 2 * candidate.len() {
            continue;
        }
        let similarity = strsim::normalized_damerau_levenshtein(&name, &candidate.to_lowercase());
        if similarity >= best_similarity {
            nearest = Some(candidate);
            best_similarity = similarity;
        }
    }
    nearest
}
