//! One repository's API, a request at a time. Calls block, and end when asked to stop.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use octocrab::Octocrab;
use reqwest::StatusCode;
use reqwest::header::{ETAG, HeaderMap, IF_NONE_MATCH};
use reqwest::redirect::Policy;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use url::Url;

use super::remote::is_secure;
use super::reply::{Allowance, Reply};
use super::{ApiResult, Remote, Token, Unknown};
use crate::sys::{Env, Stop, Stopped};

const DEADLINE: Duration = Duration::from_secs(60);
const MAX_BODY_BYTES: usize = 32 << 20;
const MAX_PAGES: usize = 50;
const MAX_REDIRECTS: usize = 5;
const MAX_TRIES: u32 = 3;
/// The longest rate limit that is waited out here. A longer one is reported, for the caller to wait
/// or give up.
const MAX_PAUSE: Duration = Duration::from_secs(20);

pub struct Client {
    pub remote: Remote,
    base: Url,
    api: Octocrab,
    /// The same connection pool, without the token.
    anonymous: reqwest::Client,
    token: Option<Token>,
    /// Cached replies that have an `ETag`. With a token, a 304 for one of them does not count
    /// against the rate limit.
    cache: RefCell<HashMap<Url, Reply>>,
    /// As of the last reply that gave one.
    pub(super) allowance: Cell<Option<Allowance>>,
    stop: Stop,
    runtime: Runtime,
}

