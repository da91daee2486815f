//! The etcd behind a fleet's API servers, driven through its JSON gateway.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::{
    document::{entries, text},
    net::{self, Address, Response},
    process::{Process, Sandbox, garbage_percent, tool},
    wait::{PATIENCE, retry},
};

/// Parts of the keys that API servers keep up by themselves.
const HOUSEKEEPING: [&str; 4] = ["/kube-system/", "/flowschemas/", "/prioritylevelconfigurations/", "/masterleases/"];

/// etcd refuses more than 128.
const STEPS_PER_TRANSACTION: usize = 100;

pub(crate) struct Etcd {
    process: Process,
    client: Address,
    _peer: Address,
}

/// Keys and their values, at one revision.
#[derive(Default)]
pub(crate) struct Snapshot {
    pub(crate) entries: BTreeMap<String, Vec<u8>>,
    revision: u64,
}

impl Etcd {
    pub(crate) fn start(sandbox: &Sandbox) -> Self {
        let client = Address::reserve();
        let peer = Address::reserve();
        let process = sandbox.spawn(sandbox.command(tool("etcd")).env("GOGC", garbage_percent()).args([
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            "--quota-backend-bytes=8589934592",
            &format!("--listen-client-urls=http://{client}"),
            &format!("--advertise-client-urls=http://{client}"),
            &format!("--listen-peer-urls=http://{peer}"),
            &format!("--initial-advertise-peer-urls=http://{peer}"),
            &format!("--initial-cluster=default=http://{peer}"),
        ]));
        let etcd = Self { process, client, _peer: peer };
        retry(PATIENCE, || {
            assert!(etcd.process.exit_status().is_none(), "etcd ended:\n{}", etcd.process.last_words());
            net::get(&format!("{}/health", etcd.url()))
        });
        etcd
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.client)
    }

    /// Everything that etcd holds, but for the API servers' housekeeping.
    pub(crate) fn snapshot(&self) -> Snapshot {
        self.range(json!({}))
    }

    /// Undoes every change since `baseline`. The API servers see ordinary updates and deletions, and no finalizer or
    /// terminating namespace stands in the way. `baseline` then stands for the new revision.
    ///
    /// Returns the keys that it has deleted or written.
    pub(crate) fn restore(&self, baseline: &mut Snapshot) -> Vec<String> {
        let untouched = self.range(json!({"keys_only": true, "max_mod_revision": baseline.revision})).entries;
        let touched = self.range(json!({"keys_only": true, "min_mod_revision": baseline.revision + 1})).entries;
        let added: Vec<_> = touched.into_keys().filter(|key| !baseline.entries.contains_key(key)).collect();
        let altered: Vec<_> = baseline.entries.keys().filter(|key| !untouched.contains_key(*key)).cloned().collect();
        self.commit(added.iter().map(|key| json!({"request_delete_range": {"key": BASE64_STANDARD.encode(key)}})));
        self.put(altered.iter().map(|key| (key, &baseline.entries[key])));
        baseline.revision = self.range(json!({"count_only": true})).revision;
        [added, altered].concat()
    }

    /// The entries that `filter` selects from all the keys that begin with a slash.
    fn range(&self, mut filter: Value) -> Snapshot {
        filter["key"] = json!(BASE64_STANDARD.encode("/"));
        // The end is exclusive, and `0` is the character after the slash.
        filter["range_end"] = json!(BASE64_STANDARD.encode("0"));
        let reply = self.call("range", &filter);
        let revision = text(&reply["header"]["revision"]).parse().expect("a revision");
        let mut snapshot = Snapshot { entries: BTreeMap::new(), revision };
        for entry in entries(&reply["kvs"]) {
            let decode = |field: &str| BASE64_STANDARD.decode(text(&entry[field])).expect("base64 from etcd");
            let key = String::from_utf8(decode("key")).expect("a key in UTF-8");
            if !HOUSEKEEPING.iter().any(|part| key.contains(part)) {
                snapshot.entries.insert(key, decode("value"));
            }
        }
        snapshot
    }

    /// Stores each value under its key.
    pub(crate) fn put(&self, entries: impl Iterator<Item = (impl AsRef<[u8]>, impl AsRef<[u8]>)>) {
        self.commit(entries.map(|(key, value)| {
            json!({"request_put": {"key": BASE64_STANDARD.encode(key), "value": BASE64_STANDARD.encode(value)}})
        }));
    }

    fn commit(&self, steps: impl Iterator<Item = Value>) {
        for batch in steps.collect::<Vec<_>>().chunks(STEPS_PER_TRANSACTION) {
            self.call("txn", &json!({"success": batch}));
        }
    }

    pub(crate) fn compact(&self) {
        // A write of its own makes sure that there is something new to compact.
        let written = self.call("put", &json!({"key": BASE64_STANDARD.encode("compacted")}));
        self.call("compaction", &json!({"revision": written["header"]["revision"], "physical": true}));
    }

    fn call(&self, method: &str, body: &Value) -> Value {
        match net::send(http::Request::post(format!("{}/v3/kv/{method}", self.url())), body.to_string()) {
            Ok(Response { code: 200, body }) => serde_json::from_str(&body).expect("JSON from etcd"),
            failure => panic!("etcd {method}: {failure:?}"),
        }
    }
}
