//! Thousands of workloads in seconds, by copying one inside etcd.

use serde_json::Value;

use crate::{fleet::Fleet, object::Object, wait::eventually, workload::Workload};

impl Fleet {
    /// Makes `count` copies of a workload of a custom kind as it is now, statuses included, named `NAME-1` and so on.
    /// Its name is replaced wherever it occurs, so choose one such as `original`. Vitals should not be running: the
    /// copies do not appear in the order in which Karmada writes them.
    pub fn copy(&self, workload: &Workload, count: usize) {
        let placed = workload.placements().iter().flat_map(|placement| [&placement.work, &placement.member]);
        let objects: Vec<&Object> = [&workload.template, &workload.binding].into_iter().chain(placed).collect();
        let ids: Vec<String> = objects.iter().flat_map(|object| identities(&object.get())).collect();
        let name = workload.template.name();
        let rewrite = |text: &str, number: usize| {
            let renamed = text.replace(name, &format!("{name}-{number}"));
            ids.iter().fold(renamed, |text, id| text.replace(id, &format!("{number:08x}{}", &id[8..])))
        };

        let etcd = &self.stack().etcd;
        for (key, value) in etcd.snapshot().entries {
            if objects.iter().any(|object| key.rsplit('/').next() == Some(object.name())) {
                let value = String::from_utf8(value).expect("a custom kind, which is stored as JSON");
                etcd.put((1..=count).map(|number| (rewrite(&key, number), rewrite(&value, number))));
            }
        }
        for object in objects {
            let cached = format!("{}?resourceVersion=0", rewrite(&object.path(), count));
            eventually("the API server's cache to catch up", || {
                object.server().request("GET", &cached, &Value::Null).is_ok()
            });
        }
    }
}

/// The object's UID and Karmada's permanent IDs.
fn identities(object: &Value) -> Vec<String> {
    let labels = object["metadata"]["labels"].as_object().into_iter().flatten();
    let permanent = labels.filter(|(key, _)| key.ends_with("/permanent-id")).map(|(_, id)| id);
    permanent.chain([&object["metadata"]["uid"]]).filter_map(|id| id.as_str().map(str::to_owned)).collect()
}
