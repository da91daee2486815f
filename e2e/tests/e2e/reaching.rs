//! Reaching an API server as kubectl does: rotated credentials, proxies, trust, and broken connections.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use vitals_e2e::*;

use crate::scene::*;

const LOGIN: &str = "proxy-authorization: Basic dml0YWxzOnMzY3JldA==";

fn url_of(tunnel: &Tunnel) -> String {
    format!("http://vitals:s3cret@{}", tunnel.address())
}

#[test]
fn a_replaced_kubeconfig_is_taken_up_and_vitals_is_not_ready_meanwhile() {
    let fleet = Fleet::lease();
    let (server, web) = (fleet.control_plane(), web(&fleet, WIDGET));
    fleet.customize(scripts(WIDGET).health(IS_READY).sum("ready"));
    let mounted = server.kubeconfig(&server.proxy().url(), &fleet.vitals_account().token());
    let launch = fleet.vitals().replacing_both().flag("--log-level=debug");
    let vitals = launch.flag(&format!("--kubeconfig={}", mounted.display())).start();
    web.template.wait_for("/status", ready(5));

    fleet.vitals_account().object().delete();
    eventually_eq(|| vitals.probe("/readyz"), 503);
    assert_eq!(vitals.probe("/healthz"), 200);
    fs::write(&mounted, "users: [{user: {token: s3cret").unwrap();
    vitals.wait_for_log("does not parse");

    let elsewhere = Proxy::new(&server.url());
    fs::rename(server.kubeconfig(&elsewhere.url(), &fleet.vitals_account().token()), &mounted).unwrap();
    web.member(MEMBER1).set_status(ready(7));
    web.template.wait_for("/status", ready(10));
    vitals.wait_until_ready();
    assert!(!elsewhere.requests(Requests::verb(Verb::Watch).to("works")).is_empty());
    assert!(!vitals.log().contains("s3cret"));
}

#[test]
fn after_a_reset_or_an_outage_the_watches_resume_and_nothing_is_listed() {
    let fleet = Fleet::lease();
    let (web, _vitals) = served(&fleet);
    let servers = [fleet.control_plane(), fleet.member(MEMBER1)];
    // A watch that resumes asks for one item, to learn how far the server has come.
    let full_list = || Requests::verb(Verb::List).matching(|list| list.parameter("limit").as_deref() != Some("1"));
    let lists = || {
        let lists = servers.iter().flat_map(|server| server.proxy().requests(full_list()));
        lists.filter(|list| list.resource != "leases").count()
    };
    let before = lists();

    for server in servers {
        drop(server.proxy().cut());
    }
    web.member(MEMBER1).set_status(ready(7));
    web.template.wait_for("/status", ready(10));
    assert!(fleet.cluster(MEMBER1).events("MemberUnreachable").is_empty());

    let outage = fleet.member(MEMBER1).proxy().cut();
    fleet.cluster(MEMBER1).wait_for_event("MemberUnreachable");
    web.member(MEMBER1).set_status(ready(0));
    drop(outage);
    web.wait_for_health([UNHEALTHY, HEALTHY]);
    assert_eq!(lists(), before);
}

#[test]
fn https_proxy_carries_members_and_webhooks_and_proxy_url_ignores_no_proxy() {
    let fleet = Fleet::lease();
    let (server, web) = (fleet.control_plane(), web(&fleet, WIDGET));
    let own = Tunnel::to(server, LOGIN);
    let kubeconfig = server.kubeconfig(&server.proxy().url(), &fleet.vitals_account().token());
    let mut config: Value = serde_json::from_slice(&fs::read(&kubeconfig).unwrap()).unwrap();
    config["clusters"][0]["cluster"]["proxy-url"] = json!(url_of(&own));
    fs::write(&kubeconfig, config.to_string()).unwrap();
    let behind = |tunnel: &Tunnel| {
        let launch = fleet.vitals().replacing_both().flag(&format!("--kubeconfig={}", kubeconfig.display()));
        launch.env("HTTPS_PROXY", url_of(tunnel)).env("NO_PROXY", "127.0.0.1,.svc,").start()
    };

    // Loopback is never proxied, so these go by names that only their tunnel knows.
    let hook =
        Webhook::serve_with(tls::server_config(&["hook.invalid"]), |_| Reply::Response(json!({"healthy": false})));
    let mut configuration = hook.configuration("widgets", WIDGET, &["InterpretHealth"]);
    configuration["webhooks"][0]["clientConfig"]["url"] = json!("https://hook.invalid/interpret");
    let configuration = server.apply(&configuration);
    let to_hook = Tunnel::resolving("hook.invalid:443", ([127, 0, 0, 1], hook.port()).into(), LOGIN);
    let vitals = behind(&to_hook);
    web.wait_for_health([UNHEALTHY, UNHEALTHY]);
    assert!(!own.admitted().is_empty());
    vitals.stop();

    configuration.delete();
    fleet.cluster(MEMBER1).update(|cluster| {
        cluster["spec"]["apiEndpoint"] = json!("https://member.invalid:6443");
        cluster["spec"]["insecureSkipTLSVerification"] = json!(true);
    });
    let to_member = Tunnel::resolving("member.invalid:6443", fleet.member(MEMBER1).proxy().address(), LOGIN);
    let _vitals = behind(&to_member);
    web.wait_for_health([HEALTHY, HEALTHY]);
}

#[test]
fn a_member_with_an_empty_ca_bundle_is_checked_against_the_systems_authorities() {
    let fleet = Fleet::lease();
    let web = web(&fleet, WIDGET);
    fleet.cluster_secret(MEMBER1).update(|secret| secret["data"]["caBundle"] = json!(""));
    let trusting = |bundle: String| {
        let file = fleet.file("system.pem", BASE64_STANDARD.decode(bundle).unwrap());
        fleet.vitals().replacing_both().env("SSL_CERT_FILE", file).start()
    };

    let vitals = trusting(tls::self_signed(tls::LOOPBACK, tls::Marked::AsCa).bundle);
    assert_mentions(&fleet.cluster(MEMBER1).wait_for_event("MemberUnreachable"), &["certificate"]);
    vitals.stop();
    let _vitals = trusting(tls::ca_bundle());
    web.wait_for_health([HEALTHY, HEALTHY]);
}
