use std::fs;

use base64::{Engine, engine::general_purpose::STANDARD};
use secrecy::ExposeSecret;
use tempfile::TempDir;

use super::{
    watches::{LIST, Reports},
    *,
};
use crate::{Kubeconfig, Scope, kubeconfig::location::Environment, proxy::is_proxied};

/// A kubeconfig and the files beside it.
struct Files(TempDir);

impl Files {
    fn new(server: &str, user: &Value) -> Self {
        let files = Self(TempDir::new().unwrap());
        files.point_at(server, user);
        files
    }

    fn point_at(&self, server: &str, user: &Value) {
        let config = json!({
            "clusters": [{"name": "c", "cluster": {"server": server, "insecure-skip-tls-verify": true}}],
            "users": [{"name": "u", "user": user}],
            "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
            "current-context": "x",
        });
        self.write("config", &config.to_string());
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn kubeconfig(&self) -> Kubeconfig {
        Kubeconfig { path: Some(self.0.path().join("config")), ..Kubeconfig::default() }
    }

    fn located(&self) -> crate::kubeconfig::files::Files {
        self.kubeconfig().locate(&Environment::default()).unwrap()
    }
}

#[test]
fn a_token_file_is_trimmed_and_comes_before_a_token() {
    let token = |user: Value, text: &str| {
        let files = Files::new("http://127.0.0.1:1", &user);
        files.write("token", text);
        let loaded = files.located().load(None).map_err(|error| error.to_string());
        loaded.map(|loaded| loaded.config.kube.auth_info.token.unwrap().expose_secret().to_owned())
    };
    for text in ["good", "good\n", "\u{feff}good\r\n"] {
        assert_eq!(token(json!({"tokenFile": "token"}), text).unwrap(), "good");
        assert_eq!(token(json!({"tokenFile": "token", "token": "stale"}), text).unwrap(), "good");
    }
    assert_eq!(token(json!({"tokenFile": "absent", "token": "spare"}), "").unwrap(), "spare");
    assert!(token(json!({"tokenFile": "absent"}), "").unwrap_err().contains("absent"));
    assert!(token(json!({"tokenFile": "token"}), "\n").unwrap_err().ends_with("its tokenFile is empty"));
    assert!(token(json!({"token": "two\nlines"}), "").unwrap_err().ends_with("is not one line of text"));
}

#[test]
fn a_running_process_keeps_its_context_while_that_exists() {
    let files = Files::new("http://127.0.0.1:1", &json!({}));
    let context = |in_use: &str| files.located().load(Some(in_use)).unwrap().context.unwrap();
    assert_eq!(context("renamed"), "x");
    let config = fs::read_to_string(files.kubeconfig().path.unwrap()).unwrap();
    files.write("config", &config.replace(r#""current-context":"x""#, r#""current-context":"other""#));
    assert_eq!(context("x"), "x");
}

/// Ends the credential in the file `token`, and then puts a good one there.
async fn assert_renews(user: impl Fn(&Files) -> Value, holding: fn(&str) -> String) {
    let fake = Fake::start().await;
    let files = Files(TempDir::new().unwrap());
    files.point_at(&fake.url, &user(&files));
    files.write("token", &holding("old"));
    fake.state().token = Some("old");
    let client = files.kubeconfig().connect(None).await.unwrap();
    let reports = Reports::of(&client, Scope::default());
    eventually("a watch", || fake.state().watch.is_some()).await;
    assert!(!client.is_unauthorized());

    fake.state().token = Some("new");
    fake.reset().await;
    reports.until("Failed Unauthorized").await;
    assert!(client.is_unauthorized());
    files.write("token", &holding("new"));
    assert!(!reports.until("Resumed").await.contains(&"Listing".into()));
    assert!(!client.is_unauthorized());
}

#[tokio::test]
async fn a_token_file_that_changes_is_read_again() {
    assert_renews(|_| json!({"tokenFile": "token"}), str::to_owned).await;
}

#[tokio::test]
async fn a_plugin_whose_credential_is_unauthorized_is_run_again() {
    let plugin = |files: &Files| json!({"exec": {"command": "cat", "args": [files.0.path().join("token")]}});
    assert_renews(plugin, |token| json!({"status": {"token": token}}).to_string()).await;
}

#[tokio::test]
async fn a_kubeconfig_that_names_another_server_moves_its_watches_and_lists_again() {
    let (old, new) = (Fake::start().await, Fake::start().await);
    new.state().version = 99;
    let files = Files::new(&old.url, &json!({}));
    let client = files.kubeconfig().connect(None).await.unwrap();
    let reports = Reports::of(&client, Scope::default());
    assert_eq!(reports.until("Synced").await, LIST);

    files.point_at(&new.url, &json!({}));
    client.server.pools().reload_wanted.notify_one();
    assert_eq!(reports.until("Synced").await, ["Served", "Listing", "Served", "Listed a", "Synced 1"]);
    assert!(new.asked("limit").contains(&"8".into()));
}

fn pem(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", STANDARD.encode(der))
}

#[tokio::test]
async fn a_v1_certificate_is_accepted_and_an_unusable_key_is_named_with_its_cure() {
    let issued = rcgen::generate_simple_self_signed([]).unwrap();
    let connect = async |certificate: &[u8], key: String| {
        let files = Files::new("https://127.0.0.1:1", &json!({"client-certificate": "crt", "client-key": "key"}));
        files.write("crt", &pem("CERTIFICATE", certificate));
        files.write("key", &key);
        files.kubeconfig().connect(None).await.map(drop).map_err(|error| error.to_string())
    };
    let mut v1 = issued.cert.der().to_vec();
    let version = v1.windows(5).position(|field| field == [0xa0, 3, 2, 1, 2]).unwrap();
    v1[version + 4] = 0;
    assert_eq!(connect(&v1, issued.signing_key.serialize_pem()).await, Ok(()));

    let p521 = [&[0x30, 80, 2, 1, 1, 4, 66][..], &[1; 66], &[0xa0, 7, 6, 5, 0x2b, 0x81, 4, 0, 0x23]].concat();
    let error = connect(issued.cert.der(), pem("EC PRIVATE KEY", &p521)).await.unwrap_err();
    assert!(error.contains("such as P-521; issue a certificate for RSA"), "{error}");

    let error = connect(issued.cert.der(), rcgen::KeyPair::generate().unwrap().serialize_pem()).await.unwrap_err();
    assert!(error.ends_with("does not belong to its client certificate"), "{error}");
}

#[test]
fn no_proxy_is_read_as_kubectl_reads_it() {
    for (server, no_proxy, proxied) in [
        ("https://api.example.com", "", true),
        ("https://api.example.com", "example.org,", true),
        ("https://api.example.com", "example.org, ,example.com,", false),
        ("https://api.example.com", "*.example.com", false),
        ("https://api.example.com", "ample.com", true),
        ("https://api.example.com:6443", "example.com:6443", false),
        ("https://api.example.com:6443", "example.com:443", true),
        ("https://192.0.2.1:6443", "192.0.2.0/24", false),
        ("https://192.0.2.1:6443", "192.0.2.1:6443", false),
        ("https://192.0.2.1:6443", "*", false),
        ("https://[2001:db8::1]:6443", "[2001:db8::1]:6443", false),
        ("https://127.0.0.1:6443", "", false),
        ("https://localhost", "", false),
        ("http://api.example.com", "", false),
    ] {
        assert_eq!(is_proxied(&server.parse().unwrap(), no_proxy), proxied, "{server} with {no_proxy:?}");
    }
}
