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
    /// What `policies` ask for a kind, if any of them covers it. They must be in the order of their names, which
    /// decides between those that are equally specific.
    pub(crate) fn of(kind: &Kind, policies: &[Arc<Policy>]) -> Option<Self> {
        let mut covering: Vec<_> = policies.iter().filter(|policy| policy.covers(kind)).collect();
        if covering.is_empty() {
            return None;
        }
        covering.sort_by_cached_key(|policy| Reverse(policy.specificity(kind)));

        let mut chosen = Chosen::default();
        let mut origins = Vec::new();
        for policy in covering {
            let contributes = chosen.fill_from(policy);
            if contributes || origins.is_empty() {
                origins.push(policy.origin.clone());
            }
        }

        let mut coverage = Self {
            origins,
            check: chosen.check,
            merge: chosen.merge.unwrap_or(true),
            failover: chosen.failover.filter(|failover| failover.is_on).map(|failover| failover.policy),
            stale_after: chosen.stale_after,
            waits: chosen.waits,
            digest: Arc::default(),
        };
        coverage.digest = coverage.digest_of_settings();
        Some(coverage)
    }

    /// The record of kinds stores this digest, so the form that it is taken of must never change. A new setting may add
    /// to that form only where the setting is set, as the waits do.
    fn digest_of_settings(&self) -> Arc<str> {
        let settings = json!([
            self.check.as_ref().map(|check| &check.digest),
            self.merge,
            self.failover.is_some(),
            self.stale_after.as_ref().map(Duration::as_secs_f64),
        ]);
        fingerprint(format!("{settings}{}", self.waits.suffix()).as_bytes())
    }
}

/// Each setting, from the first policy that sets it.
#[derive(Default)]
struct Chosen {
    check: Option<Arc<Check>>,
    merge: Option<bool>,
    failover: Option<FailoverSetting>,
    stale_after: Option<Duration>,
    waits: Waits,
}

struct FailoverSetting {
    is_on: bool,
    policy: Arc<Origin>,
}

impl Chosen {
    /// Takes the policy's settings that no earlier policy has set, and says whether there were any.
    fn fill_from(&mut self, policy: &Policy) -> bool {
        let settings = &policy.settings;
        let failover = policy.failover_in_force().map(|is_on| FailoverSetting { is_on, policy: policy.origin.clone() });
        let mut took_any = fill(&mut self.check, policy.check().cloned());
        took_any |= fill(&mut self.merge, settings.merge);
        took_any |= fill(&mut self.failover, failover);
        took_any |= fill(&mut self.stale_after, settings.stale_after);
        took_any |= fill(&mut self.waits.degraded_after, settings.waits.degraded_after);
        took_any |= fill(&mut self.waits.progress_deadline, settings.waits.progress_deadline);
        took_any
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
