//! What an error tells a script's author.

use crate::{failure, run};

#[test]
fn a_caught_error_names_no_line_of_the_sandboxs_own() {
    let caught = run("local _, message = pcall(function() return o.missing % 2 end) return {message}");
    assert_eq!(caught[0], "attempt to perform arithmetic on a nil value");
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
        assert_eq!((error.line, &*error.message), (Some(5), message));
    }
}
