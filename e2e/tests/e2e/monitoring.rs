//! The metrics, alerts and dashboard, as a real Prometheus sees them.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::PathBuf,
    process::Command,
};

use serde_json::{Value, json};
use vitals_e2e::{net::Address, *};

use crate::outcome::Outcome;

fn shipped(file: &str) -> PathBuf {
    repository().join("deploy/chart/monitoring").join(file)
}

fn shipped_text(file: &str) -> String {
    fs::read_to_string(shipped(file)).unwrap()
}

fn manual() -> String {
    fs::read_to_string(repository().join("docs/monitoring.md")).unwrap()
}

fn words_starting(prefix: &str, text: &str) -> BTreeSet<String> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.filter(|word| word.starts_with(prefix) && *word != prefix).map(str::to_owned).collect()
}

struct Prometheus {
    address: Address,
    _process: Process,
}

impl Prometheus {
    /// Scrapes one Vitals under the labels that the `ServiceMonitor` gives, and evaluates the shipped alerts.
    fn watch(fleet: &Fleet, vitals: &Vitals) -> Self {
        let target =
            json!({"targets": [vitals.metrics_address().to_string()], "labels": {"namespace": "karmada-system"}});
        let config = json!({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [shipped("alerts.yaml")],
            "scrape_configs": [{"job_name": "vitals", "static_configs": [target]}],
        });
        let (config, address) = (fleet.file("prometheus.yaml", config.to_string()), Address::reserve());
        let process = fleet.spawn(fleet.command(tool("prometheus")).args([
            format!("--config.file={}", config.display()),
            format!("--storage.tsdb.path={}", config.with_extension("data").display()),
            format!("--web.listen-address={address}"),
        ]));
        eventually("Prometheus", || matches!(net::get(&format!("http://{address}/-/ready")), Ok((200, _))));
        Self { address, _process: process }
    }

    /// The labels of each series that a query gives.
    #[track_caller]
    fn query(&self, query: &str) -> Vec<Value> {
        let encoded: String = form_urlencoded::byte_serialize(query.as_bytes()).collect();
        let (code, reply) = net::get(&format!("http://{}/api/v1/query?query={encoded}", self.address)).unwrap();
        assert_eq!(code, 200, "{query}: {reply}");
        let reply: Value = serde_json::from_str(&reply).unwrap();
        reply["data"]["result"].as_array().unwrap().iter().map(|series| series["metric"].clone()).collect()
    }
}

/// Gives every metric a series: a finished sweep, a held one, a failing script, a dead member and a missing agent.
fn troubled_fleet(fleet: &Fleet) -> Vitals {
    let statuses = || [json!({"ready": 2}), json!({"ready": 3})];
    let [widget, gadget] = [WIDGET, GADGET].map(|kind| fleet.propagate(&kind.named("web"), statuses()));
    widget.binding.update(|binding| {
        binding["spec"]["failover"] = json!({"application": {"decisionConditions": {"tolerationSeconds": 300}}});
    });
    let vitals = fleet.vitals().replacing_both().flag("--hold-min-placements=1").start();
    widget.wait_for_health(["Healthy", "Healthy"]);

    let broken = Customization::new("gadget", GADGET).health("return false").aggregate("error('broken')");
    fleet.customize(broken).wait_for_event("Reevaluated");
    gadget.template.wait_for_event("AggregateStatusFailed");
    fleet.customize(Customization::new("widget", WIDGET).health("return false")).wait_for_event("ReevaluationHeld");
    fleet.join("edge", fleet.member(MEMBER1)).update(|cluster| cluster["spec"]["syncMode"] = json!("Pull"));
    fleet.member(MEMBER2).kill();
    vitals
}

fn assert_every_panel_has_data(prometheus: &Prometheus) {
    let dashboard: Value = serde_json::from_str(&shipped_text("dashboard.json")).unwrap();
    let panels = dashboard["panels"].as_array().unwrap().iter().filter(|panel| panel["type"] != "row");
    for target in panels.flat_map(|panel| panel["targets"].as_array().unwrap()) {
        let query = [("$namespace", "karmada-system"), ("$job", "vitals"), ("$__rate_interval", "1m")]
            .iter()
            .fold(target["expr"].as_str().unwrap().to_owned(), |query, (name, value)| query.replace(name, value));
        let series = eventually_some(&format!("data for {query}"), || prometheus.query(&query).pop());
        for placeholder in target["legendFormat"].as_str().unwrap_or_default().split("{{").skip(1) {
            let (label, _) = placeholder.split_once("}}").unwrap();
            assert!(series[label].is_string(), "{query} has no label {label}");
        }
    }
}

#[test]
fn promtool_passes_the_alerts_and_their_tests_and_each_alert_is_tested_and_documented() {
    let promtool = |action, file| Output::of(Command::new(tool("promtool")).args([action, "rules"]).arg(shipped(file)));
    promtool("check", "alerts.yaml").succeeded();
    promtool("test", "alerts.test.yaml").succeeded();

    let alerts = words_starting("Vitals", &shipped_text("alerts.yaml"));
    assert_eq!(words_starting("Vitals", &shipped_text("alerts.test.yaml")), alerts);
    assert_eq!(words_starting("Vitals", &manual()), alerts);
}

#[test]
fn prometheus_scrapes_what_the_dashboard_the_alerts_and_the_manual_name() {
    let fleet = Fleet::lease();
    let vitals = troubled_fleet(&fleet);
    let prometheus = Prometheus::watch(&fleet, &vitals);

    for alert in ["SweepHeld", "StatusProblem", "MemberUnreachable", "AgentMissing"] {
        eventually(alert, || !prometheus.query(&format!(r#"ALERTS{{alertname="Vitals{alert}"}}"#)).is_empty());
    }
    eventually_eq(|| prometheus.query(r#"ALERTS{alertname=~"Vitals(Absent|NoLeader|ControlPlane.*)"}"#).len(), 0);
    for name in words_starting("vitals_", &(shipped_text("alerts.yaml") + &shipped_text("dashboard.json"))) {
        eventually(&format!("a series of {name}"), || !prometheus.query(&name).is_empty());
    }
    assert_every_panel_has_data(&prometheus);

    let metrics = vitals.metrics();
    let exposition = File::open(fleet.file("metrics.txt", &metrics)).unwrap();
    Output::of(fleet.command(tool("promtool")).args(["check", "metrics"]).stdin(exposition)).succeeded();
    let exported = metrics.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next());
    assert_eq!(words_starting("vitals_", &manual()), exported.map(str::to_owned).collect());
}
