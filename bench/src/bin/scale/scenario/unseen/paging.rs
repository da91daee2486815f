//! Who is paged, by a real Prometheus with the shipped rules.

use std::{fs, time::Duration};

use serde_json::json;
use vitals_e2e::{Prometheus, eventually, eventually_eq, repository};

use crate::scenario::{report::row, run::Run};

pub(super) struct Pager(Prometheus);

impl Pager {
    /// Returns once the sound fleet has been scraped.
    pub(super) fn start(run: &Run, interval: Duration) -> Self {
        let rules = fs::read_to_string(repository().join("deploy/chart/monitoring/alerts.yaml")).expect("the rules");
        let target = json!({"targets": [run.vitals.metrics_address().to_string()]});
        let pager =
            Self(Prometheus::start(&json!([{"job_name": "vitals", "static_configs": [target]}]), &rules, interval));
        pager.wait_for_count(0);
        pager
    }

    /// Waits until a scrape has counted so many unseen placements, and the rules have been evaluated on it.
    pub(super) fn wait_for_count(&self, unseen: usize) {
        let scraped = format!("sum(vitals_placements_unseen) == {unseen}");
        let evaluated = format!(r#"(sum(vitals:placement_states{{state="Unknown"}}) or vector(0)) == {unseen}"#);
        for query in [scraped, evaluated] {
            eventually(&query, || !self.0.query(&query).is_empty());
        }
    }

    /// One alert has fired, and no other is so much as pending, so none would fire in a longer outage.
    pub(super) fn assert_one_alert_for(&self, member: &str) {
        let page = json!({"alertname": "VitalsClusterUnseen", "severity": "critical", "cluster": member});
        let named = |series: &str| self.0.query(&format!("sum without (job, alertstate) ({series})"));
        eventually_eq(|| named("ALERTS"), [page.clone()]);
        assert_eq!(named(r#"max_over_time(ALERTS{alertstate="firing"}[1h])"#), [page]);
        row("Alerts", format_args!("VitalsClusterUnseen for {member}, and no other"));
    }
}
