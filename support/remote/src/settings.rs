//! The variables that name a shared store and open it.

use std::collections::HashMap;
use std::env;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use object_store::path::Path;
use percent_encoding::percent_decode_str;
use trimaran_cache::{Digest, Remote, Store};
use ureq::http::{HeaderValue, Uri};
use url::Url;

use crate::github::GitHub;
use crate::objects::{Bucket, Objects};

const ADDRESS: &str = "TRIMARAN_REMOTE_CACHE";
const WRITE: &str = "TRIMARAN_REMOTE_CACHE_WRITE";
const RELEASE: &str = "TRIMARAN_REMOTE_CACHE_RELEASE";
const WAIT: &str = "TRIMARAN_REMOTE_CACHE_WAIT";
const TOKEN: &str = "TRIMARAN_REMOTE_CACHE_TOKEN";
const S3_KEY: &str = "AWS_ACCESS_KEY_ID";
const S3_SECRET: &str = "AWS_SECRET_ACCESS_KEY";
const S3_TOKEN: &str = "AWS_SESSION_TOKEN";
const GITHUB_URL: &str = "ACTIONS_RESULTS_URL";
const GITHUB_TOKEN: &str = "ACTIONS_RUNTIME_TOKEN";

const USUAL_WAIT: Duration = Duration::from_secs(3);
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

/// The environment of a run that has a shared store, as it was with the secrets in it.
pub struct Settings {
    variables: HashMap<String, String>,
}

/// Why the variables name no store. Their values are never quoted.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A variable's value cannot be meant.
    #[error("{variable} must be {wanted}")]
    Invalid {
        /// Its name.
        variable: &'static str,
        /// What it could hold.
        wanted: &'static str,
    },
    /// This kind of store needs another variable.
    #[error("{ADDRESS} also needs {variable}, {because}")]
    Missing {
        /// Its name.
        variable: &'static str,
        /// Why, or where to get it.
        because: &'static str,
    },
}

const BAD_ADDRESS: Error = Error::Invalid {
    variable: ADDRESS,
    wanted: "`s3://BUCKET/PREFIX`, `http(s)://HOST/PATH` or `gha:`, with any `/`, `?`, `#` or `@` \
             in a password percent-encoded",
};

impl Settings {
    /// Gives nothing if no store is named. Otherwise the store's secrets leave the environment, so
    /// that no tool or test inherits them.
    ///
    /// # Safety
    ///
    /// The process must have no other thread yet.
    pub unsafe fn take_from_environment() -> Option<Settings> {
        env::var_os(ADDRESS)?;
        let text = |it: std::ffi::OsString| it.to_string_lossy().into_owned();
        let settings = Settings::of(env::vars_os().map(|(name, it)| (text(name), text(it))));
        for name in settings.secrets() {
            // SAFETY: the caller has no other thread, which could be reading the environment.
            unsafe { env::remove_var(name) };
        }
        settings.get(ADDRESS).is_some().then_some(settings)
    }

    /// The settings in these variables. One that is empty counts as not set.
    pub fn of(variables: impl IntoIterator<Item = (String, String)>) -> Settings {
        let variables = variables.into_iter().collect();
        Settings { variables }
    }

    /// Whether `release` may use the store too.
    pub fn serves_releases(&self) -> Result<bool, Error> {
        self.switch(RELEASE)
    }

    /// Checks the settings, and makes no request yet.
    pub fn open(&self) -> Result<Remote, Error> {
        let mut url = Url::parse(self.get(ADDRESS).unwrap_or_default()).or(Err(BAD_ADDRESS))?;
        // These are what is left of a password that was not encoded.
        if url.query().or(url.fragment()).is_some() || url.path().contains('@') {
            return Err(BAD_ADDRESS);
        }
        let store: Box<dyn Store> = match url.scheme() {
            "s3" => Box::new(Objects::in_s3(self.bucket(&url)?).or(Err(BAD_ADDRESS))?),
            "gha" => Box::new(self.github(&url)?),
            "http" | "https" => {
                let login = self.login(&url)?;
                let _ = (url.set_username(""), url.set_password(None));
                url.as_str().parse::<Uri>().or(Err(BAD_ADDRESS))?;
                let url = url.as_str().trim_end_matches('/');
                Box::new(Objects::on_server(url, login).or(Err(BAD_ADDRESS))?)
            }
            _ => return Err(BAD_ADDRESS),
        };
        if has_login(&url) {
            return Err(BAD_ADDRESS);
        }
        Ok(Remote {
            store,
            name: url.into(),
            is_writable: self.switch(WRITE)?,
            wait: self.wait()?,
        })
    }

