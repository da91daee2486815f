//! A stored verdict counts only while a live Vitals keeps it up, and its Cluster is Ready.

use std::path::Path;

use super::*;
use crate::policies::{certificate, expired, wait_for_state};

const NOT_READY: &str = "the Cluster member2 is not Ready";
const NO_AGENT: &str = "no `vitals agent` for member2 holds a live Lease";
const NO_CONTROLLER: &str = "no `vitals run` holds a live Lease";
const UNCHECKED: &str = "is not checked, since you may not list Clusters or get the Lease karmada-system/vitals";

/// Someone who runs the commands.
struct User<'a> {
    fleet: &'a Fleet,
    kubeconfig: &'a Path,
}

impl User<'_> {
    fn run(&self, line: &str) -> Output {
        Output::of(self.fleet.command(binary()).args(line.split(' ')).env("KUBECONFIG", self.kubeconfig))
    }

    fn wait(&self) -> Output {
        self.run("wait certificate/blog --timeout=0")
    }

    #[track_caller]
    fn passes(&self) {
        assert_mentions(&self.wait().succeeded(), &["member2: Healthy (stored)"]);
    }

    /// `wait` does not pass, `status` warns, and of the two copies in member2 only the sound one is Unknown.
    #[track_caller]
    fn doubts(&self, cause: &str) {
        let waited = self.wait();
        assert_eq!(waited.code, 1, "{waited:?}");
        assert_mentions(&waited.stdout, &["member2: Unknown (stored): it was last Healthy", cause]);

        let status = self.run("status --cluster member2 -o json");
        assert_eq!(status.stderr.matches(cause).count(), 1, "{status:?}");
        let items = &parsed(&status.succeeded())["items"];
        let summary = |item: &Value| json!([item["name"], item["state"], item["verdicts"][0]["reason"]]);
        let summaries: Vec<_> = entries(items).iter().map(summary).collect();
        assert!(summaries.contains(&json!(["blog", "Unknown", "Stale"])), "{summaries:?}");
        assert!(summaries.contains(&json!(["shop", "Degraded", "Expired"])), "{summaries:?}");
    }
}

#[test]
fn wait_does_not_pass_on_a_member_that_is_down_or_once_its_agent_or_the_controller_is_dead() {
    let fleet = fleet_with_policies();
    let blog = certificate(&fleet, "blog");
    let shop = fleet.propagate(&CERTIFICATE.named("shop"), [issued(), expired()]);
    blog.reflect_as_karmada("Healthy");
    shop.reflect_as_karmada("Healthy");
    let admin = User { fleet: &fleet, kubeconfig: &fleet.cli_kubeconfig() };
    let viewer = User { fleet: &fleet, kubeconfig: &fleet.viewer("default") };
    let own_kinds = json!([{"apiGroups": ["certs.example.com"], "resources": ["*"], "verbs": ["get", "list"]}]);
    Account::new(fleet.control_plane(), "default", "viewer").grant("own-kinds", &own_kinds);
    let cluster = fleet.cluster(MEMBER2);

    // With no policy, a viewer has only what Karmada last reported.
    cluster.set_condition("Ready", false, "");
    viewer.doubts(NOT_READY);
    cluster.set_condition("Ready", true, "");
    viewer.passes();

    // The controller's own verdicts never turn stale here, so each Unknown is the command's.
    fleet.enact(Policy::new("all", &[CERTIFICATE]).with("staleAfter", "1h"));
    let vitals = fleet.vitals().flag("--leader-elect=false").flag("--cluster-selector=!agent").start();
    wait_for_state(&blog.binding, "Healthy");
    wait_for_state(&shop.binding, "Degraded");
    let outage = fleet.member(MEMBER2).proxy().cut();
    admin.passes();
    viewer.passes();
    cluster.set_condition("Ready", false, "");
    admin.doubts(NOT_READY);
    viewer.doubts(NOT_READY);
    cluster.set_condition("Ready", true, "");
    cluster.update(|cluster| cluster["metadata"]["labels"] = json!({"agent": "true"}));
    admin.doubts(NO_AGENT);
    cluster.update(|cluster| cluster["metadata"]["labels"] = json!({}));
    admin.passes();

    vitals.stop();
    admin.doubts(NO_CONTROLLER);
    viewer.doubts(NO_CONTROLLER);

    drop(outage);
    cluster.update(|cluster| cluster["spec"] = json!({"syncMode": "Pull"}));
    let timing = ["lease-duration=4s", "renew-deadline=3s", "retry-period=500ms"];
    let agent = timing.iter().fold(fleet.agent(MEMBER2), |agent, flag| agent.flag(&format!("--leader-elect-{flag}")));
    let agent = agent.start();
    admin.run("wait certificate/blog --timeout=60s").succeeded();
    agent.signal("KILL");
    agent.wait_for_exit();
    eventually("the agent's Lease to run out", || admin.wait().code == 1);
    admin.doubts(NO_AGENT);

    let rights = Kind::new("rbac.authorization.k8s.io/v1", "ClusterRoleBinding").named("vitals-viewer-fleet");
    fleet.control_plane().object(&rights).delete();
    eventually("the viewer to lose those rights", || viewer.wait().stderr.contains(UNCHECKED));
    viewer.passes();
    assert_eq!(viewer.run("status").stderr.matches(UNCHECKED).count(), 1);
}
