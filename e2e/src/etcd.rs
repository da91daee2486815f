//! The etcd behind a fleet's API servers, driven through its JSON gateway.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::{
    net::{self, Address},
    process::{Process, Sandbox, tool},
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
        let (client, peer) = (Address::reserve(), Address::reserve());
        let process = sandbox.spawn(sandbox.command(tool("etcd")).args([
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

    pub(crate) fn snapshot(&self) -> Snapshot {
        let (entries, revision) = self.range(json!({}));
        Snapshot { entries, revision }
    }

    /// Undoes every change since `wanted`. The API servers see ordinary updates and deletions, and no finalizer or
    /// terminating namespace stands in the way. `wanted` then stands for the new revision.
    pub(crate) fn restore(&self, wanted: &mut Snapshot) {
        let (untouched, _) = self.range(json!({"keys_only": true, "max_mod_revision": wanted.revision}));
        let (touched, _) = self.range(json!({"keys_only": true, "min_mod_revision": wanted.revision + 1}));
        let added = touched.keys().filter(|key| !wanted.entries.contains_key(*key));
        self.commit(added.map(|key| json!({"request_delete_range": {"key": BASE64_STANDARD.encode(key)}})));
        self.put(wanted.entries.iter().filter(|(key, _)| !untouched.contains_key(*key)));
        (_, wanted.revision) = self.range(json!({"count_only": true}));
    }

    /// The entries that `filter` selects, and etcd's revision.
    fn range(&self, mut filter: Value) -> (BTreeMap<String, Vec<u8>>, u64) {
        (filter["key"], filter["range_end"]) = ["/", "0"].map(|bound| json!(BASE64_STANDARD.encode(bound))).into();
        let reply = self.call("range", &filter);
        let entries = reply["kvs"].as_array().into_iter().flatten().filter_map(|entry| {
            let decode = |field: &str| BASE64_STANDARD.decode(entry[field].as_str().unwrap_or_default()).ok();
            let key = String::from_utf8(decode("key")?).ok();
            key.filter(|key| !HOUSEKEEPING.iter().any(|part| key.contains(part))).zip(decode("value"))
        });
        let revision = reply["header"]["revision"].as_str().and_then(|revision| revision.parse().ok());
        (entries.collect(), revision.expect("a revision"))
    }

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
            Ok((200, reply)) => serde_json::from_str(&reply).expect("JSON from etcd"),
            failure => panic!("etcd {method}: {failure:?}"),
        }
    }
}
