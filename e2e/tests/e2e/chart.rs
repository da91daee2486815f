//! The Helm chart and the plain manifests. The control plane's API server stands in for the host cluster's.

use std::{fs, process::Command};

use serde_json::{Value, json};
use vitals_e2e::*;

use crate::outcome::Outcome;

const NAMESPACE: &str = "karmada-system";
const AGENT: &str = "mode=agent,agent.clusterName=member1";
const MONITORED: &str = "serviceMonitor.enabled=true,prometheusRule.enabled=true,dashboard.enabled=true";

fn helm(arguments: &[&str]) -> Output {
    let mut helm = Command::new(tool("helm"));
    // An empty kubeconfig, so that the user's own cluster is never asked.
    Output::of(helm.env("KUBECONFIG", "/dev/null").current_dir(repository()).args(arguments))
}

fn template(values: &str) -> Output {
    helm(&["template", "vitals", "deploy/chart", "--namespace", NAMESPACE, "--kube-version=1.25.0", "--set", values])
}

#[track_caller]
fn render(values: &str) -> Vec<Value> {
    documents(&template(values).succeeded())
}

#[track_caller]
fn the<'a>(kind: &str, objects: &'a [Value]) -> &'a Value {
    objects.iter().find(|object| object["kind"] == kind).unwrap_or_else(|| panic!("no {kind} was rendered"))
}

fn pod_spec(objects: &[Value]) -> &Value {
    &the("Deployment", objects)["spec"]["template"]["spec"]
}

/// The container's arguments, with variables expanded as the kubelet does it.
fn arguments(pod: &Value) -> Vec<String> {
    let container = &pod["containers"][0];
    let expand = |argument: &Value| {
        let variables = container["env"].as_array().into_iter().flatten();
        variables.fold(argument.as_str().unwrap().to_owned(), |text, variable| {
            text.replace(&format!("$({})", variable["name"].as_str().unwrap()), variable["value"].as_str().unwrap())
        })
    };
    container["args"].as_array().unwrap().iter().map(expand).collect()
}

/// The Secret and key behind a path in the container.
fn secret_at(pod: &Value, path: &str) -> Option<(Value, Value)> {
    let (folder, file) = path.rsplit_once('/')?;
    let mount = pod["containers"][0]["volumeMounts"].as_array()?.iter().find(|mount| mount["mountPath"] == folder)?;
    let secret = &pod["volumes"].as_array()?.iter().find(|volume| volume["name"] == mount["name"])?["secret"];
    let item = secret["items"].as_array()?.iter().find(|item| item["path"] == file)?;
    Some((secret["secretName"].clone(), item["key"].clone()))
}

/// Starts Vitals with the pod's arguments, but for the fleet's kubeconfigs and loopback addresses.
fn start_as(pod: &Value, launch: Launch) -> Vitals {
    let arguments = arguments(pod);
    // Flags are checked in order, so this fails on any that precedes --help.
    Output::of(Command::new(binary()).args(&arguments).arg("--help")).succeeded();
    let portable = arguments[1..].iter().filter(|flag| !flag.contains("kubeconfig=") && !flag.contains("address="));
    let vitals = portable.fold(launch, |launch, flag| launch.flag(flag)).start();
    for probe in ["livenessProbe", "readinessProbe"] {
        assert_eq!(vitals.probe(pod["containers"][0][probe]["httpGet"]["path"].as_str().unwrap()), 200);
    }
    vitals
}

#[test]
fn the_chart_passes_lint_and_has_the_version_of_the_binary() {
    for values in ["", AGENT, MONITORED] {
        helm(&["lint", "--strict", "deploy/chart", "--set", values]).succeeded();
    }
    let image = &pod_spec(&render(""))["containers"][0]["image"].clone();
    assert_eq!(image, concat!("localhost/vitals:", env!("CARGO_PKG_VERSION")));
}

