//! `vitals lint`.

use serde_json::Value;

use crate::desk::{Desk, WIDGET, customization, rule};

const HEALTH: &str = "healthInterpretation";
const AGGREGATION: &str = "statusAggregation";
const SUBRESOURCE: &str = "subresources: {status: {}}";

fn crd(version_fields: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {{kind: Widget}}
  versions:
  - name: v1
    {version_fields}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status:
            type: object
            properties:
              count: {{type: integer}}
              labels: {{type: object, additionalProperties: {{type: string}}}}
              parts: {{type: array, items: {{type: object, properties: {{name: {{type: string}}}}}}}}"
    )
}

/// Lints the file with `crd.yaml`, `plain-crd.yaml` (no subresource) and `w.yaml` at hand, and checks that the findings
/// are exactly those whose lines start as `expected` do.
#[track_caller]
fn assert_lint(file: &str, flags: &str, expected: &[&str]) {
    let desk = Desk::new().with("c.yaml", file).with("w.yaml", format!("{WIDGET}status: {{count: 2}}"));
    let desk = desk.with("crd.yaml", crd(SUBRESOURCE)).with("plain-crd.yaml", crd(""));
    let ran = desk.run(format!("lint -f c.yaml {flags}").trim_end());
    let found: Vec<_> = ran.stdout.lines().map(|line| line.strip_prefix("c.yaml:").unwrap()).collect();
    let is_expected = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.starts_with(b));
    assert!(is_expected && ran.stderr.is_empty(), "{found:#?}\n{}", ran.stderr);
    assert_eq!(ran.code, Some(i32::from(!expected.is_empty())));
}

#[track_caller]
fn assert_script(key: &str, lua: &str, flags: &str, expected: &[&str]) {
    assert_lint(&customization("widget", &rule(key, lua)), flags, expected);
}

#[test]
fn the_examples_are_clean() {
    assert_eq!(Desk::new().run("lint -f EXAMPLES --crd EXAMPLES --observed-file EXAMPLES").success(), "");
}

#[test]
fn a_missing_entry_function_is_reported_where_it_nearly_is() {
    let missing = "missing-function: the healthInterpretation script must define the global function `InterpretHealth`";
    assert_script(HEALTH, "local a\nfunction interpretHealth() end", "", &[&format!("10: {missing}, and defines")]);
    assert_script(HEALTH, "\nlocal function InterpretHealth() end", "", &[&format!("10: {missing}; remove `local`")]);
    assert_script(HEALTH, "return true", "", &[&format!("9: {missing}")]);
    assert_script(HEALTH, "InterpretHealth = function() end", "", &[]);
}

#[test]
fn globals_follow_lua_scoping() {
    let lua = "function InterpretHealth(o)
  do local inner = 1 end
  local own = own
  for i = 1, i do found = true end
  found = inner
  total = total + 1
  type = o.type
  return found and kube.resourceAdd()
end";
    let expected = [
        "11: undefined-global: `own`",
        "12: undefined-global: `i`",
        "12: leaked-global: `found`",
        "13: undefined-global: `inner`",
        "14: undefined-global: `total`",
        "14: leaked-global: `total`",
        "15: leaked-global: this replaces Lua's own `type`",
        "16: undefined-global: `kube` is an undefined global, so it reads as nil; add `local kube",
    ];
    assert_script(HEALTH, lua, "", &expected);
}

#[test]
fn sound_lua_gives_no_finding() {
    let lua = "kube = require('kube')
LIMIT = 3
local unpack = table.unpack or unpack
local Text = {}
function Text:rep(...) return self, arg, ... end
local function count(n) return n > 0 and count(n - 1) end
function InterpretHealth(o)
  local load, os = later, {exit = print}
  repeat local done = true until done
  for _, v in pairs(o) do if v then goto next end ::next:: end
  _, LIMIT = os.exit('string.gsub(x)'), {gsub = o.rep} -- io.open(y)
  return load(kube.resourceAdd(), Text:rep(), ('x'):upper(), math.huge, unpack(o), count(LIMIT))
end
function later() end";
    assert_script(HEALTH, lua, "", &[]);
}

