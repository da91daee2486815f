//! `vitals import`.

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};
use vitals_core::Kind;
use vitals_interpreter::{Policy, Registry};

use crate::desk::{Desk, Ran};

const CONFIG_MAP: &str = "apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm}
data:
  url: https://argo.example.com
  resource.customizations: |
    a.io/Old: {health.lua: return 'old', health.lua.useOpenLibs: true}
    a.io/Both: {health.lua: return 'lost', health.lua.useOpenLibs: true}
    '*.b.io/*': {health.lua: return 'wild'}
    '*Bucket': {health.lua: return 'bucket'}
    a.io/Acts: {actions: none}
  resource.customizations.health.a.io_Both: return 'new'
  resource.customizations.health.Service: return 'core'
  resource.customizations.health.x.b.io_Exact: return 'exact'
  resource.customizations.useOpenLibs.x.b.io_Exact: 'true'
  resource.customizations.health.all: return 'all'
  resource.customizations.health.a_b_C: return 1
  resource.customizations.health.a.io_Broken: return (
  resource.customizations.actions.a.io_Old: none
";

const KUSTOMIZATIONS: &str = "kind: List
items:
- kind: Kustomization
  spec:
    healthCheckExprs:
    - {apiVersion: a.io/v1, current: status.group}
    - {apiVersion: a.io/v2, kind: Named, inProgress: status.a, failed: status.b, current: status.named}
- kind: HelmRelease
  spec:
    healthCheckExprs:
    - {apiVersion: a.io/v9, current: status.group}
    - {apiVersion: a.io/v1, kind: Named, current: status.rival}
    - {apiVersion: v1, kind: ConfigMap, current: has(data.key)}
    - {apiVersion: b.io/v1, kind: Slip, faild: 'true', current: 'true'}
    - {apiVersion: b.io/v1, kind: Broken, current: '('}
";

/// The imported rule that is in force for each `APIVERSION KIND`; null for none.
pub(crate) fn in_force<const N: usize>(ran: &Ran, kinds: [&str; N]) -> [Value; N] {
    let objects = ran.json()["items"].as_array().unwrap().clone();
    let registry =
        Registry::default().with_policies(objects.iter().map(|object| Policy::parse(object).unwrap().into()));
    kinds.map(|kind| {
        let (api_version, kind) = kind.split_once(' ').unwrap();
        let check = registry.coverage(&Kind::new(api_version, kind)).and_then(|coverage| coverage.check);
        let object =
            check.and_then(|check| objects.iter().find(|object| object["metadata"]["name"] == check.origin.name));
        object.map(|object| object["spec"]["health"].clone()).unwrap_or_default()
    })
}

pub(crate) fn lua(word: &str, open: bool) -> Value {
    json!({"argoCD": {"lua": format!("return '{word}'"), "useOpenLibs": open}})
}

#[track_caller]
pub(crate) fn assert_skips(ran: &Ran, expected: &[&str]) {
    let lines: Vec<_> = ran.stderr.lines().collect();
    assert!(lines.len() == expected.len() && expected.iter().all(|text| ran.stderr.contains(text)), "{lines:#?}");
}

/// A desk on which each folder's script returns the folder's path.
fn folders(paths: &[&str]) -> Desk {
    let with = |desk: Desk, path: &&str| {
        desk.with(&format!("resource_customizations/{path}/health.lua"), format!("return '{path}'"))
    };
    paths.iter().fold(Desk::new(), with)
}

#[test]
fn both_key_styles_of_the_config_map_keep_their_precedence() {
    let ran = Desk::new().pipe(CONFIG_MAP, "import argo-cd - -o json");
    let kinds = ["a.io/v1 Old", "a.io/v2 Both", "v1 Service", "x.b.io/v1 Exact", "x.b.io/v1 Other", "c.io/v1 Other"];
    let expected = [
        lua("old", true),
        lua("new", true),
        lua("core", false),
        lua("exact", true),
        lua("wild", false),
        lua("all", false),
    ];
    assert_eq!(in_force(&ran, kinds), expected);
    assert_eq!(in_force(&ran, ["v1 Pod", "c.io/v1 BigBucket"]), [Value::Null, lua("bucket", false)]);
    let skipped = [
        "a.io/Both: <stdin>:12: resource.customizations.health.a.io_Both replaces it",
        "a.io/Acts: it has no health script",
        "<stdin>:17: resource.customizations.health.a_b_C: it must end in GROUP_KIND",
        "a.io_Broken: policy argo-cd-cm.broken.a.io: health.argoCD.lua, line 1",
        "actions.a.io_Old: it is no health check",
    ];
    assert_skips(&ran, &skipped);
}

#[test]
fn among_folders_an_exact_one_wins_and_then_the_first_wildcard() {
    let desk = folders(&["_.a.io/_", "x.a.io/_", "x.a.io/Exact", "_.b.io/Big_", "x.b.io/_", "Service"]);
    let desk = desk.with("resource_customizations/x.a.io/Any/health.lua", "\n");
    let ran = desk.with("resource_customizations/c.io/Acts/actions/x.lua", "").run("import argo-cd . -o json");
    let kinds = ["x.a.io/v1 Any", "x.a.io/v1 Exact", "x.b.io/v1 BigOne", "x.b.io/v1 Small", "v1 Service"];
    assert_eq!(
        in_force(&ran, kinds),
        ["_.a.io/_", "x.a.io/Exact", "_.b.io/Big_", "x.b.io/_", "Service"].map(|path| lua(path, true))
    );
    assert_skips(
        &ran,
        &[
            "x.a.io/_/health.lua: Argo CD never runs it: *.a.io/* comes first",
            "Acts: it has no health.lua",
            "Any/health.lua: it is empty",
        ],
    );
}

#[test]
fn one_groups_folder_or_one_kinds_imports_alone() {
    let desk = folders(&["apps/Widget", "apps/Gadget", "b.io/Widget"]).with("c.io/Widget/health.lua", "return 'c'");
    let of = |path: &str| {
        let kinds = ["apps/v1 Widget", "apps/v1 Gadget", "b.io/v1 Widget", "c.io/v1 Widget", "v1 Widget"];
        in_force(&desk.run(&format!("import argo-cd {path} -o json")), kinds).map(|rule| u8::from(!rule.is_null()))
    };
    assert_eq!(of("resource_customizations/apps"), [1, 1, 0, 0, 0]);
    assert_eq!(of("resource_customizations/apps/Widget/"), [1, 0, 0, 0, 0]);
    assert_eq!([of("c.io"), of("c.io/Widget")], [[0, 0, 0, 1, 0]; 2]);
}

#[test]
fn a_script_saved_on_windows_imports_as_a_clean_one() {
    let import =
        |script: &str| Desk::new().with("a.io/A/health.lua", script).run("import argo-cd .").success().to_owned();
    assert_eq!(import("\u{feff}-- why\r\nreturn {}\r\n"), import("-- why\nreturn {}\n"));
}

#[test]
fn names_are_valid_and_distinct_whatever_the_keys() {
    let ran = folders(&["a.io/Widget", "a.io/WIDGET", "_.a.io/_", "any.a.io/Any", "a.io/Big_"])
        .run("import argo-cd . -o json");
    let names: Vec<_> =
        ran.json()["items"].as_array().unwrap().iter().map(|item| item["metadata"]["name"].clone()).collect();
    let expected = ["any.any.a.io", "big-any.a.io", "widget.a.io", "widget.a.io-3", "any.any.a.io-4"];
    assert_eq!(names, expected.map(|name| json!(format!("argo-cd-folder.{name}"))));
}

#[test]
fn fluxs_named_kind_wins_over_its_group_and_a_rival_is_named() {
    let ran = Desk::new().pipe(KUSTOMIZATIONS, "import flux - -o json");
    let expected = [
        json!({"cel": {"current": "status.group"}}),
        json!({"cel": {"inProgress": "status.a", "failed": "status.b", "current": "status.named"}}),
        json!({"cel": {"current": "has(data.key)"}}),
    ];
    assert_eq!(in_force(&ran, ["a.io/v3 Other", "a.io/v1 Named", "v1 ConfigMap"]), expected);
    let rival = "<stdin>:10: healthCheckExprs[1]: <stdin>:5: healthCheckExprs[1] has other expressions";
    assert_skips(&ran, &[rival, "did you mean failed?", "[4]: policy flux.broken.b.io: health.cel.current"]);
}

#[test]
fn a_bare_list_imports_with_or_without_its_key_and_lints_clean() {
    let (desk, list) = (Desk::new(), "- {apiVersion: a.io/v1, kind: A, current: \"status.phase == 'Up'\"}\n");
    let bare = desk.pipe(list, "import flux -");
    assert_eq!(bare.success(), desk.pipe(&format!("healthCheckExprs:\n{list}"), "import flux -").success());
    assert_eq!(desk.pipe(bare.success(), "lint -f -").success(), "");
}

#[test]
fn input_with_no_rule_is_an_error() {
    Desk::new().pipe(KUSTOMIZATIONS, "import argo-cd -").refused("found no health rule to import in <stdin>");
    Desk::new().pipe(CONFIG_MAP, "import flux -").refused("give healthCheckExprs");
    Desk::new().run("import flux absent").refused("cannot read absent");
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_input_gives_policies_that_compile_or_an_error(
        (tool, sample) in select(&[("argo-cd", CONFIG_MAP), ("flux", KUSTOMIZATIONS)][..]),
        edits in prop::collection::vec(
            (any::<prop::sample::Index>(), 0..6_usize, select(&["", "*", "_", "/", ".", "?", "{a,", "[!a]", "é", "'", "[]", "{}", "1", "null", "\\0", ": ", "\n"][..])),
            1..4,
        ),
    ) {
        let mut text: Vec<char> = sample.chars().collect();
        for (at, length, piece) in edits {
            let at = at.index(text.len());
            text.splice(at..text.len().min(at + length), piece.chars());
        }
        let ran = Desk::new().pipe(&String::from_iter(text), &format!("import {tool} - -o json"));
        if ran.code == Some(0) {
            for object in ran.json()["items"].as_array().unwrap() {
                prop_assert!(Policy::parse(object).unwrap().check().is_some());
            }
        } else {
            prop_assert!(ran.code == Some(1) && ran.stdout.is_empty() && ran.stderr.contains("error: "), "{ran:#?}");
        }
    }
}
