//! What an error tells a script's author.

use serde_json::json;
use vitals_core::Operation;
use vitals_interpreter::{Error, Rule};

use crate::{call, interpreter, script};

/// A `ReflectStatus(o)` with this body, which starts on line 2.
fn reflection(body: &str) -> Rule {
    Rule::Script(script(Operation::InterpretStatus, &format!("function ReflectStatus(o)\n{body}\nend")))
}

fn failure(body: &str) -> Error {
    interpreter().reflect(&reflection(body), &json!({"kind": "Widget"}), &mut call()).expect_err(body)
}

#[test]
fn an_error_names_the_customization_the_function_and_the_line() {
    assert_eq!(
        failure("local a = 1\nreturn o.status.ready").to_string(),
        "customization widgets: ReflectStatus, line 3: attempt to index field 'status' (a nil value)"
    );
}

#[test]
fn compiling_finds_syntax_errors_and_runs_nothing() {
    let compile = |source| interpreter().compile(&script(Operation::InterpretHealth, source));
    assert_eq!(compile("error('not run')"), Ok(()));
    for (source, message) in [
        ("\nx = = 1", "unexpected symbol near '='"),
        ("\nx = 'a\n'", "unfinished string"),
        ("\nif a != b then end", "unexpected character '!'"),
        ("\n--[[ open", "unfinished long string or comment"),
        ("\nend return function()", "<eof> expected near 'end'"),
    ] {
        let error = compile(source).unwrap_err();
        assert_eq!((error.line(), error.message()), (Some(2), message));
    }
}

#[test]
fn a_missing_function_is_blamed_on_no_line() {
    let rule = Rule::Script(script(Operation::InterpretHealth, "function interpretHealth() return true end"));
    assert_eq!(
        interpreter().health(&rule, &json!({}), &mut call()).unwrap_err().to_string(),
        "customization widgets: InterpretHealth: the script defines no function InterpretHealth"
    );
}

#[test]
fn a_scripts_own_message_is_short_and_on_one_line() {
    let error = failure(r"error(('a\n\27[2J'):rep(10000))");
    assert!(error.message().starts_with(r"a\n\u{1b}[2Ja") && error.message().len() <= 800, "{error}");
}

#[test]
fn what_a_failing_script_printed_is_kept_once() {
    let mut call = call();
    interpreter().reflect(&reflection("print('a', 1, nil) return nil"), &json!({}), &mut call).unwrap_err();
    assert_eq!(call.printed, ["a\t1\tnil"]);
}