#[test]
fn what_karmada_refuses_is_found_however_it_is_reached() {
    let lua = "local s, k = string, require 'kube'
function InterpretHealth(o)
  o.name:gsub('a', 'b')
  s['rep']('a', 2)
  setmetatable(o, {})
  os.getenv('HOME')
  io.open('file')
  require('json')
  k.resourceAd()
end";
    let expected = [
        "11: refused-function: Karmada v1.18 refuses `string.gsub`",
        "12: refused-function: Karmada v1.18 refuses `string.rep`",
        "13: refused-function: Karmada v1.18 refuses `setmetatable`",
        "14: refused-function: Karmada v1.18 has no `os.getenv`",
        "15: refused-function: Karmada v1.18 has no `io`",
        "16: refused-function: Karmada has no module `json`",
        "17: refused-function: Karmada v1.18 has no `kube.resourceAd`; did you mean resourceAdd?",
    ];
    assert_script(HEALTH, lua, "", &expected);
}

#[test]
fn lines_are_right_in_every_style_of_scalar() {
    let scripts = [
        "|+ # é\n\n    function InterpretHealth(o)\n      return 'é', oops\n    end\n\n  # after",
        ">-\n    function InterpretHealth(o)\n    local a = 'é'\n    return oops\n    end",
        "function\n    InterpretHealth(o)\n\n    return oops\n    end",
        "'function InterpretHealth(o)\n    local a = ''''\n\n    return oops,\n    ''''..'''' end'",
        "\"function InterpretHealth(o)\\n\\\n    \\ local a =\n    1\\n\n    return oops,\\x20\\t\n    \\\"\\u00e9\\\\n\\\"\\nend\\n\"",
    ];
    for script in scripts {
        let file = customization("widget", &format!("{HEALTH}:\n  luaScript: {script}"));
        assert_lint(&file, "", &["11: undefined-global: `oops`"]);
        assert_lint(&file.replace('\n', "\r\n"), "", &["11: undefined-global: `oops`"]);
    }
}

#[test]
fn lua_errors_are_placed_within_lines_that_yaml_folded_into_one() {
    let folded = |lua| customization("widget", &rule(HEALTH, lua).replacen('|', ">", 1));
    assert_lint(&folded("function InterpretHealth(o)\nlocal a = 1\nlocal = 2\nend"), "", &["11: syntax"]);
    let failing = folded("function InterpretHealth(o)\nlocal a = type\n(o)\nreturn o.spec.ready\nend");
    assert_lint(&failing, "--observed-file w.yaml", &["12: script-error"]);
}

#[test]
fn code_that_folding_joins_to_a_comment_is_reported() {
    let folded = |lua| customization("widget", &rule(HEALTH, lua).replacen('|', ">", 1));
    let lost = "-- how many\n-- at least\nlocal least = 2\n\nfunction InterpretHealth(o) end";
    assert_lint(&folded(lost), "", &["11: folded-comment: `local least = 2` never runs"]);
    let broken = "-- the entry\nfunction InterpretHealth(o)\n  return true\nend";
    assert_lint(&folded(broken), "", &["10: folded-comment: `function InterpretHealth(o)`", "12: syntax"]);
    let safe = "-- a comment\nthat was wrapped in two\n-- more\n\nfunction InterpretHealth(o)\n  -- indented\n  return true\nend";
    assert_lint(&folded(safe), "", &[]);
}

#[test]
fn misspelt_keys_get_the_right_spelling() {
    let rules = "healthInterpretaton: {}\naggregateStatus: {}\nretention:\n  luascript: x";
    let expected = [
        "7: unknown-key: spec.customizations has no key `healthInterpretaton`; did you mean healthInterpretation?",
        "8: unknown-key: spec.customizations has no key `aggregateStatus`; did you mean statusAggregation?",
        "10: unknown-key: spec.customizations.retention has no key `luascript`; did you mean luaScript?",
    ];
    assert_lint(&customization("widget", rules), "", &expected);
    assert_lint(&customization("widget", "retention: text"), "", &["4: malformed"]);
}

