//! Many bindings, a line each.

use std::collections::BTreeSet;

use serde::Serialize;
use vitals_core::{Binding, Health, Kind, Name};

use super::{Cause, Explanation, Finding, Inspection, Stale, configuration::Configuration};
use crate::{Error, client::Scope};

/// Which bindings to show.
#[derive(Clone, Copy, Debug)]
pub enum Namespaces<'a> {
    /// Those in one namespace; with `None`, in the context's.
    One(Option<&'a str>),
    /// All, the cluster-scoped ones included.
    All,
}

/// One binding in brief.
#[derive(Debug, Serialize)]
pub struct Summary {
    /// Its template's kind.
    #[serde(flatten)]
    pub kind: Kind,
    /// Its template's namespace and name.
    #[serde(flatten)]
    pub name: Name,
    /// Its own name.
    pub binding: String,
    /// How many of its clusters it has stored as Healthy.
    pub healthy: usize,
    /// How many clusters it has.
    pub total: usize,
    /// The stored results that differ from the computed ones.
    pub stale: BTreeSet<Stale>,
    /// The causes that `explain` would name.
    pub causes: BTreeSet<Cause>,
}

impl Inspection<'_> {
    /// The bindings, by namespace and name. Whatever could not be checked is also a warning.
    pub fn status(&self, namespaces: Namespaces<'_>) -> Result<Vec<Summary>, Error> {
        self.run(async |session| {
            let registry = Configuration::read(&session.client).await?.registry();
            let bindings = match namespaces {
                Namespaces::All => session.all_bindings().await?,
                Namespaces::One(namespace) => {
                    let namespace = namespace.unwrap_or(session.client.namespace()).into();
                    session.bindings(false, &Scope { namespace, ..Scope::default() }).await?
                }
            };
            let mut summaries = Vec::new();
            let summarize = |binding: &Binding, explanation: Explanation| {
                for Finding { cause, clusters, message, .. } in &explanation.findings {
                    if matches!(cause, Cause::MemberUnreachable | Cause::Unreadable) {
                        let kind = [explanation.kind.to_string()];
                        for subject in if clusters.is_empty() { &kind[..] } else { clusters } {
                            session.warn(&format!("{subject}: {message}"));
                        }
                    }
                }
                summaries.push(Summary::of(binding, explanation));
            };
            session.explain_all(bindings, &registry, summarize).await?;
            Ok(summaries)
        })
    }
}

impl Summary {
    fn of(binding: &Binding, Explanation { kind, name, clusters, stale, findings, .. }: Explanation) -> Self {
        Self {
            kind,
            name,
            binding: binding.name.name.to_string(),
            healthy: clusters.iter().filter(|placement| placement.stored.health == Some(Health::Healthy)).count(),
            total: clusters.len(),
            stale,
            causes: findings.iter().map(|finding| finding.cause).collect(),
        }
    }
}
