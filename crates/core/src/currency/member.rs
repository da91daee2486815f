//! Whether a member has taken up its Work as that is now.
//!
//! A member's admission may change what Karmada sends, so a difference alone does not show that the copy is old. It is
//! the member's own doing if Karmada has written to the member since it rendered the Work.
//!
//! Those times are whole seconds. A write in the second of the render may have been that of an earlier render, so it
//! counts only if the copy's [`Past`] shows that it came after this one.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{
    compare::{Difference, differences, is_within},
    last_time,
    overrides::Overrides,
    replicas_field, retains_replicas, spec_written_at, stamp, writes,
};
use crate::{Kind, annotations, condition::Conditions, text::fingerprint};

/// The time that Karmada gets to apply a render, in case the write that seems to follow it came just before it.
const AFTER_A_WRITE: SignedDuration = SignedDuration::from_secs(30);
/// By how much Vitals' clock may differ from the control plane's.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_secs(5);
/// A render that changes nothing in the member is followed by no write, and a member's clock may be behind.
const WITH_NO_WRITE: SignedDuration = SignedDuration::from_mins(10);

/// What a member has yet to take up.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Lag {
    /// One field that differs, as in `spec.replicas`.
    pub(crate) field: String,
    /// Whether time alone will have the difference taken for the member's own.
    pub(crate) may_expire: bool,
    /// Whether Karmada has written to the member in the second of the render, or later.
    pub(crate) is_written: bool,
}

/// What is known of a copy from before its Work's last render.
#[derive(Clone, Copy, Default)]
pub(crate) struct Past<'a> {
    /// Whether it has ever been found to have its Work. If not, nothing has been recorded of it.
    pub(crate) was_ever_taken_up: bool,
    /// [`Comparison::mutations`], from when it last took up its Work.
    pub(crate) mutations: &'a str,
    /// A time by which Karmada had written the previous render to the member.
    pub(crate) previous_written_by: Option<Timestamp>,
}

/// A member object beside its Work, both whole.
pub(crate) struct Comparison<'a> {
    pub(crate) kind: &'a Kind,
    pub(crate) work: &'a Value,
    /// What Karmada sends: the manifest, after any script has retained what it will of the member object.
    pub(crate) desired: &'a Value,
    pub(crate) member: &'a Value,
    /// Whether a rule that was not run may retain any field.
    pub(crate) may_retain: bool,
    pub(crate) past: Past<'a>,
}