#[test]
fn an_operation_takes_one_script_and_dependencies_take_many() {
    let health = rule(HEALTH, "function InterpretHealth() end");
    let rules = health.clone() + &rule("dependencyInterpretation", "function GetDependencies() end");
    let two = [customization("a", &rules), customization("b", &rules)].join("---\n");
    assert_lint(&two, "", &["20: duplicate-script: b and a (c.yaml:7) both have a healthInterpretation script"]);
    assert_lint(&two.replacen("Widget", "Gadget", 1), "", &[]);
    let twice = "10: duplicate-script: spec.customizations.healthInterpretation is also on line 7";
    assert_lint(&customization("a", &health.repeat(2)), "", &[twice]);
}

#[test]
fn a_kind_without_a_status_subresource_must_retain_its_status() {
    let aggregation = rule(AGGREGATION, "function AggregateStatus(o) o.status = {count = 1} return o end");
    let retaining = |body| {
        customization(
            "widget",
            &(aggregation.clone() + &rule("retention", &format!("function Retain(d, o) {body} end"))),
        )
    };
    let finding = ["9: no-status-subresource"];
    assert_lint(&customization("widget", &aggregation), "--crd crd.yaml", &[]);
    assert_lint(&customization("widget", &aggregation), "--crd plain-crd.yaml", &finding);
    assert_lint(&retaining("d.spec.was = o.status.count return d"), "--crd plain-crd.yaml", &finding);
    assert_lint(&retaining("if o.spec.a.b then d.status = o.status end return d"), "--crd plain-crd.yaml", &[]);
    assert_lint(&retaining("for k, v in pairs(o) do d[k] = d[k] or v end return d"), "--crd plain-crd.yaml", &[]);
}

#[test]
fn pruned_fields_are_found_in_branches_that_did_not_run_and_in_helpers_that_did() {
    let lua = "local function stamp(status) status.stamp = 1 end
function AggregateStatus(o, items)
  local status = {parts = {}, labels = {}, scratch = 1}
  if #items > 100 then
    status.crowded = {very = true}
    table.insert(status.parts, {name = 'a',
      size = 1})
  end
  status.labels[items[1].clusterName], status.labels.own, status.scratch = 'a', 'b', nil
  stamp(status)
  o.status = status
  return o
end";
    let expected = [
        "13: pruned-field: the CRD has no field status.crowded,",
        "15: pruned-field: the CRD has no field status.parts[].size,",
        "19: pruned-field: the CRD has no field status.stamp,",
    ];
    assert_script(AGGREGATION, lua, "--crd crd.yaml --allow no-items", &expected);
}

#[test]
fn an_aggregation_that_does_not_settle_is_found_with_an_object() {
    let setting = |value| format!("function AggregateStatus(o, items)\n  o.status.count = {value}\n  return o\nend");
    let finding = ["10: does-not-settle: status.count never settles"];
    let flags = "--observed-file w.yaml --allow no-items";
    assert_script(AGGREGATION, &setting("o.status.count + items[1].status.count"), flags, &finding);
    assert_script(AGGREGATION, &setting("os.time()"), "--observed-file w.yaml", &finding);
    assert_script(AGGREGATION, &setting("items[2].status.count"), flags, &[]);

    let generation = setting("o.metadata.generation");
    assert_script(AGGREGATION, &generation, "--observed-file w.yaml --crd crd.yaml", &[]);
    assert_script(
        AGGREGATION,
        &generation,
        "--observed-file w.yaml --crd plain-crd.yaml --allow no-status-subresource",
        &finding,
    );
}

