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
    issue(names).serving()
}

/// Whether a self-signed certificate calls itself a CA.
#[derive(Clone, Copy)]
pub enum Marked {
    /// As `openssl req -x509` makes it.
    AsCa,
    /// As other tools make it.
    AsLeaf,
}

/// A certificate that signs itself.
pub struct SelfSigned {
    /// TLS for a server that presents it.
    pub config: ServerConfig,
    /// The certificate as a `caBundle`.
    pub bundle: String,
}

/// Makes a certificate for these DNS names or IP addresses, which the fleet's authority has not signed.
pub fn self_signed(names: &[&str], marked: Marked) -> SelfSigned {
    let mut params = params(names);
    params.is_ca = match marked {
        Marked::AsCa => IsCa::Ca(BasicConstraints::Unconstrained),
        Marked::AsLeaf => IsCa::NoCa,
    };
    let key = new_key();
    let certificate = params.self_signed(&key).expect("a self-signed certificate");
    let bundle = BASE64_STANDARD.encode(certificate.pem());
    SelfSigned { config: Issued { certificate, key }.serving(), bundle }
}

/// A server's certificate and its key.
pub(crate) struct Issued {
    pub(crate) certificate: Certificate,
    pub(crate) key: KeyPair,
}

impl Issued {
    fn serving(&self) -> ServerConfig {
        let key = PrivatePkcs8KeyDer::from(self.key.serialize_der());
        ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![self.certificate.der().clone()], key.into())
            .expect("a TLS server configuration")
    }
}

pub(crate) fn client_config() -> ClientConfig {
    let mut roots = RootCertStore::empty();
    roots.add(AUTHORITY.der().clone()).expect("a valid CA certificate");
    ClientConfig::builder().with_root_certificates(roots).with_no_client_auth()
}

pub(crate) fn issue(names: &[&str]) -> Issued {
    let key = new_key();
    let certificate = params(names).signed_by(&key, &AUTHORITY).expect("a server certificate");
    Issued { certificate, key }
}

fn params(names: &[&str]) -> CertificateParams {
    CertificateParams::new(names.iter().map(ToString::to_string).collect::<Vec<_>>()).expect("DNS names or addresses")
}

fn new_key() -> KeyPair {
    KeyPair::generate().expect("a key")
}
