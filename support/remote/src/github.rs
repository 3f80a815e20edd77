//! The cache service of GitHub Actions, which hands out signed addresses of blobs.

use std::io;
use std::time::SystemTime;

use serde_json::{Value, json};
use trimaran_cache::{Digest, Key, Store};
use ureq::http::header::{AUTHORIZATION, CONTENT_TYPE};
use ureq::http::request::Builder;
use ureq::http::{HeaderValue, Request, Response};

use crate::http::{self, Failure};

const SERVICE: &str = "twirp/github.actions.results.api.v1.CacheService";

pub struct GitHub {
    pub url: String,
    pub login: HeaderValue,
    /// Entries are only found under the version that they were stored with.
    pub version: Digest,
}

impl GitHub {
    fn call(&self, method: &str, mut message: Value) -> Result<Value, Failure> {
        message["version"] = self.version.to_string().into();
        let url = format!("{}/{SERVICE}/{method}", self.url.trim_end_matches('/'));
        let request = Request::post(url)
            .header(AUTHORIZATION, &self.login)
            .header(CONTENT_TYPE, "application/json");
        let answer = send(request, message.to_string().as_bytes())?;
        serde_json::from_slice(&body_of(answer)?).map_err(|_| Failure::Nonsense)
    }
}

impl Store for GitHub {
    fn get(&self, key: Key) -> io::Result<Option<Vec<u8>>> {
        let message = json!({ "key": start_of_name(key), "restore_keys": [start_of_name(key)] });
        let answer = self.call("GetCacheEntryDownloadURL", message)?;
        let Some(url) = address_in(&answer, ["signed_download_url", "signedDownloadUrl"]) else {
            return Ok(None);
        };
        Ok(Some(body_of(send(Request::get(url), &[])?)?))
    }

    /// The service never replaces an entry. But it finds the newest by the start of its name, so
    /// each upload gets a name of its own.
    fn put(&self, key: Key, entry: &[u8]) -> io::Result<()> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let name = format!("{}{}", start_of_name(key), now.as_nanos());
        let answer = self.call("CreateCacheEntry", json!({ "key": name }))?;
        let declined = || io::Error::other("it takes no entries from this job");
        let url = address_in(&answer, ["signed_upload_url", "signedUploadUrl"]);
        let request = Request::put(url.ok_or_else(declined)?).header("x-ms-blob-type", "BlockBlob");
        body_of(send(request, entry)?)?;
        let message = json!({ "key": name, "size_bytes": entry.len().to_string() });
        let answer = self.call("FinalizeCacheEntryUpload", message)?;
        (answer["ok"] == true).then_some(()).ok_or_else(declined)
    }
}

fn start_of_name(key: Key) -> String {
    format!("trimaran-{key}-")
}

/// Protobuf's JSON allows both spellings of a field.
fn address_in<'a>(answer: &'a Value, spellings: [&str; 2]) -> Option<&'a str> {
    let address = spellings.iter().find_map(|name| answer[name].as_str());
    address.filter(|_| answer["ok"] == true)
}

fn send(request: Builder, body: &[u8]) -> Result<Response<Vec<u8>>, Failure> {
    http::send(request.body(body).map_err(|_| Failure::Nonsense)?)
}

fn body_of(response: Response<Vec<u8>>) -> Result<Vec<u8>, Failure> {
    if response.status().is_success() {
        Ok(response.into_body())
    } else {
        Err(Failure::Status(response.status().as_u16()))
    }
}
