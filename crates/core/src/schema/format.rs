//! The formats that the API server checks. It passes over a format that it does not know, and so does Vitals.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    sync::LazyLock,
};

use jiff::civil::Date;
use regex::Regex;
use serde_json::Value;

/// Whether a value has the format. A value of another type passes, since its type is checked apart.
pub(super) fn holds(format: &str, value: &Value) -> bool {
    match (format, value) {
        ("int32", Value::Number(number)) => {
            number.as_f64().is_some_and(|number| (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&number))
        }
        ("int64", Value::Number(number)) => {
            number.is_i64() || number.as_f64().is_some_and(|number| number.abs() < 2_f64.powi(63))
        }
        ("date-time" | "datetime", Value::String(text)) => {
            text.split_once(['T', 't']).is_some_and(|(date, time)| is_date(date) && is_time(time))
        }
        ("date", Value::String(text)) => is_date(text),
        ("ipv4", Value::String(text)) => text.parse::<Ipv4Addr>().is_ok(),
        ("ipv6", Value::String(text)) => text.parse::<Ipv6Addr>().is_ok(),
        ("cidr", Value::String(text)) => is_network(text),
        ("uuid", Value::String(text)) => {
            let digits = text.replace('-', "");
            digits.len() == 32 && digits.chars().all(|digit| digit.is_ascii_hexdigit())
        }
        _ => true,
    }
}

fn is_date(text: &str) -> bool {
    text.len() == "2000-01-01".len() && Date::strptime("%Y-%m-%d", text).is_ok()
}

fn is_time(text: &str) -> bool {
    static TIME: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"^([01][0-9]|2[0-3])(:[0-5][0-9]){2}(\.[0-9]+)?([Zz]|[+-][0-9]{2}:[0-9]{2})$").ok()
    });
    TIME.as_ref().is_some_and(|time| time.is_match(text))
}

fn is_network(text: &str) -> bool {
    let Some((address, bits)) = text.split_once('/') else { return false };
    let Ok(bits) = bits.parse::<u8>() else { return false };
    match address.parse() {
        Ok(IpAddr::V4(_)) => bits <= 32,
        Ok(IpAddr::V6(_)) => bits <= 128,
        Err(_) => false,
    }
}
