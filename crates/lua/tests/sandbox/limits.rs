//! A script that would run away is stopped, with an error that names the limit.

use std::time::Duration;

use serde_json::json;
use vitals_lua::{Limits, Sandbox};

use crate::{call, failure, patient, reflect_within, run, run_in, surroundings, traces_of};

fn hurried() -> Limits {
    Limits { time: Duration::from_millis(50), ..patient() }
}

#[track_caller]
fn assert_stopped(limits: Limits, bodies: &[&str], message: &str) {
    for body in bodies {
        let error = reflect_within(limits, body, &json!({})).expect_err(body);
        assert_eq!((error.line, &*error.message), (Some(2), message), "{body}");
    }
}

#[test]
fn an_endless_loop_ends_wherever_it_is() {
    let bodies = [
        "while true do end",
        "::again:: goto again",
        "local function f() return f() end f()",
        "while true do pcall(function() while true do end end) end",
        "while true do xpcall(error, function() while true do end end) end",
        "xpcall(function() while true do end end, function() while true do end end) return {}",
        "table.sort({1, 2}, function() while true do end end)",
        "('a'):gsub('a', function() while true do end end)",
    ];
    assert_stopped(hurried(), &bodies, "the script ran past its time limit of 50ms");
}

#[test]
fn the_time_limit_covers_the_top_level() {
    let sandbox = Sandbox::new(hurried());
    let error =
        call(&sandbox, "while true do end", &json!({}), &mut surroundings(), |result| result.boolean()).unwrap_err();
    assert_eq!(error.message, "the script ran past its time limit of 50ms");
}

#[test]
fn a_pattern_that_backtracks_for_hours_ends() {
    let bodies = [
        "('a'):rep(5000):find('.-.-.-.-.-b')",
        "pcall(string.match, ('a'):rep(5000), 'a*a*a*a*a*b') return {}",
        "for _ in ('a'):rep(60):gmatch(('a?'):rep(60) .. 'b') do end",
        "('('):rep(1e6):gsub('%b()', '')",
    ];
    assert_stopped(hurried(), &bodies, "the script ran past its time limit of 50ms");
}

#[test]
fn memory_is_bounded_however_it_is_taken() {
    let bodies = [
        "local s = 'x' while true do s = s .. s end",
        "local t = {} while true do t[#t + 1] = {} end",
        "local t = {} while true do pcall(function() t[#t + 1] = ('x'):rep(1e4) .. #t end) end",
        "pcall(string.rep, 'x', 1e12) return {}",
        "local s, t = ('x'):rep(1e5), {} for i = 1, 1000 do t[i] = s end return {table.concat(t)}",
        "local s = ('x'):rep(1e5) s:gsub('.', s)",
        "('%999999d%999999d%999999d'):format(1, 2, 3)",
    ];
    assert_stopped(
        Limits { memory: 1 << 20, ..patient() },
        &bodies,
        "the script needs more than its memory limit of 1 MiB",
    );
}

#[test]
fn garbage_does_not_count_against_the_memory_limit() {
    let body = "for i = 1, 200 do local s = ('x'):rep(1e5) .. i end return {true}";
    assert_eq!(reflect_within(Limits { memory: 1 << 20, ..patient() }, body, &json!({})), Ok(json!([true])));
}

#[test]
fn recursion_is_bounded_and_karmadas_depth_works() {
    let count = "local function count(n) if n == 0 then return 0 end return 1 + count(n - 1) end";
    assert_eq!(run(&format!("{count} return {{count(250), (pcall(count, 1e6))}}")), json!([250, false]));
    let endless = [&format!("{count} count(-1)"), "local function f() table.sort({1, 2}, f) end f()"];
    assert_stopped(patient(), &endless, "stack overflow: calls are nested more than 256 deep");
    let nested = ["local function f() return (('a'):gsub('a', f)) end f()"];
    assert_stopped(patient(), &nested, "stack overflow: gsub is nested more than 16 deep");
}

#[test]
fn a_results_depth_is_bounded_whatever_the_setting() {
    let nested = |depth: usize| format!("local t = 1 for _ = 1, {depth} do t = {{a = t}} end return t");
    assert!(run(&nested(100)).is_object());
    assert_stopped(patient(), &[&nested(101)], "the result is nested deeper than its limit of 100 tables");
    let unlimited = Limits { result_depth: usize::MAX, ..patient() };
    assert_stopped(unlimited, &[&nested(10_000)], "the result is nested deeper than its limit of 256 tables");
}

#[test]
fn a_results_size_counts_what_is_shared_each_time() {
    let bodies = [
        "return {('x'):rep(1e5)}",
        "return {[('x'):rep(1e5)] = 1}",
        "local t = {} for i = 1, 1e4 do t[i] = true end return t",
        "local s, t = ('x'):rep(1000), {} for i = 1, 100 do t[i] = s end return t",
        "local t = {1} for _ = 1, 60 do t = {t, t} end return t",
        "local t = {} for _ = 1, 60 do t = {a = t, b = t} end return t",
    ];
    let limits = Limits { result_size: 16 << 10, ..patient() };
    assert_stopped(limits, &bodies, "the result is larger than its size limit of 16 KiB");
}

#[test]
fn a_result_that_is_small_as_text_must_still_fit_in_memory() {
    let body = "local t = {a = 1} for _ = 1, 12 do t = {a = t, b = t} end return t";
    assert_stopped(
        Limits { memory: 1 << 20, ..patient() },
        &[body],
        "the result needs more than the memory limit of 1 MiB",
    );
}

#[test]
fn a_broken_limit_leaves_the_sandbox_usable() {
    let sandbox = Sandbox::new(Limits { memory: 8 << 20, ..patient() });
    let run = |body| run_in(&sandbox, body);
    run("kept = 'x' while true do kept = kept .. kept end").unwrap_err();
    assert_eq!(run("return {#('x'):rep(6e6), (pcall(error))}"), Ok(json!([6_000_000, false])));
}

#[test]
fn a_script_that_is_too_much_to_compile_is_refused() {
    assert_eq!(failure(&" ".repeat(600_000)).message, "the script is longer than 512 KiB");
    assert!(failure(&format!("x = a{}", " or a".repeat(10_001))).message.contains("more than 10000 of and, or"));
    assert!(failure(&format!("x = {}", "(".repeat(5000))).message.contains("limit is 200"));
    assert_eq!(run(&format!("return {{{}1{}}}", "(".repeat(180), ")".repeat(180))), json!([1]));
}

#[test]
fn printing_is_cut_short_without_failing_the_call() {
    let mut printed = traces_of("for _ = 1, 1000 do print(('x'):rep(1000)) end return {}").printed;
    assert_eq!(printed.pop().unwrap(), "(nothing is printed after the first 64 KiB)");
    assert!((60_000..=65_536).contains(&printed.concat().len()));
}