impl Client {
    /// This loads the system's certificates, so make one only when GitHub is needed.
    pub fn new(remote: Remote, env: &Env, stop: &Stop) -> Result<Self> {
        let (base, token) = remote.api(env)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        // This fails only if a crypto provider is already installed.
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but is far quicker to build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let origin = base.origin();
        let redirects = Policy::custom(move |attempt| {
            if attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS {
                attempt.follow()
            } else {
                attempt.stop()
            }
        });
        let anonymous = (reqwest::Client::builder().redirect(redirects))
            .connect_timeout(DEADLINE / 4)
            .timeout(DEADLINE)
            .build()?;
        let api = runtime.block_on(async {
            let mut builder = Octocrab::builder().base_uri(base.as_str())?;
            if let Some(token) = &token {
                builder = builder.personal_token(token.secret.clone());
            }
            builder.build_with_reqwest(anonymous.clone())
        })?;
        let (cache, stop) = (RefCell::default(), stop.clone());
        Ok(Self {
            remote,
            base,
            api,
            anonymous,
            token,
            cache,
            allowance: Cell::default(),
            stop,
            runtime,
        })
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// An address below `/repos/OWNER/NAME`. Each part is escaped, so it may be anyone's text.
    pub(super) fn route(&self, parts: &[&str], query: &[(&str, &str)]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            let repository = ["repos", &self.remote.owner, &self.remote.name];
            path.pop_if_empty().extend(repository).extend(parts);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    /// Fetches `url`, and reads the part of the answer that the JSON pointer names.
    pub(super) fn get<T: DeserializeOwned>(&self, url: &Url, pointer: &str) -> ApiResult<T> {
        Ok(self.fetch(url)?.json(pointer)?)
    }

    pub(super) fn post<T: DeserializeOwned>(&self, url: &Url, body: &Value) -> ApiResult<T> {
        Ok(self.send(url, Some(body))?.json("")?)
    }

    /// Sends a GraphQL query, and reads the part of its data that the JSON pointer names.
    pub(super) fn query<T: DeserializeOwned>(
        &self,
        query: &str,
        variables: &Value,
        pointer: &str,
    ) -> ApiResult<T> {
        // An Enterprise server has it beside `/api/v3`, and GitHub's own hosts at the top.
        let mut url = self.base.clone();
        let root = self.base.path().trim_end_matches('/').trim_end_matches("/v3");
        url.set_path(&format!("{root}/graphql"));
        let reply = self.send(&url, Some(&json!({"query": query, "variables": variables})))?;
        // A query that fails still has the status 200.
        match reply.json::<String>("/errors/0/message") {
            Ok(error) => {
                Err(Unknown::Unreadable(format!("says: {}", self.masked(error.as_bytes()))).into())
            }
            Err(_) => Ok(reply.json(&format!("/data{pointer}"))?),
        }
    }

    pub(super) fn sleep(&self, pause: Duration) -> Result<(), Stopped> {
        self.wait(async { tokio::time::sleep(pause).await })
    }

    /// Fetches every page of a list, or fails. `pointer` names the list in each page.
    pub(super) fn all<T: DeserializeOwned>(&self, url: Url, pointer: &str) -> ApiResult<Vec<T>> {
        match self.pages(url, MAX_PAGES, pointer)? {
            (all, false) => Ok(all),
            _ => Err(Unknown::Unreadable(format!("has more than {MAX_PAGES} pages")).into()),
        }
    }

    /// The first pages of a list, and whether there are more.
    pub(super) fn pages<T: DeserializeOwned>(
        &self,
        mut url: Url,
        limit: usize,
        pointer: &str,
    ) -> ApiResult<(Vec<T>, bool)> {
        url.query_pairs_mut().append_pair("per_page", "100");
        let mut found = Vec::new();
        for _ in 0..limit {
            let reply = self.fetch(&url)?;
            found.extend(reply.json::<Vec<T>>(pointer)?);
            let Some(next) = reply.next_page() else {
                return Ok((found, false));
            };
            url = (url.join(next).ok())
                .filter(|next| next.origin() == self.base.origin())
                .ok_or_else(|| Unknown::Unreadable("goes on at another host".to_owned()))?;
        }
        Ok((found, true))
    }

    /// Downloads text that GitHub serves through a redirect to a signed link. The token is not sent
    /// to that link.
    pub(super) fn download(&self, url: &Url) -> ApiResult<String> {
        let mut reply = self.fetch(url)?;
        if let Some(link) = reply.header("location") {
            let link = (url.join(link).ok().filter(is_secure))
                .ok_or_else(|| Unknown::Unreadable("leads to an unencrypted link".to_owned()))?;
            reply = self.wait(async {
                let sent = self.anonymous.get(link).send().await;
                self.read(sent.map_err(|error| unreachable(error.without_url()))?).await
            })??;
        }
        reply.require_success()?;
        Ok(self.masked(&reply.body))
    }

    fn fetch(&self, url: &Url) -> ApiResult<Reply> {
        let reply = self.send(url, None)?;
        let mut cache = self.cache.borrow_mut();
        if reply.status == StatusCode::OK && reply.headers.contains_key(ETAG) {
            cache.insert(url.clone(), reply.clone());
        }
        let unchanged = cache.get(url).filter(|_| reply.status == StatusCode::NOT_MODIFIED);
        Ok(unchanged.cloned().unwrap_or(reply))
    }

    /// A request that met a rate limit was not carried out, so even a `POST` can be sent again.
    fn send(&self, url: &Url, body: Option<&Value>) -> ApiResult<Reply> {
        let tag = (self.cache.borrow().get(url)).and_then(|reply| reply.headers.get(ETAG).cloned());
        let headers = tag.map(|tag| HeaderMap::from_iter([(IF_NONE_MATCH, tag)]));
        let mut tries = 1;
        loop {
            let reply = self.wait(async {
                let response = match body {
                    Some(_) => self.api._post(url.as_str(), body).await,
                    None => self.api._get_with_headers(url.as_str(), headers.clone()).await,
                };
                let response = response.map_err(unreachable)?;
                self.read(response.map(reqwest::Body::wrap).into()).await
            })??;
            self.allowance.set(reply.allowance().or(self.allowance.get()));
            match reply.pause(chrono::Utc::now().timestamp().unsigned_abs()) {
                None => return Ok(reply),
                Some(pause) if pause > MAX_PAUSE || tries == MAX_TRIES => {
                    return Err(Unknown::RateLimited(pause).into());
                }
                Some(pause) => self.sleep(pause)?,
            }
            tries += 1;
        }
    }

    async fn read(&self, mut response: reqwest::Response) -> Result<Reply, Unknown> {
        let mut body = Vec::new();
        let cut_short = |error: reqwest::Error| unreachable(error.without_url());
        while let Some(chunk) = response.chunk().await.map_err(cut_short)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_BODY_BYTES {
                let size = format!("is larger than {} MiB", MAX_BODY_BYTES >> 20);
                return Err(Unknown::Unreadable(size));
            }
        }
        // A gateway's error may quote the request with its token, and errors are shown to the user.
        if !response.status().is_success() {
            body = self.masked(&body).into();
        }
        Ok(Reply { status: response.status(), headers: response.headers().clone(), body })
    }

    fn masked(&self, text: &[u8]) -> String {
        let text = String::from_utf8_lossy(text).into_owned();
        (self.token.iter()).fold(text, |text, token| text.replace(&token.secret, "[masked]"))
    }

    fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T, Stopped> {
        self.runtime.block_on(async {
            let mut work = std::pin::pin!(work);
            loop {
                self.stop.check()?;
                if let Ok(done) = tokio::time::timeout(Duration::from_millis(100), &mut work).await
                {
                    return Ok(done);
                }
            }
        })
    }
}

/// Keeps only the innermost cause, which is the most specific and holds no URL.
fn unreachable(error: impl Into<anyhow::Error>) -> Unknown {
    Unknown::Unreachable(error.into().root_cause().to_string())
}
