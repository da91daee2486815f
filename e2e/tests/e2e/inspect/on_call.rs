//! Which application is broken, where and why: with no set-up, from stored verdicts, and as a namespace's viewer.

use super::*;
use crate::policies::{expired, wait_for_state};

#[test]
fn one_broken_application_of_fifty_is_shown_alone_with_its_cluster_and_message() {
    let fleet = Fleet::lease();
    let sound = fleet.propagate(&CERTIFICATE.named("original"), [issued(), issued()]);
    sound.reflect_as_karmada("Healthy");
    fleet.copy(&sound, 48);
    let mut template = CERTIFICATE.named("shop");
    template["metadata"]["labels"] = json!({"team": "shop"});
    fleet.propagate(&template, [issued(), expired()]).reflect_as_karmada("Healthy");

    let broken = run(&fleet, "status -A --unhealthy");
    assert_snapshot("status-unhealthy.txt", &broken);
    assert_snapshot("status-by-cluster.txt", &run(&fleet, "status -A --by-cluster"));
    assert_snapshot("explain-degraded.txt", &run(&fleet, "explain certificate/shop"));
    for same in ["status -A -l team=shop", "status -A certificates --cluster member2 --unhealthy"] {
        assert_eq!(run(&fleet, same), broken, "{same}");
    }
    for none in ["status --cluster member1 --unhealthy", "status --stale", "status widgets"] {
        assert_eq!(run(&fleet, none), "", "{none}");
    }
    assert_eq!(
        fleet.cli(["status", "--cluster=member1", "--unhealthy"]).stderr,
        "All Healthy: 50 templates checked.\n"
    );
    let all = run(&fleet, "status -o wide");
    assert_eq!(all.lines().count(), 51);
    assert_mentions(all.lines().nth(1).unwrap(), &["/shop", "Expired", "convention"]);

    let _outage = fleet.member(MEMBER2).proxy().cut();
    sound.member(MEMBER1).set_status(expired());
    let by_cluster = parsed(&run(&fleet, "status --by-cluster -o json"));
    let first = &by_cluster["items"][0];
    assert_eq!(json!([first["cluster"], first["unseen"]]), json!([MEMBER2, 50]), "{by_cluster}");
    sound.member(MEMBER1).set_status(issued());
    let unread = parsed(&run(&fleet, "explain certificate/original -o json"));
    assert_eq!((&unread["state"], &unread["verdicts"][1]["evidence"]), (&json!("Unknown"), &json!("none")));
}

#[test]
fn a_viewer_gets_the_bindings_statuses_without_a_policy_and_the_stored_verdicts_with_one() {
    let fleet = fleet_with_policies();
    let [shop, blog] = [("shop", expired()), ("blog", issued())].map(|(name, status)| {
        let workload = fleet.propagate(&CERTIFICATE.named(name), [issued(), status]);
        workload.reflect_as_karmada("Healthy");
        workload
    });
    let web = fleet.propagate(&pods(DEPLOYMENT, "web", 1), [rolled_out(1), rolled_out(1)]);
    web.reflect_as_karmada("Healthy");
    let kubeconfig = fleet.viewer("default");
    let view = |line: &str| Output::of(fleet.command(binary()).args(line.split(' ')).env("KUBECONFIG", &kubeconfig));
    let assert_seen = |evidence: &str| {
        let status = view("status --unhealthy -o wide");
        assert_mentions(&status.stderr, &["you may not list", "no member is read"]);
        assert_eq!(status.stdout.lines().count(), 2, "{status:?}");
        assert_mentions(&status.succeeded(), &["/shop", "Degraded", MEMBER2, "certificate expired"]);
        assert_eq!(parsed(&view("explain certificate/shop -o json").succeeded())["verdicts"][1]["evidence"], evidence);
        assert_mentions(&view("wait deployment/web --timeout 60s").succeeded(), &["is Healthy in 2 clusters"]);
    };
    assert_seen("binding");
    assert_mentions(&view("explain certificate/shop").succeeded(), &["no verdict is stored", "StatusPolicy"]);

    fleet.enact(Policy::new("all", &[CERTIFICATE, DEPLOYMENT]));
    let _vitals = fleet.vitals().start();
    for (workload, state) in [(&shop, "Degraded"), (&blog, "Healthy"), (&web, "Healthy")] {
        wait_for_state(&workload.binding, state);
    }
    assert_seen("stored");
    web.template.update(|template| template["spec"]["replicas"] = json!(2));
    assert_eq!(view("wait deployment/web --timeout 0").code, 1, "the stored verdict is of the last generation");

    let _outage = fleet.member(MEMBER2).proxy().cut();
    assert_mentions(&run(&fleet, "explain certificate/shop"), &["member2: Degraded (stored): certificate expired"]);
    assert_mentions(&run(&fleet, "wait certificate/blog"), &["member2: Healthy (stored)"]);
}
