//! GitHub's published OpenAPI description, which the loopback GitHub holds both sides to.

use std::fs;
use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::pinned::Pinned;

const FILE: &str = "api.github.com.json";
const PACKAGE: Pinned = Pinned {
    program: "github-openapi",
    package: "@octokit/openapi",
    version: "24.0.0",
    native: false,
    arrange: |prefix| {
        let kept = prefix.join("kept");
        fs::create_dir(&kept).ok()?;
        let generated = prefix.join("node_modules/@octokit/openapi/generated");
        fs::rename(generated.join(FILE), kept.join(FILE)).ok()?;
        Some(kept)
    },
};

static DESCRIPTION: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_slice(&fs::read(PACKAGE.dir().join(FILE)).unwrap()).unwrap());

pub struct Operation(&'static Value);

/// Fetches and reads the description, which is too slow to do while a client waits.
pub fn load() {
    LazyLock::force(&DESCRIPTION);
}

impl Operation {
    /// `path` is below `/repos/OWNER/NAME`.
    pub fn find(method: &str, path: &str) -> Result<Self, String> {
        let path = format!("/repos/o/r{path}");
        let fits = |template: &str| {
            template.split('/').count() == path.split('/').count()
                && (template.split('/').zip(path.split('/')))
                    .all(|(a, b)| a == b || a.starts_with('{'))
        };
        let paths = DESCRIPTION["paths"].as_object().unwrap().iter();
        (paths.filter(|(template, _)| fits(template)))
            .filter_map(|(template, methods)| Some((template, methods.get(method.to_lowercase())?)))
            .min_by_key(|(template, _)| template.matches('{').count())
            .map(|(_, operation)| Self(operation))
            .ok_or_else(|| "no such operation".to_owned())
    }

    pub fn takes(&self, query: &str, body: &str) -> Result<(), String> {
        for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
            let mut declared = self.0["parameters"].as_array().into_iter().flatten().map(resolve);
            let parameter = declared
                .find(|parameter| parameter["name"] == *name)
                .ok_or(format!("no parameter {name}"))?;
            if resolve(&parameter["schema"])["type"] != "integer" {
                complete(&parameter["schema"], &json!(value))?;
            }
        }
        if let Some(schema) = self.0.pointer("/requestBody/content/application~1json/schema") {
            let body: Value = serde_json::from_str(body).map_err(|error| error.to_string())?;
            if complete(schema, &body)? != body {
                return Err("the body lacks a required field".to_owned());
            }
        }
        Ok(())
    }

    /// The reply as GitHub would send it: what the test gave, with every other required field.
    /// Any operation can be refused, so a refusal that it does not list is held to the basic form.
    pub fn reply(&self, status: u16, body: &Value) -> Result<Value, String> {
        let listed = resolve(&self.0["responses"][status.to_string()]);
        let basic = &DESCRIPTION["components"]["schemas"]["basic-error"];
        let schema = listed.pointer("/content/application~1json/schema");
        complete(
            schema.or((status >= 400).then_some(basic)).ok_or(format!("no reply {status}"))?,
            body,
        )
    }
}

fn resolve(schema: &Value) -> &Value {
    match schema["$ref"].as_str() {
        Some(name) => resolve(DESCRIPTION.pointer(&name[1..]).unwrap()),
        None => schema,
    }
}

fn complete(schema: &Value, value: &Value) -> Result<Value, String> {
    let schema = resolve(schema);
    if value.is_null() && schema["nullable"] == true {
        return Ok(Value::Null);
    }
    if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        let fitting = choices.iter().find_map(|choice| complete(choice, value).ok());
        return fitting.ok_or(format!("{value} fits none of its choices"));
    }
    if let Some(parts) = schema["allOf"].as_array() {
        let mut joined = json!({"type": "object", "properties": {}, "required": []});
        for part in parts.iter().map(resolve) {
            let properties = part["properties"].as_object().cloned().unwrap_or_default();
            joined["properties"].as_object_mut().unwrap().extend(properties);
            joined["required"].as_array_mut().unwrap().extend(required(part).map(Value::from));
        }
        return complete(&joined, value);
    }
    if schema["enum"].as_array().is_some_and(|words| !words.contains(value)) {
        return Err(format!("{value} is not one of {}", schema["enum"]));
    }
    Ok(match (schema["type"].as_str(), value) {
        (Some("object"), Value::Object(given)) => {
            let mut fields = Map::new();
            for (name, field) in given {
                let declared = schema["properties"].get(name).ok_or(format!("no field {name}"))?;
                let field = complete(declared, field).map_err(|why| format!("{name}: {why}"))?;
                fields.insert(name.clone(), field);
            }
            for name in required(schema) {
                fields.entry(name).or_insert_with(|| blank(&schema["properties"][name]));
            }
            fields.into()
        }
        (Some("array"), Value::Array(items)) => {
            items.iter().map(|item| complete(&schema["items"], item)).collect::<Result<_, _>>()?
        }
        (Some("string"), Value::String(_))
        | (Some("integer" | "number"), Value::Number(_))
        | (Some("boolean"), Value::Bool(_))
        | (None, _) => value.clone(),
        (Some(kind), _) => return Err(format!("{value} is no {kind}")),
    })
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().flat_map(Value::as_str)
}

/// The least that a schema allows, so that nothing can come to rely on a field that may be null.
fn blank(schema: &Value) -> Value {
    let schema = resolve(schema);
    match (schema["type"].as_str(), schema["format"].as_str()) {
        _ if schema["nullable"] == true => Value::Null,
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        (Some("string"), Some("date-time")) => json!("2026-01-01T00:00:00Z"),
        (Some("string"), Some("uri")) => json!("https://example.invalid/"),
        (Some("string"), _) => json!(""),
        (Some("integer" | "number"), _) => json!(0),
        (Some("boolean"), _) => json!(false),
        (Some("array"), _) => json!([]),
        _ => complete(schema, &json!({})).unwrap(),
    }
}

#[test]
fn the_description_refuses_what_github_would_not_say_or_take() {
    let runs = Operation::find("GET", "/commits/abc/check-runs").unwrap();
    let reply = |run: Value| runs.reply(200, &json!({"check_runs": [run]}));
    assert!(
        reply(json!({"conclusion": "success"})).unwrap()["check_runs"][0]["output"].is_object()
    );
    for wrong in [
        json!({"conclusion": "green"}),
        json!({"id": "1"}),
        json!({"name": null}),
        json!({"result": 1}),
    ] {
        assert!(reply(wrong).is_err());
    }
    assert!(runs.takes("filter=all", "").is_ok() && runs.takes("filter=any", "").is_err());
    let pulls = Operation::find("POST", "/pulls").unwrap();
    assert!(pulls.takes("", r#"{"head": "a"}"#).is_err() && pulls.reply(200, &json!({})).is_err());
    assert!(Operation::find("GET", "/checks").is_err());
}
