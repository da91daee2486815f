//! What an error tells a script's author.

use serde_json::json;
use vitals_core::Operation;
use vitals_interpreter::Rule;

use crate::{call, failure, interpreter, reflection, script};

#[test]
fn an_error_names_the_customization_the_function_and_the_line() {
    assert_eq!(
        failure("local a = 1\nreturn o.status.ready").to_string(),
        "customization widgets: ReflectStatus, line 3: attempt to index field 'status' (a nil value)"
    );
}

#[test]
fn every_sort_of_error_has_its_line() {
    for (statement, message) in [
        ("return {'a' .. o.missing}", "attempt to concatenate o.missing, which is a nil value"),
        ("return {o.missing % 2}", "attempt to perform arithmetic on a nil value"),
        ("for _ in pairs(o.missing) do end", "bad argument #1 to 'pairs' (table expected, got nil)"),
        ("o[o.missing] = 1", "table index is nil"),
        ("return string.upper({})", "bad argument #1 to 'upper' (string expected, got table)"),
        ("return table.concat({{}})", "invalid value (table) at index 1 in table for 'concat'"),
        ("table.sort({1, 'a'})", "attempt to compare string with number"),
        ("require('socket')", "module 'socket' not found; the only module is 'kube'"),
        ("error('plain', 0)", "plain"),
        ("error({})", "the script raised a table value as an error"),
        ("return 'text'", "must return a table, but returned a string"),
        ("return {a = {1, type}}", "result.a[2] is a function, which JSON cannot hold"),
    ] {
        let error = failure(&format!("local text = [[\n]] -- two lines\r\nif o then\n{statement}\nend\nreturn {{}}"));
        assert_eq!((error.line(), error.message()), (Some(5), message));
    }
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
