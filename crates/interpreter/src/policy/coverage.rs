//! What all the policies that match one kind ask together.

use std::{cmp::Reverse, sync::Arc, time::Duration};

use serde_json::json;
use vitals_core::{Kind, outage::Waits};

use super::{Check, Policy};
use crate::{Origin, origin::fingerprint};

/// The settings in force for one kind.
#[derive(Clone, Debug)]
pub struct Coverage {
    /// The most specific policy, then the others that a setting comes from, in the order of their precedence.
    pub origins: Vec<Arc<Origin>>,
    /// The health rule.
    pub check: Option<Arc<Check>>,
    /// Whether the template's status is written.
    pub merge: bool,
    /// The policy that lets the verdict set Karmada's health, if one does.
    pub failover: Option<Arc<Origin>>,
    /// How long a member may be out of reach before its verdict is Unknown.
    pub stale_after: Option<Duration>,
    /// How long a sign must last before it is a failure.
    pub waits: Waits,
    /// SHA-256 of the settings, in hex, whichever policies they come from.
    pub digest: Arc<str>,
}

impl Coverage {
    /// `policies` are in the order of their names.
    pub(crate) fn of(kind: &Kind, policies: &[Arc<Policy>]) -> Option<Self> {
        let mut matching: Vec<_> =
            policies.iter().filter_map(|policy| Some((policy.specificity(kind)?, policy))).collect();
        matching.sort_by_key(|(specificity, _)| Reverse(*specificity));
        let (mut origins, mut check, mut merge, mut failover, mut stale_after) = (Vec::new(), None, None, None, None);
        let mut waits = Waits::default();
        for (_, policy) in matching {
            let contributed = [
                fill(&mut check, policy.check.clone()),
                fill(&mut merge, policy.merge),
                fill(&mut failover, policy.failover().map(|on| on.then(|| policy.origin.clone()))),
                fill(&mut stale_after, policy.stale_after),
                fill(&mut waits.degraded_after, policy.waits.degraded_after),
                fill(&mut waits.progress_deadline, policy.waits.progress_deadline),
            ];
            if origins.is_empty() || contributed.contains(&true) {
                origins.push(policy.origin.clone());
            }
        }
        origins.first()?;
        let (merge, failover) = (merge.unwrap_or(true), failover.flatten());
        // The record of kinds stores the digest, so this form must never change.
        let settings = json!([
            check.as_ref().map(|check| &check.digest),
            merge,
            failover.is_some(),
            stale_after.as_ref().map(Duration::as_secs_f64),
        ]);
        let digest = fingerprint(format!("{settings}{}", waits.suffix()).as_bytes());
        Some(Self { origins, check, merge, failover, stale_after, waits, digest })
    }
}

/// Takes `offered` unless the setting has a value already, and says whether it did.
fn fill<T>(setting: &mut Option<T>, offered: Option<T>) -> bool {
    let takes = setting.is_none() && offered.is_some();
    if takes {
        *setting = offered;
    }
    takes
}
