//! Files are read as kubectl reads them, and what is printed reads back the same.

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::desk::{Desk, Ran, WIDGET, customization, indented, rule};

const REFLECT: &str = "interpret --operation InterpretStatus --observed-file object -o";

/// With no script, reflecting gives the status as it was read.
fn reflect(object: impl AsRef<[u8]>) -> Ran {
    Desk::new().with("object", object).run(&format!("{REFLECT} json"))
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_way_to_save_an_object_reads_the_same() {
    let yaml = format!("{WIDGET}status:\n  note: |\n    é😀\n    two\n");
    let json = r#"{"apiVersion":"example.com/v1","kind":"Widget","status":{"note":"\u00e9\ud83d\ude00\ntwo\n"}}"#;
    let files: [Vec<u8>; 10] = [
        yaml.replace('\n', "\r\n").into(),
        format!("\u{feff}{yaml}").into(),
        utf16(&yaml.replace('\n', "\r\n"), u16::to_le_bytes),
        utf16(&yaml, u16::to_be_bytes),
        format!("# about\n---\n--- # nothing\n\u{feff}{yaml}...\n---\n").into(),
        format!("apiVersion: v1\nkind: List\nitems:\n-\n{}", indented(&yaml, 2)).into(),
        json.into(),
        json.replace(',', ",\n\t").into(),
        format!("{{}}\n{json}{{}}").into(),
        br#"{"apiVersion":"example.com/v1","kind":"WidgetList","items":[{"status":{"note":"\u00e9\ud83d\ude00\ntwo\n"}}]}"#.into(),
    ];
    for file in files {
        assert_eq!(reflect(&file).json(), json!({"status": {"note": "é😀\ntwo\n"}}));
    }
}

#[test]
fn scalars_keys_and_merges_mean_what_they_mean_to_kubectl() {
    let status = "status:
  scalars: [no, 'no', 010, 1.0, 1:30, 2001-01-01, !!str 1, !!binary aGk=]
  y: key
  twice: 1
  twice: 2
  base: &base {a: 1, b: 1}
  merged: {a: 0, <<: [*base, {a: 9, c: 3}], b: 2}";
    let expected = json!({
        "scalars": [false, "no", 8, 1, "1:30", "2001-01-01", "1", "hi"],
        "true": "key",
        "twice": 2,
        "base": {"a": 1, "b": 1},
        "merged": {"a": 1, "b": 2, "c": 3},
    });
    assert_eq!(reflect(format!("{WIDGET}{status}")).json()["status"], expected);
}

#[test]
fn bytes_that_are_not_utf8_are_replaced_with_a_warning_and_damaged_utf16_is_refused() {
    let ran = reflect([WIDGET.as_bytes(), b"status: {note: caf\xe9}"].concat());
    assert_eq!(ran.json()["status"]["note"], "caf\u{fffd}");
    assert!(ran.stderr.contains("object is not valid UTF-8"), "{ran:#?}");
    let lone_surrogate = [utf16(WIDGET, u16::to_le_bytes), vec![0x00, 0xdc]].concat();
    reflect(lone_surrogate).refused("cannot read object: it starts as UTF-16 but is cut short or damaged");
}

#[test]
fn a_bad_file_is_refused_with_its_name_and_line() {
    reflect(format!("{WIDGET}status: {{a: [}}")).refused("object:4: not valid YAML or JSON");
    reflect(format!("{WIDGET}status: {{a: .inf}}")).refused("object:4: JSON has no number .inf");
    reflect(format!("{WIDGET}status: &self {{a: *self}}")).refused("object:4: an alias is used inside its own anchor");
    reflect(&utf16(WIDGET, u16::to_le_bytes)[2..]).refused("cannot read object: it is not text in UTF-8");
    reflect("").refused("object holds no object with an apiVersion and a kind");
    Desk::new().run("lint -f absent.yaml").refused("cannot read absent.yaml: No such file");
}

#[test]
fn a_file_past_a_limit_is_refused_by_name() {
    reflect(vec![b' '; (16 << 20) + 1]).refused("cannot read object: it is larger than the limit of 16 MiB");
    let too_deep = "object:1: values nest deeper than the limit of 200 levels";
    reflect("[".repeat(100_000)).refused(too_deep);
    reflect("- ".repeat(201)).refused(too_deep);
    reflect(format!("{}1{}", r#"{"a":"#.repeat(5000), "}".repeat(5000))).refused(too_deep);

    let chain = |link: fn(usize) -> String| format!("a0: &a0 x\n{}", (0..300).map(link).collect::<String>());
    reflect(chain(|n| format!("a{0}: &a{0} [*a{n}]\n", n + 1))).refused("nest deeper than the limit of 200 levels");
    reflect(chain(|n| format!("a{0}: &a{0} [*a{n}, *a{n}]\n", n + 1))).refused("pass the limit of 64 MiB");
}

#[test]
fn customizations_are_found_among_other_kinds_in_folders_and_on_stdin() {
    let never = customization("never", &rule("healthInterpretation", "function InterpretHealth() return false end"));
    let bundle = format!("apiVersion: v1\nkind: Namespace\n---\n{never}---\n{WIDGET}");
    let desk = Desk::new().with("all/deep/bundle.yml", &bundle).with("all/notes.txt", "[");
    let judge = "interpret --operation InterpretHealth --observed-file all/deep/bundle.yml -o json";
    assert_eq!(desk.run(&format!("{judge} -R -f all")).json(), json!({"healthy": false}));
    assert_eq!(desk.pipe(&bundle, &format!("{judge} -f -")).json(), json!({"healthy": false}));
    desk.run(&format!("{judge} -f all")).refused("no ResourceInterpreterCustomization in all; add -R");
    desk.pipe(&bundle, "lint -f - --crd -").refused("only one argument can be -");
}

fn awkward_value() -> impl Strategy<Value = Value> {
    let pieces = [
        "a",
        "1",
        "no",
        " ",
        "  ",
        "\n",
        "\t",
        ":",
        "#",
        "-",
        "'",
        "\"",
        "\\",
        "<<",
        "~",
        ".",
        "é",
        "😀",
        "\u{1b}",
        "\u{7f}",
        "\u{85}",
        "\u{2028}",
        "\u{202e}",
        "\u{feff}",
        "?",
        "a line that is long enough that two of them could be wrapped",
    ];
    let text = prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..8).prop_map(|pieces| pieces.concat());
    let leaf = prop_oneof![
        8 => text.clone().prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => prop::sample::select(vec![json!(null), json!(true), json!(1e-7), json!(1_234_567.5), json!(1e300)]),
    ];
    leaf.prop_recursive(3, 20, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::Array),
            prop::collection::btree_map(text.clone(), inner, 0..4).prop_map(|fields| json!(fields)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
    #[test]
    fn printed_yaml_is_inert_and_reads_back_unchanged(values in prop::collection::vec(awkward_value(), 50)) {
        let object = json!({"apiVersion": "example.com/v1", "kind": "Widget", "status": {"values": values}});
        let printed = Desk::new().with("object", object.to_string()).run(&format!("{REFLECT} yaml"));
        prop_assert!(!printed.success().contains(|c: char| c.is_control() && c != '\n'));
        prop_assert!(!printed.success().contains(['\u{2028}', '\u{202e}']), "a mark is raw");
        prop_assert_eq!(&reflect(format!("{WIDGET}{}", printed.stdout)).json()["status"], &object["status"]);
    }
}
