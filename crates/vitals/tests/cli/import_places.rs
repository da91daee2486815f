//! `vitals import argo-cd` finds checks wherever they are kept, under keys in any of Argo CD's syntax.

use serde_json::{Value, json};

use crate::{
    desk::{Desk, Ran, indented},
    import::{assert_skips, in_force, lua},
};

const SETTING: &str = "resource.customizations.health.a.io_A: return 'a'\n";

fn values() -> String {
    format!("configs:\n  cm:\n{}", indented(SETTING, 4))
}

fn operator(spec: &str) -> String {
    format!("apiVersion: argoproj.io/v1beta1\nkind: ArgoCD\nmetadata: {{name: argocd}}\nspec:\n{}", indented(spec, 2))
}

fn import(text: &str) -> Ran {
    Desk::new().pipe(text, "import argo-cd - -o json")
}

/// Imports one script for each key, which returns that key.
fn with_keys(keys: &[&str]) -> Ran {
    let entries: Value = keys.iter().map(|key| (*key, json!({"health.lua": format!("return '{key}'")}))).collect();
    import(&json!({"data": {"resource.customizations": entries.to_string()}}).to_string())
}

#[test]
fn a_check_imports_alike_from_every_place_in_a_file_a_list_or_a_folder() {
    let patch = "- {op: add, path: /data/resource.customizations.health.a.io_A, value: return 'a'}";
    let places = [
        operator("resourceHealthChecks:\n- {group: a.io, kind: A, check: return 'a'}"),
        operator(&format!("extraConfig:\n  {SETTING}")),
        operator("resourceCustomizations: |\n  a.io/A: {health.lua: return 'a'}"),
        values(),
        format!("platform:\n  argo-cd:\n{}", indented(&values(), 4)),
        format!("server:\n  config:\n    {SETTING}"),
        format!("kind: HelmRelease\nspec:\n  values:\n{}", indented(&values(), 4)),
        format!("kind: Application\nspec:\n  sources:\n  - helm:\n      values: |\n{}", indented(&values(), 8)),
        format!("kind: Kustomization\npatches:\n- patch: |\n    {patch}"),
    ];
    let expected = import(&format!("data:\n  {SETTING}"));
    assert_eq!(in_force(&expected, ["a.io/v1 A"]), [lua("a", false)]);
    for place in places {
        let in_list = import(&format!("kind: List\nitems:\n-\n{}", indented(&place, 2)));
        let in_folder = Desk::new().with("deep/down/argo.yml", &place).run("import argo-cd . -o json");
        for ran in [import(&place), in_list, in_folder] {
            assert_eq!((ran.success(), ran.stderr.as_str()), (expected.success(), ""), "{place}");
        }
    }
}

#[test]
fn what_overrides_a_check_in_argo_cd_does_here_and_the_loser_is_named() {
    let checks =
        "resourceHealthChecks:\n- {group: a.io, kind: A, check: return 'lost'}\n- {kind: Pod, check: return 'pod'}";
    let ran = import(&operator(&format!("extraConfig:\n  {SETTING}{checks}")));
    assert_eq!(in_force(&ran, ["a.io/v1 A", "v1 Pod"]), [lua("a", false), lua("pod", false)]);
    assert_skips(
        &ran,
        &["<stdin>:7: resourceHealthChecks[0]: <stdin>:6: resource.customizations.health.a.io_A replaces it"],
    );
    let ran = import(&format!("server:\n  config:\n    {SETTING}{}", values().replace("'a'", "'lost'")));
    assert_eq!(in_force(&ran, ["a.io/v1 A"]), [lua("a", false)]);
}

#[test]
fn old_copies_in_an_objects_metadata_and_status_are_no_checks() {
    let old = json!({"data": {"resource.customizations.health.a.io_Removed": "return 'old'"}});
    let ran = import(
        &json!({
            "apiVersion": "v1", "kind": "ConfigMap", "data": {"resource.customizations.health.a.io_A": "return 'a'"},
            "metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": old.to_string()}},
            "status": {"history": [old]},
        })
        .to_string(),
    );
    assert_eq!(in_force(&ran, ["a.io/v1 A", "a.io/v1 Removed"]), [lua("a", false), Value::Null]);
    assert_skips(&ran, &[]);
}

