//! The kinds whose status is a list of load balancer addresses.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use vitals_core::{State, StatusItem, json};

use super::whole_status;
use crate::builtin::{
    Builtin,
    judgement::Judgement,
    merge::{blame, status_of},
    read, shape,
};

pub(super) const KINDS: &[Builtin] = &[
    Builtin::native("v1", "Service")
        .with_reflect(reflect_service)
        .with_health(|service| Ok(judge_service(service)))
        .with_aggregate(|service, items, _| aggregate_service(service, items)),
    Builtin::native("networking.k8s.io/v1", "Ingress")
        .with_reflect(whole_status)
        .with_health(|ingress| Ok(judge_address(ingress)))
        .with_aggregate(|_, items, _| merge(items)),
];

fn is_balanced(service: &Value) -> bool {
    service["spec"]["type"] == "LoadBalancer"
}

fn entries(status: &Value) -> &[Value] {
    read::list(&status["loadBalancer"]["ingress"])
}

fn judge_service(service: &Value) -> Judgement {
    if is_balanced(service) { judge_address(service) } else { Judgement::new(State::Healthy, "", "") }
}

fn judge_address(object: &Value) -> Judgement {
    let addresses = entries(&object["status"]).iter().map(Address::of);
    match addresses.flat_map(|address| [address.hostname, address.ip]).find(|name| !name.is_empty()) {
        Some(name) => Judgement::new(State::Healthy, "AddressAssigned", &format!("its address is {name}")),
        None => Judgement::new(State::Progressing, "NoAddress", "its load balancer has no address yet"),
    }
}

fn reflect_service(service: &Value) -> Result<Option<Value>, String> {
    if !is_balanced(service) {
        return Ok(None);
    }
    let Some(status) = read::status(service)? else { return Ok(None) };
    let entries = entries(status).iter().map(|entry| Ok(Address::of(entry).with_ports(Port::all_of(entry)?)));
    Ok(Some(listing(entries.collect::<Result<_, String>>()?)))
}

fn aggregate_service(service: &Value, items: &[StatusItem]) -> Result<Value, String> {
    let stored = &service["status"];
    if !is_balanced(service) {
        return Ok(stored.clone());
    }
    let merged = merge(items)?;
    // A control plane that is newer than its members gives each IP a mode. That is no change.
    let with_mode = |entry: &Value| {
        let mut entry = entry.clone();
        if entry["ip"].is_string() && entry["ipMode"].is_null() {
            entry["ipMode"] = "VIP".into();
        }
        entry
    };
    let defaulted = listing(entries(&merged).iter().map(with_mode).collect());
    Ok(if json::same(&defaulted["loadBalancer"], &stored["loadBalancer"]) { defaulted } else { merged })
}

/// Each address once, with the ports of all the members that share it, in an order that does not depend on theirs.
fn merge(items: &[StatusItem]) -> Result<Value, String> {
    let mut merged = BTreeMap::<_, BTreeSet<_>>::new();
    for item in items {
        for entry in entries(status_of(item)) {
            let ports = Port::all_of(entry).map_err(|error| blame(item, &error))?;
            merged.entry(Address::of(entry)).or_default().extend(ports);
        }
    }
    Ok(listing(merged.into_iter().map(|(address, ports)| address.with_ports(ports)).collect()))
}

fn listing(entries: Vec<Value>) -> Value {
    let balancer = if entries.is_empty() { json!({}) } else { json!({"ingress": Value::Array(entries)}) };
    json!({"loadBalancer": balancer})
}

/// The fields are in sort order; the two flags put an absent hostname or mode last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Address<'a> {
    unnamed: bool,
    hostname: &'a str,
    ip: &'a str,
    modeless: bool,
    mode: &'a str,
}

impl<'a> Address<'a> {
    fn of(entry: &'a Value) -> Self {
        let [hostname, ip, mode] = ["hostname", "ip", "ipMode"].map(|field| read::text(&entry[field]));
        Self { unnamed: hostname.is_empty(), hostname, ip, modeless: mode.is_empty(), mode }
    }

    fn with_ports(&self, ports: impl IntoIterator<Item = Port<'a>>) -> Value {
        let ports: Value = ports.into_iter().map(|port| port.to_json()).collect();
        let fields = [("hostname", self.hostname.into()), ("ip", self.ip.into()), ("ipMode", self.mode.into())];
        let fields = fields.into_iter().chain([("ports", ports)]).map(|(field, value)| (field.to_owned(), value));
        shape::typed(fields.collect(), &[]).into()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Port<'a> {
    number: i64,
    protocol: &'a str,
    error: Option<&'a str>,
}

impl<'a> Port<'a> {
    fn all_of(entry: &'a Value) -> Result<Vec<Self>, String> {
        let of = |port: &'a Value| {
            let number = read::count(port, "port")?;
            Ok(Self { number, protocol: read::text(&port["protocol"]), error: port["error"].as_str() })
        };
        read::list(&entry["ports"]).iter().map(of).collect()
    }

    fn to_json(&self) -> Value {
        shape::untyped(json!({"port": self.number, "protocol": self.protocol, "error": self.error}))
    }
}
