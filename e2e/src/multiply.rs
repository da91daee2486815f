//! Thousands of workloads in seconds, by copying one inside etcd.

use serde_json::Value;

use crate::{document::text, etcd::Etcd, object::Object, wait::eventually, workload::Workload};

/// Stores `count` copies of each object of a workload, and waits until the API servers have them.
pub(crate) fn multiply(etcd: &Etcd, workload: &Workload, count: usize) {
    let placed = workload.placements().iter().flat_map(|placement| [&placement.work, &placement.member]);
    let objects: Vec<&Object> = [&workload.template, &workload.binding].into_iter().chain(placed).collect();
    let original = Identity {
        name: workload.template.name(),
        ids: objects.iter().flat_map(|object| ids_of(&object.get())).collect(),
    };

    for (key, value) in etcd.snapshot().entries {
        if objects.iter().any(|object| key.rsplit('/').next() == Some(object.name())) {
            let value = String::from_utf8(value).expect("a custom kind, which is stored as JSON");
            etcd.put((1..=count).map(|number| (original.renumber(&key, number), original.renumber(&value, number))));
        }
    }
    for object in objects {
        let last_copy = original.renumber(&object.path(), count);
        let cached = format!("{last_copy}?resourceVersion=0");
        eventually("the API server's cache to catch up", || object.api().get(&cached).is_ok());
    }
}

/// What tells a workload from its copies.
struct Identity<'a> {
    name: &'a str,
    ids: Vec<String>,
}

impl Identity<'_> {
    /// `text` as copy `number` is to have it: with the number after the name, and in place of each ID's first digits.
    fn renumber(&self, text: &str, number: usize) -> String {
        let mut text = text.replace(self.name, &format!("{}-{number}", self.name));
        for id in &self.ids {
            text = text.replace(id, &format!("{number:08x}{}", &id[8..]));
        }
        text
    }
}

/// The object's UID and Karmada's permanent IDs.
fn ids_of(object: &Value) -> Vec<String> {
    let labels = object["metadata"]["labels"].as_object().into_iter().flatten();
    let permanent = labels.filter(|(key, _)| key.ends_with("/permanent-id")).map(|(_, id)| id);
    permanent.chain([&object["metadata"]["uid"]]).map(|id| text(id).to_owned()).collect()
}
