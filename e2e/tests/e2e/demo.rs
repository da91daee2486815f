//! `make demo`.

use std::{net::TcpStream, path::Path, time::Duration};

use vitals_e2e::*;

use crate::scene::assert_mentions;

#[test]
fn the_demo_finds_and_cures_each_fault_and_leaves_nothing_behind_even_when_killed() {
    let fleet = Fleet::lease();
    let demo = fleet.spawn(fleet.command(env!("CARGO_BIN_EXE_demo")).arg("--keep").env("VITALS_BIN", binary()));
    eventually_within(Duration::from_mins(10), "the demo to start its own fleet and finish", || {
        assert!(demo.exit_status().is_none(), "{}", demo.log());
        demo.log().contains("/metrics")
    });
    let output = demo.log();
    assert_mentions(
        &output,
        &["Rejected    Healthy", "template: none", "Rejected    Unhealthy", r#""member2":"Rejected""#],
    );
    assert_mentions(
        &output,
        &["Expired     Healthy", "| vitals judge -", "Ready=False: member2: certificate expired", "Ready=True"],
    );

    assert_mentions(&output, &["$ vitals explain deployment/checkout", "CrashLoopBackOff", "code 1"]);
    let found = |line: &str| line.contains("deployment.apps/checkout") && line.contains("Degraded");
    assert!(output.lines().any(found), "`vitals status` does not call the Deployment Degraded: {output}");

    let word = |prefix| output.split_whitespace().find_map(|word| word.strip_prefix(prefix)).unwrap();
    let kubeconfig = Path::new(word("KUBECONFIG="));
    let config = documents(&std::fs::read_to_string(kubeconfig).unwrap()).remove(0);
    let server = config["clusters"][0]["cluster"]["server"].as_str().unwrap();
    let addresses = [server.trim_start_matches("https://"), word("http://").trim_end_matches("/metrics")];
    let listening = || addresses.map(|address| TcpStream::connect(address).is_ok());
    assert_eq!(listening(), [true, true], "the API server and Vitals");

    demo.signal("KILL");
    eventually_eq(listening, [false, false]);
    eventually("the fleet's folder to go", || !kubeconfig.parent().unwrap().exists());
}
