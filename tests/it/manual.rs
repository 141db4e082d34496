//! The docs, schemas and skills against the binary. `SELFDEX_BLESS=1` rewrites what is generated.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use selfdex::view::SCHEMAS;

use crate::support::snapshot::{is_current, top};
use crate::support::world::{World, contents};

/// Each command, such as `selfdex projects add`, with its help.
fn helps(world: &World, command: &[&str]) -> Vec<(String, String)> {
    let help = world.text(&[command, &["--help"]].concat()).exits(0).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name));
    let below = Vec::from_iter(names.flat_map(|name| helps(world, &[command, &[name]].concat())));
    [vec![([&["selfdex"], command].concat().join(" "), help)], below].concat()
}

fn pages() -> Vec<(PathBuf, String)> {
    let found = ["docs", "plugins", "src/mcp"].into_iter().flat_map(|dir| {
        contents(&top().join(dir)).into_keys().map(move |file| Path::new(dir).join(file))
    });
    let files =
        found.chain(["README.md", "README.ko.md", "AGENTS.md", "CHANGELOG.md"].map(PathBuf::from));
    let markdown = files.filter(|file| {
        file.extension().is_some_and(|extension| extension == "md")
            && !file.ends_with("docs/cli.md")
    });
    markdown.map(|file| (file.clone(), fs::read_to_string(top().join(file)).unwrap())).collect()
}

#[test]
fn the_reference_is_the_help_and_each_command_has_an_example() {
    let mut reference = "# Command reference\n\nThis page is generated from `--help`. The global options are shown once.\n".to_owned();
    let global = Regex::new(r"(?s)Global options:\n.*?\n(\n|$)").unwrap();
    for (command, help) in helps(&World::new(), &[]) {
        let is_top = command == "selfdex";
        assert!(
            is_top || command.matches(' ').count() > 1 || help.contains("\nExample"),
            "`{command}` has no example"
        );
        let own = if is_top { help.as_str().into() } else { global.replace(&help, "") };
        reference += &format!(
            "\n## {command}\n\n```text\n{}\n```\n",
            Vec::from_iter(own.trim_end().lines().map(str::trim_end)).join("\n")
        );
    }
    is_current("docs/cli.md", &reference);
}

#[test]
fn the_published_schemas_are_the_binarys() {
    let world = World::new();
    for (name, _) in SCHEMAS {
        is_current(&format!("schemas/{name}.json"), &world.text(&["schema", name]).exits(0).stdout);
    }
    assert_eq!(fs::read_dir(top().join("schemas")).unwrap().count(), SCHEMAS.len());
}

#[test]
fn every_command_and_flag_that_a_page_or_an_example_names_exists() {
    let helps = BTreeMap::from_iter(helps(&World::new(), &[]));
    let named = Regex::new(r"(?m)(?:`|^ *)(selfdex(?: [a-z]+){1,2})\b([^`#\n]*)").unwrap();
    let (flag, quoted) = (
        Regex::new(r"[ \[](--[a-z][a-z-]*)").unwrap(),
        Regex::new(r#""[^"]*"|'[^']*'| [|>&].*"#).unwrap(),
    );
    let mut seen = 0;
    for (page, text) in pages()
        .into_iter()
        .chain(helps.iter().map(|(command, help)| (command.into(), help.clone())))
    {
        for found in named.captures_iter(&text) {
            let shorter = found[1]
                .rsplit_once(' ')
                .map(|(start, _)| start)
                .filter(|start| *start != "selfdex");
            let help = helps.get(&found[1]).or_else(|| helps.get(shorter?));
            let help =
                help.unwrap_or_else(|| panic!("{}: there is no `{}`", page.display(), &found[1]));
            for flag in flag.captures_iter(&quoted.replace_all(&found[2], "")) {
                let is_listed =
                    Regex::new(&format!(r"{}($|[^a-z-])", &flag[1])).unwrap().is_match(help);
                assert!(is_listed, "{}: `{}` has no {}", page.display(), &found[1], &flag[1]);
            }
            seen += 1;
        }
    }
    assert!(seen > 100, "only {seen} commands were found");
}

#[test]
fn every_tool_that_a_page_names_is_served() {
    let world = World::new();
    let mut server = crate::mcp::client::Rpc::start(&mut world.selfdex(&["mcp", "--actions"]));
    let hello = serde_json::json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "0"}});
    server.ask("initialize", hello);
    server.send(serde_json::json!({"method": "notifications/initialized"}));
    let served = server.ask("tools/list", serde_json::json!({})).to_string();
    let named = Regex::new(r"`(selfdex_[a-z_]+)`").unwrap();
    let tools = Vec::from_iter(
        pages()
            .iter()
            .flat_map(|(_, text)| named.captures_iter(text))
            .map(|found| found[1].to_owned()),
    );
    assert!(tools.len() > 20);
    for tool in tools {
        assert!(served.contains(&format!(r#""name":"{tool}""#)), "there is no {tool}");
    }
}

#[test]
fn every_link_leads_somewhere() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    for (page, text) in pages() {
        for found in link.captures_iter(&text) {
            let target = if found[1].is_empty() {
                top().join(&page)
            } else {
                top().join(&page).with_file_name(&found[1])
            };
            let has_anchor = |name: &str| {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == name)
            };
            assert!(
                target.exists() && found.get(2).is_none_or(|name| has_anchor(name.as_str())),
                "{}: {}",
                page.display(),
                &found[0]
            );
        }
    }
}

#[test]
fn the_plan_in_each_readme_is_what_the_sample_gives() {
    let files = contents(&top().join("examples/sample"));
    let files = Vec::from_iter(files.iter().filter_map(|(path, (_, bytes))| {
        Some((format!("sample/{}", path.display()), std::str::from_utf8(bytes).ok()?))
    }));
    let world =
        World::with_files(&Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), *text))));
    let printed = world.text(&["plan", "--project-root", "sample"]).exits(0).stdout;
    let ids = Regex::new("[0-9a-f]{12}").unwrap();
    for readme in ["README.md", "README.ko.md"] {
        let text = fs::read_to_string(top().join(readme)).unwrap();
        let transcript = text.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
        let mut rest = printed.lines().map(|line| ids.replace(line, ""));
        for line in transcript.lines().filter(|line| *line != "…") {
            assert!(
                rest.any(|printed| printed == ids.replace(line, "")),
                "{readme} shows {line:?}, which is not next in:\n{printed}"
            );
        }
    }
}
