//! TLS 1.3 without an authority: a server is known by its key, which the client pins.

use crate::error::{Error, Result};
use crate::services::formats::private;
use rcgen::{CertificateParams, KeyPair, PublicKeyData};
use ring::digest::{SHA256, digest};
use ring::rand::{SecureRandom, SystemRandom};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::version::TLS13;
use rustls::{ClientConfig, DigitallySignedStruct, ServerConfig, SignatureScheme};
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use tokio_rustls::{TlsAcceptor, TlsConnector, rustls};

/// The SHA-256 of a server's public key, in its SubjectPublicKeyInfo form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fingerprint(String);

impl Fingerprint {
    fn of(public_key: &[u8]) -> Self {
        Self(hex(digest(&SHA256, public_key).as_ref()))
    }

    pub(super) fn of_certificate(certificate: &CertificateDer) -> Option<Self> {
        Some(Self::of(&ParsedCertificate::try_from(certificate).ok()?.subject_public_key_info()))
    }
}

impl std::str::FromStr for Fingerprint {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let digits = text.trim().replace(':', "").to_ascii_lowercase();
        let is_sound = digits.len() == 64 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        is_sound.then_some(Self(digits)).ok_or("a fingerprint is 64 hexadecimal digits")
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    SystemRandom::new().fill(&mut bytes).expect("the system gives random numbers");
    bytes
}

/// Takes the key in the file, or makes one and keeps it there. Without a file, the key lasts for this run.
pub fn acceptor(key: &KeyPair) -> Result<(TlsAcceptor, Fingerprint)> {
    let certificate = CertificateParams::default().self_signed(key).map_err(Error::failed)?;
    let secret = PrivateKeyDer::Pkcs8(key.serialize_der().into());
    let mut config = ServerConfig::builder_with_provider(provider())
        .with_protocol_versions(&[&TLS13])
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(vec![certificate.into()], secret))
        .map_err(Error::failed)?;
    config.send_tls13_tickets = 0;
    Ok((Arc::new(config).into(), Fingerprint::of(&key.subject_public_key_info())))
}

/// rcgen's own choice is P-384, with which a handshake takes several times as long.
pub fn new_key() -> Result<KeyPair> {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)
        .map_err(|cause| Error::failed(format!("no key could be made: {cause}")))
}

/// The key in a file, which is made if there is none.
pub fn kept_key(path: &Path) -> Result<KeyPair> {
    let _turn = private::lock_beside(path)?;
    let Some(text) = private::read(path, crate::limits::SMALL_FILE_BYTES)? else {
        let key = new_key()?;
        return private::write(path, key.serialize_pem().as_bytes()).map(|_| key);
    };
    parse_key(&text, path)
}

pub fn parse_key(text: &str, path: &Path) -> Result<KeyPair> {
    let cause =
        "this is not a private key in PEM. Restore it, or remove it to make a key that no client knows";
    KeyPair::from_pem(text).map_err(|_| Error::file(path, None, cause))
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs no other build tools")]
fn provider() -> Arc<crypto::CryptoProvider> {
    Arc::new(crypto::ring::default_provider())
}

/// Its handshake proves only that the server holds the key that it shows. Whoever connects must
/// compare that key with the pin before sending anything.
pub fn connector() -> TlsConnector {
    let verifier = HoldsItsKey(provider().signature_verification_algorithms);
    let mut config = ClientConfig::builder_with_provider(provider())
        .with_protocol_versions(&[&TLS13])
        .expect("ring has TLS 1.3")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    config.resumption = rustls::client::Resumption::disabled();
    Arc::new(config).into()
}

#[derive(Debug)]
struct HoldsItsKey(WebPkiSupportedAlgorithms);

type Verdict<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for HoldsItsKey {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        Err(rustls::PeerIncompatible::Tls12NotOffered.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
