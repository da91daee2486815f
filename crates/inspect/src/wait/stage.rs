//! The clusters that a wait is for, if that is not all.

use std::collections::BTreeSet;

use http::StatusCode;
use vitals_controller::Error;

use crate::{
    Assessment,
    read::{clusters, connection::Connection},
};

/// The clusters that a user has chosen. With neither names nor a selector, a wait is for every scheduled cluster.
#[derive(Debug)]
pub struct ChosenClusters {
    /// Their names.
    pub names: Vec<String>,
    /// A selector for the labels of more Clusters. An empty one selects nothing.
    pub labels: String,
}

/// Some clusters that are waited for alone.
pub(super) struct Stage {
    clusters: BTreeSet<String>,
    /// Those of them that were chosen by name.
    named: BTreeSet<String>,
}

/// Where one template stands to a stage.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum InStage {
    /// It has a copy wherever one is expected.
    Everywhere,
    /// It lacks a copy in these clusters.
    NotIn(Vec<String>),
    /// It is in other clusters only, and has been so all along.
    Elsewhere,
}

impl ChosenClusters {
    /// `None` if the user has chosen no clusters.
    pub(super) async fn stage(&self, connection: &Connection<'_>) -> Result<Option<Stage>, Error> {
        if self.names.is_empty() && self.labels.is_empty() {
            return Ok(None);
        }
        self.check_names(connection).await?;
        let named: BTreeSet<String> = self.names.iter().cloned().collect();
        let mut clusters = named.clone();
        if !self.labels.is_empty() {
            let selected = clusters::selected(&connection.client, &self.labels).await;
            let selected = selected.map_err(|error| connection.selector_error(&error))?;
            if selected.is_empty() {
                return Err(Error::new(format!("no Cluster matches {:?}", self.labels)));
            }
            clusters.extend(selected.iter().map(ToString::to_string));
        }
        Ok(Some(Stage { clusters, named }))
    }

    /// A misspelt name would otherwise show only at the timeout.
    async fn check_names(&self, connection: &Connection<'_>) -> Result<(), Error> {
        let known = match clusters::selected(&connection.client, "").await {
            Ok(known) => known,
            Err(error) if error.is(StatusCode::FORBIDDEN) => return Ok(()),
            Err(error) => return Err(connection.read_error(&error)),
        };
        match self.names.iter().find(|name| !known.contains(name.as_str())) {
            Some(name) => Err(Error::new(format!("there is no Cluster {name:?}; `kubectl get clusters` lists them"))),
            None => Ok(()),
        }
    }
}

impl Stage {
    /// Where a template must have a copy before any look: if the user has named it, in each cluster that they named.
    pub(super) fn expected_at_first(&self, is_named: bool) -> BTreeSet<String> {
        if is_named { self.named.clone() } else { BTreeSet::new() }
    }

    /// Those of the `clusters` that are in the stage.
    pub(super) fn among<'a>(&self, clusters: impl Iterator<Item = &'a str>) -> Vec<String> {
        clusters.filter(|cluster| self.clusters.contains(*cluster)).map(str::to_owned).collect()
    }

    /// Keeps the verdicts of the stage's clusters alone, and adds those clusters to the `expected` ones. So a copy that
    /// fails over to another cluster does not pass for one that was never there. The verdict on the placement
    /// stays, since no copy is final before the scheduler has done.
    pub(super) fn narrow(&self, assessment: &mut Assessment, expected: &mut BTreeSet<String>) -> InStage {
        assessment.verdicts.retain(|copy| self.clusters.contains(&copy.cluster));
        let present: BTreeSet<String> = assessment.verdicts.iter().map(|copy| copy.cluster.clone()).collect();
        let lacking: Vec<String> = expected.difference(&present).cloned().collect();
        expected.extend(present);
        if !lacking.is_empty() {
            InStage::NotIn(lacking)
        } else if expected.is_empty() {
            InStage::Elsewhere
        } else {
            InStage::Everywhere
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;
    use vitals_core::{CopyVerdict, State, Verdict};

    use super::*;
    use crate::{ClusterVerdict, EvidenceKind, assess::Evidence};

    fn in_clusters(clusters: &[&str]) -> Assessment {
        let evidence = Evidence { kind: EvidenceKind::Member, template_generation: None, reports_generation: true };
        let copy = |cluster: &&str| {
            let verdict = Verdict::new(State::Healthy, "", "");
            ClusterVerdict::new(
                &CopyVerdict { cluster: (*cluster).into(), verdict, current: true },
                evidence,
                &Value::Null,
            )
        };
        Assessment { verdicts: clusters.iter().map(copy).collect(), ..Assessment::default() }
    }

    #[test]
    fn a_copy_that_leaves_the_stage_is_lacking_and_one_that_was_never_there_is_only_if_it_was_named() {
        let east = BTreeSet::from(["east".to_owned()]);
        let stage = Stage { clusters: east.clone(), named: east };
        let mut expected = stage.expected_at_first(false);
        let mut look = |clusters| stage.narrow(&mut in_clusters(clusters), &mut expected);
        assert_eq!(look(&["west"]), InStage::Elsewhere);
        assert_eq!(look(&["east", "west"]), InStage::Everywhere);
        assert_eq!(look(&["west"]), InStage::NotIn(vec!["east".into()]));

        let named = stage.narrow(&mut in_clusters(&["west"]), &mut stage.expected_at_first(true));
        assert_eq!(named, InStage::NotIn(vec!["east".into()]));
    }
}
