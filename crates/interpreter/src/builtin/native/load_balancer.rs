//! The kinds whose status is a list of load balancer addresses.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};
use vitals_core::{State, StatusItem, json};

use crate::{
    builtin::{judgement::Judgement, reflect, rules::Builtin, spelling},
    status::{
        members::{error_in, status_of},
        read,
    },
};

pub(in crate::builtin) const KINDS: &[Builtin] = &[
    Builtin::native("v1", "Service")
        .with_reflect(reflect_service)
        .with_health(|service| Ok(judge_service(service)))
        .with_aggregate(|template, items, _| aggregate_service(template, items)),
    Builtin::native("networking.k8s.io/v1", "Ingress")
        .with_reflect(reflect::whole_status)
        .with_health(|ingress| Ok(judge_address(ingress)))
        .with_aggregate(|_, items, _| Ok(status_with(all_addresses(items)?))),
];

fn has_load_balancer(service: &Value) -> bool {
    service["spec"]["type"] == "LoadBalancer"
}

fn judge_service(service: &Value) -> Judgement {
    if has_load_balancer(service) { judge_address(service) } else { Judgement::new(State::Healthy, "", "") }
}

fn judge_address(object: &Value) -> Judgement {
    let addresses = read::load_balancer_entries(&object["status"]).iter().map(Address::of);
    match addresses.flat_map(|address| [address.hostname, address.ip]).find(|name| !name.is_empty()) {
        Some(name) => Judgement::new(State::Healthy, "AddressAssigned", &format!("its address is {name}")),
        None => Judgement::new(State::Progressing, "NoAddress", "its load balancer has no address yet"),
    }
}

fn reflect_service(service: &Value) -> Result<Option<Value>, String> {
    if !has_load_balancer(service) {
        return Ok(None);
    }
    let Some(status) = read::status(service)? else { return Ok(None) };
    let mut entries = Vec::new();
    for entry in read::load_balancer_entries(status) {
        entries.push(Address::of(entry).to_json(Port::all_of(entry)?));
    }
    Ok(Some(status_with(entries)))
}

fn aggregate_service(template: &Value, items: &[StatusItem]) -> Result<Value, String> {
    let stored = &template["status"];
    if !has_load_balancer(template) {
        return Ok(stored.clone());
    }
    let entries = all_addresses(items)?;
    // A control plane that is newer than its members gives each IP a mode. That is no change.
    let defaulted = status_with(entries.iter().cloned().map(with_default_mode).collect());
    Ok(if json::same(&defaulted["loadBalancer"], &stored["loadBalancer"]) { defaulted } else { status_with(entries) })
}

fn with_default_mode(mut entry: Value) -> Value {
    if entry["ip"].is_string() && entry["ipMode"].is_null() {
        entry["ipMode"] = "VIP".into();
    }
    entry
}

/// Each address once, with the ports of all the members that share it, in an order that does not depend on theirs.
fn all_addresses(items: &[StatusItem]) -> Result<Vec<Value>, String> {
    let mut ports_by_address = BTreeMap::<_, BTreeSet<_>>::new();
    for item in items {
        for entry in read::load_balancer_entries(status_of(item)) {
            let ports = Port::all_of(entry).map_err(|error| error_in(item, &error))?;
            ports_by_address.entry(Address::of(entry)).or_default().extend(ports);
        }
    }
    Ok(ports_by_address.into_iter().map(|(address, ports)| address.to_json(ports)).collect())
}

fn status_with(entries: Vec<Value>) -> Value {
    let load_balancer = if entries.is_empty() { json!({}) } else { json!({"ingress": Value::Array(entries)}) };
    json!({"loadBalancer": load_balancer})
}

/// An entry of `loadBalancer.ingress`, without its ports. The fields are in sort order, and the two flags put an absent
/// hostname or mode last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Address<'a> {
    lacks_hostname: bool,
    hostname: &'a str,
    ip: &'a str,
    lacks_mode: bool,
    mode: &'a str,
}

impl<'a> Address<'a> {
    fn of(entry: &'a Value) -> Self {
        let hostname = read::text(&entry["hostname"]);
        let ip = read::text(&entry["ip"]);
        let mode = read::text(&entry["ipMode"]);
        Self { lacks_hostname: hostname.is_empty(), hostname, ip, lacks_mode: mode.is_empty(), mode }
    }

    fn to_json(&self, ports: impl IntoIterator<Item = Port<'a>>) -> Value {
        let mut fields = Map::new();
        fields.insert("hostname".to_owned(), self.hostname.into());
        fields.insert("ip".to_owned(), self.ip.into());
        fields.insert("ipMode".to_owned(), self.mode.into());
        fields.insert("ports".to_owned(), ports.into_iter().map(|port| port.to_json()).collect());
        spelling::like_go(fields, &[]).into()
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
        read::list(&entry["ports"]).iter().map(Self::of).collect()
    }

    fn of(port: &'a Value) -> Result<Self, String> {
        let number = read::count(port, "port")?;
        Ok(Self { number, protocol: read::text(&port["protocol"]), error: port["error"].as_str() })
    }

    fn to_json(&self) -> Value {
        let mut port = json!({"port": self.number, "protocol": self.protocol});
        if let Some(error) = self.error {
            port["error"] = error.into();
        }
        port
    }
}
