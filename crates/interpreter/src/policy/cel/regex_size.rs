//! The size of a regular expression once its counted repetitions are written out, which is what matching costs a byte.

pub(super) fn expanded_length(pattern: &str) -> usize {
    // The length of the innermost group so far, of its last item, and of each group around it.
    let (mut length, mut last, mut outer) = (0_usize, 0_usize, Vec::new());
    let mut rest = pattern.chars();
    while let Some(c) = rest.next() {
        last = match c {
            '(' => {
                outer.push(std::mem::take(&mut length));
                0
            }
            ')' => std::mem::replace(&mut length, outer.pop().unwrap_or_default()),
            '{' => {
                let counts: String = rest.by_ref().take_while(|c| *c != '}').collect();
                let most = counts.split(',').filter_map(|count| count.trim().parse::<usize>().ok()).max().unwrap_or(1);
                length = length.saturating_sub(last);
                last.saturating_mul(most.max(1))
            }
            '\\' => rest.next().map_or(0, |_| 1),
            '[' => {
                skip_class(&mut rest);
                1
            }
            '?' | '*' | '+' => continue,
            _ => 1,
        };
        length = length.saturating_add(last);
    }
    outer.into_iter().fold(length, usize::saturating_add)
}

fn skip_class(rest: &mut std::str::Chars<'_>) {
    while let Some(c) = rest.next().filter(|c| *c != ']') {
        if c == '\\' {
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
