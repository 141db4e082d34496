//! An app fetches its own routes from one fixed host.

use std::collections::HashSet;

use super::*;
use crate::analysis::app::LiteralKind;
use crate::lang::Language;

pub struct FixedOrigin;

impl Detector for FixedOrigin {
    fn name(&self) -> &'static str {
        "fixed_origin"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        let has_server = parts.all.values().any(|part| {
            part.files.iter().any(|file| !file.facts.app.routes.is_empty())
                || part.imports(|name| name == "django.urls").is_some()
        });
        (parts.all.values().filter(|part| has_server && part.is_web_app()))
            .filter_map(|part| Some((part.dir.to_owned(), inspect(parts, part)?)))
            .collect()
    }
}

/// The Next.js route file that serves the start of this path.
fn route_file<'a>(part: &Part<'a>, url: &str) -> Option<&'a str> {
    let fixed = url.split("${").next()?.trim_end_matches('/');
    let folder = format!("app{fixed}/");
    (part.files.iter())
        .find(|file| {
            fixed.starts_with("/api/")
                && !file.facts.app.routes.is_empty()
                && file.path.contains(&folder)
        })
        .map(|file| file.path.as_str())
}

fn inspect(parts: &Parts<'_>, part: &Part<'_>) -> Option<Lead> {
    let is_local = pattern!(r"//(localhost|127\.0\.0\.1)(:(3\d{3}|[45]\d{3}|8\d{3}))\z");
    let (mut evidence, mut origins, mut served) = (Vec::new(), Vec::new(), None);
    for file in part.files.iter().filter(|file| !is_tool(&file.path)) {
        let mut notes = Vec::new();
        for literal in &file.facts.app.literals {
            let LiteralKind::Fetch { origin, path } = &literal.kind else {
                continue;
            };
            let route = route_file(part, path);
            if route.is_some() || is_local.is_in(origin) {
                served = served.or(route);
                origins.push(origin);
                notes.push((literal.line, format!("always goes to {origin}")));
            }
        }
        if !notes.is_empty() {
            evidence.extend(parts.survey.quote(&file.path, notes));
        }
    }
    let files = boundary(evidence.iter().map(|evidence| &evidence.path));
    let first = files.first()?;
    evidence.extend(served.map(|route| cite(route, "serves that path in this very app")));
    let extension = Language::of(first)?.extension().trim_end_matches('x');
    let shared = path::join(path::parent(first), &format!("apiBase.{extension}"));
    let is_split = origins.iter().collect::<HashSet<_>>().len() > 1;
    let names = listed(&origins);
    let places = origins.len();
    let proposal = Proposal {
        work_type: WorkType::Repair,
        title: format!("Stop hard-coding {names} in requests"),
        commit_type: "fix",
        why: format!("{first} calls the project's own API at {names}, wherever the app runs."),
        instructions: format!(
            "The requests in the evidence name a host. Use a relative URL where the same server answers in \
             the browser. Otherwise use one base URL from the environment, with today's host as its default: \
             the project's own setting if it has one, or else a new one in `{shared}`. Document it."
        ),
        evidence,
        write: boundary(
            files.iter().cloned().chain([shared]).chain(parts.settings_boundary(part.dir)),
        ),
        non_goals: vec!["Changing routes, or calls to other people's services.".into()],
    };
    Some(Lead {
        proposal,
        real_problem: Rating::new(
            2 + u8::from(is_split),
            "The project's own API is called at a host that no setting changes.",
        ),
        user_value: Rating::new(2, "On any other host the app fails, or uses the wrong data."),
        reach: Reach::Code,
        places,
    })
}
