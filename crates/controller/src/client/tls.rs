//! Trusting what Go's TLS client trusts.

use std::sync::Arc;

use kube::client::ConfigExt;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, OtherError, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};

use super::chain;

/// The certificates of a PEM bundle, in DER.
pub(crate) fn certificates(pem: &[u8]) -> Result<Vec<Vec<u8>>, String> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(pem).flatten().map(|der| der.to_vec()).collect();
    if found.is_empty() { Err("its caBundle holds no PEM certificate".into()) } else { Ok(found) }
}

pub(super) fn client_config(config: &kube::Config) -> Result<ClientConfig, String> {
    let mut config = config.clone();
    if config.accept_invalid_certs {
        // Otherwise the system's trust store is loaded, and an image may have none.
        config.root_cert = Some(Vec::new());
    }
    let mut tls = config.rustls_client_config().map_err(|error| chain(&error))?;
    if let Some(roots) = config.root_cert.filter(|roots| !roots.is_empty()) {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(roots.iter().map(|der| CertificateDer::from(der.as_slice())));
        let chains = WebPkiServerVerifier::builder_with_provider(store.into(), tls.crypto_provider().clone())
            .build()
            .map_err(|error| chain(&error))?;
        tls.dangerous().set_certificate_verifier(Arc::new(Verifier { roots, chains }));
    }
    Ok(tls)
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
