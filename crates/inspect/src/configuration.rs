//! The customizations, webhook configurations and policies: as they are, and as they would be after an edit.

use std::collections::BTreeMap;

use http::StatusCode;
use serde_json::Value;
use vitals_client::{self as client, Client, Scope};
use vitals_controller::{Error, kinds, rollout::record};
use vitals_core::{
    Operation, json,
    record::{Notes, Record},
    rollout::TOKEN_ANNOTATION,
};
use vitals_interpreter::{CONFIRM_ANNOTATION, Customization, Policy, Registry, Webhook};

use super::{Session, unreadable};

pub(super) const NO_POLICIES: &str = "status policies are left out, since you may not list them; ask for the permission to list statuspolicies.vitals.dev";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The objects that rules come from, by kind and name.
#[derive(Clone)]
pub(super) struct Configuration(BTreeMap<(String, String), Value>);

impl Configuration {
    /// All of them, or all but the policies with a word to `warn`.
    pub(super) async fn read(client: &Client, warn: impl Fn(&str)) -> Result<Self, Error> {
        let (configuration, refusals) = Self::visible(client).await?;
        match refusals.first() {
            Some((Policy::KIND, _)) => warn(NO_POLICIES),
            Some((_, error)) => return Err(unreadable(client, error)),
            None => {}
        }
        Ok(configuration)
    }

    /// Those that the user may list, and the refusal for each other kind. The policies' CRD need not be installed.
    pub(super) async fn visible(client: &Client) -> Result<(Self, Vec<(&'static str, client::Error)>), Error> {
        let (mut objects, mut refusals) = (BTreeMap::new(), Vec::new());
        for (name, kind) in [
            (Customization::KIND, kinds::customization()),
            (Webhook::KIND, kinds::webhook_configuration()),
            (Policy::KIND, Policy::kind()),
        ] {
            let listed = async {
                let resource = client.discover(&kind).await?;
                let keep = |seen: client::RawObject<'_>| {
                    let key = (name.to_owned(), seen.name.name.to_string());
                    objects.extend(serde_json::from_str(seen.json).ok().map(|object| (key, object)));
                };
                client.list(&resource, &Scope::default(), keep).await
            };
            match listed.await {
                Err(client::Error::NoSuchKind(_)) if name == Policy::KIND => {}
                Err(error) if error.is(StatusCode::FORBIDDEN) => refusals.push((name, error)),
                listed => listed.map_err(|error| unreadable(client, &error))?,
            }
        }
        Ok((Self(objects), refusals))
    }

    /// The controller too goes on without an object that it cannot read.
    pub(super) fn registry(&self) -> Registry {
        let of = |wanted| self.0.iter().filter(move |((kind, _), _)| kind == wanted).map(|(_, object)| object);
        Registry::new(
            of(Customization::KIND).filter_map(|object| Customization::parse(object).ok()),
            of(Webhook::KIND).filter_map(|object| Webhook::parse_all(object).ok()).flatten(),
        )
        .with_policies(of(Policy::KIND).filter_map(|object| Some(Policy::parse(object).ok()?.into())))
    }

    /// Takes an object away, and says whether it was there.
    pub(super) fn delete(&mut self, kind: &str, name: &str) -> bool {
        self.0.remove(&(kind.to_owned(), name.to_owned())).is_some()
    }

    /// Puts `object` in place of the one of its name, with the generation that the API server would give it.
    pub(super) fn apply(&mut self, object: &Value) {
        let live = self.0.get(&key(object)).unwrap_or(&Value::Null);
        let edited = ["spec", "webhooks"].iter().any(|part| !json::same(&live[part], &object[part]));
        let generation = live["metadata"]["generation"].as_i64().unwrap_or(0).saturating_add(edited.into());
        let annotation =
            |key: &str| [object, live].into_iter().find_map(|object| object["metadata"]["annotations"].get(key));
        let applied = serde_json::json!({
            "metadata": {
                "name": object["metadata"]["name"],
                "uid": live["metadata"]["uid"],
                "generation": generation,
                "annotations": {
                    CONFIRM_ANNOTATION: annotation(CONFIRM_ANNOTATION),
                    TOKEN_ANNOTATION: annotation(TOKEN_ANNOTATION),
                },
            },
            "spec": object["spec"],
            "webhooks": object["webhooks"],
        });
        self.0.insert(key(object), applied);
    }

    /// The scripts that `object` leaves out, and that `kubectl apply` keeps all the same since it did not add them.
    pub(super) fn kept_by_kubectl(&self, object: &Value) -> Vec<Operation> {
        let live = self.0.get(&key(object)).unwrap_or(&Value::Null);
        let last = live["metadata"]["annotations"][LAST_APPLIED].as_str();
        let Some(last) = last.and_then(|text| serde_json::from_str::<Value>(text).ok()) else { return Vec::new() };
        let kept = |operation: &Operation| {
            let has = |object: &Value| object["spec"]["customizations"].get(operation.key()).is_some();
            has(live) && !has(object) && !has(&last)
        };
        Operation::ALL.into_iter().filter(kept).collect()
    }
}

fn key(object: &Value) -> (String, String) {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    (text(&object["kind"]), text(&object["metadata"]["name"]))
}

impl Session<'_> {
    /// The controller's record of kinds and its notes; empty if there are none or they cannot be read.
    pub(super) async fn record(&self) -> (Record, Notes) {
        let name = &self.inspection.record;
        let read = record::read(&self.client, name).await.map_err(|error| error.to_string());
        let read = read.and_then(|stored| stored.map_err(|error| error.to_string()));
        let warn = |cause: &String| {
            self.warn(&format!("holds and sweeps are not shown, since the ConfigMap {name} cannot be read: {cause}"));
        };
        let (record, mut notes) = read.inspect_err(warn).unwrap_or_default();
        notes.leader.get_or_insert_default().record = name.clone();
        (record, notes)
    }
}
