//! What several clusters say, as one bounded line.

use vitals_core::{State, Verdict};

const MOST_TEXTS: usize = 3;
const MOST_CLUSTERS_PER_TEXT: usize = 5;

/// What one cluster says.
#[derive(Clone, Copy)]
pub(super) struct Quote<'a> {
    pub(super) cluster: &'a str,
    pub(super) text: &'a str,
}

/// The clusters that say the same.
struct SharedQuote<'a> {
    clusters: Vec<&'a str>,
    text: &'a str,
}

impl SharedQuote<'_> {
    fn spelt(&self) -> String {
        let clusters = match self.clusters.split_at_checked(MOST_CLUSTERS_PER_TEXT) {
            Some((named, rest)) if !rest.is_empty() => format!("{} and {} more", named.join(", "), rest.len()),
            _ => self.clusters.join(", "),
        };
        if self.text.is_empty() { clusters } else { format!("{clusters}: {}", one_line(self.text)) }
    }
}

/// A member's text as one bounded, printable line, as a verdict would have it.
pub(super) fn one_line(text: &str) -> String {
    Verdict::new(State::Unknown, "", text).message
}

/// The quotes as `east, west: text; north: other text`. Clusters that do not fit are counted.
pub(super) fn by_cluster<'a>(quotes: impl IntoIterator<Item = Quote<'a>>) -> String {
    let mut shared: Vec<SharedQuote> = Vec::new();
    let mut left_out = 0_usize;
    for Quote { cluster, text } in quotes {
        if let Some(same) = shared.iter_mut().find(|quote| quote.text == text) {
            same.clusters.push(cluster);
        } else if shared.len() < MOST_TEXTS {
            shared.push(SharedQuote { clusters: vec![cluster], text });
        } else {
            left_out += 1;
        }
    }
    let mut parts: Vec<_> = shared.iter().map(SharedQuote::spelt).collect();
    if left_out > 0 {
        parts.push(format!("and {left_out} more"));
    }
    parts.join("; ")
}
