//! What GitHub answered, and what its headers ask of us.

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::sys::{Problem, Stopped};

/// The wait that GitHub recommends when a rate limit names no time.
const DEFAULT_PAUSE: Duration = Duration::from_secs(60);

pub type ApiResult<T> = Result<T, NoAnswer>;

#[derive(Debug, derive_more::From)]
pub enum NoAnswer {
    Unknown(Unknown),
    Stopped(Stopped),
}

impl NoAnswer {
    /// Gives the reason to a caller that can do without the answer, and passes a stop on.
    pub fn reason(self) -> Result<Unknown, Stopped> {
        match self {
            Self::Unknown(unknown) => Ok(unknown),
            Self::Stopped(stopped) => Err(stopped),
        }
    }
}

impl From<NoAnswer> for anyhow::Error {
    fn from(no_answer: NoAnswer) -> Self {
        no_answer.reason().map_or_else(Self::from, |unknown| Problem::from(unknown).into())
    }
}

/// Why GitHub gave no usable answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unknown {
    #[error("GitHub could not be reached: {0}")]
    Unreachable(String),
    #[error("GitHub's rate limit lifts in {}", humantime::format_duration(*.0))]
    RateLimited(Duration),
    #[error("GitHub answered {status}: {message}")]
    Refused { status: u16, message: String },
    #[error("GitHub's answer {0}")]
    Unreadable(String),
}

impl Unknown {
    /// Whether a token is good for the repository, but not for this part of it.
    pub(super) fn is_missing_permission(&self) -> bool {
        matches!(self, Self::Refused { status: 403, message } if message.contains("not accessible"))
    }

    /// The cause and the next step.
    pub fn summary(self) -> String {
        let Problem { cause, next_step } = self.into();
        format!("{cause}. {next_step}")
    }
}

impl From<Unknown> for Problem {
    fn from(unknown: Unknown) -> Self {
        let next_step = match unknown {
            Unknown::Unreachable(_) => "Check the network, HTTPS_PROXY and GITHUB_API_URL.",
            Unknown::RateLimited(_) => "Try again then. A token in GH_TOKEN raises the limit.",
            Unknown::Refused { status: 401, .. } => "Renew GH_TOKEN, or run `gh auth login`.",
            Unknown::Refused { status: 403 | 404, .. } => {
                "If it exists, it needs a token with access: set GH_TOKEN, or run `gh auth login`."
            }
            Unknown::Refused { status: 410, .. } => {
                "It was deleted or has expired, so go on without it."
            }
            Unknown::Refused { status: 422, .. } => "Check that the commit or branch is on GitHub.",
            Unknown::Refused { .. } | Unknown::Unreadable(_) => "Try again later.",
        };
        Self::new(unknown.to_string(), next_step)
    }
}

/// How many requests the rate limit has left.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub requests: u64,
    /// In seconds since the epoch.
    pub until: u64,
}

#[derive(Clone)]
pub(super) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    /// The part of the body that a JSON pointer names. The pointer `""` names all of it.
    pub fn json<T: DeserializeOwned>(&self, pointer: &str) -> Result<T, Unknown> {
        self.require_success()?;
        let unreadable = |why: String| Unknown::Unreadable(format!("is not as documented: {why}"));
        let body: Value =
            serde_json::from_slice(&self.body).map_err(|error| unreadable(error.to_string()))?;
        let part =
            body.pointer(pointer).ok_or_else(|| unreadable(format!("it has no {pointer}")))?;
        T::deserialize(part).map_err(|error| unreadable(error.to_string()))
    }

    pub fn require_success(&self) -> Result<(), Unknown> {
        if self.status.is_success() {
            return Ok(());
        }
        Err(Unknown::Refused { status: self.status.as_u16(), message: self.message() })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn next_page(&self) -> Option<&str> {
        let links = self.header("link")?.split('<');
        let (address, _) = (links.filter_map(|link| link.split_once('>')))
            .find(|(_, about)| about.contains("rel=\"next\""))?;
        Some(address)
    }

    pub fn allowance(&self) -> Option<Allowance> {
        let number = |name| self.header(name)?.parse::<u64>().ok();
        let requests = number("x-ratelimit-remaining")?;
        Some(Allowance { requests, until: number("x-ratelimit-reset")? })
    }

    /// How long to wait, if this reply is a rate limit. A 403 is one only if its headers or message
    /// say so.
    pub fn pause(&self, now: u64) -> Option<Duration> {
        if !matches!(self.status.as_u16(), 403 | 429) {
            None
        } else if let Some(seconds) = self.header("retry-after").and_then(|text| text.parse().ok())
        {
            Some(Duration::from_secs(seconds))
        } else if let Some(Allowance { requests: 0, until }) = self.allowance() {
            Some(Duration::from_secs(until.saturating_sub(now).max(1)))
        } else {
            (self.status == 429 || self.message().contains("rate limit")).then_some(DEFAULT_PAUSE)
        }
    }

    fn message(&self) -> String {
        #[derive(Deserialize)]
        struct Refusal {
            message: String,
            #[serde(default)]
            errors: Vec<Value>,
        }
        let Ok(Refusal { message, errors }) = serde_json::from_slice(&self.body) else {
            return self.status.canonical_reason().unwrap_or("?").to_owned();
        };
        let detail = |error: &Value| match (&error["message"], &error["field"], &error["code"]) {
            (Value::String(message), ..) => message.clone(),
            (_, Value::String(field), Value::String(code)) => format!("{field} is {code}"),
            _ => error.to_string(),
        };
        let parts = Vec::from_iter([message].into_iter().chain(errors.iter().map(detail)));
        crate::sys::text::clip(parts.join(": ").trim_end_matches('.'), 300).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_rate_limit_gives_its_pause() {
        let spent = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "130")];
        for (status, headers, message, seconds) in [
            (403, &[("retry-after", "7"), spent[0], spent[1]][..], "", Some(7)),
            (403, &spent, "", Some(30)),
            (403, &[], "You have exceeded a secondary rate limit", Some(60)),
            (429, &[], "", Some(60)),
            (403, &[], "Resource not accessible", None),
            (200, &spent, "", None),
        ] {
            let reply = Reply {
                status: StatusCode::from_u16(status).unwrap(),
                headers: (headers.iter())
                    .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
                    .collect(),
                body: format!(r#"{{"message": "{message}"}}"#).into(),
            };
            assert_eq!(reply.pause(100), seconds.map(Duration::from_secs));
        }
    }
}
