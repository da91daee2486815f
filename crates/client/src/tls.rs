//! Trusting what Go's TLS client trusts, and presenting what it presents. kube's settings are stricter.

use std::sync::Arc;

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

use super::with_causes;

const USABLE_KEYS: &str = "RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519";

/// The certificates of a PEM bundle, in DER. An empty bundle gives `None`, which stands for the system's.
pub fn authorities(pem: &[u8]) -> Result<Option<Vec<Vec<u8>>>, String> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(without_bom(pem)).flatten().map(|der| der.to_vec()).collect();
    match (found.is_empty(), pem.trim_ascii().is_empty()) {
        (true, false) => Err("its caBundle holds no PEM certificate".into()),
        (empty, _) => Ok((!empty).then_some(found)),
    }
}

fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

pub(super) fn client_config(config: &kube::Config, identity: Option<&[Vec<u8>; 2]>) -> Result<ClientConfig, String> {
    let mut config = config.clone();
    if config.accept_invalid_certs {
        // Otherwise the system's trust store is loaded, and an image may have none.
        config.root_cert = Some(Vec::new());
    }
    let mut tls = config.rustls_client_config().map_err(|error| match error {
        kube::Error::RustlsTls(RustlsTlsError::InvalidPrivateKey(cause)) => {
            format!("its plugin must give an X.509 v3 certificate and its key, of {USABLE_KEYS} ({cause})")
        }
        other => with_causes(&other),
    })?;
    if let Some(identity) = identity {
        tls.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(certified(identity, tls.crypto_provider())?));
    }
    if let Some(roots) = config.root_cert.filter(|roots| !roots.is_empty()) {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(roots.iter().map(|der| CertificateDer::from(der.as_slice())));
        let chains = WebPkiServerVerifier::builder_with_provider(store.into(), tls.crypto_provider().clone())
            .build()
            .map_err(|error| with_causes(&error))?;
        tls.dangerous().set_certificate_verifier(Arc::new(Verifier { roots, chains }));
    }
    Ok(tls)
}

/// rustls cannot read an X.509 v1 certificate, as `openssl x509 -req` makes, but it need only pass it on.
fn certified([certificate, key]: &[Vec<u8>; 2], provider: &CryptoProvider) -> Result<CertifiedKey, String> {
    let certificates = CertificateDer::pem_slice_iter(without_bom(certificate)).flatten().collect();
    let key =
        PrivateKeyDer::from_pem_slice(without_bom(key)).map_err(|_| "its client key is missing, or is not PEM")?;
    let key = provider.key_provider.load_private_key(key).map_err(|_| {
        format!("its client key is of an unsupported kind, such as P-521; issue a certificate for {USABLE_KEYS}")
    })?;
    let certified = CertifiedKey::new(certificates, key);
    match certified.keys_match() {
        Err(Error::NoCertificatesPresented) => Err("its client certificate is missing, or is not PEM".into()),
        Err(Error::InconsistentKeys(_)) => Err("its client key does not belong to its client certificate".into()),
        _ => Ok(certified),
    }
}

/// Also accepts a server whose own certificate is in the bundle and is marked as a CA. `openssl req -x509` makes such
/// certificates, and Go, hence Karmada, accepts them.
#[derive(Debug)]
struct Verifier {
    roots: Vec<Vec<u8>>,
    chains: Arc<WebPkiServerVerifier>,
}

#[derive(Debug, thiserror::Error)]
#[error("the server's certificate is not signed by an authority in the CA bundle, or is unfit for a server ({0})")]
struct Untrusted(CertificateError);

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.chains.verify_server_cert(certificate, intermediates, name, ocsp, now) {
            // The validity period is checked before this flag is.
            Err(Error::InvalidCertificate(CertificateError::Other(cause)))
                if cause.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity)
                    && self.roots.iter().any(|root| **root == **certificate) =>
            {
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            // rustls names these causes in its own terms, which do not say what to check.
            Err(Error::InvalidCertificate(
                cause @ (CertificateError::UnknownIssuer | CertificateError::BadSignature | CertificateError::Other(_)),
            )) => Err(Error::Other(OtherError(Arc::new(Untrusted(cause))))),
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}