    /// Another kind of store leaves AWS's and GitHub's variables to whoever else needs them.
    fn secrets(&self) -> Vec<&'static str> {
        let address = self.get(ADDRESS).unwrap_or_default().to_lowercase();
        let mut secrets = vec![ADDRESS, TOKEN];
        if address.starts_with("s3:") {
            secrets.extend([S3_KEY, S3_SECRET, S3_TOKEN]);
        } else if address.starts_with("gha:") {
            secrets.push(GITHUB_TOKEN);
        }
        secrets
    }

    fn bucket(&self, url: &Url) -> Result<Bucket, Error> {
        let lacking = |variable| Error::Missing {
            variable,
            because: "as the other half of the key is set",
        };
        let key = match (self.token(S3_KEY)?, self.token(S3_SECRET)?) {
            (Some(name), Some(secret)) => Some((name.into(), secret.into())),
            (Some(_), None) => return Err(lacking(S3_SECRET)),
            (None, Some(_)) => return Err(lacking(S3_KEY)),
            (None, None) => None,
        };
        let is_name = |name: &&str| {
            let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
            !name.is_empty() && name.bytes().all(is_plain)
        };
        let region = self.get("AWS_REGION").or(self.get("AWS_DEFAULT_REGION"));
        if region.is_some_and(|region| !is_name(&region)) {
            return Err(Error::Invalid {
                variable: "AWS_REGION",
                wanted: "a name such as `eu-west-1`",
            });
        }
        let name = url.host_str().filter(|_| url.port().is_none());
        Ok(Bucket {
            name: name.filter(is_name).ok_or(BAD_ADDRESS)?.into(),
            prefix: Path::from_url_path(url.path()).or(Err(BAD_ADDRESS))?,
            region: region.map(String::from),
            endpoint: self
                .server("AWS_ENDPOINT_URL_S3")?
                .or(self.server("AWS_ENDPOINT_URL")?),
            key,
            session_token: self.token(S3_TOKEN)?.map(String::from),
        })
    }

    fn github(&self, url: &Url) -> Result<GitHub, Error> {
        let lacking = |variable| Error::Missing {
            variable,
            because: "which GitHub gives to actions, and not to `run` steps: export it from one",
        };
        let token = self.token(GITHUB_TOKEN)?.ok_or(lacking(GITHUB_TOKEN))?;
        Ok(GitHub {
            url: self.server(GITHUB_URL)?.ok_or(lacking(GITHUB_URL))?,
            login: authorization("Bearer", token),
            version: Digest::of(url.as_str().as_bytes()),
        })
    }

    fn login(&self, url: &Url) -> Result<Option<HeaderValue>, Error> {
        if let Some(token) = self.token(TOKEN)? {
            return Ok(Some(authorization("Bearer", token)));
        }
        let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let pair = BASE64_STANDARD.encode(percent_decode_str(&pair).collect::<Vec<u8>>());
        Ok(has_login(url).then(|| authorization("Basic", &pair)))
    }

    /// A secret that was pasted often ends in a newline.
    fn get(&self, variable: &str) -> Option<&str> {
        let value = self.variables.get(variable)?.trim();
        (!value.is_empty()).then_some(value)
    }

    fn token(&self, variable: &'static str) -> Result<Option<&str>, Error> {
        match self.get(variable) {
            Some(token) if !token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                let wanted = "one word of ASCII";
                Err(Error::Invalid { variable, wanted })
            }
            token => Ok(token),
        }
    }

    fn server(&self, variable: &'static str) -> Result<Option<String>, Error> {
        let is_server = |url: &Url| {
            ["http", "https"].contains(&url.scheme())
                && !has_login(url)
                && url.as_str().parse::<Uri>().is_ok()
        };
        let wanted = "an address such as `https://HOST:PORT`";
        let read = |text| Url::parse(text).ok().filter(is_server).map(String::from);
        let read = |text| read(text).ok_or(Error::Invalid { variable, wanted });
        self.get(variable).map(read).transpose()
    }

    fn switch(&self, variable: &'static str) -> Result<bool, Error> {
        let wanted = "`1` or `0`";
        match self.get(variable).map(str::to_lowercase).as_deref() {
            None | Some("0" | "false") => Ok(false),
            Some("1" | "true") => Ok(true),
            Some(_) => Err(Error::Invalid { variable, wanted }),
        }
    }

    fn wait(&self) -> Result<Duration, Error> {
        let Some(seconds) = self.get(WAIT) else {
            return Ok(USUAL_WAIT);
        };
        let wait = seconds.parse().ok();
        let wait = wait.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        wait.filter(|wait| *wait <= LONGEST_WAIT)
            .ok_or(Error::Invalid {
                variable: WAIT,
                wanted: "a number of seconds, up to 3600",
            })
    }
}

fn has_login(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

fn authorization(scheme: &str, token: &str) -> HeaderValue {
    let value = HeaderValue::try_from(format!("{scheme} {token}"));
    let mut value = value.expect("a token is printable ASCII");
    value.set_sensitive(true);
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Opening makes no request.
    fn open(address: &str, more: &[(&str, &str)]) -> Result<Remote, Error> {
        let variables = [(ADDRESS, address)].into_iter().chain(more.iter().copied());
        Settings::of(variables.map(|(name, value)| (name.into(), value.into()))).open()
    }

    #[test]
    fn a_store_is_named_without_its_login_and_is_read_only() {
        let remote = open(" HTTP://ann:hunter%2F2@127.0.0.1:9/a\n", &[]).unwrap();
        assert_eq!(remote.name, "http://127.0.0.1:9/a");
        assert!(!remote.is_writable);
    }

    #[test]
    fn a_mistake_is_named_and_not_quoted() {
        let server = "http://127.0.0.1:9";
        for (address, more, named) in [
            ("hunter2", None, ADDRESS),
            ("ftp://ann:hunter2@127.0.0.1", None, ADDRESS),
            ("http://localhost:12/hunter2@127.0.0.1", None, ADDRESS),
            ("http://localhost:12#hunter2@127.0.0.1", None, ADDRESS),
            ("s3://ann:hunter2@bucket", None, ADDRESS),
            ("s3:///hunter2", None, ADDRESS),
            ("s3://bucket", Some((S3_SECRET, "hunter2")), S3_KEY),
            ("s3://bucket", Some(("AWS_ENDPOINT_URL", "hunter2")), "URL"),
            ("gha:", Some((GITHUB_TOKEN, "hunter2")), GITHUB_URL),
            (server, Some((TOKEN, "hunter2\nmore")), TOKEN),
            (server, Some((WRITE, "hunter2")), WRITE),
            (server, Some((WAIT, "-1")), WAIT),
        ] {
            let message = open(address, more.as_slice()).err().unwrap().to_string();
            assert!(message.contains(named), "{address}: {message}");
            assert!(!message.contains("hunter2"), "{message}");
        }
    }
}