#[test]
fn a_script_that_fails_on_the_object_is_reported_at_its_line() {
    let lua = "function InterpretHealth(o)\n  return o.spec.ready\nend";
    assert_script(HEALTH, lua, "--observed-file w.yaml", &["10: script-error: fails on the object at w.yaml:1"]);
}

#[test]
fn evidence_for_another_kind_or_version_does_not_pass_for_a_clean_result() {
    let file = customization("widget", &rule(HEALTH, "function InterpretHealth() return true end"));
    assert_lint(&file.replace("example.com/v1", "example.com/v2"), "--crd crd.yaml", &["5: unserved-version"]);
    let desk = Desk::new().with("c.yaml", file);
    desk.run("lint -f c.yaml --crd EXAMPLES")
        .refused("--crd holds no CustomResourceDefinition for example.com/v1 Widget");
    desk.run("lint -f c.yaml --observed-file EXAMPLES").refused("--observed-file holds no example.com/v1 Widget");
}

#[test]
fn deep_and_circular_scripts_do_not_crash_the_linter() {
    let returning = |value: String| format!("function InterpretHealth(o) return {value} end");
    let nested = |depth| returning(format!("{}1{}", "{(".repeat(depth), ")}".repeat(depth)));
    assert_script(HEALTH, &nested(40), "", &[]);
    assert_script(HEALTH, &nested(20_000), "", &["9: syntax: does not compile"]);
    assert_script(HEALTH, &returning("o + ".repeat(19_999) + "o"), "", &[]);
    assert_script(HEALTH, &returning("o + ".repeat(30_000) + "o"), "", &["9: syntax: the script has more operators"]);
    let circular = "function AggregateStatus(o) local s = o.status s.a, s.b, s.c = s, s, s return o end";
    assert_script(AGGREGATION, circular, "--crd crd.yaml --allow pruned-field", &[]);
}

#[test]
fn findings_come_as_json() {
    let ran = Desk::new().pipe(&customization("widget", "retain: {}"), "lint -f - -o json");
    let findings: Value = serde_json::from_str(&ran.stdout).unwrap();
    let fields = ["file", "line", "check", "customization"].map(|key| findings[0][key].to_string());
    assert_eq!(fields.join(" "), r#""<stdin>" 7 "unknown-key" "widget""#);
}

#[test]
fn an_aggregation_that_needs_items_is_found_with_no_evidence() {
    let counting = "function AggregateStatus(o, items)\n  o.status = {count = #items}\n  return o\nend";
    assert_script(AGGREGATION, counting, "", &["10: no-items: fails while the template is in no cluster"]);
    assert_script(AGGREGATION, &counting.replace("#items", "#(items or {})"), "", &[]);
    assert_script(AGGREGATION, &counting.replace("#items", "o.spec.deep.field"), "", &[]);
}

#[test]
fn a_status_that_the_schema_refuses_is_found_with_or_without_an_object() {
    let strict = crd(SUBRESOURCE).replace("          status:\n", "          status:\n            required: [count]\n");
    let lint = |body: &str, flags: &str| {
        let script = rule(AGGREGATION, &format!("function AggregateStatus(o, items)\n  {body}\n  return o\nend"));
        let desk = Desk::new().with("crd.yaml", &strict).with("w.yaml", format!("{WIDGET}status: {{count: 2}}"));
        desk.pipe(&customization("widget", &script), &format!("lint -f - --crd crd.yaml{flags}")).stdout
    };
    let refusal = "<stdin>:10: refused-status: the API server would refuse the whole status: status.count";
    for flags in ["", " --observed-file w.yaml"] {
        assert_eq!(lint("o.status = {labels = {a = 'b'}}", flags), format!("{refusal} is required\n"));
        assert!(lint("o.status = {count = 'two'}", flags).starts_with(refusal));
        assert_eq!(lint("o.status = items and items[1].status", flags), "");
    }
    assert_eq!(lint("o.status = {count = o.spec.replicas, labels = {a = 'b'}}", ""), "");
}
