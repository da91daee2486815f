//! The two ways in which JSON is not YAML. With these mended, one parser serves both.

use serde::de::IgnoredAny;

/// The values of a JSON text, each with its offset. They may follow each other with no `---` between them.
pub(super) fn split(text: &str) -> Option<Vec<(usize, &str)>> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let (mut values, mut start) = (Vec::new(), 0);
    while let Some(parsed) = stream.next() {
        parsed.ok()?;
        let end = stream.byte_offset();
        let value = text.get(start..end)?.trim_start();
        values.push((end - value.len(), value));
        start = end;
    }
    Some(values)
}

/// Escapes the characters that a JSON string may hold and a YAML one may not. Other text is left as it is.
pub(super) fn escape_unprintable(text: String) -> String {
    let is_unprintable = |c| matches!(c, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}');
    if !text.contains(is_unprintable) || split(&text).is_none() {
        return text;
    }
    let spell = |c| if is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    text.chars().map(spell).collect()
}
