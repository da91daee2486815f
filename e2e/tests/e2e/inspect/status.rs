//! The table of bindings.

use super::*;

#[test]
fn each_binding_shows_its_healthy_clusters_and_what_is_stale() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web"));
    half_ready(&fleet, &BEACON.named("north"));
    fleet.propagate(&GADGET.named("idle"), [json!({"ready": 0})]).reflect_as_karmada("Unhealthy");
    fleet.control_plane().namespace("shop");
    for server in fleet.members() {
        server.namespace("shop");
    }
    let mut route = VIRTUAL_SERVICE.named("front");
    route["metadata"]["namespace"] = json!("shop");
    half_ready(&fleet, &route);
    fleet.customize(Customization::new("widgets", WIDGET).health(IS_READY).sum("ready"));
    fleet.customize(Customization::new("gadgets", GADGET).health(IS_READY));
    fleet.customize(Customization::new("routes", VIRTUAL_SERVICE).sum("ready"));

    assert_snapshot("status.txt", &run(&fleet, "status"));
    assert_snapshot("status-all.txt", &run(&fleet, "status -A -o wide"));
    assert_snapshot("status.yaml", &run(&fleet, "status -n shop -o yaml"));
    assert_snapshot("status-stale.txt", &run(&fleet, "status --stale"));
    for same in ["status widgets,gadget", "status widget/web gadgets/idle"] {
        assert_eq!(run(&fleet, same), run(&fleet, "status"), "{same}");
    }
    assert_eq!(run(&fleet, "status widget web").lines().count(), 2);
    assert_mentions(&run(&fleet, "status beacon/north"), &["beacon.example.com/north"]);
    for wrong in ["status widget/none", "status -A widget/web", "status ,", "status widgets,wodgets"] {
        assert_eq!(fleet.cli(wrong.split(' ')).code, 1, "{wrong}");
    }
    let empty = fleet.cli(["status", "-n", "karmada-system"]);
    assert!(empty.stderr.starts_with("No bindings found"), "{empty:?}");
    assert_eq!(empty.succeeded(), "");
}

#[test]
fn many_bindings_take_one_list_of_each_member_and_a_dead_member_one_warning() {
    let fleet = Fleet::lease();
    fleet.copy(&half_ready(&fleet, &WIDGET.named("original")), 99);
    fleet.customize(Customization::new("widgets", WIDGET).sum("ready"));
    let _outage = fleet.member(MEMBER2).proxy().cut();
    let output = fleet.cli(["status", "-o", "wide"]);
    assert_eq!(output.stderr.matches("warning: member2: the member cannot be read").count(), 1, "{output:?}");
    assert_eq!(output.succeeded().matches("MemberUnreachable").count(), 100);
    for server in [fleet.control_plane(), fleet.member(MEMBER1)] {
        let first_pages = Requests::all().to("widgets").matching(|request| request.parameter("continue").is_none());
        assert_eq!(server.proxy().requests(first_pages).len(), 1);
    }
}
