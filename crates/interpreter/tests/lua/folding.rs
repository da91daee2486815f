//! A script cannot tell an object with folded parts from the whole one.

use vitals_interpreter::Folding;

use super::*;

fn objects() -> [Value; 4] {
    let metadata = json!({"name": "w", "managedFields": [{"manager": "karmada", "fieldsV1": {"f:size": {}}}]});
    let spec = json!({"size": 9_007_199_254_740_993_i64, "ports": [80, null, 443], "empty": {}, "name": "a\"b"});
    [spec, json!([1, 2]), json!({}), json!("text")]
        .map(|spec| json!({"kind": "Widget", "metadata": metadata, "spec": spec, "status": {"ready": 1}}))
}

#[test]
fn whatever_a_script_reads_or_returns_it_gets_the_same() {
    let everything = Folding::under(&[], None);
    for object in objects() {
        let folded = Value::from(everything.parse(object.to_string().as_bytes()).unwrap());
        assert_ne!(folded, object);
        for body in [
            "return o",
            "return {o.spec, o.metadata}",
            "o.extra = #o.spec return o",
            "return {o.metadata.managedFields[1].manager, #o.metadata.managedFields, o.spec}",
            "if type(o.spec) == 'table' then o.spec[#o.spec > 0 and 1 or 'size'] = 3 end return o",
            "local function copy(t)
               if type(t) ~= 'table' then return t end
               local keys = {} for key, value in pairs(t) do keys[#keys + 1] = {key, copy(value)} end return keys
             end
             return copy(o)",
        ] {
            assert_eq!(reflect(body, &folded), reflect(body, &object), "{body} on {object}");
        }
    }
}

#[test]
fn a_part_that_does_not_parse_fails_the_script_that_reads_it() {
    let folded = Folding::under(&[], None).parse(br#"{"kind": "Widget", "spec": {"size": 1e999}}"#).unwrap().into();
    assert_eq!(reflect("return {o.kind}", &folded), json!(["Widget"]));
    for body in ["return {o.spec.size}", "return o"] {
        assert!(reflect_within(patient(), body, &folded).unwrap_err().to_string().contains("does not parse"));
    }
}

#[test]
fn nothing_is_folded_that_a_rule_other_than_a_script_reads() {
    use vitals_core::Kind;
    use vitals_interpreter::{Policy, Registry};

    let (kind, [object, ..]) = (Kind::new("apps/v1", "Deployment"), objects());
    let whole_parts = |rules: &[Rule], policy: Option<Value>| {
        let policy = policy.map(|spec| Policy::parse(&json!({"metadata": {"name": "all"}, "spec": spec})).unwrap());
        let coverage = Registry::default().with_policies(policy.map(Arc::new)).coverage(&kind);
        let parsed = Folding::under(rules, coverage.as_ref()).parse(object.to_string().as_bytes()).unwrap();
        ["spec", "metadata"].map(|part| parsed[part] == object[part])
    };
    let webhook =
        json!({"metadata": {"name": "hooks"}, "webhooks": [{"name": "hook", "clientConfig": {"url": "https://hook"}}]});
    let webhook = Rule::Webhook(vitals_interpreter::Webhook::parse_all(&webhook).unwrap().remove(0));
    let targets = json!([{"group": "*", "kind": "*"}]);
    assert_eq!(whole_parts(&[Rule::Default, reflection("return {}")], None), [false, false]);
    assert_eq!(whole_parts(&[Registry::default().rule(&kind, Operation::InterpretHealth)], None), [true, false]);
    assert_eq!(whole_parts(&[], Some(json!({"targets": targets}))), [true, false]);
    assert_eq!(whole_parts(&[], Some(json!({"targets": targets, "health": {"cel": {"current": "true"}}}))), [true; 2]);
    assert_eq!(whole_parts(&[webhook], None), [true; 2]);
}
