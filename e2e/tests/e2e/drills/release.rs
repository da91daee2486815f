//! A Helm release, from the alert to the cause.

use std::path::Path;

use super::*;
use crate::{
    monitoring::{UNDER_OPERATOR, hurried_rules, watch},
    outcome::Outcome,
};

const RELEASE: &str = "storefront";

/// Installs the chart beside this file, and propagates each of its objects to both members.
fn install(drill: &Drill) -> Vec<App> {
    let server = drill.fleet.control_plane();
    let helm = |arguments: &[&str]| {
        let mut helm = drill.fleet.command(tool("helm"));
        helm.args(arguments).arg("--kubeconfig").arg(server.admin_kubeconfig());
        Output::of(helm.env("HOME", drill.fleet.file("home", "").with_extension("folder"))).succeeded()
    };
    let chart = repository().join("e2e/tests/e2e/drills/chart");
    helm(&["install", RELEASE, chart.to_str().unwrap()]);
    let objects = documents(&helm(&["get", "manifest", RELEASE]));
    objects.iter().map(|object| drill.deploy(&server.object(object).get())).collect()
}

#[test]
fn one_alert_on_a_release_of_ten_kinds_leads_to_the_cause_its_start_and_the_image_in_two_commands() {
    let fleet = fleet_with_policies();
    let drill = Drill::in_both_members(&fleet);
    let vitals = drill.start_vitals();
    let release = install(&drill);
    let kinds: std::collections::BTreeSet<_> = release.iter().map(|app| text(&app.template.at("/kind"))).collect();
    assert_eq!(kinds.len(), 10, "{kinds:?}");
    let run = |kubeconfig: &Path, line: &str| {
        Output::of(fleet.command(binary()).args(line.split(' ')).env("KUBECONFIG", kubeconfig)).succeeded()
    };
    let admin = fleet.cli_kubeconfig();
    assert_mentions(&run(&admin, &format!("wait --app {RELEASE} --timeout 90s")), &["11 templates are Healthy"]);

    let prometheus = watch(&vitals, &[UNDER_OPERATOR], &hurried_rules());
    let critical = || prometheus.query(r#"ALERTS{alertstate="firing", severity="critical"}"#);
    // Prometheus takes some seconds to scrape at all, and the hurried VitalsAbsent fires meanwhile.
    eventually("the first scrape", || !prometheus.query("vitals_build_info").is_empty());
    eventually("VitalsAbsent to end", || prometheus.query(r#"ALERTS{alertname="VitalsAbsent"}"#).is_empty());
    let web = release.iter().find(|app| app.name() == "web").unwrap();
    web.wait_until_healthy();
    drill.kubelet(MEMBER2).behave("web", Behaviour::Crash);
    web.wait_for(MEMBER2, CRASHED);
    let alert = eventually_some("an alert", || critical().pop());
    assert_eq!(critical().len(), 1);
    let app = text(&alert["app"]);
    let namespace = text(&alert["exported_namespace"]);
    assert_eq!(app, RELEASE, "{alert}");

    let start = text(&web.binding.condition("member2.vitals.dev/Degraded")["lastTransitionTime"]);
    for kubeconfig in [admin, fleet.viewer("default")] {
        let status = run(&kubeconfig, &format!("status --by-app --app {app} -n {namespace}"));
        assert_eq!(status.lines().count(), 2, "{status}");
        assert_mentions(&status, &[RELEASE, "10/11", "MEMBER2", "deployment.apps/web", CRASHED.reason]);

        let explained = run(&kubeconfig, &format!("explain deployment.apps/web -n {namespace}"));
        let running = format!("Running:      generation 1, {}", image("v1"));
        assert_mentions(&explained, &["member2: Degraded", CRASHED.reason, &format!("Since: {start}"), &running]);
        assert_mentions(&explained, CRASHED.words);
        let whole = run(&kubeconfig, &format!("explain --app {app} -n {namespace}"));
        assert_mentions(&whole, &["11 templates", CRASHED.reason, &format!("Since: {start}"), &running]);
    }
}
