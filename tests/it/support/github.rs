//! A GitHub on loopback. It gives the replies that a test sets, and 404 for anything else.
//!
//! A request or a JSON reply that departs from GitHub's OpenAPI description fails the test.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

use super::openapi::{self, Operation};
use super::world::World;

pub const TOKEN: &str = "made-up-github-token";
/// An Enterprise base, so that every test also covers a base with a path.
const REPOSITORY: &str = "/api/v3/repos/acme/my.app";

pub struct GitHub {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    replies: HashMap<String, VecDeque<Reply>>,
    seen: Vec<Seen>,
    /// Only a server that stands for the API keeps to its description.
    is_api: bool,
    departures: Vec<String>,
}

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: String,
}

#[derive(Debug, Clone)]
pub struct Seen {
    /// Such as `GET /issues?page=2`.
    pub route: String,
    /// With its whole query.
    pub url: String,
    pub authorization: Option<String>,
    pub if_none_match: Option<String>,
    pub body: String,
}

impl Reply {
    pub fn json(body: Value) -> Self {
        Self::text(200, &body.to_string()).with("Content-Type", "application/json")
    }

    pub fn refusal(status: u16, message: &str) -> Self {
        Self::json(json!({"message": message})).status(status)
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn text(status: u16, body: &str) -> Self {
        Self { status, headers: Vec::new(), body: body.to_owned() }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn then(self, next_page: &str) -> Self {
        self.with("Link", &format!("<{next_page}>; rel=\"next\", <{next_page}>; rel=\"last\""))
    }
}

impl GitHub {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let state = Arc::<Mutex<State>>::default();
        let (listener, shared) = (Arc::clone(&server), Arc::clone(&state));
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                shared.lock().unwrap().answer(request);
            }
        });
        Self { server, state }
    }

    /// Makes it the world's `origin`, with a token for it.
    pub fn serving(world: &mut World) -> Self {
        openapi::load();
        let github = Self::start();
        github.state.lock().unwrap().is_api = true;
        world.git(&["remote", "add", "origin", "git@github.com:acme/my.app.git"]);
        let base = format!("http://{}/api/v3", github.server.server_addr());
        world.env.extend([("GITHUB_API_URL", base.into()), ("GH_TOKEN", TOKEN.into())]);
        github
    }

    /// The address of a path below the repository.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{REPOSITORY}{path}", self.server.server_addr())
    }

    /// Replies are given in order, and the last one from then on. Of a query, only `page` counts.
    /// `/commits/*/` stands for any commit.
    pub fn on(&self, route: &str, replies: impl IntoIterator<Item = Reply>) -> &Self {
        let replies = replies.into_iter().collect();
        self.state.lock().unwrap().replies.insert(route.to_owned(), replies);
        self
    }

    pub fn get(&self, path: &str, body: Value) -> &Self {
        self.on(&format!("GET {path}"), [Reply::json(body)])
    }

    pub fn default_branch(&self, sha: &str) -> &Self {
        self.get("", json!({"default_branch": "main"}))
            .get("/branches/main", json!({"name": "main", "commit": {"sha": sha}}))
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.state.lock().unwrap().seen.clone()
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        self.server.unblock();
        if !thread::panicking() {
            assert_eq!(self.state.lock().unwrap().departures, [""; 0]);
        }
    }
}

impl State {
    fn answer(&mut self, mut request: Request) {
        let url = request.url().to_owned();
        let (path, query) = url.split_once('?').unwrap_or((&url, ""));
        let page = query.split('&').find(|pair| pair.starts_with("page="));
        let below = path.strip_prefix(REPOSITORY);
        let mut parts = Vec::from_iter(below.unwrap_or("(elsewhere)").split('/'));
        if let [_, "commits", commit, _] = &mut parts[..] {
            *commit = "*";
        }
        let page = page.map(|page| format!("?{page}")).unwrap_or_default();
        let route = format!("{} {}{page}", request.method(), parts.join("/"));
        let mut reply = match self.replies.get_mut(&route) {
            Some(replies) if replies.len() > 1 => replies.pop_front().unwrap(),
            Some(replies) => replies[0].clone(),
            None => Reply::refusal(404, "Not Found"),
        };
        let header = |name: &'static str| {
            let found = request.headers().iter().find(|header| header.field.equiv(name));
            found.map(|header| header.value.to_string())
        };
        let (authorization, if_none_match) = (header("Authorization"), header("If-None-Match"));
        let body = std::io::read_to_string(request.as_reader()).unwrap();
        if let Some(below) = below.filter(|_| self.is_api) {
            let held = Operation::find(request.method().as_str(), below).and_then(|operation| {
                operation.takes(query, &body)?;
                if let Ok(given) = serde_json::from_str(&reply.body) {
                    reply.body = operation.reply(reply.status, &given)?.to_string();
                }
                Ok(())
            });
            self.departures.extend(held.err().map(|why| format!("{route}: {why}")));
        }
        self.seen.push(Seen { route, url, authorization, if_none_match, body });

        let mut response = Response::from_string(reply.body).with_status_code(reply.status);
        for (name, value) in reply.headers {
            response.add_header(Header::from_bytes(name, value).unwrap());
        }
        // The client may be gone by now, which is for the test to judge.
        let _ = request.respond(response);
    }
}

pub fn issue(number: u64, title: &str, body: &str, labels: &[&str]) -> Value {
    let labels: Vec<Value> = labels.iter().map(|name| json!({"name": name})).collect();
    json!({"number": number, "title": title, "body": body, "state": "open", "labels": labels, "assignee": null})
}

/// A finished run of the workflow with this number. Its check suite has the run's own id.
pub fn workflow_run(id: u64, workflow: u64, conclusion: &str) -> Value {
    json!({
        "id": id, "check_suite_id": id, "workflow_id": workflow, "name": format!("CI {workflow}"), "event": "push",
        "path": format!(".github/workflows/ci{workflow}.yml"), "status": "completed", "conclusion": conclusion,
    })
}
