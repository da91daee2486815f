//! The metrics, alerts and dashboard, as a real Prometheus sees them.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    ops::RangeBounds,
    path::PathBuf,
    process::Command,
    time::Duration,
};

use serde_json::{Value, json};
use vitals_e2e::*;

use crate::{
    outcome::Outcome,
    policies::{certificate, expired, fleet_with_policies, issued, wait_for_state},
};

fn shipped(file: &str) -> PathBuf {
    repository().join("deploy/chart/monitoring").join(file)
}

fn shipped_text(file: &str) -> String {
    fs::read_to_string(shipped(file)).unwrap()
}

fn manual() -> String {
    fs::read_to_string(repository().join("docs/reference/monitoring.md")).unwrap()
}

fn words_starting(prefix: &str, text: &str) -> BTreeSet<String> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.filter(|word| word.starts_with(prefix) && *word != prefix).map(str::to_owned).collect()
}

/// The shipped rules, with seconds for the minutes that they wait and look back.
pub(crate) fn hurried_rules() -> String {
    let rules = shipped_text("alerts.yaml");
    let lines = rules.lines().map(|line| match line.split_once(" for: ") {
        Some((indent, _)) if indent.trim().is_empty() => format!("{indent} for: 1s"),
        _ => line.replace("[3m]", "[3s]").replace("offset 1m", "offset 1s"),
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// The labels of a scrape target, and so the values of the dashboard's variables. An empty label is no label.
pub(crate) struct Installation {
    namespace: &'static str,
    job: &'static str,
}

pub(crate) const UNDER_OPERATOR: Installation = Installation { namespace: "karmada-system", job: "vitals" };
const PLAINLY_SCRAPED: Installation = Installation { namespace: "", job: "plain" };

impl Installation {
    /// The query of a panel's target, as Grafana sends it.
    fn query(&self, target: &Value) -> String {
        [("$namespace", self.namespace), ("$job", self.job), ("$__rate_interval", "1m")]
            .iter()
            .fold(target["expr"].as_str().unwrap().to_owned(), |query, (name, value)| query.replace(name, value))
    }
}

/// The targets of the dashboard's panels whose top edge is at one of these heights.
fn targets(heights: impl RangeBounds<u64>) -> Vec<Value> {
    let dashboard: Value = serde_json::from_str(&shipped_text("dashboard.json")).unwrap();
    let panels = dashboard["panels"].as_array().unwrap().iter().filter(|panel| panel["type"] != "row");
    let chosen = panels.filter(|panel| heights.contains(&panel["gridPos"]["y"].as_u64().unwrap()));
    chosen.flat_map(|panel| panel["targets"].as_array().unwrap().clone()).collect()
}

/// Scrapes one Vitals as each of these installations, and evaluates the rules.
pub(crate) fn watch(vitals: &Vitals, installations: &[Installation], rules: &str) -> Prometheus {
    let scrape = |Installation { namespace, job }: &Installation| {
        let labels = if namespace.is_empty() { json!({}) } else { json!({"namespace": namespace}) };
        let target = json!({"targets": [vitals.metrics_address().to_string()], "labels": labels});
        json!({"job_name": job, "static_configs": [target]})
    };
    Prometheus::start(&installations.iter().map(scrape).collect(), rules, Duration::from_secs(1))
}

/// The `reason` annotation of each of an installation's alerts that has one.
fn reasons(prometheus: &Prometheus, installation: &Installation) -> Vec<Value> {
    let own = prometheus.alerts().into_iter().filter(|alert| alert["labels"]["job"] == installation.job);
    own.filter_map(|alert| alert["annotations"].get("reason").cloned()).collect()
}

/// Gives every metric a series: a finished sweep, a held one, a failing script, a broken application, a dead member
/// and a missing agent.
fn troubled_fleet(fleet: &Fleet) -> Vitals {
    let site = fleet.propagate(&CERTIFICATE.named("site"), [expired()]);
    fleet.enact(Policy::new("certificates", &[CERTIFICATE]));
    let statuses = || [json!({"ready": 2}), json!({"ready": 3})];
    let [widget, gadget] = [WIDGET, GADGET].map(|kind| fleet.propagate(&kind.named("web"), statuses()));
    widget.binding.update(|binding| {
        binding["spec"]["failover"] = json!({"application": {"decisionConditions": {"tolerationSeconds": 300}}});
    });
    let vitals = fleet.vitals().replacing_both().flag("--hold-min-placements=1").start();
    widget.wait_for_health(["Healthy", "Healthy"]);
    wait_for_state(&site.binding, "Degraded");

    let broken = Customization::new("gadget", GADGET).health("return false").aggregate("error('broken')");
    fleet.customize(broken).wait_for_event("Reevaluated");
    gadget.template.wait_for_event("AggregateStatusFailed");
    fleet.customize(Customization::new("widget", WIDGET).health("return false")).wait_for_event("ReevaluationHeld");
    fleet.join("edge", fleet.member(MEMBER1)).update(|cluster| cluster["spec"]["syncMode"] = json!("Pull"));
    fleet.member(MEMBER2).kill();
    vitals
}

fn assert_every_variable_has_a_value(prometheus: &Prometheus) {
    let dashboard: Value = serde_json::from_str(&shipped_text("dashboard.json")).unwrap();
    for variable in dashboard["templating"]["list"].as_array().unwrap().iter().filter(|each| each["type"] == "query") {
        let arguments = variable["query"].as_str().unwrap().strip_prefix("label_values(").unwrap();
        let (selector, label) = arguments.trim_end_matches(')').rsplit_once(", ").unwrap();
        let series = prometheus.query(&UNDER_OPERATOR.query(&json!({"expr": selector})));
        assert!(series[0][label].is_string(), "{variable}");
    }
}

fn assert_every_panel_has_data(prometheus: &Prometheus) {
    for target in targets(..) {
        let query = UNDER_OPERATOR.query(&target);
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
    let tests = ["alerts.test.yaml", "fleet.test.yaml"];
    for file in tests {
        promtool("test", file).succeeded();
    }

    let alerts = words_starting("Vitals", &shipped_text("alerts.yaml"));
    assert_eq!(words_starting("Vitals", &tests.map(shipped_text).concat()), alerts);
    assert_eq!(words_starting("Vitals", &manual()), alerts);
}

#[test]
fn each_alert_on_the_fleet_links_to_a_section_of_the_troubleshooting_page() {
    let page = fs::read_to_string(repository().join("docs/troubleshooting.md")).unwrap();
    let link = |heading: &str| format!("docs/troubleshooting.md#{}", heading.to_lowercase().replace(' ', "-"));
    let sections: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("## ")).map(link).collect();
    let file = documents(&shipped_text("alerts.yaml")).remove(0);
    for alert in file["groups"][0]["rules"].as_array().unwrap().iter().filter(|rule| rule["alert"].is_string()) {
        assert!(sections.iter().any(|section| alert["annotations"]["runbook_url"] == *section), "{alert}");
    }
}

#[test]
fn one_broken_application_of_fifty_is_named_by_an_alert_and_the_dashboard_until_it_recovers() {
    let fleet = fleet_with_policies();
    let sites: Vec<_> = (0..50).map(|number| certificate(&fleet, &format!("site-{number}"))).collect();
    sites[17].annotate("meta.helm.sh/release-name", "a\"b\\ {{ .Value }}\n\u{1b}[2J");
    let app = r#"a"b\ {{ .Value }} \u{1b}[2J"#;
    fleet.enact(Policy::new("certificates", &[CERTIFICATE]));
    let vitals = fleet.vitals().replacing_both().start();
    for site in &sites {
        wait_for_state(&site.binding, "Healthy");
    }
    let installations = [UNDER_OPERATOR, PLAINLY_SCRAPED];
    let prometheus = watch(&vitals, &installations, &hurried_rules());
    let alerts = |Installation { namespace, job }: &Installation| {
        let names = "Vitals(Application.*|RolloutStuck|Cluster.*|PlacementsUnnamed)";
        let series = format!(r#"ALERTS{{namespace="{namespace}", job="{job}", alertname=~"{names}"}}"#);
        prometheus.query(&format!("sum without (namespace, job) ({series})"))
    };
    let top_row = |installation: &Installation| -> Vec<_> {
        targets(..=9).iter().flat_map(|target| prometheus.query(&installation.query(target))).collect()
    };

    let broken = &sites[17];
    broken.member(MEMBER2).set_status(expired());
    let verdict = broken.binding.wait_for_condition(&format!("{MEMBER2}.vitals.dev/Degraded"), "True");
    let placement = json!({
        "kind": "Certificate.certs.example.com",
        "exported_namespace": broken.template.at("/metadata/namespace"),
        "name": "site-17",
        "app": app,
        "cluster": MEMBER2,
    });
    let (mut alert, mut row) = (placement.clone(), placement);
    alert["alertname"] = json!("VitalsApplicationDegraded");
    alert["alertstate"] = json!("firing");
    alert["severity"] = json!("critical");
    row["state"] = json!("Degraded");
    let by_application = row.clone();
    row["serving"] = json!("false");
    row["reason"] = verdict["reason"].clone();
    for installation in &installations {
        eventually_eq(|| alerts(installation), [alert.clone()]);
        eventually_eq(
            || top_row(installation),
            [by_application.clone(), json!({"cluster": MEMBER2, "harm": "down"}), row.clone()],
        );
        eventually_eq(|| reasons(&prometheus, installation), [verdict["reason"].clone()]);
        let age = format!(r#"vitals:placement_state_seconds{{job="{}", name="site-17"}} < 600"#, installation.job);
        eventually_eq(|| prometheus.query(&age).len(), 1);
        for target in targets(..) {
            prometheus.query(&installation.query(&target));
        }
    }

    broken.member(MEMBER2).set_status(issued());
    for installation in &installations {
        // No alert is no proof while nothing is scraped.
        let healthy = format!(r#"sum(vitals_placement_states{{job="{}", state="Healthy"}}) == 100"#, installation.job);
        eventually_eq(
            || (prometheus.query(&healthy).len(), alerts(installation), top_row(installation)),
            (1, Vec::<Value>::new(), Vec::<Value>::new()),
        );
    }
}

#[test]
fn prometheus_scrapes_what_the_dashboard_the_alerts_and_the_manual_name() {
    let fleet = fleet_with_policies();
    let vitals = troubled_fleet(&fleet);
    let prometheus = watch(&vitals, &[UNDER_OPERATOR], &shipped_text("alerts.yaml"));

    for alert in ["SweepHeld", "StatusProblem", "MemberUnreachable", "AgentMissing"] {
        eventually(alert, || !prometheus.query(&format!(r#"ALERTS{{alertname="Vitals{alert}"}}"#)).is_empty());
    }
    eventually_eq(|| prometheus.query(r#"ALERTS{alertname=~"Vitals(Absent|NoLeader|ControlPlane.*)"}"#).len(), 0);
    for name in words_starting("vitals_", &(shipped_text("alerts.yaml") + &shipped_text("dashboard.json"))) {
        eventually(&format!("a series of {name}"), || !prometheus.query(&name).is_empty());
    }
    assert_every_variable_has_a_value(&prometheus);
    assert_every_panel_has_data(&prometheus);

    let metrics = vitals.metrics();
    let exposition = File::open(fleet.file("metrics.txt", &metrics)).unwrap();
    Output::of(fleet.command(tool("promtool")).args(["check", "metrics"]).stdin(exposition)).succeeded();
    let exported = metrics.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next());
    assert_eq!(words_starting("vitals_", &manual()), exported.map(str::to_owned).collect());
}
