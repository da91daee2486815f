//! Whether a sweep has reached one status.

use std::num::NonZero;

use super::context::Context;
use crate::json::digest_of;

/// A digest of the rules that a status has been brought up to date with, and of the sweep that did so. The sweep counts
/// because rules can come and go with no reconcile between.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Swept(Option<NonZero<u64>>);

impl Swept {
    /// Marks a status as brought up to date by this reconcile, with the rules that have this digest.
    pub(super) fn by(cx: &Context, rules: u64) -> Self {
        let epoch = cx.trigger.sweep.map_or(0, |sweep| sweep.epoch);
        Self(NonZero::new(digest_of(&(rules, epoch))))
    }

    /// Whether a sweep with these rules has yet to reach the status.
    ///
    /// Any other rules are forgotten here: a write that fails may yet have landed, so a return to them must sweep again.
    pub(super) fn is_due(&mut self, cx: &Context, rules: u64) -> bool {
        if *self == Self::by(cx, rules) {
            return false;
        }
        *self = Self::default();
        cx.trigger.sweep.is_some()
    }
}
