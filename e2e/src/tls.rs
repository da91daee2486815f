//! One certificate authority for everything that this process starts.

#![expect(
    deprecated,
    reason = "rustls deprecates ring for lacking post-quantum key exchange, which loopback can spare"
)]

use std::sync::LazyLock;

use base64::{Engine, prelude::BASE64_STANDARD};
use rcgen::{BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{ClientConfig, RootCertStore, ServerConfig, pki_types::PrivatePkcs8KeyDer};

/// The names under which a server on this machine is reached.
pub const LOOPBACK: &[&str] = &["127.0.0.1", "localhost"];

static AUTHORITY: LazyLock<CertifiedIssuer<'static, KeyPair>> = LazyLock::new(|| {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, "loopback fleet");
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(params, new_key()).expect("a CA certificate")
});

/// The authority's certificate as Kubernetes objects hold it: PEM, in base64.
pub fn ca_bundle() -> String {
    BASE64_STANDARD.encode(AUTHORITY.pem())
}

/// TLS for a server with these DNS names or IP addresses.
pub fn server_config(names: &[&str]) -> ServerConfig {
    let (certificate, key) = issue(names);
    serving(&certificate, &key)
}

/// TLS for a server whose certificate signs itself, and that certificate as a bundle. `openssl req -x509` marks such
/// a certificate as a CA, and other tools do not.
pub fn self_signed(names: &[&str], marked_as_ca: bool) -> (ServerConfig, String) {
    let (mut params, key) = (params(names), new_key());
    params.is_ca = if marked_as_ca { IsCa::Ca(BasicConstraints::Unconstrained) } else { IsCa::NoCa };
    let certificate = params.self_signed(&key).expect("a self-signed certificate");
    (serving(&certificate, &key), BASE64_STANDARD.encode(certificate.pem()))
}

fn serving(certificate: &Certificate, key: &KeyPair) -> ServerConfig {
    let key = PrivatePkcs8KeyDer::from(key.serialize_der());
    ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.der().clone()], key.into())
        .expect("a TLS server configuration")
}

pub(crate) fn client_config() -> ClientConfig {
    let mut roots = RootCertStore::empty();
    roots.add(AUTHORITY.der().clone()).expect("a valid CA certificate");
    ClientConfig::builder().with_root_certificates(roots).with_no_client_auth()
}

pub(crate) fn issue(names: &[&str]) -> (Certificate, KeyPair) {
    let key = new_key();
    (params(names).signed_by(&key, &AUTHORITY).expect("a server certificate"), key)
}

fn params(names: &[&str]) -> CertificateParams {
    CertificateParams::new(names.iter().map(ToString::to_string).collect::<Vec<_>>()).expect("DNS names or addresses")
}

fn new_key() -> KeyPair {
    KeyPair::generate().expect("a key")
}
