//! The kinds that one entry of `spec.targets` matches.

use schemars::JsonSchema;
use serde::Deserialize;
use vitals_core::Kind;
use wildmatch::WildMatch;

const WILDCARDS: [char; 2] = ['*', '?'];
const LONGEST_GROUP: usize = 253;
const LONGEST_KIND: usize = 63;

/// One entry of a policy's `spec.targets`. The comments on its fields are the CRD's descriptions.
#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Target {
    /// The API group, with no version; "" is the core group. * stands for any text, and ? for one character.
    #[schemars(length(max = LONGEST_GROUP), pattern(r"^[a-z0-9.*?-]*$"))]
    pub group: String,
    /// The kind, such as Certificate. * stands for any text, and ? for one character.
    #[schemars(length(max = LONGEST_KIND), pattern(r"^[A-Za-z0-9*?-]+$"))]
    pub kind: String,
}

/// How narrow a target is. The narrower compares as the greater, by these fields in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Specificity {
    names_group: bool,
    names_kind: bool,
    literal_characters: usize,
}

impl Target {
    /// Applies the schema's rules, since no API server has checked a policy that comes from a file.
    pub(super) fn validate(&self) -> Result<(), &'static str> {
        let in_both = |c: char| c.is_ascii_digit() || c == '-' || WILDCARDS.contains(&c);
        let in_group = |c: char| in_both(c) || c.is_ascii_lowercase() || c == '.';
        if self.group.len() > LONGEST_GROUP || !self.group.chars().all(in_group) {
            return Err("group must be an API group with no version, such as apps, \"\" or \"*.example.com\"");
        }
        let in_kind = |c: char| in_both(c) || c.is_ascii_alphabetic();
        if !(1..=LONGEST_KIND).contains(&self.kind.len()) || !self.kind.chars().all(in_kind) {
            return Err("kind must be the name of a kind, such as Deployment or \"*\"");
        }
        Ok(())
    }

    pub(super) fn matches(&self, kind: &Kind) -> bool {
        glob_matches(&self.group, kind.group()) && glob_matches(&self.kind, kind.name())
    }

    pub(super) fn specificity(&self) -> Specificity {
        let literal = |glob: &str| glob.chars().filter(|c| !WILDCARDS.contains(c)).count();
        Specificity {
            names_group: !self.group.contains(WILDCARDS),
            names_kind: !self.kind.contains(WILDCARDS),
            literal_characters: literal(&self.group) + literal(&self.kind),
        }
    }
}

fn glob_matches(glob: &str, text: &str) -> bool {
    if glob.contains(WILDCARDS) { WildMatch::new(glob).matches(text) } else { glob == text }
}
