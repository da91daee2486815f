//! Members that come and go, and the ways to reach them.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use vitals_e2e::*;

const FIRST_HEALTH: &str = "/status/aggregatedStatus/0/health";

fn summed(fleet: &Fleet, kind: Kind, ready: &[i64]) -> Workload {
    let customization = Customization::new(&kind.name.to_lowercase(), kind);
    fleet.customize(customization.sum("ready").health("return object.status == nil or object.status.ready > 0"));
    fleet.propagate(&kind.named("web"), ready.iter().map(|ready| json!({"ready": ready})))
}

/// Shows that the first member, the only one that `workload` is in, is being watched.
#[track_caller]
fn assert_follows(workload: &Workload, ready: i64) {
    workload.member(MEMBER1).set_status(json!({"ready": ready}));
    workload.template.wait_for("/status/ready", ready);
}

/// How many watches on a resource are open, by the API server's own count.
fn watches(server: &Server, resource: &str) -> usize {
    let metrics = server.request("GET", "/metrics", &Value::Null).unwrap();
    let series = metrics.as_str().unwrap().lines().filter(|line| {
        line.starts_with("apiserver_longrunning_requests{") && line.contains(&format!("resource={resource:?}"))
    });
    series.map(|line| line.rsplit(' ').next().unwrap().parse::<usize>().unwrap()).sum()
}

#[track_caller]
fn wait_until_unreachable(fleet: &Fleet, vitals: &Vitals, cause: &str) {
    eventually(&format!("a MemberUnreachable Event that says {cause:?}"), || {
        fleet.cluster(MEMBER1).events("MemberUnreachable").iter().any(|message| message.contains(cause))
    });
    eventually("the metric to say so", || vitals.metrics().contains("vitals_member_reachable{cluster=\"member1\"} 0"));
}

#[track_caller]
fn assert_kept_secret(fleet: &Fleet, vitals: &Vitals, credentials: &[&str]) {
    let events = json!(fleet.control_plane().list(Kind::new("v1", "Event")));
    let told = format!("{events}{}{}", vitals.log(), vitals.metrics());
    for credential in credentials {
        assert!(!told.contains(credential) && !told.contains(&BASE64_STANDARD.encode(credential)), "{credential}");
    }
}

#[test]
fn a_member_joins_leaves_and_joins_again_as_another_server() {
    let fleet = Fleet::lease();
    let (old, new) = (fleet.member(MEMBER1), fleet.member(MEMBER2));
    let mut web = summed(&fleet, WIDGET, &[2]);
    fleet.cluster(MEMBER1).delete();
    let vitals = fleet.vitals().replacing_both().start();
    web.wait_for_health(["Unknown"]);

    let cluster = fleet.join(MEMBER1, old);
    web.template.wait_for("/status/ready", 2);
    assert_eq!(watches(new, "widgets"), 0, "a member with no Work is not watched");

    let history = web.binding.history();
    cluster.delete();
    eventually_eq(|| watches(old, "widgets"), 0);
    assert!(!vitals.metrics().contains("cluster=\"member1\""));

    // The Work outlives the Cluster here, and the new server's copy is applied from it.
    new.apply(&web.work(MEMBER1).at("/spec/workload/manifests/0")).set_status(json!({"ready": 7}));
    web.member(MEMBER1).set_status(json!({"ready": 0}));
    fleet.join(MEMBER1, new);
    web.template.wait_for("/status/ready", 7);
    eventually_eq(|| history.values("/status/aggregatedStatus/0/status/ready"), [2, 7]);
    assert_eq!(history.values(FIRST_HEALTH), ["Healthy"]);

    fleet.join("member3", old);
    web.place("member3", old, json!({"ready": 1}));
    web.template.wait_for("/status/ready", 8);
    fleet.assert_settled();
}

#[test]
fn a_members_token_and_trust_follow_its_secret_and_are_never_told() {
    let fleet = Fleet::lease();
    let (member, secret) = (fleet.member(MEMBER1), fleet.cluster_secret(MEMBER1));
    let set = |key: &str, value: &str| secret.update(|secret| secret["data"][key] = json!(value));
    let set_token = |token: &str| set("token", &BASE64_STANDARD.encode(token));
    let web = summed(&fleet, WIDGET, &[1]);
    let vitals = fleet.vitals().replacing_both().flag("--log-level=debug").start();
    web.template.wait_for("/status/ready", 1);
    let history = web.binding.history();

    let rotated = Account::reader(member, "rotated").token();
    set_token(&format!("{rotated}\n"));
    let last_watch = || member.proxy().requests(Requests::verb(Verb::Watch)).pop().unwrap();
    eventually("a watch with the new token", || last_watch().token == rotated);
    assert_follows(&web, 2);
    eventually_eq(|| watches(member, "widgets"), 1);
    assert!(fleet.cluster(MEMBER1).events("MemberUnreachable").is_empty());

    for (outage, ready) in [(1, 3), (2, 4)] {
        set_token("revoked-s3cret");
        wait_until_unreachable(&fleet, &vitals, "HTTP 401");
        eventually_eq(|| fleet.cluster(MEMBER1).events("MemberUnreachable").len(), outage);
        set_token(&rotated);
        assert_follows(&web, ready);
    }
    set_token("broken\ns3cret");
    wait_until_unreachable(&fleet, &vitals, "no usable key `token`");
    set_token(&rotated);
    assert_follows(&web, 5);

    set("caBundle", &tls::self_signed(tls::LOOPBACK, tls::Marked::AsCa).bundle);
    wait_until_unreachable(&fleet, &vitals, "is not signed by");
    fleet.cluster(MEMBER1).update(|cluster| cluster["spec"]["insecureSkipTLSVerification"] = json!(true));
    assert_follows(&web, 6);

    secret.delete();
    wait_until_unreachable(&fleet, &vitals, "its Secret karmada-cluster/member1 does not exist");
    fleet.join(MEMBER1, member);
    assert_follows(&web, 7);
    fleet.assert_settled();
    assert_eq!(history.values(FIRST_HEALTH), ["Healthy"]);
    assert_kept_secret(&fleet, &vitals, &[&rotated, "s3cret", "revoked-s3cret", "broken\ns3cret"]);
}

