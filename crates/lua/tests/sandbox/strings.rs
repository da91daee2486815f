//! The `string` library.

use crate::{assert_values, failure};

#[test]
fn format_is_gos() {
    assert_values(&[
        ("('%d/%i/%05d/%+d/%x/%c'):format(2.9, 3, -42, 1, 255, 233)", "2/3/-0042/+1/ff/é"),
        ("('%.2f %6.1f %e %g %g'):format(2.675, -1, 1234.5, 0.5, 1e6)", "2.67   -1.0 1.234500e+03 0.5 1e+06"),
        (
            "('%3s,%-3s,%.1s,%s,%s,%s'):format('é', 'b', '世界', nil, true, 1e15)",
            "  é,b  ,世,nil,true,1000000000000000",
        ),
        (r#"('%q %v 100%%'):format('a\n"\1', 1.5), ('%[2]s %[1]s'):format('a', 'b')"#, r#""a\n\"\x01" 1.5 100%|b a"#),
    ]);
}

#[test]
fn format_marks_bad_arguments_instead_of_failing() {
    assert_values(&[
        ("('%d %d'):format(1), ('%d'):format(1, 2), ('%'):format()", "1 %!d(MISSING)|1|%!(NOVERB)"),
        ("('%f'):format('1.5'), ('%d'):format('12'), ('%d'):format('x')", "%!f(string=1.5)|12|0"),
        ("('%d%%'):format(1, 2)", "1%%!(EXTRA lua.LNumber=2)"),
    ]);
}

#[test]
fn positions_count_from_either_end_and_are_clamped() {
    assert_values(&[
        ("('abc'):sub(0), ('abc'):sub(-2), ('abc'):sub(2, -2), ('abc'):sub(-9, 9), ('abc'):sub(4)", "abc|bc|b|abc|"),
        ("('abc'):byte(-1), ('abc'):byte()", "99|97|98|99"),
        ("string.char(104, 105), ('ab'):rep(2), ('ab'):rep(-1), ('abc'):reverse()", "hi|abab||cba"),
    ]);
}

#[test]
fn letter_case_follows_unicode() {
    assert_values(&[("('éßa'):upper(), ('ÉΣ'):lower()", "ÉßA|éσ")]);
}

#[test]
fn patterns_match_and_capture() {
    assert_values(&[
        ("('key = 12'):match('^(%a+)%s*=%s*(%d+)$')", "key|12"),
        ("('a.b.c'):match('(.-)%.'), ('a.b.c'):match('(.*)%.'), ('a.b.c'):match('%a', -2)", "a|a.b|c"),
        ("('f(a(b))c'):match('%b()'), ('xabab'):match('(ab)%1'), ('colour'):match('colou?r')", "(a(b))|ab|colour"),
        (
            "('a-]z'):match('[]-]+'), ('a-]z'):match('[^a-c]+'), ('a1 '):match('%W'), ('a$b'):match('a$b')",
            "-]|-]z| |a$b",
        ),
        ("('abc'):find('()b()')", "2|2|2|3"),
        ("('a.c'):find('x'), ('a.c'):find('.', 1, true)", "nil|2|2"),
    ]);
}

#[test]
fn patterns_keep_karmadas_oddities() {
    assert_values(&[("select('#', ('a'):match('b')), ('a'):find('[%w-_]'), ('f'):match('%f')", "0|nil|f")]);
}

#[test]
fn gmatch_visits_each_match() {
    let all = |subject: &str, pattern: &str| {
        format!(
            "(function() local s = '' for m in ('{subject}'):gmatch('{pattern}') do s = s .. m .. ',' end return s end)()"
        )
    };
    assert_values(&[(&all("a, bc", "%a+"), "a,bc,"), (&all("ab", "x*"), ",,,"), (&all("aa", "^a"), "a,")]);
}

#[test]
fn gsub_replaces_from_a_string_a_table_or_a_function() {
    assert_values(&[
        ("('a=1, b=2'):gsub('(%a)=(%d)', '%2%%%1[%0]')", "1%a[a=1], 2%b[b=2]|2"),
        ("('abc'):gsub('.', {a = 1, b = false})", "1bc|3"),
        ("('abc'):gsub('.', string.upper, 2)", "ABc|2"),
        ("('ab'):gsub('', '-')", "-a-b-|3"),
    ]);
}

#[test]
fn a_malformed_pattern_is_an_error() {
    for (pattern, problem) in [("[a", "missing ']'"), ("(a", "unfinished capture"), ("%1", "invalid capture index")] {
        let message = format!("bad argument #2 to 'find' ({problem})");
        assert_eq!(failure(&format!("('a'):find('{pattern}')")).message, message);
    }
}