#[test]
fn values_that_cannot_work_are_refused_with_the_reason() {
    for (values, reason) in [
        ("replicaCount=3", "replicaCount"),
        ("replace={execution}", "bindingStatus"),
        ("replace={workStatus}", "cannot be replaced alone"),
        ("kubeconfig.secretName=", "secretName"),
        ("mode=agent", "needs agent.clusterName"),
        ("agent.clusterName=member1", "set mode=agent"),
        (&format!("{AGENT},replace={{bindingStatus}}"), "only workStatus"),
        (&format!("{AGENT},clusterSelector=edge"), "serves one member"),
    ] {
        let refusal = template(values);
        assert!(refusal.code != 0 && refusal.stderr.contains(reason), "{values}: {refusal:?}");
    }
}

#[test]
fn a_parent_chart_turns_it_on_and_off_and_keeps_its_own_globals() {
    let parent = tempfile::tempdir().unwrap();
    let dependency = json!({"name": "vitals", "version": env!("CARGO_PKG_VERSION"), "condition": "vitals.enabled"});
    let chart = json!({"apiVersion": "v2", "name": "platform", "version": "1.0.0", "dependencies": [dependency]});
    fs::write(parent.path().join("Chart.yaml"), chart.to_string()).unwrap();
    helm(&["package", "deploy/chart", "--destination", parent.path().join("charts").to_str().unwrap()]).succeeded();
    let render = |values: &str| {
        helm(&["template", "platform", parent.path().to_str().unwrap(), "--kube-version=1.25.0", "--set", values])
    };

    let objects = documents(&render("vitals.enabled=true,vitals.replicas=3,global.region=east").succeeded());
    assert_eq!(the("Deployment", &objects)["metadata"]["name"], "platform-vitals");
    assert_eq!(the("Deployment", &objects)["spec"]["replicas"], 3);
    assert_eq!(render("vitals.enabled=false").succeeded().trim(), "");
    let misspelt = render("vitals.enabled=true,vitals.replicaCount=3");
    assert!(misspelt.code != 0 && misspelt.stderr.contains("replicaCount"), "{misspelt:?}");
}

#[test]
fn the_plain_manifests_are_current() {
    let fresh = tempfile::tempdir().unwrap();
    Output::of(Command::new(repository().join("hack/manifests.sh")).arg(fresh.path())).succeeded();
    for file in ["run/vitals.yaml", "agent/vitals.yaml"] {
        let [expected, committed] = [fresh.path(), &repository().join("deploy/manifests")]
            .map(|folder| documents(&fs::read_to_string(folder.join(file)).unwrap()));
        assert_eq!(committed, expected, "deploy/manifests/{file} is out of date; run `make manifests`");
    }
}

#[test]
fn the_monitoring_objects_hold_the_shipped_files_and_select_the_service() {
    let objects = render(&format!("{MONITORED},serviceMonitor.labels.release=stack"));
    let shipped = |file| fs::read_to_string(repository().join("deploy/chart/monitoring").join(file)).unwrap();
    assert_eq!(the("PrometheusRule", &objects)["spec"], documents(&shipped("alerts.yaml"))[0]);
    assert_eq!(the("ConfigMap", &objects)["data"]["vitals.json"], shipped("dashboard.json"));

    let (monitor, service) = (the("ServiceMonitor", &objects), the("Service", &objects));
    assert_eq!(monitor["metadata"]["labels"]["release"], "stack");
    assert_eq!(monitor["spec"]["endpoints"][0]["port"], service["spec"]["ports"][0]["name"]);
    for (label, value) in monitor["spec"]["selector"]["matchLabels"].as_object().unwrap() {
        assert_eq!(&service["metadata"]["labels"][label], value);
    }
}

#[test]
fn runbook_links_lead_to_where_the_docs_are_published() {
    let objects = render("prometheusRule.enabled=true,prometheusRule.docsURL=https://example.com/vitals/docs/");
    let rules = the("PrometheusRule", &objects)["spec"]["groups"][0]["rules"].as_array().unwrap();
    let alert = rules.iter().find(|rule| rule["alert"] == "VitalsRolloutStuck").unwrap();
    let link = "https://example.com/vitals/docs/troubleshooting.md#a-rollout-is-stuck";
    assert_eq!(alert["annotations"]["runbook_url"], link);
}

