//! Reading the token, certificate and key that a kubeconfig's user names.
//!
//! They are read here, and not left to kube, so that a change to one of their files shows as a change of the settings.

use base64::{Engine, engine::general_purpose::STANDARD};
use kube::config::AuthInfo;
use secrecy::{ExposeSecret, SecretString};

use crate::{
    server_config::{ServerConfig, bearer_token},
    tls::Identity,
};

/// The same settings, with the credentials themselves in place of the names of their files. An error is a clause about
/// the kubeconfig.
pub(super) fn read_into(mut settings: kube::Config) -> Result<ServerConfig, String> {
    settings.auth_info.token = take_token(&mut settings.auth_info)?;
    let identity = take_identity(&mut settings.auth_info)?;
    Ok(ServerConfig { identity, ..settings.into() })
}

/// Takes `token` and `tokenFile` out of `user`, and gives the token to send.
fn take_token(user: &mut AuthInfo) -> Result<Option<SecretString>, String> {
    let inline = user.token.take();
    let from_file = non_empty(user.token_file.take()).map(|path| read_token_file(&path));
    // As for kubectl, the file comes first, and the inline token stands in for a file that gives none.
    let text = match (from_file, inline) {
        (Some(Ok(text)), _) => text,
        (_, Some(inline)) => inline.expose_secret().as_bytes().to_vec(),
        (Some(Err(reason)), None) => return Err(reason),
        (None, None) => return Ok(None),
    };
    if text.is_empty() {
        return Ok(None);
    }
    let token = bearer_token(&text).ok_or("its token is not one line of text")?;
    Ok(Some(token))
}

fn read_token_file(path: &str) -> Result<Vec<u8>, String> {
    let text = read_file(path)?;
    if text.trim_ascii().is_empty() {
        return Err("its tokenFile is empty".into());
    }
    Ok(text)
}

/// Takes the client certificate and its key out of `user`.
fn take_identity(user: &mut AuthInfo) -> Result<Option<Identity>, String> {
    let certificate_data = user.client_certificate_data.take();
    let certificate = read_pem(certificate_data.as_deref(), user.client_certificate.take())?;
    let key_data = user.client_key_data.take();
    let key = read_pem(key_data.as_ref().map(ExposeSecret::expose_secret), user.client_key.take())?;
    if certificate.is_none() && key.is_none() {
        return Ok(None);
    }
    Ok(Some(Identity { certificate: certificate.unwrap_or_default(), key: key.unwrap_or_default() }))
}

/// The PEM that is given inline, in base64, or else the content of the file at `path`.
fn read_pem(inline: Option<&str>, path: Option<String>) -> Result<Option<Vec<u8>>, String> {
    if let Some(inline) = non_empty(inline) {
        let pem = STANDARD.decode(inline).map_err(|_| "its client certificate or key is not base64")?;
        return Ok(Some(pem));
    }
    match non_empty(path) {
        Some(path) => Ok(Some(read_file(&path)?)),
        None => Ok(None),
    }
}

fn read_file(path: &str) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("cannot read {path}: {error}"))
}

/// kubectl takes an empty field for one that is not set.
fn non_empty<T: AsRef<str>>(field: Option<T>) -> Option<T> {
    field.filter(|text| !text.as_ref().is_empty())
}
