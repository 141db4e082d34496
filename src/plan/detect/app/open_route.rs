//! A route changes stored data for any caller, in an app that has sign-in.

use super::*;
use crate::analysis::app::Route;
use crate::lang::api::build::all_planning;

pub fn find(parts: &Parts<'_>) -> Proposals {
    let sign_in_packages = all_planning().flat_map(|planning| planning.sign_in.split_whitespace());
    let is_sign_in = |name: &str| sign_in_packages.clone().any(|start| name.starts_with(start));
    let guards_routes = |file: &&Parsed| {
        file.facts.app.guards_routes
            || all_planning().any(|planning| (planning.guards_api)(parts.survey.files, &file.path))
    };
    let mut proposals = Proposals::new();
    for part in parts.all.values() {
        if let Some(sign_in) = part.imports(is_sign_in)
            && !part.files.iter().any(guards_routes)
        {
            for file in &part.files {
                let proposal = inspect(parts, part, file, sign_in);
                proposals.extend(proposal.map(|proposal| (file.path.clone(), proposal)));
            }
        }
    }
    proposals
}

pub fn is_public(file: &str, route: &Route) -> bool {
    let public = pattern!(
        r"(?i)auth|log_?-?(in|out)|sign|regist|session|token|passw|reset|forgot|verif|confirm|activat|otp|",
        r"hook|callback|contact|subscri|newsletter|feedback|waitlist|public|view|visit|track|guest|checkout|mail",
    );
    let name = route.path.as_deref().unwrap_or(file);
    let place = format!("{} {name}", path::name(file).replace("views", ""));
    // Anyone may make an account.
    public.is_in(&place) || (route.method == "POST" && place.to_lowercase().contains("user"))
}

fn inspect(
    parts: &Parts<'_>,
    part: &Part<'_>,
    file: &Parsed,
    sign_in: (&Parsed, u32),
) -> Option<Proposal> {
    let routes = &file.facts.app.routes;
    let sibling = routes.iter().find(|route| route.is_guarded);
    let open: Vec<&Route> = (routes.iter())
        .filter(|route| route.changes_data() && route.writes && !route.is_guarded)
        // A router may be mounted behind a check, unless its other routes make their own.
        .filter(|route| {
            (route.path.is_none() || sibling.is_some()) && !is_public(&file.path, route)
        })
        .collect();
    open.first()?;
    let notes =
        (open.iter()).map(|route| (route.line, "changes data and never asks who is calling"));
    let mut evidence = parts.survey.quote(&file.path, notes);
    let (other, line, note) = match sibling {
        Some(route) => (file, route.line, "this route does check"),
        None => (sign_in.0, sign_in.1, "the app has sign-in"),
    };
    evidence.extend(parts.survey.quote(&other.path, [(line, note)]));

    let methods = name_list(open.iter().map(|route| &route.method));
    let tests = part.test_boundary(parts.survey, &file.path);
    let short = file.path.split_once("api/").map_or(path::name(&file.path), |(_, rest)| rest);
    Some(Proposal {
        work_type: WorkType::Hardening,
        impact: Impact::Users,
        title: format!("Require sign-in for {methods} in {short}"),
        commit_type: "fix",
        why: format!(
            "The app has sign-in, yet anyone can change stored data through {methods} in {}.",
            file.path
        ),
        instructions: format!(
            "The handlers in `{}` that the evidence lists change data without checking the caller. Check \
             the session on the server, as the rest of the app does, and answer 401 before anything is \
             changed. Where a record has an owner, let only the owner change it. Add a test if the \
             project has a test runner. If a route is public on purpose, stop and say so.",
            file.path
        ),
        evidence,
        write: unique([&file.path, &tests, &sign_in.0.path]),
        non_goals: vec!["Changing how people sign in.", "Guarding routes that only read."],
        real_problem: match sibling {
            Some(_) => Rating::new(3, "It writes with no check, and a route beside it has one."),
            None => Rating::new(
                2,
                "No check was found in the handler or in middleware; no request was sent.",
            ),
        },
        user_value: Rating::new(3, "A stranger can change or delete users' data."),
        reach: Reach::Code,
        scope: scope_of_places(open.len()),
    })
}
