//! Kubernetes' syntax for the keys and values of labels.

const LONGEST_PREFIX: usize = 253;
const LONGEST_NAME: usize = 63;

/// Whether this is a name with an optional DNS prefix, as label keys and the names of resources are.
pub(super) fn is_qualified_name(key: &str) -> bool {
    let Some((prefix, name)) = key.split_once('/') else { return is_name(key) };
    prefix.len() <= LONGEST_PREFIX && prefix.split('.').all(is_dns_label) && is_name(name)
}

pub(super) fn is_value(value: &str) -> bool {
    value.is_empty() || is_name(value)
}

fn is_dns_label(label: &str) -> bool {
    is_word(label, "-") && !label.contains(|c: char| c.is_ascii_uppercase())
}

fn is_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME && is_word(name, "-_.")
}

/// Whether it is letters and digits, with the characters of `punctuation` only between them.
fn is_word(word: &str, punctuation: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    word.starts_with(is_plain)
        && word.ends_with(is_plain)
        && word.chars().all(|c| is_plain(c) || punctuation.contains(c))
}
