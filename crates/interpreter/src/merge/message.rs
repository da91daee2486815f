//! What several clusters say, as one bounded line.

use std::fmt::Write;

use vitals_core::{State, Verdict};

const MOST_TEXTS: usize = 3;
const MOST_NAMES: usize = 5;

/// A member's text as one bounded, printable line.
pub(super) fn line(text: &str) -> String {
    Verdict::new(State::Unknown, "", text).message
}

/// `east, west: text; north: other text`, from each cluster's text. What does not fit is counted.
pub(super) fn by_cluster<'a>(quotes: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    let mut others = 0_usize;
    for (cluster, text) in quotes {
        if let Some((_, clusters)) = groups.iter_mut().find(|(said, _)| *said == text) {
            clusters.push(cluster);
        } else if groups.len() < MOST_TEXTS {
            groups.push((text, vec![cluster]));
        } else {
            others += 1;
        }
    }
    let quote = |(text, clusters): &(&str, Vec<&str>)| {
        let (named, unnamed) = clusters.split_at(clusters.len().min(MOST_NAMES));
        let mut quote = named.join(", ");
        if !unnamed.is_empty() {
            let _ = write!(quote, " and {} more", unnamed.len());
        }
        if text.is_empty() { quote } else { format!("{quote}: {}", line(text)) }
    };
    let rest = (others > 0).then(|| format!("and {others} more"));
    groups.iter().map(quote).chain(rest).collect::<Vec<_>>().join("; ")
}
