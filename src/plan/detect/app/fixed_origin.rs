//! An app fetches its own routes from one fixed host.

use super::*;
use crate::analysis::app::LiteralKind;
use crate::lang::page;

fn serves_requests(part: &Part<'_>) -> bool {
    part.files.iter().any(|file| !file.facts.app.routes.is_empty())
}

/// The file that serves the start of this URL, where files are named after their routes.
fn route_file<'a>(part: &Part<'a>, url: &str) -> Option<&'a str> {
    let fixed = url.split("${").next()?.trim_end_matches('/');
    let mut routes = part.files.iter().filter(|file| !file.facts.app.routes.is_empty());
    routes.find(|file| page::serves_api(&file.path, fixed)).map(|file| file.path.as_str())
}

pub fn inspect(parts: &Parts<'_>, part: &Part<'_>) -> Option<Proposal> {
    let is_local = pattern!(r"//(localhost|127\.0\.0\.1)(:(3\d{3}|[45]\d{3}|8\d{3}))\z");
    let (mut evidence, mut origins, mut served) = (Vec::new(), Vec::new(), None);
    for file in part.files.iter().filter(|file| !is_helper_script(&file.path)) {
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
    let files = unique(evidence.iter().map(|evidence| &evidence.path));
    let first = files.first()?;
    if !part.is_web_app() || !parts.all.values().any(serves_requests) {
        return None;
    }
    evidence.extend(served.map(|route| cite(route, "serves that path in this very app")));
    let extension = Language::of(first)?.extension().trim_end_matches('x');
    let shared = path::join(path::parent(first), &format!("apiBase.{extension}"));
    let is_split = origins.iter().any(|origin| *origin != origins[0]);
    let names = name_list(&origins);
    Some(Proposal {
        work_type: WorkType::Repair,
        impact: Impact::Users,
        title: format!("Stop hard-coding {names} in requests"),
        commit_type: "fix",
        why: format!("{first} calls the project's own API at {names}, wherever the app runs."),
        instructions: format!(
            "The requests in the evidence name a host. Use a relative URL where the same server answers in \
             the browser. Otherwise use one base URL from the environment, with today's host as its default: \
             the project's own setting if it has one, or else a new one in `{shared}`. Document it."
        ),
        evidence,
        write: unique(
            files.iter().cloned().chain([shared]).chain(parts.settings_boundary(part.dir)),
        ),
        non_goals: vec!["Changing routes, or calls to other people's services."],
        real_problem: Rating::new(
            2 + u8::from(is_split),
            "The project's own API is called at a host that no setting changes.",
        ),
        user_value: Rating::new(2, "On any other host the app fails, or uses the wrong data."),
        reach: Reach::Code,
        scope: scope_of_places(origins.len()),
    })
}
