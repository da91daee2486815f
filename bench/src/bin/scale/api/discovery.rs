//! Telling which resources a server has.

use std::sync::Arc;

use serde_json::{Value, json};

use super::request::Refusal;
use crate::generator::{Resource, Table};

/// The resources of the group's version at `path`, or else the versions of the group at `path`.
pub(super) fn discovery(tables: &[Arc<Table>], path: &str) -> Result<Value, Refusal> {
    let mut resources = Vec::new();
    let mut versions = Vec::new();
    for resource in tables.iter().map(|table| &table.resource) {
        if resource.api_version == path {
            resources.push(describe(resource, ""));
            if resource.has_status {
                resources.push(describe(resource, "/status"));
            }
        } else if let Some((group, version)) = resource.api_version.split_once('/')
            && group == path
        {
            versions.push(json!({"groupVersion": resource.api_version, "version": version}));
        }
    }
    versions.dedup();
    if !resources.is_empty() {
        Ok(json!({"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": path, "resources": resources}))
    } else if !versions.is_empty() {
        Ok(json!({"apiVersion": "v1", "kind": "APIGroup", "name": path, "versions": versions}))
    } else {
        Err(Refusal::NotFound)
    }
}

fn describe(resource: &Resource, subresource: &str) -> Value {
    json!({
        "name": format!("{}{subresource}", resource.plural),
        "singularName": "",
        "kind": resource.kind,
        "namespaced": resource.namespaced,
        "verbs": ["get", "list", "watch", "create", "update", "patch"],
    })
}