#[test]
fn each_kubeconfig_flag_leads_to_its_secret_and_only_an_agent_in_its_member_gets_a_token() {
    let secret = "kubeconfig.secretName=karmada-admin-config,kubeconfig.key=karmada.config";
    let karmada = Some((json!("karmada-admin-config"), json!("karmada.config")));
    let member = Some((json!("edge"), json!("kubeconfig")));
    let outside = format!("{AGENT},agent.memberKubeconfig.secretName=edge");
    for (values, expected, in_member) in [
        ("mode=run", [None, karmada.clone()], false),
        (AGENT, [karmada.clone(), None], true),
        (&outside, [karmada, member], false),
    ] {
        let objects = render(&format!("{secret},{values}"));
        let pod = pod_spec(&objects);
        let behind = |flag| arguments(pod).iter().find_map(|argument| secret_at(pod, argument.strip_prefix(flag)?));
        assert_eq!(["--karmada-kubeconfig=", "--kubeconfig="].map(behind), expected, "{values}");
        assert_eq!(pod["automountServiceAccountToken"], in_member, "{values}");
        assert_eq!(objects.iter().any(|object| object["kind"] == "ClusterRole"), in_member, "{values}");
    }
}

#[test]
fn a_namespace_that_enforces_the_restricted_level_accepts_every_variant_and_its_pods() {
    let fleet = Fleet::lease();
    let host = fleet.control_plane();
    host.object(&Kind::new("v1", "Namespace").named(NAMESPACE)).update(|namespace| {
        namespace["metadata"]["labels"]["pod-security.kubernetes.io/enforce"] = json!("restricted");
    });
    let run = |program, arguments: &str| {
        let mut command = fleet.command(tool(program));
        command.env("KUBECONFIG", host.admin_kubeconfig()).current_dir(repository());
        Output::of(command.args(arguments.split(' ')).args(["--namespace", NAMESPACE])).succeeded()
    };
    run("helm", "install first deploy/chart --set dashboard.enabled=true,nodeSelector.disk=ssd,podLabels.team=a");
    run("helm", &format!("install second deploy/chart --set {AGENT}"));
    run("kubectl", "apply --validate=strict -k deploy/manifests/run");
    run("kubectl", "apply --validate=strict -k deploy/manifests/agent");

    // The level is enforced on Pods alone, and no controller here makes them.
    let pods = host.collection(Kind::new("v1", "Pod"), Some(NAMESPACE));
    let deployments = host.list(Kind::new("apps/v1", "Deployment"));
    assert_eq!(deployments.len(), 4);
    for deployment in deployments {
        let mut pod = deployment["spec"]["template"].clone();
        pod["metadata"]["generateName"] = json!("vitals-");
        host.request("POST", &pods, &pod).unwrap();

        pod["spec"]["securityContext"] = json!({});
        assert!(host.request("POST", &pods, &pod).unwrap_err().message.contains("violates PodSecurity"));
    }
}

#[test]
fn the_controller_and_an_agent_serve_a_fleet_with_the_arguments_that_the_chart_gives() {
    let fleet = Fleet::lease();
    fleet.cluster(MEMBER1).update(|cluster| cluster["metadata"]["labels"]["edge"] = json!("true"));
    let widget = fleet.propagate(&WIDGET.named("web"), [json!({"ready": 2}), json!({"ready": 3})]);
    fleet.customize(Customization::new("widget", WIDGET).sum("ready"));

    let controller = render("replace={bindingStatus,workStatus},clusterSelector=!edge,extraArgs={--hold=false}");
    let agent = render(&format!("{AGENT},replace={{workStatus}}"));
    let controller = start_as(pod_spec(&controller), fleet.vitals());
    let _agent = start_as(pod_spec(&agent), fleet.agent(MEMBER1));

    widget.template.wait_for("/status/ready", 5);
    for line in controller.log().lines() {
        assert!(serde_json::from_str::<Value>(line).is_ok(), "not JSON: {line}");
    }
    fleet.assert_settled();
}
