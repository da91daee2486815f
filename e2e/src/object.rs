//! A handle on one object in one cluster.

use serde_json::Value;

use crate::{
    api::{Api, Refusal},
    document::{LONG_AGO, condition, put_condition, text},
    history::History,
    wait::{PATIENCE, eventually_some, retry},
};

/// Every call goes to the API server; nothing is cached.
#[derive(Clone)]
pub struct Object {
    api: Api,
    collection: String,
    name: String,
}

impl Object {
    pub(crate) fn new(api: Api, collection: String, name: &str) -> Self {
        Self { api, collection, name: name.to_owned() }
    }

    pub(crate) fn collection(&self) -> &str {
        &self.collection
    }

    pub(crate) fn api(&self) -> &Api {
        &self.api
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its path on the API server.
    pub fn path(&self) -> String {
        format!("{}/{}", self.collection, self.name)
    }

    /// The object as it is now, if it exists.
    #[track_caller]
    pub fn find(&self) -> Option<Value> {
        match self.api.get(&self.path()) {
            Ok(object) => Some(object),
            Err(Refusal { code: 404, .. }) => None,
            Err(refusal) => panic!("{refusal}"),
        }
    }

    /// The object as it is now.
    #[track_caller]
    pub fn get(&self) -> Value {
        let Some(object) = self.find() else { panic!("{} has no {}", self.api.name(), self.path()) };
        object
    }

    /// The value at a JSON pointer such as `/status/ready`, or `Null`.
    #[track_caller]
    pub fn at(&self, pointer: &str) -> Value {
        self.get().pointer(pointer).cloned().unwrap_or_default()
    }

    /// Its status, or `Null`.
    #[track_caller]
    pub fn status(&self) -> Value {
        self.at("/status")
    }

    /// The condition of this type in its status, or `Null`.
    #[track_caller]
    pub fn condition(&self, name: &str) -> Value {
        condition(&self.get(), name).clone()
    }

    /// Waits until the value at a JSON pointer is `expected`.
    #[track_caller]
    pub fn wait_for(&self, pointer: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        retry(PATIENCE, || {
            let object = self.find().unwrap_or_default();
            if *object.pointer(pointer).unwrap_or(&Value::Null) == expected {
                return Ok(());
            }
            Err(format!("{pointer} of {} is not {expected}; its status is {}", self.path(), object["status"]))
        });
    }

    /// Waits until its condition of this type has this status, and gives the condition.
    #[track_caller]
    pub fn wait_for_condition(&self, name: &str, status: &str) -> Value {
        retry(PATIENCE, || {
            let object = self.get();
            let found = condition(&object, name);
            if found["status"] == status {
                return Ok(found.clone());
            }
            Err(format!("{name} of {} is not {status}; its status is {}", self.path(), object["status"]))
        })
    }

    /// Changes the object, again on a fresh copy after a conflict.
    #[track_caller]
    pub fn update(&self, change: impl Fn(&mut Value)) {
        if let Err(refusal) = self.replace(&self.path(), &change) {
            panic!("{refusal}");
        }
    }

    /// Changes its status, through the subresource if it has one.
    #[track_caller]
    pub fn update_status(&self, change: impl Fn(&mut Value)) {
        let change = |object: &mut Value| change(&mut object["status"]);
        match self.replace(&format!("{}/status", self.path()), &change) {
            Ok(()) => {}
            Err(Refusal { code: 404, .. }) => self.update(change),
            Err(refusal) => panic!("{refusal}"),
        }
    }

    /// Replaces its status.
    #[track_caller]
    #[expect(clippy::needless_pass_by_value, reason = "callers pass literals")]
    pub fn set_status(&self, status: Value) {
        self.update_status(|stored| stored.clone_from(&status));
    }

    /// Sets one condition in its status, and keeps the others.
    #[track_caller]
    pub fn set_condition(&self, name: &str, holds: bool, message: &str) {
        let new = serde_json::json!({
            "type": name,
            "status": if holds { "True" } else { "False" },
            "reason": name,
            "message": message,
            "lastTransitionTime": LONG_AGO,
        });
        self.update_status(|status| put_condition(status, &new));
    }

    /// Deletes it.
    #[track_caller]
    pub fn delete(&self) {
        // A Job's default is to orphan its Pods, which takes a garbage collector.
        let path = format!("{}?propagationPolicy=Background", self.path());
        if let Err(refusal) = self.api.request("DELETE", &path, &Value::Null) {
            panic!("{refusal}");
        }
    }

    /// Starts to record every version of it.
    pub fn history(&self) -> History {
        History::record(&self.api, &self.collection, &format!("metadata.name={}", self.name))
    }

    /// The messages of its Events with this reason. An Event that recurred is there as many times.
    #[track_caller]
    pub fn events(&self, reason: &str) -> Vec<String> {
        let uid = self.at("/metadata/uid");
        let mut messages = Vec::new();
        for event in self.api.events(reason).iter().filter(|event| event["involvedObject"]["uid"] == uid) {
            for _ in 0..event["count"].as_u64().unwrap_or(1) {
                messages.push(text(&event["message"]).to_owned());
            }
        }
        messages
    }

    /// Waits for an Event with this reason, and gives its message.
    #[track_caller]
    pub fn wait_for_event(&self, reason: &str) -> String {
        eventually_some(&format!("a {reason} Event on {}", self.path()), || self.events(reason).pop())
    }

    /// Puts the changed object to `path`, which is its own or that of a subresource.
    #[track_caller]
    fn replace(&self, path: &str, change: &dyn Fn(&mut Value)) -> Result<(), Refusal> {
        retry(PATIENCE, || {
            let mut object = self.get();
            change(&mut object);
            match self.api.request("PUT", path, &object) {
                Err(Refusal { code: 409, message }) => Err(message),
                outcome => Ok(outcome.map(drop)),
            }
        })
    }
}
