//! The one HTTP client, and the few words that may be said of its failures.

use std::io::{self, ErrorKind};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use trimaran_cache::LARGEST_SHARED_ENTRY;
use ureq::http::{Request, Response};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Error};

/// Only frees the thread. How long a build waits is the cache's business.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// A healthy S3 fails a request now and then, and expects it to be made again.
const PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];

const IDLE_CONNECTIONS: usize = 32;

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = roots.iter().map(|it| Certificate::from_der(it).to_owned());
    #[allow(
        deprecated,
        reason = "AWS-LC, which is also post-quantum, takes minutes to compile"
    )]
    let ciphers = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&roots.collect::<Vec<_>>()))
        .unversioned_rustls_crypto_provider(ciphers);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .allow_non_standard_methods(true)
        // A redirect would take the request's credentials to an address that the user never gave.
        .max_redirects(0)
        .max_idle_connections(IDLE_CONNECTIONS)
        .max_idle_connections_per_host(IDLE_CONNECTIONS)
        .timeout_connect(Some(LONGEST_SILENCE))
        .timeout_per_read(Some(LONGEST_SILENCE))
        .timeout_per_write(Some(LONGEST_SILENCE))
        .user_agent(concat!("trimaran/", env!("CARGO_PKG_VERSION")));
    config.build().new_agent()
});

/// Why a request came to nothing.
#[derive(Debug, Clone, Copy, thiserror::Error)]
pub enum Failure {
    #[error("it refuses these credentials (HTTP {0})")]
    Refused(u16),
    #[error("it answers with HTTP {0}")]
    Status(u16),
    #[error("its host is unknown")]
    UnknownHost,
    #[error("the connection failed: {0}")]
    Connection(ErrorKind),
    #[error("its certificate is not trusted, or it does not speak TLS")]
    Tls,
    #[error("it does not answer")]
    Silent,
    #[error("its answer makes no sense")]
    Nonsense,
}

impl Failure {
    fn may_pass(self) -> bool {
        use ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
        matches!(
            self,
            Failure::Status(500 | 502..=504)
                | Failure::Connection(BrokenPipe | ConnectionReset | UnexpectedEof)
        )
    }
}

/// Gives a success, a 404 or a 409, which are all answers about the entry.
pub fn send(request: Request<&[u8]>) -> Result<Response<Vec<u8>>, Failure> {
    for pause in PAUSES {
        match send_once(request.clone()) {
            Err(failure) if failure.may_pass() => thread::sleep(pause),
            answer => return answer,
        }
    }
    send_once(request)
}

fn send_once(request: Request<&[u8]>) -> Result<Response<Vec<u8>>, Failure> {
    let response = if request.body().is_empty() {
        AGENT.run(request.map(|_| ()))
    } else {
        AGENT.run(request)
    };
    let (head, mut body) = response?.into_parts();
    match head.status.as_u16() {
        200..300 | 404 | 409 => {
            let body = body.with_config().limit(LARGEST_SHARED_ENTRY as u64);
            Ok(Response::from_parts(head, body.read_to_vec()?))
        }
        status @ (401 | 403) => Err(Failure::Refused(status)),
        status => Err(Failure::Status(status)),
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        match error {
            Error::HostNotFound => Failure::UnknownHost,
            Error::Timeout(_) => Failure::Silent,
            Error::Tls(_) | Error::Rustls(_) => Failure::Tls,
            Error::Io(error) if error.get_ref().is_some_and(|it| it.is::<rustls::Error>()) => {
                Failure::Tls
            }
            Error::Io(error) => Failure::Connection(error.kind()),
            Error::ConnectionFailed | Error::ConnectProxyFailed(_) => {
                Failure::Connection(ErrorKind::ConnectionRefused)
            }
            _ => Failure::Nonsense,
        }
    }
}

impl From<Failure> for io::Error {
    fn from(failure: Failure) -> io::Error {
        match failure {
            Failure::Refused(_) => io::Error::new(ErrorKind::PermissionDenied, failure),
            _ => io::Error::other(failure),
        }
    }
}
