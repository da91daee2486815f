//! The roll-up by application: its worst state, the template that has it, and why.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde::Serialize;
use vitals_core::{Kind, Name, State};
use vitals_inspect::status::BindingSummary;

use super::layout::TableLayout;
use crate::{
    inspect::{names, page::cells, verdict},
    output,
};

/// How many characters the clusters' own columns may take. Beyond that, one column names those that are not Healthy.
const ROOM_FOR_CLUSTERS: usize = 72;
/// The longest state, and the gap after it.
const LEAST_COLUMN: usize = "Progressing   ".len();

/// How one application fares.
#[derive(Serialize)]
pub(super) struct ApplicationTotal {
    /// Empty if all its templates are at cluster scope.
    namespace: Arc<str>,
    /// A template that belongs to no application stands for itself, under its own `KIND/NAME`.
    name: String,
    /// The state of its worst template.
    pub(super) state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<Timestamp>,
    /// How many of its templates are Healthy, and how many it has.
    healthy: usize,
    total: usize,
    /// By cluster, the state of its worst copy there.
    clusters: BTreeMap<String, State>,
    /// The template that gives it its state, unless that is Healthy.
    #[serde(skip_serializing_if = "Option::is_none")]
    worst: Option<WorstTemplate>,
}

#[derive(Serialize)]
struct WorstTemplate {
    #[serde(flatten)]
    kind: Kind,
    #[serde(flatten)]
    name: Name,
    reason: String,
    message: String,
}

/// What tells one application from another. Two teams may each have a release of one name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ApplicationKey {
    namespace: Arc<str>,
    name: String,
}

/// The worst applications come first.
pub(super) fn totals(summaries: &[BindingSummary]) -> Vec<ApplicationTotal> {
    let mut namespaces = BTreeMap::<&str, BTreeSet<&Arc<str>>>::new();
    for summary in summaries.iter().filter(|summary| !summary.name.namespace.is_empty()) {
        for application in &summary.apps {
            namespaces.entry(application).or_default().insert(&summary.name.namespace);
        }
    }

    let mut by_application = BTreeMap::<ApplicationKey, Vec<&BindingSummary>>::new();
    for summary in summaries {
        let own_namespace = &summary.name.namespace;
        if summary.apps.is_empty() {
            let name = names::spell(&summary.kind, &summary.name);
            by_application.entry(ApplicationKey { namespace: own_namespace.clone(), name }).or_default().push(summary);
        }
        for application in &summary.apps {
            // As under `--app`, a template at cluster scope goes with every application of its name.
            let homes = match namespaces.get(&**application) {
                Some(homes) if own_namespace.is_empty() => homes.clone(),
                _ => BTreeSet::from([own_namespace]),
            };
            for home in homes {
                let key = ApplicationKey { namespace: home.clone(), name: application.to_string() };
                by_application.entry(key).or_default().push(summary);
            }
        }
    }
    let mut totals: Vec<_> = by_application.into_iter().filter_map(|(key, templates)| total(key, &templates)).collect();
    totals.sort_by_key(|total| total.state);
    totals
}

fn total(key: ApplicationKey, templates: &[&BindingSummary]) -> Option<ApplicationTotal> {
    let worst = templates.iter().min_by_key(|summary| rank(summary))?;
    let state = worst.assessment.state();
    let mut clusters = BTreeMap::new();
    for copy in templates.iter().flat_map(|summary| &summary.assessment.verdicts) {
        let in_cluster = clusters.entry(copy.cluster.clone()).or_insert(State::Healthy);
        *in_cluster = copy.verdict.state.min(*in_cluster);
    }
    let mut total = ApplicationTotal {
        namespace: key.namespace,
        name: key.name,
        state,
        since: worst.assessment.since(),
        healthy: templates.iter().filter(|summary| summary.assessment.state() == State::Healthy).count(),
        total: templates.len(),
        clusters,
        worst: None,
    };
    if state == State::Healthy {
        // It has been Healthy only since its last template was, and that is not known unless each says when.
        let times: Option<Vec<_>> = templates.iter().map(|summary| summary.assessment.since()).collect();
        total.since = times.into_iter().flatten().max();
    } else {
        total.worst = Some(WorstTemplate {
            kind: worst.kind.clone(),
            name: worst.name.clone(),
            reason: verdict::worst_reason(&worst.assessment).into(),
            message: verdict::worst_message(&worst.assessment).into(),
        });
    }
    Some(total)
}

/// Of the templates in the worst state, one that does not serve is to blame, and of those the one that began it.
fn rank(summary: &BindingSummary) -> impl Ord {
    let assessment = &summary.assessment;
    let serves = verdict::worst(assessment).is_some_and(|verdict| verdict.serving);
    (assessment.state(), serves, assessment.since().unwrap_or(Timestamp::MAX))
}

pub(super) fn table(totals: &[ApplicationTotal], layout: TableLayout) -> String {
    let clusters: BTreeSet<&String> = totals.iter().flat_map(|total| total.clusters.keys()).collect();
    let width: usize = clusters.iter().map(|cluster| LEAST_COLUMN.max(cluster.len() + 3)).sum();
    let columns = (layout.is_wide || width <= ROOM_FOR_CLUSTERS).then_some(&clusters);

    let mut header = cells(["NAMESPACE", "APP", "STATE", "SINCE", "HEALTHY"]);
    match columns {
        Some(clusters) => header.extend(clusters.iter().map(|cluster| cluster.to_uppercase())),
        None => header.push("CLUSTERS".into()),
    }
    header.extend(cells(["TEMPLATE", "REASON", "MESSAGE"]));
    let mut rows = vec![header];
    rows.extend(totals.iter().map(|total| row(total, columns, layout)));
    if !layout.has_namespaces {
        for row in &mut rows {
            row.remove(0);
        }
    }
    output::table(&rows)
}

/// `columns` are the clusters that have one each, if they fit.
fn row(total: &ApplicationTotal, columns: Option<&BTreeSet<&String>>, layout: TableLayout) -> Vec<String> {
    let healthy = format!("{}/{}", total.healthy, total.total);
    let mut row = cells([&total.namespace, &total.name, total.state.name(), &layout.since(total.since), &healthy]);
    if let Some(columns) = columns {
        for cluster in columns {
            row.extend(cells([total.clusters.get(*cluster).map_or("", |state| state.name())]));
        }
    } else {
        let mut unhealthy: Vec<_> = total.clusters.iter().map(|(cluster, state)| (cluster.as_str(), *state)).collect();
        unhealthy.retain(|(_, state)| *state != State::Healthy);
        unhealthy.sort_by_key(|(_, state)| *state);
        row.extend(cells([&verdict::clusters_cell(&unhealthy, total.state, layout.shown_clusters())]));
    }
    row.extend(match &total.worst {
        Some(worst) => cells([&names::spell(&worst.kind, &worst.name), &worst.reason, &worst.message]),
        None => cells(["", "", ""]),
    });
    row
}