#[test]
fn a_folder_gives_its_scripts_and_its_manifests_and_names_the_rest() {
    let entries =
        "resourceHealthChecks:\n- {grup: c.io, kind: C, check: return 1}\n- {group: '*.io', kind: C, check: return 1}";
    let desk = Desk::new()
        .with("b.io/B/health.lua", "return 'b'")
        .with("b.io/B/testdata/sample.yaml", values().replace("a.io_A", "a.io_Sample"))
        .with("chart/values.yaml", values())
        .with("chart/templates/other.yaml", "{{- if .Values.x }}\n: [")
        .with("chart/templates/cm.yaml", format!("{{{{- if .Values.x }}}}\ndata: [\n  {SETTING}"))
        .with("far/too/deep/c.io/C/health.lua", "return 'c'")
        .with("kustomization.yaml", "configMapGenerator:\n- files: [resource.customizations.health.c.io_C=c.lua]")
        .with("main.tf", r#"name = "configs.cm.resource\.customizations""#)
        .with("nested.yaml", "resource: {customizations: {health: {}}}\nold: {c.io/C: {health.lua: return 1}}")
        .with("operator.yaml", operator(entries));
    let ran = desk.run("import argo-cd . -o json");
    assert_eq!(
        in_force(&ran, ["a.io/v1 A", "b.io/v1 B", "a.io/v1 Sample"]),
        [lua("a", false), lua("b", true), Value::Null]
    );
    let skipped = [
        "cm.yaml: it mentions a health check",
        "C/health.lua: it is not in a folder GROUP/KIND",
        "kustomization.yaml:1: files: it mentions a health check",
        "main.tf: it mentions a health check",
        "nested.yaml:1: resource: resource.customizations must be one key",
        "nested.yaml:2: health.lua: it mentions a health check",
        "resourceHealthChecks[0]: it has the unknown key \"grup\"",
        "resourceHealthChecks[1]: only the key resource.customizations can hold a pattern",
    ];
    assert_skips(&ran, &skipped);
}

#[test]
fn the_examples_in_a_checkout_of_argo_cd_are_no_checks() {
    let desk =
        Desk::new().with("resource_customizations/b.io/B/health.lua", "return 'b'").with("docs/values.yaml", values());
    let desk = desk.with("go.mod", "module example.com/platform\nrequire github.com/argoproj/argo-cd/v3 v3.0.0\n");
    assert_eq!(in_force(&desk.run("import argo-cd . -o json"), ["a.io/v1 A"]), [lua("a", false)]);
    let ran = desk.with("go.mod", "module github.com/argoproj/argo-cd/v3\n").run("import argo-cd . -o json");
    assert_eq!(in_force(&ran, ["a.io/v1 A", "b.io/v1 B"]), [Value::Null, lua("b", true)]);
}

#[test]
fn a_key_matches_what_it_does_in_argo_cd() {
    let cases = [
        ("{a,b}.example.com/*", ["a.example.com/v1 X", "b.example.com/v1 Y"], "c.example.com/v1 X"),
        ("{a.io/A,{b,c}.io/{,Big}B}", ["a.io/v1 A", "c.io/v1 BigB"], "a.io/v1 B"),
        ("{Pod,*.io/A}", ["v1 Pod", "a.io/v1 A"], "a.io/v1 Pod"),
        ("s[1-3].io/[AB]x", ["s1.io/v1 Ax", "s3.io/v1 Bx"], "s4.io/v1 Ax"),
        ("a.io/[!A-C]*", ["a.io/v1 Dog", "a.io/v1 Zebra"], "a.io/v1 Cat"),
        ("[!ab].io/A", ["c.io/v1 A", "9.io/v1 A"], "b.io/v1 A"),
        ("**.io/A?", ["a.b.io/v1 Ab", "a.io/v1 AC"], "a.io/v1 A"),
        ("a.io?A*", ["a.io/v1 A", "a.io/v1 Ab"], "a.iox/v1 B"),
    ];
    for (key, [first, second], other) in cases {
        assert_eq!(
            in_force(&with_keys(&[key]), [first, second, other]),
            [lua(key, false), lua(key, false), Value::Null]
        );
    }
    assert!(!in_force(&with_keys(&[r"a\.io/A"]), ["a.io/v1 A"])[0].is_null());
}

#[test]
fn an_exact_key_wins_over_braces_and_a_key_that_cannot_be_read_is_named() {
    let endless = "{a,b}".repeat(40);
    let ran = with_keys(&["b.io/A", "[ab].io/A", "{a,b.io/A", "[a.io/A", "[a-z0-9].io/A", "{A,B}.io/A", &endless]);
    assert_eq!(in_force(&ran, ["a.io/v1 A", "b.io/v1 A"]), [lua("[ab].io/A", false), lua("b.io/A", false)]);
    assert_skips(
        &ran,
        &["a { with no }", "a [ with no ]", "cannot read [a-z0-9]", "no kind can match it", "4096 patterns"],
    );
}

#[test]
fn an_alternative_that_no_kind_can_match_is_named() {
    let ran = with_keys(&["{a.io, b.io}/A", "[!ab].org/A"]);
    assert_eq!(in_force(&ran, ["a.io/v1 A"]), [lua("{a.io, b.io}/A", false)]);
    assert_skips(&ran, &["no kind can match its alternative \" b.io/A\""]);
}

#[test]
fn a_key_on_which_files_disagree_is_left_out_and_both_are_named() {
    let agreed = "    resource.customizations.health.b.io_B: return 'b'\n";
    let file = |word: &str| format!("{}\n{agreed}", values().replace("'a'", word).trim_end());
    let desk = Desk::new().with("values.yaml", file("'a'")).with("values-prod.yaml", file("'prod'"));
    let ran = desk.run("import argo-cd . -o json");
    assert_eq!(in_force(&ran, ["a.io/v1 A", "b.io/v1 B"]), [Value::Null, lua("b", false)]);
    assert_skips(&ran, &["values.yaml:3", "values-prod.yaml:3"]);
}

#[test]
fn what_only_looks_like_a_check_or_holds_one_in_another_form_is_named() {
    let desk = Desk::new()
        .with("b.io/B/health.lua", "return 'b'")
        .with("nginx/lua/health.lua", "return 'nginx'")
        .with("chart/Chart.yaml", "name: chart")
        .with(
            "chart/templates/cm.yaml",
            "data:\n  resource.customizations.health.a.io_A: |\n    return '{{ .Values.x }}'",
        )
        .with("nested.yaml", "resource: {customizations: {health: {}}}")
        .with("karmada.yaml", "{{ resource }}: [\ncustomizations:")
        .with("operator.yaml", operator("resourceHealthchecks: []"))
        .with("README.md", SETTING)
        .with("argocd-cm", SETTING)
        .with("pulumi.ts", SETTING);
    let ran = desk.run("import argo-cd . -o json");
    assert_eq!(ran.json()["items"].as_array().unwrap().len(), 1);
    let skipped = [
        "lua/health.lua: it is not in a folder GROUP/KIND: a group has a dot",
        "cm.yaml: it mentions a health check",
        "nested.yaml:1: resource: resource.customizations must be one key",
        "it must be spelt resourceHealthChecks",
        "argocd-cm: it mentions a health check",
        "pulumi.ts: it mentions a health check",
    ];
    assert_skips(&ran, &skipped);
    desk.run("import argo-cd chart/templates/cm.yaml").refused("import the rendered argocd-cm");
}

#[cfg(unix)]
#[test]
fn a_link_to_a_folder_is_named() {
    let desk = Desk::new().with("repository/values.yaml", values()).with("elsewhere/values.yaml", values());
    std::os::unix::fs::symlink("../elsewhere", desk.path().join("repository/linked")).unwrap();
    assert_skips(&desk.run("import argo-cd repository"), &["linked: it is a link"]);
}
