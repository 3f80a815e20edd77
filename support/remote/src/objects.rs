//! S3 and plain HTTP, through `object_store`.
//!
//! Its futures only ever wait in our blocking client, and it retries nothing, so no runtime is needed.

use std::error::Error as _;
use std::{io, iter};

use http_body_util::BodyExt;
use object_store::aws::AmazonS3Builder;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
};
use object_store::http::HttpBuilder;
use object_store::path::Path;
use object_store::{ClientOptions, ObjectStore, ObjectStoreExt, RetryConfig};
use pollster::block_on;
use trimaran_cache::{Key, Store};
use ureq::http::header::{AUTHORIZATION, CONTENT_LENGTH};
use ureq::http::{HeaderValue, Request};

use crate::http::{self, Failure};

pub struct Objects {
    store: Box<dyn ObjectStore>,
    prefix: Path,
}

/// Where a bucket is, and who asks.
pub struct Bucket {
    pub name: String,
    pub prefix: Path,
    pub region: Option<String>,
    pub endpoint: Option<String>,
    /// The key's name and its secret.
    pub key: Option<(String, String)>,
    pub session_token: Option<String>,
}

impl Objects {
    pub fn in_s3(bucket: Bucket) -> object_store::Result<Objects> {
        let mut builder = AmazonS3Builder::new()
            .with_bucket_name(bucket.name)
            .with_allow_http(true)
            .with_retry(no_retries())
            .with_http_connector(Connector(None));
        if let Some(region) = bucket.region {
            builder = builder.with_region(region);
        }
        if let Some(endpoint) = bucket.endpoint {
            builder = builder.with_endpoint(endpoint);
        }
        if let Some(token) = bucket.session_token {
            builder = builder.with_token(token);
        }
        // Without a key, even an empty one, the library would ask the cloud's metadata address.
        builder = builder.with_skip_signature(bucket.key.is_none());
        let (name, secret) = bucket.key.unwrap_or_default();
        let builder = builder.with_access_key_id(name);
        Ok(Objects {
            store: Box::new(builder.with_secret_access_key(secret).build()?),
            prefix: bucket.prefix,
        })
    }

    pub fn on_server(url: &str, login: Option<HeaderValue>) -> object_store::Result<Objects> {
        let builder = HttpBuilder::new()
            .with_url(url)
            .with_client_options(ClientOptions::new().with_allow_http(true))
            .with_retry(no_retries())
            .with_http_connector(Connector(login));
        Ok(Objects {
            store: Box::new(builder.build()?),
            prefix: Path::default(),
        })
    }

    fn path(&self, key: Key) -> Path {
        self.prefix.clone().join(key.to_string())
    }
}

impl Store for Objects {
    fn get(&self, key: Key) -> io::Result<Option<Vec<u8>>> {
        match block_on(async { self.store.get(&self.path(key)).await?.bytes().await }) {
            Ok(bytes) => Ok(Some(bytes.into())),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(failure_in(&error).into()),
        }
    }

    fn put(&self, key: Key, entry: &[u8]) -> io::Result<()> {
        match block_on(self.store.put(&self.path(key), entry.to_vec().into())) {
            Ok(_) => Ok(()),
            Err(object_store::Error::NotFound { .. }) => Err(Failure::Status(404).into()),
            Err(error) => Err(failure_in(&error).into()),
        }
    }
}

fn no_retries() -> RetryConfig {
    RetryConfig {
        max_retries: 0,
        ..RetryConfig::default()
    }
}

/// The library's own messages quote addresses and answers.
fn failure_in(error: &object_store::Error) -> Failure {
    let mut causes = iter::successors(error.source(), |&cause| cause.source());
    let failure = causes.find_map(|cause| cause.downcast_ref().copied());
    failure.unwrap_or(Failure::Nonsense)
}

/// Sends the library's requests, with this `Authorization` if there is one.
#[derive(Debug, Clone)]
struct Connector(Option<HeaderValue>);

impl HttpConnector for Connector {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.clone()))
    }
}

#[async_trait::async_trait]
impl HttpService for Connector {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let (mut head, body) = request.into_parts();
        if let Some(login) = &self.0 {
            head.headers.insert(AUTHORIZATION, login.clone());
        }
        let body = body.collect().await?.to_bytes();
        let response = http::send(Request::from_parts(head, &body));
        let mut response = response.map_err(|it| HttpError::new(HttpErrorKind::Unknown, it))?;
        // The library insists on a length, which an answer that comes in chunks does not state.
        let length = response.body().len().into();
        response.headers_mut().insert(CONTENT_LENGTH, length);
        Ok(response.map(Into::into))
    }
}
