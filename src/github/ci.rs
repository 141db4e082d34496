//! Whether CI has passed for one commit. An empty list of checks is no pass, nor is a pass while
//! more checks may start.

use std::time::{Duration, Instant};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checks::{Check, Outcome, Source};
use super::reply::Allowance;
use super::{ApiResult, Client, Unknown};
use crate::contract::keywords;
use crate::sys::text::count;
use crate::sys::{Env, ObjectId, Problem};

const DEFAULT_GRACE: Duration = Duration::from_secs(90);
const MIN_PAUSE: Duration = Duration::from_millis(50);
const MAX_PAUSE: Duration = Duration::from_secs(15);
const REQUESTS_PER_POLL: u64 = 3;
const MAX_RETRIES: u32 = 3;

keywords! {
    pub enum CiState {
        Passed = "passed",
        Failed = "failed",
        Pending = "pending",
        Absent = "none",
        Unknown = "unknown",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ci {
    pub state: CiState,
    pub commit: ObjectId,
    /// A sentence or two, with the cause where there is one.
    pub summary: String,
    pub checks: Vec<Check>,
    /// Whether this poll or an earlier one found a check.
    #[serde(default)]
    pub has_started: bool,
    /// The kinds of check that the token may not read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<Source>,
}

#[derive(Debug, Clone, Copy)]
pub struct CiTimeout {
    /// How long to wait for a result. With zero, GitHub is polled once.
    pub wait: Duration,
    /// How long CI may take to start. The other intervals are fractions of it.
    pub grace: Duration,
}

pub struct Watch<'a> {
    pub commit: &'a ObjectId,
    /// How long ago it was pushed, if that is known.
    pub age: Option<Duration>,
    /// Whether an earlier poll found a check. If so, an empty list is a temporary fault of
    /// GitHub's.
    pub has_started: bool,
    /// The base of its pull request, whose required checks are waited for.
    pub base: Option<&'a str>,
    /// The explanation to show if no check starts.
    pub likely_cause: &'a str,
    pub timeout: CiTimeout,
}

impl CiTimeout {
    pub fn new(wait: Duration, env: &Env) -> Result<Self> {
        let given = env.get("SELFDEX_CI_GRACE").map(|value| value.to_string_lossy());
        let grace = given.map_or(Ok(DEFAULT_GRACE), |text| humantime::parse_duration(&text));
        let grace = grace.map_err(|why| {
            let cause = format!("SELFDEX_CI_GRACE is not a time: {why}");
            Problem::new(cause, "Set it to one such as 5m, or unset it.")
        })?;
        Ok(Self { wait, grace })
    }

    /// How long a pass must stand, since a quick workflow can end before a slow one is listed.
    fn settle_time(self) -> Duration {
        self.grace / 6
    }
}

impl Ci {
    pub fn unknown(commit: &ObjectId, summary: impl Into<String>) -> Self {
        Self {
            state: CiState::Unknown,
            commit: commit.clone(),
            summary: summary.into(),
            checks: Vec::new(),
            has_started: false,
            unread: Vec::new(),
        }
    }

    /// The checks that failed or were cancelled. Jobs are listed only if nothing else is, since a
    /// workflow stands for its jobs.
    pub fn failures(&self) -> impl Iterator<Item = &Check> {
        let is_red = |check: &&Check| matches!(check.outcome, Outcome::Failed | Outcome::Cancelled);
        let covered = (self.checks.iter().filter(is_red)).any(|check| check.source != Source::Job);
        (self.checks.iter().filter(is_red))
            .filter(move |check| !covered || check.source != Source::Job)
    }

    /// Whether CI failed for a reason that a change to the code could fix.
    pub fn is_fixable(&self) -> bool {
        self.state == CiState::Failed
            && self.checks.iter().any(|check| check.outcome == Outcome::Failed)
    }

    fn of(commit: &ObjectId, checks: Vec<Check>, unread: Vec<Source>) -> Self {
        let number = |outcome| checks.iter().filter(|check| check.outcome == outcome).count();
        let any = |outcome| number(outcome) > 0;
        let is_blind_to_actions =
            unread.contains(&Source::CheckRun) && unread.contains(&Source::Workflow);
        // A cancelled run is often being replaced, so it counts only once the rest has ended.
        let state = if any(Outcome::Failed) || (any(Outcome::Cancelled) && !any(Outcome::Pending)) {
            CiState::Failed
        } else if any(Outcome::Pending) {
            CiState::Pending
        } else if any(Outcome::Unknown) || is_blind_to_actions {
            CiState::Unknown
        } else if any(Outcome::Passed) {
            CiState::Passed
        } else {
            CiState::Pending
        };
        let tally: Vec<String> = (Outcome::ALL.iter().filter(|outcome| number(**outcome) > 0))
            .map(|outcome| format!("{} {outcome}", number(*outcome)))
            .collect();
        let mut summary = match checks.len() {
            0 => "Nothing has started yet.".to_owned(),
            all => format!("Of {}: {}.", count(all, "check"), tally.join(", ")),
        };
        if (checks.iter()).any(|check| matches!(&*check.conclusion, "action_required" | "waiting"))
        {
            summary += " Some of it waits for a person on GitHub.";
        }
        let kinds = unread.iter().map(|source| match source {
            Source::CheckRun => "the checks of other apps",
            Source::Status => "commit statuses",
            _ => "workflow runs",
        });
        if !unread.is_empty() {
            summary += &format!(" The token may not read {}.", Vec::from_iter(kinds).join(" or "));
        }
        let has_started = !checks.is_empty();
        Self { state, commit: commit.clone(), summary, has_started, checks, unread }
    }
}

impl Client {
    /// Polls until there is a result or the timeout is reached. It fails only when asked to stop.
    pub fn watch(&self, watch: &Watch<'_>, mut report: impl FnMut(&str)) -> Result<Ci> {
        let (timeout, started) = (watch.timeout, Instant::now());
        let mut pause = (timeout.grace / 45).clamp(MIN_PAUSE, MAX_PAUSE);
        let (mut required, mut failures, mut reported) = (None, 0, String::new());
        let mut earlier_pass: Option<Vec<Check>> = None;
        let mut has_started = watch.has_started;
        loop {
            let age = watch.age.unwrap_or_default().saturating_add(started.elapsed());
            let polled = self.poll(watch, &mut required);
            let left = timeout.wait.saturating_sub(started.elapsed());
            failures = if polled.is_ok() { 0 } else { failures + 1 };
            let previous_pass = earlier_pass.take();
            has_started |= polled.as_ref().is_ok_and(|ci| ci.has_started);
            let (line, rest) = match polled.map(|ci| Ci { has_started, ..ci }) {
                Ok(ci) if ci.state == CiState::Passed => {
                    let rest = match watch.age {
                        _ if previous_pass.as_ref() == Some(&ci.checks) => Duration::ZERO,
                        _ if !left.is_zero() => timeout.settle_time(),
                        Some(_) => timeout.settle_time().saturating_sub(age),
                        None => Duration::ZERO,
                    };
                    if rest.is_zero() {
                        return Ok(ci);
                    }
                    earlier_pass = Some(ci.checks);
                    (format!("{} Making sure that no more start.", ci.summary), rest)
                }
                Ok(ci) if ci.state != CiState::Pending => return Ok(ci),
                Ok(mut ci) => {
                    let has_vanished = has_started && ci.checks.is_empty();
                    if has_vanished {
                        ci.summary =
                            "GitHub no longer lists the checks that had started.".to_owned();
                    }
                    let is_idle = !has_vanished
                        && ci.checks.iter().all(|check| check.outcome == Outcome::Skipped);
                    if is_idle && age >= timeout.grace {
                        return Ok(absent(ci, watch));
                    } else if left.is_zero() {
                        return Ok(ci);
                    }
                    let until_grace = timeout.grace.saturating_sub(age).max(MIN_PAUSE);
                    let rest = if is_idle { pause.min(until_grace) } else { pause };
                    (ci.summary, rest.max(self.shortest_pause(left)).min(left))
                }
                Err(error) => {
                    let unknown = error.reason()?;
                    let rest = match unknown {
                        Unknown::RateLimited(rest) => Some(rest),
                        Unknown::Unreachable(_) | Unknown::Refused { status: 500.., .. } => {
                            Some(pause)
                        }
                        Unknown::Refused { .. } | Unknown::Unreadable(_) => None,
                    };
                    let Some(rest) = rest.filter(|rest| *rest < left && failures <= MAX_RETRIES)
                    else {
                        let ci = Ci::unknown(watch.commit, unknown.summary());
                        return Ok(Ci { has_started, ..ci });
                    };
                    (format!("{unknown}. Trying again."), rest)
                }
            };
            if line != reported {
                report(&line);
                reported = line;
            }
            self.sleep(rest)?;
            pause = (pause * 3 / 2).min(MAX_PAUSE);
        }
    }

    /// Spreads the polls that the rate limit still allows over the wait. Without a token there are
    /// only 60 requests an hour.
    fn shortest_pause(&self, wait: Duration) -> Duration {
        let Some(Allowance { requests, until }) = self.allowance.get() else {
            return Duration::ZERO;
        };
        let now = chrono::Utc::now().timestamp().unsigned_abs();
        // One poll is kept in hand, to confirm a pass or to read a log.
        let polls = (requests / REQUESTS_PER_POLL).saturating_sub(1).max(1);
        let span = wait.min(Duration::from_secs(until.saturating_sub(now)));
        span / u32::try_from(polls).unwrap_or(u32::MAX)
    }

    fn poll(&self, watch: &Watch<'_>, required: &mut Option<Vec<String>>) -> ApiResult<Ci> {
        if let (None, Some(base)) = (&required, watch.base) {
            *required = Some(self.required_checks(base)?);
        }
        let listing = self.checks(watch.commit, required.as_deref().unwrap_or_default())?;
        let unread = listing.unread.clone();
        Ok(Ci::of(watch.commit, self.with_logs(listing)?, unread))
    }
}

fn absent(ci: Ci, watch: &Watch<'_>) -> Ci {
    if !ci.unread.is_empty() {
        let summary = format!("{} Give it that permission, or use a classic token.", ci.summary);
        return Ci { state: CiState::Unknown, summary, ..ci };
    }
    let summary = if ci.checks.is_empty() {
        let grace = humantime::format_duration(watch.timeout.grace);
        format!("No CI started within {grace}. {}", watch.likely_cause)
    } else {
        "No CI ran: every check was skipped, or ran the base's code.".to_owned()
    };
    Ci { state: CiState::Absent, summary, ..ci }
}
