//! Whether a member has taken up its Work as that is now.
//!
//! A member's admission may change what Karmada sends, so a difference alone does not show that the copy is old. It is
//! the member's own doing if Karmada has written to the member since it rendered the Work.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    compare::{Difference, differences},
    last_time,
    overrides::Overrides,
    rendered_at, replicas_field, stamp, writes,
};
use crate::{Kind, json::digest_of};

/// With this label a member keeps the replicas that it has, such as those from its own autoscaler.
const RETAIN_REPLICAS: &str = "resourcetemplate.karmada.io/retain-replicas";
/// Lists the labels that Karmada has set.
const MANAGED_LABELS: &str = "resourcetemplate.karmada.io/managed-labels";
/// Write times are whole seconds, so the write that seems to follow a render may have come just before it.
const AFTER_A_WRITE: SignedDuration = SignedDuration::from_secs(30);
/// A render that changes nothing in the member is followed by no write, and a member's clock may be behind.
const WITH_NO_WRITE: SignedDuration = SignedDuration::from_mins(2);

/// As much of a manifest as it takes to know most copies for current, with no need to read the Work again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The generation of the template that it was rendered from.
    pub(crate) stamp: Option<i64>,
    pub(crate) replicas: Option<i64>,
    /// A digest of the list of its labels, to which a failover can add.
    labels: u32,
    /// Whether any override has ever been applied to it.
    pub(crate) is_overridden: bool,
    /// Whether one names its replicas.
    pub(crate) overrides_replicas: bool,
}

impl Outline {
    /// Of a manifest or a member object with these `annotations` and `replicas`.
    pub(crate) fn new(annotations: &Value, replicas: Option<i64>) -> Self {
        let digest = digest_of(&annotations[MANAGED_LABELS].as_str());
        Self {
            stamp: annotations[super::STAMP].as_str().and_then(|stamp| stamp.parse().ok()).filter(|stamp| *stamp > 0),
            replicas,
            labels: u32::try_from(digest >> 32).unwrap_or_default(),
            ..Self::default()
        }
    }

    /// The outline of a manifest whose Work has these annotations of applied overrides.
    pub(crate) fn under(self, kind: &Kind, applied: [Option<&str>; 2]) -> Self {
        let replicas = format!("/spec/{}", replicas_field(kind));
        let overrides = Overrides::parse(applied);
        let overrides_replicas = overrides.paths().any(|path| is_within(&replicas, path));
        Self { is_overridden: !overrides.is_empty(), overrides_replicas, ..self }
    }

    /// Whether that is enough to show that `member` has the manifest.
    pub(crate) fn is_met_by(&self, kind: &Kind, member: &Value) -> bool {
        let found = Self::new(&member["metadata"]["annotations"], member["spec"][replicas_field(kind)].as_i64());
        let has_replicas = self.replicas.is_none() || self.replicas == found.replicas || retains_replicas(kind, member);
        self.stamp.is_some() && !self.is_overridden && self.labels == found.labels && has_replicas
    }
}

fn retains_replicas(kind: &Kind, member: &Value) -> bool {
    kind.name() == "Deployment" && member["metadata"]["labels"][RETAIN_REPLICAS] == "true"
}

/// What a member has yet to take up.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Lag {
    /// One field that differs, as in `spec.replicas`.
    pub(crate) field: String,
    /// Whether time alone will have the difference taken for the member's own.
    pub(crate) may_expire: bool,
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
}

impl Comparison<'_> {
    /// `None` if the member has taken the Work up.
    pub(crate) fn lag(&self, now: Timestamp) -> Option<Lag> {
        let overrides = Overrides::of(self.work);
        let by_karmada = || writes(self.member).filter(|write| write["fieldsV1"].to_string().contains("karmada.io/"));
        let owned = by_karmada().max_by_key(|write| write["time"].as_str()).map(|write| &write["fieldsV1"]);
        let mut found = differences(self.desired, self.member, owned.unwrap_or(&Value::Null));
        found.retain(|difference| self.is_compared(&difference.path, &overrides));
        let telling = found.iter().find(|difference| self.is_telling(difference, &overrides));
        let field = telling.or(found.first())?.path.trim_start_matches('/').replace('/', ".");

        let rendered = rendered_at(self.work);
        let is_written = last_time(by_karmada()).max(self.resumed_at()) >= rendered;
        let patience = match (telling, is_written) {
            _ if self.work["spec"]["suspendDispatching"] == true => None,
            (Some(_), false) => None,
            (Some(_), true) => Some(AFTER_A_WRITE),
            (None, false) => Some(WITH_NO_WRITE),
            (None, true) => return None,
        };
        let is_over = rendered.zip(patience).is_some_and(|(then, patience)| now.duration_since(then) >= patience);
        (!is_over).then(|| Lag { field: field.replace("~1", "/").replace("~0", "~"), may_expire: patience.is_some() })
    }

    /// When Karmada last began to dispatch the Work again. It then applies it, even if that changes nothing.
    fn resumed_at(&self) -> Option<Timestamp> {
        let mut conditions = self.work["status"]["conditions"].as_array()?.iter();
        let dispatching = conditions.find(|it| it["type"] == "Dispatching" && it["status"] == "True")?;
        dispatching["lastTransitionTime"].as_str()?.parse().ok()
    }

    fn is_replicas(&self, path: &str) -> bool {
        path.strip_prefix("/spec/") == Some(replicas_field(self.kind))
    }

    /// Whether a new render can change this place and leave the stamp as it is.
    fn is_compared(&self, path: &str, overrides: &Overrides) -> bool {
        if self.is_replicas(path) {
            return !retains_replicas(self.kind, self.member);
        }
        if is_within(path, "/metadata/labels") {
            return true;
        }
        let is_servers_own = is_within(path, "/status") || is_within(path, "/metadata");
        let is_asked = !is_servers_own || is_within(path, "/metadata/annotations");
        is_asked && (stamp(self.desired).is_none() || !overrides.is_empty())
    }

    /// Whether a difference is of the sort that a new render makes, rather than admission or defaults.
    fn is_telling(&self, difference: &Difference<'_>, overrides: &Overrides) -> bool {
        let Difference { path, wanted, found } = difference;
        // What an override adds has not been given its defaults.
        let may_be_default = wanted.is_null() && overrides.paths().any(|set| path != set && is_within(path, set));
        if self.may_retain || may_be_default || (path.ends_with("/image") && is_mirror(found, wanted)) {
            return false;
        }
        let of_container = path.split('/').any(|step| matches!(step, "image" | "command" | "args"));
        let is_overridden = overrides.paths().any(|set| is_within(path, set) || is_within(set, path));
        stamp(self.desired).is_none()
            || self.is_replicas(path)
            || is_within(path, "/metadata")
            || of_container
            || is_overridden
    }
}

fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether two images have one name and tag, as when admission has changed the registry or pinned the digest.
fn is_mirror(found: &Value, wanted: &Value) -> bool {
    let last_part = |image: &Value| Some(image.as_str()?.rsplit('/').next()?.to_owned());
    let (Some(found), Some(wanted)) = (last_part(found), last_part(wanted)) else { return false };
    found == wanted || found.strip_prefix(&wanted).is_some_and(|digest| digest.starts_with('@'))
}
