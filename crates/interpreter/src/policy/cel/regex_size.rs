//! The size of a regular expression, which is what matching it costs for each byte of text.

use std::{mem, str::Chars};

/// How many characters and classes a pattern has once its counted repetitions, such as `a{8}`, are written out.
pub(super) fn expanded_length(pattern: &str) -> usize {
    let mut group_length = 0_usize;
    let mut outer_group_lengths = Vec::new();
    // The item that a count would repeat.
    let mut last_item_length = 0_usize;
    let mut rest = pattern.chars();
    while let Some(character) = rest.next() {
        match character {
            '?' | '*' | '+' => continue,
            '(' => {
                outer_group_lengths.push(mem::take(&mut group_length));
                last_item_length = 0;
            }
            ')' => {
                last_item_length = group_length;
                group_length = outer_group_lengths.pop().unwrap_or_default();
            }
            '{' => {
                // The repeated item replaces the single one.
                group_length = group_length.saturating_sub(last_item_length);
                last_item_length = last_item_length.saturating_mul(take_greatest_count(&mut rest));
            }
            '\\' => last_item_length = usize::from(rest.next().is_some()),
            '[' => {
                skip_class(&mut rest);
                last_item_length = 1;
            }
            _ => last_item_length = 1,
        }
        group_length = group_length.saturating_add(last_item_length);
    }
    outer_group_lengths.into_iter().fold(group_length, usize::saturating_add)
}

/// Reads from just after the `{` of `{2,4}`. The result is at least 1.
fn take_greatest_count(rest: &mut Chars<'_>) -> usize {
    let counts: String = rest.take_while(|character| *character != '}').collect();
    counts.split(',').filter_map(|count| count.trim().parse().ok()).fold(1, usize::max)
}

/// Reads from just after the `[` of a class.
fn skip_class(rest: &mut Chars<'_>) {
    while let Some(character) = rest.next()
        && character != ']'
    {
        if character == '\\' {
            rest.next();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repetitions_multiply_when_nested_and_add_when_not() {
        let lengths = ["abc", "a{8}-b{2,4}", "((ab){10}c){10}", r"\(a[)\]]{5}", "a{3}{3}", "(a"].map(expanded_length);
        assert_eq!(lengths, [3, 13, 210, 7, 9, 1]);
    }
}
