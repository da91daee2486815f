//! What the type of a condition tells by itself.

use crate::status::words::{self, Sense};

/// The last words of types that, about whichever side of the object, say that the spec is not yet in force.
const CHANGES: &[&str] = &["progressing", "reconciling", "creating", "updating", "upgrading"];

/// What a condition of this type means when it is True.
pub(crate) fn sense(r#type: &str) -> Option<Sense> {
    let sense = words::sense_of_name(r#type);
    if sense != Some(Sense::Bad) {
        return sense;
    }
    let last_word = words::split(r#type).last().unwrap_or_default();
    match words::sense_of_name(last_word) {
        // `NoDataConflict` is not bad news.
        Some(Sense::Bad) if words::split(r#type).next() == Some("No") => Some(Sense::Step),
        // Nor is `UnsupportedOptionsUpgradeable`.
        None if last_word.ends_with("able") => None,
        _ => sense,
    }
}

/// Whether the type is one word, after any domain. Its subject is then the object itself.
pub(crate) fn is_about_whole(r#type: &str) -> bool {
    words::is_one_word(r#type.rsplit(['/', '.']).next().unwrap_or_default())
}

/// Whether the type says that the whole object is ready.
pub(super) fn is_readiness(r#type: &str) -> bool {
    words::is_any(r#type, &["Ready", "Available", "Healthy"])
}

/// Whether the type tells how the whole object ended, as `Succeeded` does.
pub(crate) fn is_ending(r#type: &str) -> bool {
    is_about_whole(r#type) && sense(r#type).is_some_and(Sense::is_ending)
}

/// Whether the type is one that people wait for: readiness, or a good end.
pub(crate) fn is_headline(r#type: &str) -> bool {
    is_readiness(r#type) || is_ending(r#type)
}

/// Whether the type says that a change is under way, as `ControlPlaneUpgrading` does.
pub(super) fn is_change(r#type: &str) -> bool {
    words::ends_with_any(r#type, CHANGES)
}
