//! Where Karmada's Lua is not Lua 5.2, scripts get Karmada's.

use serde_json::json;
use vitals_lua::names;

use crate::{assert_values, failure, reflect, run, traces_of};

const KEYS: &str = "local function keys(t)
    local list = {}
    for key in pairs(t) do list[#list + 1] = tostring(key) end
    return table.concat(list, ' ')
end";

#[test]
fn numbers_become_text_with_all_their_digits() {
    assert_values(&[
        ("6 / 2 .. '', 'n' .. 1e15, 2 ^ 53 .. '', 1 .. 2", "3|n1000000000000000|9007199254740992|12"),
        ("0.1 + 0.2 .. '', 1234567.5, 0.0001, 1e-5, 1e20", "0.30000000000000004|1.2345675e+06|0.0001|1e-05|1e+20"),
        ("1 / 0, -1 / 0, 0 / 0, math.huge", "+Inf|-Inf|NaN|1.7976931348623157e+308"),
        ("table.concat({1e15, 0.1 + 0.2}, ' '), string.len(1e15)", "1000000000000000 0.30000000000000004|16"),
    ]);
}

#[test]
fn tonumber_takes_an_exponent_only_after_a_point() {
    assert_values(&[
        ("tonumber('1e3'), tonumber('1.0e3'), tonumber(' 0x1F '), tonumber('010')", "nil|1000|31|10"),
        ("tonumber(nil), tonumber(''), tonumber('inf'), tonumber('z', 36)", "nil|nil|nil|35"),
    ]);
}

#[test]
fn operators_keep_their_precedence_and_remainders_are_exact() {
    assert_values(&[
        ("2 * 7 % 4 * 3, -3 % 5, 2 ^ 3 % 5, 17 % 10 % 4, 1 + 7 % 4 .. 'x'", "6|2|3|3|4x"),
        ("2 ^ 70 % 7, 5 % math.huge, '7' % '4', 7 % -3", "2|5|3|-2"),
        ("1 .. 2 == '12', nil or 1 .. 2, #'ab' .. -1", "true|12|2-1"),
    ]);
}

#[test]
fn pairs_gives_positions_and_then_keys_as_they_were_first_set() {
    let body = "local t = {}
        t.z, t[20] = 1, 1
        t.a = 1 t[0] = 1 t[3] = 1 t.m = 1
        t.z = nil t.b = 1 t.z = 2
        return {keys(t), keys{z = 1, 'x', ['y' .. 1] = 2, gone = nil, [true] = 3, [5] = 4, a = 5, z = 6}}";
    assert_eq!(run(&format!("{KEYS} {body}")), json!(["3 20 z a 0 m b", "1 5 z y1 true a"]));
}

#[test]
fn pairs_gives_the_keys_of_an_input_sorted_and_before_added_ones() {
    let object = json!({"m": 1, "z": 1, "B": 1, "a": 1});
    assert_eq!(reflect(&format!("{KEYS} o.b = 1 return {{keys(o)}}"), &object), json!(["B a m z b"]));
}

#[test]
fn keys_can_be_cleared_during_a_traversal() {
    let body = "local seen = 0
        for _, t in ipairs{o, {1, 2, a = 3}} do
            for key in pairs(t) do t[key], seen = nil, seen + 1 end
            assert(next(t) == nil)
        end
        return {seen}";
    assert_eq!(reflect(body, &json!({"a": 1, "b": [2]})), json!([5]));
}

#[test]
fn the_length_of_a_table_is_its_highest_position() {
    assert_values(&[("#{1, nil, 3}, #{1, 2, nil}, #{[5] = 1}, #{n = 1}, table.getn{nil, 2}", "3|2|5|0|2")]);
    assert_eq!(run("local t = {} t[9] = 1 t[4] = 1 local was = #t t[9] = nil return {was, #t}"), json!([9, 4]));
}

#[test]
fn the_table_library_works_on_input_that_was_not_read_yet() {
    let object = json!({"a": [3, 1, 2], "b": [1, 2], "c": [1, 2, 3], "d": ["x", "y"], "e": [7, 8]});
    let body = "table.sort(o.a) table.insert(o.b, 1, 0) table.insert(o.b, 3) table.remove(o.c, 1)
        return {o.a, o.b, o.c, table.concat(o.d, '-'), unpack(o.e)}";
    assert_eq!(reflect(body, &object), json!([[1, 2, 3], [0, 1, 2, 3], [2, 3], "x-y", 7, 8]));
}

#[test]
fn sorting_keeps_ties_in_order() {
    let body = "local t = {}
        for i = 1, 100 do t[i] = i end
        table.sort(t, function(a, b) return a % 7 < b % 7 end)
        return t";
    let mut expected: Vec<_> = (1..=100).collect();
    expected.sort_by_key(|n| n % 7);
    assert_eq!(run(body), json!(expected));
}

#[test]
fn the_syntax_and_names_of_lua_5_1_work_and_so_does_goto() {
    assert_values(&[
        (r#""a\.b\x41\065", [==[]]]==], 0x1F, .5, 1e2 --[[ ) ]]"#, "a.bx41A|]]|31|0.5|100"),
        ("math.pow(2, 3), math.mod(-7, 3), table.maxn{1}, math.log10(100), _VERSION", "8|2|1|2|Lua 5.1"),
        ("(function(...) return arg.n, arg[2] end)(4, 5)", "2|5"),
        ("(function() for i = 1, 2 do if i == 1 then goto skip end do return i end ::skip:: end end)()", "2"),
    ]);
}

#[test]
fn a_statement_that_starts_with_a_parenthesis_stays_apart_from_the_one_before() {
    assert_eq!(
        run("local t = {}\n(table.insert)(t, 7 % 4)\nlocal s = 'a' .. 1\n(table.insert)(t, s) return t"),
        json!([3, "a1"])
    );
}

#[test]
fn pcall_and_xpcall_catch_a_scripts_errors() {
    assert_values(&[
        ("pcall(function() error('no') end)", "false|<string>:2: no"),
        ("select(2, pcall(error, {code = 7})).code, pcall(math.max, 1, 2)", "7|true|2"),
        ("xpcall(function() error('no', 0) end, string.upper)", "false|NO"),
        ("type(select(2, pcall(string.len)))", "string"),
    ]);
}

#[test]
fn the_clock_is_the_calls_and_reading_it_is_noted() {
    assert_values(&[
        ("os.time(), os.date('!%Y-%m-%dT%H:%M:%SZ'), os.date('*t').wday", "1700000000|2023-11-14T22:13:20Z|3"),
        ("os.date('%c|%A|%I%p|%j|%%', 0)", "01 Jan 70 00:00 UTC|Thursday|12AM|%j|%"),
        ("os.date('%F %X', os.time{year = 2023, month = 14, day = 30})", "2024-03-01 12:00:00"),
    ]);
    for (expression, expected) in [("os.time()", true), ("os.date()", true), ("os.date('%F', 0)", false)] {
        let clock = traces_of(&format!("return {{{expression}}}")).clock;
        assert_eq!(clock.was_read(), expected, "{expression}");
    }
}

#[test]
fn the_published_names_are_exactly_those_that_exist() {
    let names_in = |table: &str| {
        let listed = run(&format!("local t = {{}} for key in pairs({table}) do t[#t + 1] = key end return t"));
        let mut names: Vec<String> = serde_json::from_value(listed).unwrap();
        names.retain(|name| name != "ReflectStatus");
        names.sort();
        names
    };
    let mut globals: Vec<_> = names::known_globals().collect();
    globals.sort_unstable();
    assert_eq!(names_in("_G"), globals);
    for (library, members) in names::LIBRARIES {
        let unavailable = names::UNAVAILABLE.iter().filter_map(|name| name.strip_prefix(library)?.strip_prefix('.'));
        let mut members: Vec<_> = members.iter().copied().chain(unavailable).collect();
        members.sort_unstable();
        assert_eq!(names_in(&format!("{library} or require('{library}')")), members);
    }
    for name in names::UNAVAILABLE {
        assert_eq!(failure(&format!("{name}()")).message, format!("{name} is not available to scripts"));
    }
}
