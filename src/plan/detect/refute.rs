//! Looking for an innocent explanation of what a detector found.
//!
//! A detector leaves out what is surely innocent. These explanations are weaker signs, so a
//! candidate that has one is still offered, but never as `strong`.

use std::path::Path;

use super::parts::Parts;
use crate::analysis::syntax::Function;
use crate::contract::Evidence;
use crate::lang::Class;
use crate::plan::RefutationOutcome::{Doubted, Survived, Untried};
use crate::plan::{Candidate, Refutation};
use crate::sys::pattern::{Pattern, pattern};

/// How many lines above a place may hold a comment about it.
const COMMENT_LINES: u32 = 3;
/// How many lines above a place stand in for its function, where it is in none.
const CONTEXT_LINES: u32 = 25;

/// How a detector's candidates are put to the test.
pub enum Challenge {
    /// The finding cannot be innocent, for this reason.
    Certain(&'static str),
    /// The usual ways in which such a finding is innocent.
    Unless(&'static [Explanation]),
    /// Its usual explanations lie outside the repository, or cannot be searched for.
    Unknown,
}

pub struct Explanation {
    /// A clause that states it.
    claim: &'static str,
    fits: fn(&Place<'_, '_>) -> bool,
}

/// One line of a candidate's evidence.
struct Place<'a, 'p> {
    parts: &'a Parts<'p>,
    candidate: &'a Candidate,
    path: &'a str,
    line: u32,
    text: &'a str,
}

impl Challenge {
    pub fn attempt(&self, parts: &Parts<'_>, candidate: &Candidate) -> Refutation {
        let explanations = match self {
            Self::Certain(reason) => return Refutation::new(Survived, *reason),
            Self::Unless(explanations) => *explanations,
            Self::Unknown => {
                return Refutation::new(
                    Untried,
                    "Selfdex cannot rule out an innocent explanation.",
                );
            }
        };
        // The first file is the accused one. Later evidence may only show what it conflicts with.
        let first = candidate.evidence.first().map(|evidence| evidence.path.as_str());
        let Some((path, text)) =
            first.and_then(|path| Some((path, parts.survey.files.text(path)?)))
        else {
            return Refutation::new(Untried, "The file could not be read again.");
        };
        for evidence in candidate.evidence.iter().filter(|evidence| evidence.path == path) {
            let line = evidence.line.unwrap_or(1);
            let place = Place { parts, candidate, path, line, text: &text };
            if let Some(found) = explanations.iter().find(|known| (known.fits)(&place)) {
                let reason = format!("At {}, it may be that {}.", evidence.place(), found.claim);
                return Refutation::new(Doubted, reason);
            }
        }
        let claims = Vec::from_iter(explanations.iter().map(|known| known.claim));
        Refutation::new(Survived, format!("Nothing suggests that {}.", claims.join(", or that ")))
    }
}

impl Place<'_, '_> {
    /// Whether a pattern is in the lines from `first` to this one.
    fn has_since(&self, first: u32, pattern: &Pattern) -> bool {
        let mut lines = (1..=self.line).zip(self.text.lines());
        lines.any(|(number, line)| number >= first && pattern.is_in(line))
    }

    fn function(&self) -> Option<&Function> {
        let functions = &self.parts.survey.content.get(self.path)?.facts.code.functions;
        functions.iter().find(|function| function.contains(self.line))
    }

    /// Whether a pattern is in the code that leads up to this line.
    fn follows(&self, pattern: &Pattern) -> bool {
        let nearby = self.line.saturating_sub(CONTEXT_LINES);
        self.has_since(self.function().map_or(nearby, |function| function.line), pattern)
    }

    fn has_routes(&self) -> bool {
        let file = self.parts.survey.content.get(self.path);
        file.is_some_and(|file| !file.facts.app.routes.is_empty())
    }
}

pub const MEANT: Explanation = Explanation {
    claim: "a comment marks it as intended",
    fits: |place| {
        let remark = pattern!(
            r"(?i)(#|//|/\*|^\s*\*).*(nosec|noqa|nolint|nosonar|(lint|ts)-(disable|ignore|expect)|",
            r"on purpose|intentional|deliberate|by design|\bsafe\b|\bpublic\b|no auth)",
        );
        place.has_since(place.line.saturating_sub(COMMENT_LINES), remark)
    },
};

pub const LEFTOVER: Explanation = Explanation {
    claim: "the file is a leftover, a template or a tool for development",
    fits: |place| {
        pattern!(
            r"(?i)(\A|[/_. -])(old|bak|backups?|copy|deprecated|unused|te?mp|scratch|debug|mocks?|",
            r"demo|templates?|stubs?|generated|dev)(\z|[/_. -])",
        )
        .is_in(place.path)
    },
};

pub const SPARE_FALLBACK: Explanation = Explanation {
    claim: "it only repeats a fallback value, and decides nothing",
    fits: |place| {
        place.has_since(place.line, pattern!(r"[=:] .*(\|\|| or )"))
            && !place.has_since(place.line, pattern!(r"\b(if|elif|while|and|not)\b|[!<]|==| > |&&"))
    },
};

pub const UNLOADED: Explanation = Explanation {
    claim: "nothing loads the file",
    fits: |place| !place.parts.is_loaded(place.path),
};

pub const INNER_VALUE: Explanation = Explanation {
    claim: "the value does not come from a request",
    fits: |place| {
        let input =
            pattern!(r"(?i)\b(req|request)\.|\$_(GET|POST|REQUEST|COOKIE)|FormValue|params\[");
        !place.has_routes() && !place.follows(input)
    },
};

pub const CHECKED_VALUE: Explanation = Explanation {
    claim: "the value is checked or converted first",
    fits: |place| {
        place.follows(pattern!(
            r"(?i)\b(int|float|number|parse(int|float)|atoi|intval)\(|: *(int|number)\b|",
            r"escape|sanitiz|quote|valid|allow(ed|list)|whitelist|placeholder",
        ))
    },
};

pub const STAND_IN: Explanation = Explanation {
    claim: "the value is a stand-in that a deployment replaces",
    fits: |place| {
        let stand_in = pattern!(
            r"(?i)env\b|environ|default|fallback|change|replace|your|example|dummy|insecure|\bdev|test|local"
        );
        place.has_since(place.line.saturating_sub(1), stand_in)
    },
};

pub const GUARDED_EARLIER: Explanation = Explanation {
    claim: "the caller is checked before this file is reached",
    fits: |place| {
        // A file that checks in one route does not rely on an earlier check.
        let file = place.parts.survey.content.get(place.path);
        file.is_none_or(|file| file.facts.app.routes.iter().all(|route| !route.is_guarded))
            && (place.parts.survey.files.paths())
                .any(|file| pattern!(r"(?i)middleware|proxy|gateway|nginx|caddy").is_in(file))
    },
};

pub const INDIRECT: Explanation = Explanation {
    claim: "another package brings it, which only a lockfile would show",
    fits: |place| {
        let is_lockfile = |cited: &Evidence| Class::of(Path::new(&cited.path)) == Class::Lockfile;
        !place.candidate.evidence.iter().any(is_lockfile)
    },
};

pub const OTHER_TREE: Explanation = Explanation {
    claim: "the path is in another checkout or a download",
    fits: |place| {
        let fetches = pattern!(
            r"git +(clone|checkout|switch|worktree)|\b(repository|ref): |download|\b(curl|wget|unzip|tar)\b"
        );
        place.has_since(1, fetches)
    },
};

pub const MAY_FAIL: Explanation = Explanation {
    claim: "the step is optional or switched off",
    fits: |place| {
        let optional = pattern!(r"\|\| *(true|:)|continue-on-error: *true|if: *\W*false|/dev/null");
        place.has_since(place.line.saturating_sub(COMMENT_LINES), optional)
    },
};

pub const OWN_RUNNER: Explanation = Explanation {
    claim: "the job runs on the project's own machines",
    fits: |place| place.text.contains("self-hosted"),
};
