//! Nothing that one call does reaches another, or the machine.

use std::thread;

use serde_json::json;
use vitals_lua::check_syntax;

use crate::{assert_values, call, run, run_in, sandbox, surroundings};

#[test]
fn a_script_sees_nothing_of_an_earlier_ones_globals_or_libraries() {
    let vandal = "leaked, tostring = 1, nil
        string.upper, string.added, table.concat, math.pi, os.time = nil, 1, nil, 3, nil";
    let thorough = "_G.type, require('kube').resourceAdd, package.loaded.string.len = nil, nil, nil
        package.preload.kube, package.loaded.added = nil, 1";
    let victim = "tostring(leaked), ('a'):upper(), ('a').added == nil, table.concat{'b'}, math.pi > 3, os.time() > 0";
    let expected = json!(["nil", "A", true, "b", true, true]);
    let sandbox = sandbox();
    let run = |body: &str| run_in(&sandbox, body).unwrap();
    for damage in [vandal, thorough] {
        run(&format!("{damage} return {{}}"));
        assert_eq!(run(&format!("return {{{victim}}}")), expected);
        assert_eq!(
            run("return {type(package.loaded.added), require('kube').resourceAdd('1'), ('ab'):len()}"),
            json!(["nil", "1", 2])
        );
    }
}

#[test]
fn a_script_that_lacks_its_function_does_not_run_anothers() {
    let sandbox = sandbox();
    let health = |source| call(&sandbox, source, &json!({}), &mut surroundings(), |result| result.boolean());
    assert_eq!(health("function ReflectStatus() return true end"), Ok(true));
    assert_eq!(health("local x = 1").unwrap_err().message, "the script defines no function ReflectStatus");
}

#[test]
fn a_script_keeps_nothing_between_its_own_calls() {
    let source = "local calls = 0 total = (total or 0) + 1
        function ReflectStatus() calls = calls + 1 return {calls, total} end";
    let sandbox = sandbox();
    for _ in 0..3 {
        assert_eq!(call(&sandbox, source, &json!({}), &mut surroundings(), |result| result.table()), Ok(json!([1, 1])));
    }
}

#[test]
fn a_script_may_extend_its_own_libraries() {
    let body = "function string.twice(s) return s .. s end
        package.preload.mine = function() return {7} end
        return {('a'):twice(), require('mine')[1], require('string') == string, _G.ReflectStatus == ReflectStatus}";
    assert_eq!(run(body), json!(["aa", 7, true, true]));
}

#[test]
fn random_numbers_and_table_names_are_the_same_on_every_thread_and_call() {
    let body = "local t = {math.random(), math.random(6), tostring({})} math.randomseed(5) return t";
    let sandbox = sandbox();
    let once = || run_in(&sandbox, body).unwrap();
    let first = once();
    thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| (0..20).for_each(|_| assert_eq!(once(), first)));
        }
    });
}

#[test]
fn random_numbers_cover_their_range_and_no_more() {
    let body = "local seen = {} for _ = 1, 200 do seen['n' .. math.random(-1, 1)] = true end return seen";
    assert_eq!(run(body), json!({"n-1": true, "n0": true, "n1": true}));
}

#[test]
fn files_processes_and_the_environment_are_out_of_reach() {
    assert_values(&[("io, debug, coroutine, os.execute, os.getenv, os.exit, _G.io", "nil|nil|nil|nil|nil|nil|nil")]);
    let bytecode = "\x1bLuaR\0";
    assert_eq!(check_syntax(bytecode).unwrap_err().message, r"unexpected character '\u{1b}'");
}

#[test]
fn more_scripts_than_the_cache_holds_each_give_their_own_result() {
    let sandbox = sandbox();
    for n in (0..300).chain(0..3) {
        assert_eq!(run_in(&sandbox, &format!("return {{{n}}}")), Ok(json!([n])));
    }
}
