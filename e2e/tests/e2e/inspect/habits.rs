//! What the commands share: kubectl's habits, and never writing.

use super::*;

#[test]
fn no_command_sends_anything_but_gets() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &GAUGE.named("meter"));
    half_ready(&fleet, &VIRTUAL_SERVICE.named("shop"));
    let gauges = Customization::new("gauges", GAUGE).health(IS_READY).sum("ready");
    fleet.customize(gauges.clone());
    fleet.customize(Customization::new("routes", VIRTUAL_SERVICE).sum("ready").retain_status());
    for line in ["explain gauge/meter", "explain virtualservice/shop", "status -A"] {
        run(&fleet, line);
    }
    assert_eq!(fleet.cli(["wait", "gauge/meter", "--timeout=0"]).code, 1);
    assert_eq!(diff::diff(&fleet, &gauges.health("return false").aggregate(ADDING), "").code, 1);
    for server in fleet.servers() {
        let requests = server.proxy().requests(Requests::all());
        assert!(!requests.is_empty());
        assert!(requests.iter().all(|request| matches!(request.verb, Verb::Get | Verb::List)), "{requests:?}");
    }
}

#[test]
fn an_object_is_named_as_for_kubectl() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web"));
    half_ready(&fleet, &BEACON.named("north"));
    let expected = run(&fleet, "explain widget/web");
    let spellings = [
        "Widget web",
        "widgets/web",
        "widget.example.com/web",
        "widgets.v1.example.com web",
        "resourcebinding/web-widget",
    ];
    for spelling in spellings {
        assert_eq!(run(&fleet, &format!("explain {spelling}")), expected, "{spelling}");
    }
    assert!(run(&fleet, "explain beacon/north -n any").starts_with("Beacon north (example.com/v1)\n\nCLUSTER"));

    for (line, error) in [
        ("explain widget", "as KIND/NAME or KIND NAME"),
        ("explain widget/web web", "as KIND/NAME or KIND NAME"),
        ("explain wodget/web", "has no resource type \"wodget\""),
        ("explain widget.example.org/web", "has no resource type"),
        ("explain widget/web -n shop", "widgets.example.com \"web\" not found in namespace shop"),
        ("status --context other", "it has no context \"other\""),
    ] {
        let output = fleet.cli(line.split(' '));
        assert!(output.code == 1 && output.stderr.contains(error), "{line}: {output:?}");
    }
}

#[test]
fn the_home_kubeconfig_and_its_contexts_namespace_are_the_defaults() {
    let fleet = Fleet::lease();
    fleet.control_plane().namespace("shop");
    let mut template = WIDGET.named("web");
    template["metadata"]["namespace"] = json!("shop");
    fleet.propagate(&template, []);

    let mut config = parsed(&fs::read_to_string(fleet.control_plane().admin_kubeconfig()).unwrap());
    config["contexts"][0]["context"]["namespace"] = json!("shop");
    let home = fleet.file("home", "").with_extension("folder");
    fs::create_dir_all(home.join(".kube")).unwrap();
    fs::write(home.join(".kube/config"), config.to_string()).unwrap();
    let at_home = |line: &str| Output::of(fleet.command(binary()).args(line.split(' ')).env("HOME", &home)).succeeded();
    assert!(at_home("explain widget/web").starts_with("Widget shop/web"));
    assert!(at_home("status").contains("widget.example.com/web"));
}

#[test]
fn control_characters_from_objects_do_not_reach_the_terminal() {
    let fleet = Fleet::lease();
    let text = "\u{1b}[2J\u{9b}1m\u{7}\r";
    let web = fleet.propagate(&WIDGET.named("web"), [json!({text: text}), Value::Null]);
    web.work(MEMBER2).set_condition("Applied", false, text);
    let scripts = Customization::new("widgets", WIDGET).aggregate("template.status = items[1].status");
    let scripts = scripts.health("error(next(object.status))").reflect("return object.status");
    let mut outputs = vec![diff::diff(&fleet, &scripts, "")];
    fleet.customize(scripts);
    outputs.extend(["", " -o json", " -o yaml"].map(|flag| fleet.cli(format!("explain widget/web{flag}").split(' '))));
    for Output { stdout, stderr, .. } in outputs {
        assert!(stdout.contains("[2J"), "{stdout}{stderr}");
        assert!(!(stdout + &stderr).contains(|letter: char| letter.is_control() && letter != '\n'));
    }
}