impl Comparison<'_> {
    /// `None` if the member has taken the Work up.
    pub(crate) fn lag(&self, now: Timestamp) -> Option<Lag> {
        let overrides = Overrides::of(self.work);
        let all = self.differences(&overrides);
        let of_an_edit = all.iter().find(|difference| self.looks_like_an_edit(difference, &overrides));
        let field = self.field(&of_an_edit.or(all.first())?.path);

        let rendered = spec_written_at(self.work);
        let last_write = last_time(self.writes_by_karmada());
        let written = last_write.max(self.resumed_at());
        let is_sent = written >= rendered;
        let is_proven = last_write == rendered && self.had_nothing_else_to_write(rendered);
        // With no past to go by, a mutated copy would never be current.
        let is_as_before = !self.past.was_ever_taken_up || self.past.mutations == self.mutations();
        let is_undecided = rendered.is_some() && written == rendered && !is_as_before;
        let patience = match (of_an_edit, is_sent) {
            _ if self.work["spec"]["suspendDispatching"] == true => None,
            _ if is_proven => return None,
            (Some(_), true) if !is_undecided => Some(AFTER_A_WRITE),
            (Some(_), _) => None,
            (None, false) => Some(WITH_NO_WRITE),
            (None, true) => return None,
        };
        // Karmada says that it dispatches again before it writes to the member, so the wait starts anew from then.
        let sent = rendered.max(self.resumed_at());
        let is_over = sent.zip(patience).is_some_and(|(then, patience)| now.duration_since(then) >= patience);
        (!is_over).then(|| Lag { field, may_expire: patience.is_some(), is_written: last_write >= rendered })
    }

    /// Of a member that has taken the Work up: a digest of the fields that it has changed, where that looks like an edit,
    /// and of what Karmada sends for them. Empty if there are none.
    pub(crate) fn mutations(&self) -> String {
        let overrides = Overrides::of(self.work);
        let all = self.differences(&overrides);
        let edits = all.iter().filter(|difference| self.looks_like_an_edit(difference, &overrides));
        let mut fields: Vec<_> = edits.map(|Difference { path, wanted, .. }| format!("{path}={wanted}")).collect();
        fields.sort_unstable();
        if fields.is_empty() { String::new() } else { fingerprint(&fields.join(" ")) }
    }

    /// Whether Karmada had written the previous render to the member well before the Work was `rendered`.
    fn had_nothing_else_to_write(&self, rendered: Option<Timestamp>) -> bool {
        let times = self.past.previous_written_by.zip(rendered);
        times.is_some_and(|(written, rendered)| rendered.duration_since(written) >= CLOCK_SKEW)
    }

    fn writes_by_karmada(&self) -> impl Iterator<Item = &Value> {
        writes(self.member).filter(|write| annotations::has_karmada_key(&write["fieldsV1"].to_string()))
    }

    fn differences(&self, overrides: &Overrides) -> Vec<Difference<'_>> {
        let last_write = self.writes_by_karmada().max_by_key(|write| write["time"].as_str());
        let owned = last_write.map_or(&Value::Null, |write| &write["fieldsV1"]);
        let mut all = differences(self.desired, self.member, owned);
        all.retain(|difference| self.is_compared(&difference.path, overrides));
        all
    }

    /// A path as people write it. Viewers read the message, so it names no key of a Secret.
    fn field(&self, path: &str) -> String {
        let shown = if self.kind.name() == "Secret" { 1 } else { usize::MAX };
        let steps: Vec<_> = path.split('/').skip(1).take(shown).collect();
        steps.join(".").replace("~1", "/").replace("~0", "~")
    }

    /// When Karmada last began to dispatch the Work again. It then applies it, even if that changes nothing.
    fn resumed_at(&self) -> Option<Timestamp> {
        Conditions::of(&self.work["status"]).find_true("Dispatching")?.transition_time()
    }

    fn is_replicas(&self, path: &str) -> bool {
        path.strip_prefix("/spec/") == Some(replicas_field(self.kind))
    }

    /// Whether a new render can change this place and leave the stamp as it is.
    fn is_compared(&self, path: &str, overrides: &Overrides) -> bool {
        if self.is_replicas(path) {
            return !retains_replicas(self.kind, self.member);
        }
        if is_within(path, "/metadata") {
            return is_within(path, "/metadata/labels") || is_within(path, "/metadata/annotations");
        }
        // Karmada unites these lists with the member's.
        let is_retained =
            self.kind.name() == "ServiceAccount" && (is_within(path, "/secrets") || path == "/imagePullSecrets");
        !is_retained && !is_within(path, "/status") && (self.is_unstamped() || !overrides.is_empty())
    }

    fn is_unstamped(&self) -> bool {
        stamp(&self.desired["metadata"]).is_none()
    }

    /// Whether a difference is of the sort that a new render makes, rather than admission or defaults.
    fn looks_like_an_edit(&self, difference: &Difference<'_>, overrides: &Overrides) -> bool {
        let Difference { path, wanted, found } = difference;
        // What an override adds has not been given its defaults.
        let may_be_default = wanted.is_null() && overrides.paths().any(|set| path != set && is_within(path, set));
        // The API server spells a quantity such as 0.5 in its own way.
        let is_respelt = path.contains("/resources/") && (wanted.is_number() || wanted.to_string().contains('.'));
        if self.may_retain || may_be_default || is_respelt || (path.ends_with("/image") && is_mirror(found, wanted)) {
            return false;
        }
        let of_container = path.split('/').any(|step| matches!(step, "image" | "command" | "args"));
        let is_overridden = overrides.paths().any(|set| is_within(path, set) || is_within(set, path));
        self.is_unstamped() || self.is_replicas(path) || is_within(path, "/metadata") || of_container || is_overridden
    }
}

/// Whether two images have one name and tag, as when admission has changed the registry or pinned the digest.
fn is_mirror(found: &Value, wanted: &Value) -> bool {
    let last_part = |image: &Value| Some(image.as_str()?.rsplit('/').next()?.to_owned());
    let (Some(found), Some(wanted)) = (last_part(found), last_part(wanted)) else { return false };
    found == wanted || found.strip_prefix(&wanted).is_some_and(|digest| digest.starts_with('@'))
}
