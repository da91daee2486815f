//! Many bindings, a line each.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;
use vitals_client::{self as client, Scope};
use vitals_controller::Error;
use vitals_core::{Binding, BindingScope, Health, Kind, Name};

use super::{Assessed, Cause, Explanation, Finding, Inspection, Session, Stale, assess::Case};

/// Which bindings to show.
#[derive(Clone, Copy, Debug)]
pub enum Namespaces<'a> {
    /// Those in one namespace; with `None`, in the context's.
    One(Option<&'a str>),
    /// All, the cluster-scoped ones included.
    All,
}

/// Which templates to look at. The default is all those of the context's namespace.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Their namespace, if not the context's.
    pub namespace: Option<String>,
    /// Whether to take every namespace instead, and the cluster-scoped templates.
    pub all_namespaces: bool,
    /// Their kind, spelt as for kubectl.
    pub kind: Option<String>,
    /// A selector for their labels; empty for all.
    pub labels: String,
    /// A cluster that they are scheduled to. Only its verdicts are given.
    pub cluster: Option<String>,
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
        let selection = match namespaces {
            Namespaces::All => Selection { all_namespaces: true, ..Selection::default() },
            Namespaces::One(namespace) => Selection { namespace: namespace.map(Into::into), ..Selection::default() },
        };
        Ok(self.survey(&selection)?.into_iter().map(|assessed| assessed.subject).collect())
    }

    /// The same for a selection, with a verdict for each cluster.
    pub fn survey(&self, selection: &Selection) -> Result<Vec<Assessed<Summary>>, Error> {
        self.run(async |session| {
            let (rules, bindings) = (session.in_force().await?, session.select(selection).await?);
            let mut summaries = Vec::with_capacity(bindings.len());
            let summarize = |Case { binding, assessed, forecast, .. }: Case<'_>| {
                let Assessed { subject: explanation, mut verdicts, placement, notes, .. } = assessed;
                let kind = [explanation.kind.to_string()];
                if forecast.is_some() {
                    for Finding { cause, clusters, message, .. } in &explanation.findings {
                        if matches!(cause, Cause::MemberUnreachable | Cause::Unreadable) {
                            for subject in if clusters.is_empty() { &kind[..] } else { clusters } {
                                session.warn(&format!("{subject}: {message}"));
                            }
                        }
                    }
                } else {
                    for note in &notes {
                        session.warn(&format!("{}: {note}", explanation.kind));
                    }
                }
                verdicts.retain(|copy| selection.cluster.as_ref().is_none_or(|cluster| copy.cluster == *cluster));
                // The pods of thousands of copies would take much room, and `explain` shows them.
                for copy in &mut verdicts {
                    copy.surroundings = None;
                }
                let placement = placement.filter(|_| selection.cluster.is_none());
                summaries
                    .push(Assessed::new(Summary::of(binding, explanation), verdicts, Vec::new()).placed(placement));
            };
            session.assess(bindings, &rules, summarize).await?;
            Ok(summaries)
        })
    }
}

impl Session<'_> {
    async fn select(&self, selection: &Selection) -> Result<Vec<Binding>, Error> {
        let resources = match &selection.kind {
            Some(kind) => Some(self.resolve(kind).await?),
            None => None,
        };
        let everywhere = selection.all_namespaces || resources.iter().flatten().any(|resource| !resource.namespaced);
        let namespace = selection.namespace.as_deref().unwrap_or(self.client.namespace());
        let scope = Scope { namespace: if everywhere { String::new() } else { namespace.into() }, ..Scope::default() };
        let mut bindings = if everywhere {
            self.all_bindings().await?
        } else {
            self.bindings(BindingScope::Namespaced, &scope).await?
        };
        bindings.retain(|Binding { template, clusters, .. }| {
            let is_it = |kind: &Kind| (kind.group(), kind.name()) == (template.kind.group(), template.kind.name());
            resources.as_ref().is_none_or(|all| all.iter().any(|resource| is_it(&resource.kind)))
                && (selection.all_namespaces || ["", namespace].contains(&&*template.name.namespace))
                && selection.cluster.as_ref().is_none_or(|wanted| clusters.iter().any(|name| **name == **wanted))
        });
        if selection.labels.is_empty() {
            return Ok(bindings);
        }
        // A binding does not have its template's labels.
        let (scope, mut labelled) =
            (Scope { labels: selection.labels.clone(), metadata_only: true, ..scope }, HashSet::new());
        for kind in bindings.iter().map(|binding| binding.template.kind.clone()).collect::<BTreeSet<_>>() {
            let listed = async {
                let resource = self.client.discover(&kind).await?;
                self.client.list(&resource, &scope, |seen| _ = labelled.insert((kind.clone(), seen.name))).await
            };
            match listed.await {
                Err(client::Error::NoSuchKind(_)) => {}
                Err(error) if error.is(http::StatusCode::FORBIDDEN) => {
                    self.warn(&format!("{kind} is left out: {error}"));
                }
                listed => listed.map_err(|error| self.unselectable(&error))?,
            }
        }
        bindings.retain(|binding| labelled.contains(&(binding.template.kind.clone(), binding.template.name.clone())));
        Ok(bindings)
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
