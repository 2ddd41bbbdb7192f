//! One shared secret becomes mutual TLS, with no certificates to hand round.
//!
//! The secret is stretched into the key of a certificate authority. Everyone who has it derives the same
//! authority, and signs a certificate of their own with it. A node admits only such certificates. But the
//! connecting side of zenoh also trusts the web's public authorities, whatever it is told. So the host
//! sends a challenge as well, and says nothing more until the node has answered it.

use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats::read_text;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use ring::hmac;
use serde_json::{Value, json};
use std::path::Path;

const SALT: &[u8] = b"synquake nodes 1";
/// What stands before the seed in an Ed25519 key in PKCS #8 (RFC 8410).
const ED25519_PREFIX: [u8; 16] =
    [0x30, 0x2e, 0x02, 0x01, 0x00, 0x30, 0x05, 0x06, 0x03, 0x2b, 0x65, 0x70, 0x04, 0x22, 0x04, 0x20];

#[derive(Clone)]
pub struct Secret {
    /// These three are PEM.
    authority: String,
    certificate: String,
    key: String,
    proving_key: hmac::Key,
}

impl Secret {
    /// The file's text, without the white space round it.
    pub fn read(path: &Path) -> Result<Self> {
        let (least, most) = limits::NODE_SECRET_BYTES;
        let text = read_text(path, most as u64)?;
        let text = text.trim().replace("\r\n", "\n");
        if text.len() < least {
            return Err(Error::file(path, None, format!("a secret needs {least} characters at least")));
        }
        Self::of_text(&text)
    }

    pub fn of_text(text: &str) -> Result<Self> {
        Self::derive(text)
            .map_err(|cause| Error::failed(format!("no key can be made from the secret: {cause}")))
    }

    fn derive(text: &str) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        // Whoever connects sees a certificate, and can test guesses against it. Argon2 makes each one dear.
        let mut stretched = [0; 64];
        let argon = argon2::Argon2::default();
        argon.hash_password_into(text.as_bytes(), SALT, &mut stretched).map_err(|error| error.to_string())?;
        let (seed, proving_key) = stretched.split_at(32);
        let authority_key = KeyPair::try_from([&ED25519_PREFIX, seed].concat())?;
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        authority.distinguished_name.push(DnType::CommonName, "SynQuake nodes");
        let key = KeyPair::generate()?;
        let own = CertificateParams::new(["node.invalid".to_owned()])?;
        Ok(Self {
            authority: authority.self_signed(&authority_key)?.pem(),
            certificate: own.signed_by(&key, &Issuer::new(authority, authority_key))?.pem(),
            key: key.serialize_pem(),
            proving_key: hmac::Key::new(hmac::HMAC_SHA256, proving_key),
        })
    }

    /// zenoh's settings. Nothing is written to disk.
    pub fn tls(&self) -> Value {
        let [authority, certificate, key] =
            [&self.authority, &self.certificate, &self.key].map(|pem| STANDARD.encode(pem));
        json!({
            "enable_mtls": true,
            // A node is known by the secret, under whatever name or address it is reached.
            "verify_name_on_connect": false,
            "root_ca_certificate_base64": authority,
            "listen_certificate_base64": certificate,
            "listen_private_key_base64": key,
            "connect_certificate_base64": certificate,
            "connect_private_key_base64": key,
        })
    }

    pub fn prove(&self, challenge: &[u8]) -> Vec<u8> {
        hmac::sign(&self.proving_key, challenge).as_ref().to_vec()
    }

    pub fn is_proof(&self, challenge: &[u8], proof: &[u8]) -> bool {
        hmac::verify(&self.proving_key, challenge, proof).is_ok()
    }
}
