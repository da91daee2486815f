//! The cases whose recorded result is known to be wrong.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context, ensure};
use serde::Deserialize;

use crate::input;

/// One document of the file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Departure {
    reason: String,
    cases: Vec<String>,
}

/// The listed cases, and which of them have been met.
#[derive(Default)]
pub(super) struct Departures {
    /// The reason for each case, by the case's name.
    reasons: BTreeMap<String, String>,
    met: BTreeSet<String>,
}

impl Departures {
    pub(super) fn read(path: &Path) -> anyhow::Result<Self> {
        let mut reasons = BTreeMap::new();
        for document in input::read(path)? {
            let place = document.place();
            let Departure { reason, cases } = Departure::deserialize(&document.value)
                .with_context(|| format!("{place}: a departure has a reason, and the names of its cases"))?;
            ensure!(!reason.trim().is_empty(), "{place}: the reason is empty");
            for case in cases {
                ensure!(!reasons.contains_key(&case), "{place}: {case:?} is listed twice");
                reasons.insert(case, reason.clone());
            }
        }
        Ok(Self { reasons, met: BTreeSet::new() })
    }

    /// Notes that a case has this name, and gives the reason why that case departs, if it is listed.
    pub(super) fn meet(&mut self, name: &str) -> Option<&str> {
        let reason = self.reasons.get(name)?;
        self.met.insert(name.to_owned());
        Some(reason.trim())
    }

    /// The listed names that no case had.
    pub(super) fn unmet(&self) -> impl Iterator<Item = &String> {
        self.reasons.keys().filter(|name| !self.met.contains(*name))
    }
}