#[test]
fn a_member_is_reached_through_its_proxy_with_the_headers_or_the_login_given() {
    let fleet = Fleet::lease();
    let member = fleet.member(MEMBER1);
    let route = |url: String, headers: Value| {
        fleet.cluster(MEMBER1).update(|cluster| {
            cluster["spec"]["proxyURL"] = json!(url);
            cluster["spec"]["proxyHeader"] = headers.clone();
        });
    };
    let by_header = Tunnel::to(member, "x-key: right-s3cret");
    route(format!("http://{}", by_header.address()), json!({"X-Key": "wrong-s3cret"}));
    let web = summed(&fleet, WIDGET, &[1]);
    let vitals = fleet.vitals().replacing_both().flag("--log-level=debug").start();
    wait_until_unreachable(&fleet, &vitals, "proxy authorization required");
    assert!(member.proxy().requests(Requests::all()).is_empty(), "the proxy was bypassed");

    route(format!("http://{}", by_header.address()), json!({"X-Key": "right-s3cret", "X-Route": "east,west"}));
    assert_follows(&web, 2);
    let headers = by_header.admitted().swap_remove(0);
    assert_eq!(
        headers.iter().filter(|line| line.starts_with("x-route")).collect::<Vec<_>>(),
        ["x-route: east", "x-route: west"]
    );

    route(format!("ftp://vitals:s3cret@{}", by_header.address()), json!({}));
    wait_until_unreachable(&fleet, &vitals, "must start with http://");

    let login = "vitals:p@ss-s3cret";
    let by_login = Tunnel::to(member, &format!("proxy-authorization: Basic {}", BASE64_STANDARD.encode(login)));
    route(format!("http://vitals:p%40ss-s3cret@{}", by_login.address()), json!({}));
    assert_follows(&web, 3);
    assert!(!by_login.admitted().is_empty());
    fleet.assert_settled();
    assert_kept_secret(&fleet, &vitals, &["s3cret", login]);
}

#[test]
fn a_watch_waits_for_its_crd_outlasts_its_removal_and_stops_with_the_last_work() {
    const SPROCKET: Kind = Kind::new("late.example.com/v1", "Sprocket");
    let fleet = Fleet::lease();
    let member = fleet.member(MEMBER1);
    let widget = summed(&fleet, WIDGET, &[1]);
    let vitals = fleet.vitals().replacing_both().start();
    widget.template.wait_for("/status/ready", 1);

    fleet.control_plane().install(&SPROCKET.crd());
    let crd = member.install(&SPROCKET.crd());
    fleet.allow(SPROCKET);
    let sprocket = summed(&fleet, SPROCKET, &[2]);
    sprocket.template.wait_for("/status/ready", 2);
    let history = sprocket.binding.history();

    // A server that is dropping a CRD still lists the kind for a moment, but no longer serves it.
    let dropping = member.proxy().inject(Requests::all().to("sprockets"), Fault::Status(404));
    member.proxy().expire_watches();
    vitals.wait_for_log("HTTP 404");
    drop(dropping);
    assert_eq!(history.values(FIRST_HEALTH), ["Healthy"]);
    crd.delete();
    vitals.wait_for_log("does not serve");
    assert_follows(&widget, 3);
    assert!(fleet.cluster(MEMBER1).events("MemberUnreachable").is_empty(), "the member only lacks a CRD");

    eventually("the CRD to go", || crd.find().is_none());
    member.install(&SPROCKET.crd());
    member.apply(&sprocket.work(MEMBER1).at("/spec/workload/manifests/0")).set_status(json!({"ready": 4}));
    sprocket.template.wait_for("/status/ready", 4);
    sprocket.wait_for_health(["Healthy"]);
    assert!(!history.values(FIRST_HEALTH).contains(&json!("Unknown")), "it may have been missing, and no more");

    let open = || [member, fleet.control_plane()].map(|server| watches(server, "widgets"));
    eventually_eq(open, [1, 1]);
    widget.work(MEMBER1).delete();
    eventually_eq(open, [0, 1]);
    widget.binding.delete();
    eventually_eq(open, [0, 0]);
    fleet.assert_settled();
}
