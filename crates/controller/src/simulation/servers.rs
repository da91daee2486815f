//! The API servers of a simulated fleet: stored objects, guarded patches, and a log that watches read at their own pace.

use std::{collections::BTreeMap, rc::Rc};

use serde_json::{Value, json};
use vitals_core::{Binding, Kind, Name, Work};

/// The control plane, where a cluster's name is expected.
pub(super) const HUB: &str = "";
pub(super) const CLUSTERS: [&str; 3] = ["east", "north", "west"];
pub(super) const APPS: [&str; 2] = ["cart", "shop"];

pub(super) fn widget() -> Kind {
    Kind::new("example.com/v1", "Widget")
}

/// A server, a kind and a name.
pub(super) type Place = (&'static str, Kind, Name);

pub(super) fn template(app: &str) -> Place {
    (HUB, widget(), Name::new("default", app))
}

pub(super) fn binding(app: &str) -> Place {
    (HUB, Binding::kind(false), Name::new("default", app))
}

pub(super) fn work(app: &str, cluster: &str) -> Place {
    (HUB, Work::kind(), Name::new(&format!("karmada-es-{cluster}"), app))
}

pub(super) fn member(app: &str, cluster: &'static str) -> Place {
    (cluster, widget(), Name::new("default", app))
}

pub(super) fn customization() -> Place {
    (HUB, crate::kinds::customization(), Name::new("", "widgets"))
}

#[derive(Default)]
pub(super) struct Servers {
    objects: BTreeMap<Place, (Value, Rc<str>)>,
    /// Each change: where, the object's text, and whether it was deleted. Its position is its version.
    pub(super) log: Vec<(Place, Rc<str>, bool)>,
    pub(super) down: Vec<&'static str>,
    /// Whether some writes land with no reply.
    pub(super) loses_replies: bool,
}

impl Servers {
    /// Two applications with failover in three members, each copy with one replica ready, and no status anywhere else.
    pub(super) fn new() -> Self {
        let mut servers = Self::default();
        for cluster in CLUSTERS {
            servers.put(&(HUB, crate::kinds::cluster(), Name::new("", cluster)), json!({"spec": {"syncMode": "Push"}}));
        }
        for app in APPS {
            let resource =
                json!({"apiVersion": "example.com/v1", "kind": "Widget", "namespace": "default", "name": app});
            let clusters = CLUSTERS.map(|name| json!({"name": name}));
            servers.put(&template(app), json!({}));
            servers.put(
                &binding(app),
                json!({"spec": {"resource": resource, "clusters": clusters, "failover": {"application": {}}}}),
            );
            for cluster in CLUSTERS {
                let link =
                    json!({"resourcebinding.karmada.io/namespace": "default", "resourcebinding.karmada.io/name": app});
                let manifest = json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"namespace": "default", "name": app}});
                let (spec, applied) =
                    (json!({"workload": {"manifests": [manifest]}}), json!([{"type": "Applied", "status": "True"}]));
                servers.put(
                    &work(app, cluster),
                    json!({"metadata": {"annotations": link}, "spec": spec, "status": {"conditions": applied}}),
                );
                servers.set_ready(app, cluster, 1);
            }
        }
        servers
    }

    pub(super) fn set_ready(&mut self, app: &str, cluster: &'static str, ready: i64) {
        let link = json!({"work.karmada.io/namespace": format!("karmada-es-{cluster}"), "work.karmada.io/name": app});
        self.put(&member(app, cluster), json!({"metadata": {"annotations": link}, "status": {"ready": ready}}));
    }

    pub(super) fn get(&self, place: &Place) -> &Value {
        self.objects.get(place).map_or(&Value::Null, |(object, _)| object)
    }

    pub(super) fn text(&self, place: &Place) -> Option<Rc<str>> {
        self.objects.get(place).map(|(_, text)| text.clone())
    }

    pub(super) fn list<'a>(&'a self, server: &'a str, kind: &'a Kind) -> impl Iterator<Item = &'a (Value, Rc<str>)> {
        self.objects.iter().filter(move |((at, of, _), _)| *at == server && of == kind).map(|(_, object)| object)
    }

    pub(super) fn put(&mut self, place @ (_, kind, name): &Place, mut object: Value) {
        (object["apiVersion"], object["kind"]) = (kind.api_version().into(), kind.name().into());
        let metadata = &mut object["metadata"];
        (metadata["namespace"], metadata["name"]) = ((*name.namespace).into(), (*name.name).into());
        (metadata["uid"], metadata["resourceVersion"]) =
            (name.to_string().into(), (self.log.len() + 1).to_string().into());
        let text: Rc<str> = object.to_string().into();
        self.log.push((place.clone(), text.clone(), false));
        self.objects.insert(place.clone(), (object, text));
    }

    pub(super) fn update(&mut self, place: &Place, change: impl FnOnce(&mut Value)) {
        let mut object = self.get(place).clone();
        change(&mut object);
        self.put(place, object);
    }

    pub(super) fn delete(&mut self, place: &Place) {
        self.log.extend(self.objects.remove(place).map(|(_, text)| (place.clone(), text, true)));
    }

    /// The object with a JSON Patch applied, unless that names another version.
    pub(super) fn patched(&self, place: &Place, patch: &str) -> Option<Value> {
        let (mut object, patch) = (self.get(place).clone(), serde_json::from_str::<json_patch::Patch>(patch).unwrap());
        json_patch::patch(&mut object, &patch).ok()?;
        Some(object).filter(|object| object["metadata"] == self.get(place)["metadata"])
    }
}
