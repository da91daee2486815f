//! Trusting what Go's TLS client trusts, and presenting what it presents, so that whatever works for Karmada and
//! kubectl works here. kube's own settings are stricter.

use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD};
use kube::client::{ConfigExt, RustlsTlsError};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, OtherError, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
    sign::{CertifiedKey, SingleCertAndKey},
};

use crate::error::with_causes;

const USABLE_KEYS: &str = "RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519";

/// A client certificate and its key, in PEM. One that was not given is empty.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Identity {
    pub(crate) certificate: Vec<u8>,
    pub(crate) key: Vec<u8>,
}

/// The certificates of a PEM bundle, in DER. An empty bundle gives `None`, which stands for the system's authorities.
pub(crate) fn authorities(pem: &[u8]) -> Result<Option<Vec<Vec<u8>>>, String> {
    if pem.trim_ascii().is_empty() {
        return Ok(None);
    }
    let certificates = certificates_in(pem);
    if certificates.is_empty() {
        return Err("its caBundle holds no PEM certificate".into());
    }
    Ok(Some(certificates.iter().map(|der| der.to_vec()).collect()))
}

/// The [`authorities`] of a `caBundle`, which Kubernetes' objects hold in base64.
pub(crate) fn authorities_in_base64(ca_bundle: &str) -> Result<Option<Vec<Vec<u8>>>, String> {
    let pem = STANDARD.decode(ca_bundle).map_err(|_| "its caBundle is not base64")?;
    authorities(&pem)
}

/// Sections that do not parse are skipped.
fn certificates_in(pem: &[u8]) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(without_byte_order_mark(pem)).flatten().collect()
}

fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// kube's TLS settings for `config`, with this module's client certificate and verifier in place of kube's.
pub(crate) fn client_config(config: &kube::Config, identity: Option<&Identity>) -> Result<ClientConfig, String> {
    let mut config = config.clone();
    if config.accept_invalid_certs {
        // Otherwise kube loads the system's trust store, and an image may have none.
        config.root_cert = Some(Vec::new());
    }
    let mut tls = config.rustls_client_config().map_err(|error| explain(&error))?;
    if let Some(identity) = identity {
        let key = certified_key(identity, tls.crypto_provider())?;
        tls.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(key));
    }
    let roots = config.root_cert.unwrap_or_default();
    if !roots.is_empty() {
        let verifier = Verifier::new(roots, tls.crypto_provider().clone())?;
        tls.dangerous().set_certificate_verifier(Arc::new(verifier));
    }
    Ok(tls)
}

fn explain(error: &kube::Error) -> String {
    match error {
        // The kubeconfig's own key is never left to kube, so this one came from a credential plugin.
        kube::Error::RustlsTls(RustlsTlsError::InvalidPrivateKey(cause)) => {
            format!("its plugin must give an X.509 v3 certificate and its key, of {USABLE_KEYS} ({cause})")
        }
        other => with_causes(other),
    }
}

fn certified_key(identity: &Identity, provider: &CryptoProvider) -> Result<CertifiedKey, String> {
    let key = PrivateKeyDer::from_pem_slice(without_byte_order_mark(&identity.key))
        .map_err(|_| "its client key is missing, or is not PEM")?;
    let key = provider.key_provider.load_private_key(key).map_err(|_| {
        format!("its client key is of an unsupported kind, such as P-521; issue a certificate for {USABLE_KEYS}")
    })?;
    let certified = CertifiedKey::new(certificates_in(&identity.certificate), key);
    match certified.keys_match() {
        Err(Error::NoCertificatesPresented) => Err("its client certificate is missing, or is not PEM".into()),
        Err(Error::InconsistentKeys(_)) => Err("its client key does not belong to its client certificate".into()),
        // rustls cannot read an X.509 v1 certificate, such as `openssl x509 -req` makes, but need only pass it on.
        Ok(()) | Err(_) => Ok(certified),
    }
}

/// Verifies a server as rustls does, but also accepts one whose own certificate is in the bundle and is marked as a CA.
/// `openssl req -x509` makes such certificates, and Go, hence Karmada, accepts them.
#[derive(Debug)]
struct Verifier {
    /// The certificates of the bundle, in DER.
    roots: Vec<Vec<u8>>,
    standard: Arc<WebPkiServerVerifier>,
}

#[derive(Debug, thiserror::Error)]
#[error("the server's certificate is not signed by an authority in the CA bundle, or is unfit for a server ({0})")]
struct Untrusted(CertificateError);

impl Verifier {
    fn new(roots: Vec<Vec<u8>>, provider: Arc<CryptoProvider>) -> Result<Self, String> {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(roots.iter().map(|der| CertificateDer::from(der.as_slice())));
        let builder = WebPkiServerVerifier::builder_with_provider(store.into(), provider);
        let standard = builder.build().map_err(|error| with_causes(&error))?;
        Ok(Self { roots, standard })
    }

    fn is_in_bundle(&self, certificate: &CertificateDer<'_>) -> bool {
        self.roots.iter().any(|root| root.as_slice() == certificate.as_ref())
    }
}

fn is_ca_used_as_server(cause: &OtherError) -> bool {
    cause.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity)
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let cause = match self.standard.verify_server_cert(certificate, intermediates, name, ocsp, now) {
            Err(Error::InvalidCertificate(cause)) => cause,
            result => return result,
        };
        match cause {
            // rustls checks the validity period before the CA flag, so only the name is left to check.
            CertificateError::Other(other) if is_ca_used_as_server(&other) && self.is_in_bundle(certificate) => {
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            // rustls names these causes in its own terms, which do not say what to check.
            CertificateError::UnknownIssuer | CertificateError::BadSignature | CertificateError::Other(_) => {
                Err(Error::Other(OtherError(Arc::new(Untrusted(cause)))))
            }
            _ => Err(Error::InvalidCertificate(cause)),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.standard.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.standard.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.standard.supported_verify_schemes()
    }
}
