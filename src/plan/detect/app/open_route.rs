//! A route changes stored data for any caller, in an app that has sign-in.

use super::*;
use crate::analysis::app::Route;

const SIGN_IN: [&str; 11] = [
    "next-auth",
    "@clerk/",
    "better-auth",
    "@kinde-oss/",
    "passport",
    "jsonwebtoken",
    "flask_login",
    "flask_jwt",
    "fastapi.security",
    "jose",
    "jwt",
];

pub struct OpenRoute;

impl Detector for OpenRoute {
    fn name(&self) -> &'static str {
        "open_route"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        let mut leads = Leads::new();
        for part in parts.all.values() {
            let Some(sign_in) =
                part.imports(|name| SIGN_IN.iter().any(|prefix| name.starts_with(prefix)))
            else {
                continue;
            };
            if (part.files.iter())
                .any(|file| file.facts.app.guards_routes || guards_api(parts, file))
            {
                continue;
            }
            let open = part
                .files
                .iter()
                .filter_map(|file| Some((file.path.clone(), inspect(parts, part, file, sign_in)?)));
            leads.extend(open);
        }
        leads
    }
}

/// Next.js middleware runs on every route unless its matcher keeps it from `/api`.
fn guards_api(parts: &Parts<'_>, file: &Parsed) -> bool {
    if !matches!(path::stem_and_extension(&file.path).0, "middleware" | "proxy") {
        return false;
    }
    let text = parts.survey.files.text(&file.path).unwrap_or_default();
    let Some((_, matcher)) = text.split_once("matcher") else {
        return true;
    };
    let is_excluded = pattern!(r"\(\?!(?:[^)]*\|)?api[|)]").is_in(matcher);
    pattern!(r#"["']/(api|\(api)"#).is_in(matcher)
        || (!is_excluded && pattern!(r#"["']/[(:]"#).is_in(matcher))
}

fn is_public(file: &str, route: &Route) -> bool {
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
) -> Option<Lead> {
    let routes = &file.facts.app.routes;
    let sibling = routes.iter().find(|route| route.is_guarded);
    let open: Vec<&Route> = (routes.iter())
        .filter(|route| route.method != "GET" && route.writes && !route.is_guarded)
        // A router may be mounted behind a check, unless its other routes make their own.
        .filter(|route| {
            (route.path.is_none() || sibling.is_some()) && !is_public(&file.path, route)
        })
        .collect();
    open.first()?;
    let notes = (open.iter())
        .map(|route| (route.line, "changes data and never asks who is calling".into()));
    let mut evidence = parts.survey.quote(&file.path, notes);
    let (other, line, note) = match sibling {
        Some(route) => (file, route.line, "this route does check"),
        None => (sign_in.0, sign_in.1, "the app has sign-in"),
    };
    evidence.extend(parts.survey.quote(&other.path, [(line, note.to_owned())]));

    let methods = listed(open.iter().map(|route| &route.method));
    let tests = part.test_boundary(parts.survey, &file.path);
    let short = file.path.split_once("api/").map_or(path::name(&file.path), |(_, rest)| rest);
    let proposal = Proposal {
        work_type: WorkType::Hardening,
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
        write: boundary([&file.path, &tests, &sign_in.0.path]),
        non_goals: vec![
            "Changing how people sign in.".into(),
            "Guarding routes that only read.".into(),
        ],
    };
    Some(Lead {
        proposal,
        real_problem: match sibling {
            Some(_) => Rating::new(3, "It writes with no check, and a route beside it has one."),
            None => Rating::new(
                2,
                "No check was found in the handler or in middleware; no request was sent.",
            ),
        },
        user_value: Rating::new(3, "A stranger can change or delete users' data."),
        reach: Reach::Code,
        places: open.len(),
    })
}
