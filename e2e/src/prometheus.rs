//! A real Prometheus on loopback.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    net::{self, Address, Response},
    process::{Process, Sandbox, tool},
    wait::eventually,
};

/// A running Prometheus. Dropping it kills it.
pub struct Prometheus {
    address: Address,
    _process: Process,
    _sandbox: Sandbox,
}

impl Prometheus {
    /// Starts one that scrapes these jobs, and evaluates these rules, once in each `interval`.
    pub fn start(scrape_configs: &Value, rules: &str, interval: Duration) -> Self {
        let sandbox = Sandbox::new();
        let interval = format!("{}s", interval.as_secs());
        let config = json!({
            "global": {"scrape_interval": interval, "evaluation_interval": interval},
            "rule_files": [sandbox.write("alerts.yaml", rules)],
            "scrape_configs": scrape_configs,
        });
        let config = sandbox.write("prometheus.yaml", config.to_string());
        let address = Address::reserve();
        let process = sandbox.spawn(sandbox.command(tool("prometheus")).args([
            format!("--config.file={}", config.display()),
            format!("--storage.tsdb.path={}", config.with_extension("data").display()),
            format!("--web.listen-address={address}"),
        ]));
        eventually("Prometheus", || {
            matches!(net::get(&format!("http://{address}/-/ready")), Ok(Response { code: 200, .. }))
        });
        Self { address, _process: process, _sandbox: sandbox }
    }

    /// The labels of each series that a query gives. It must be a valid one.
    #[track_caller]
    pub fn query(&self, query: &str) -> Vec<Value> {
        let encoded: String = form_urlencoded::byte_serialize(query.as_bytes()).collect();
        let data = self.ask(&format!("query?query={encoded}"));
        data["result"].as_array().expect("a vector").iter().map(|series| series["metric"].clone()).collect()
    }

    /// The alerts that are pending or firing, with their labels and annotations.
    #[track_caller]
    pub fn alerts(&self) -> Vec<Value> {
        self.ask("alerts")["alerts"].as_array().expect("a list").clone()
    }

    #[track_caller]
    fn ask(&self, path: &str) -> Value {
        let Response { code, body } = net::get(&format!("http://{}/api/v1/{path}", self.address)).expect("an answer");
        assert_eq!(code, 200, "{path}: {body}");
        serde_json::from_str::<Value>(&body).expect("JSON")["data"].take()
    }
}
