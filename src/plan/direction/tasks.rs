//! Roadmap items as tasks. Few are ready as written, and the scores say what each one lacks.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Direction, Item, ROADMAP};
use crate::analysis::zones;
use crate::contract::{Basis, Impact, Material, WorkType};
use crate::lang::Class;
use crate::plan::Candidate;
use crate::plan::rubric::Rating;
use crate::plan::sources::{Draft, MAX_CANDIDATES, Place, ProjectIndex, names_in};

const HEDGES: &str = "maybe|perhaps|possibly|consider|investigate|explore|research|think about|look into|etc|tbd|someday";
const WISHES: &str = "improve|improved|improvements|better|more|additional|optimize|optimise|enhance|enhanced|polish|\
    refactor|clean up|cleanup|faster|advanced|various|modernize|bugs|organization|restructure";
const PROGRAMMES: &str = "rewrite|redesign|overhaul|migrate|migration|port to|plugin|plugins|dashboard|gui|web ui|\
    web interface|mobile|android|ios|desktop app|integration|integrate|integrations|i18n|internationalization|\
    localization|multi language|multi user|multiplayer|authentication|oauth|sso|payment|payments|real time|realtime|\
    sync|framework|architecture|system|engine|backend|database|machine learning|ai|llm|all|every|everything|v2";
const ELSEWHERE: &str = "deploy|deployment|publish|hosting|domain|app store|marketing|announce|blog|logo|video|\
    screenshots|cloud|release";
/// The first words of an item that is an ongoing habit, and not a task.
const POLICIES: &str = "continue to|continued|continuing|ongoing|keeping|keep up|maintain|maintaining|reducing|\
    stabilizing|stabilising|staying|triaging";
const NOT_TASKS: &str =
    "under consideration|under discussion|catch up|as needed|on an ongoing basis";
const VERBS: &str = "accept|add|allow|cache|check|create|delete|describe|detect|display|document|explain|export|filter|\
    fix|handle|hide|ignore|implement|import|let|limit|list|log|make|print|read|refuse|reject|remove|rename|replace|\
    report|retry|return|run|save|search|set up|show|skip|sort|support|test|validate|warn|write";

pub fn candidates(direction: &Direction, index: &ProjectIndex<'_>) -> Vec<Candidate> {
    let items = &direction.roadmap;
    let names: Vec<&str> = items.iter().flat_map(|item| names_in(&item.text)).collect();
    let definitions = index.definitions(&names);
    let mut candidates: Vec<Candidate> = Vec::new();
    for item in items.iter().filter(|item| is_task(item, items)) {
        let candidate = draft(item, index, &definitions).score(index);
        if candidates.iter().all(|other| other.id != candidate.id) {
            candidates.push(candidate);
        }
    }
    candidates.sort_by_key(|candidate| !candidate.verdict.is_worth_doing());
    candidates.truncate(MAX_CANDIDATES);
    candidates
}

/// Whether an item is a task, and not a heading over other items, a policy, or an idea that is not
/// agreed.
fn is_task(item: &Item, all: &[Item]) -> bool {
    let wording = Wording::of(&item.text);
    let is_heading = (all.iter())
        .any(|other| other.path == item.path && other.parent.as_ref() == Some(&item.text));
    !(is_heading || item.someday || wording.starts_with(POLICIES) || wording.has(NOT_TASKS))
}

/// An item's words outside code spans, in lower case with a space around each.
struct Wording(String);

impl Wording {
    fn of(text: &str) -> Self {
        let prose = text.split('`').step_by(2).collect::<Vec<_>>().join(" code ").to_lowercase();
        let words: Vec<&str> =
            prose.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
        Self(format!(" {} ", words.join(" ")))
    }

    fn has(&self, phrases: &str) -> bool {
        phrases.split('|').any(|part| self.0.contains(&format!(" {part} ")))
    }

    fn starts_with(&self, phrases: &str) -> bool {
        phrases.split('|').any(|part| self.0.starts_with(&format!(" {part} ")))
    }

    fn work_type(&self) -> WorkType {
        if self.starts_with("decide|define|document|describe|explain|specify") {
            WorkType::Direction
        } else if self.has("ci|github actions|automate|pre commit|makefile") {
            WorkType::Automation
        } else if self.starts_with("fix") {
            WorkType::Repair
        } else if self.has("test|tests") {
            WorkType::Hardening
        } else if self.starts_with("remove|rename|replace") {
            WorkType::Improvement
        } else {
            WorkType::Capability
        }
    }
}

fn draft<'a>(
    item: &Item,
    index: &ProjectIndex<'a>,
    definitions: &BTreeMap<&str, Place<'a>>,
) -> Draft {
    let text = match &item.parent {
        Some(parent) => format!("{}: {}", parent.trim_end_matches(':'), item.text),
        None => item.text.clone(),
    };
    let (wording, own) = (Wording::of(&text), Wording::of(&item.text));
    let (names, work_type) = (names_in(&item.text), own.work_type());
    let mut places = index.named_in(&text);
    places.extend(names.iter().filter_map(|name| definitions.get(name)));
    let named: Vec<&str> = places.iter().map(|place| place.path).collect();

    let is_specific = !places.is_empty() || item.text.contains('`');
    let is_sentence = own.starts_with(VERBS) && own.0.split_whitespace().count() >= 4;
    let is_there = |name: &&str| name.starts_with("--") && definitions.contains_key(name);
    let real_problem =
        if own.starts_with("add|implement|support") && names.first().is_some_and(is_there) {
            Rating::new(1, "The code already has that flag, so the roadmap may be out of date.")
        } else if wording.has(HEDGES) || own.starts_with("decide") || item.text.ends_with('?') {
            Rating::new(1, "The project has not made up its mind about it.")
        } else if wording.has(WISHES) {
            Rating::new(1, "It is a wish, and does not say what would count as done.")
        } else if wording.has(ELSEWHERE) {
            Rating::new(1, "It needs something outside the repository.")
        } else {
            Rating::new(2, "The project's own roadmap asks for it.")
        };

    let has_code = named.iter().any(|file| Class::of(Path::new(file)) != Class::Docs);
    let mut write = match work_type {
        WorkType::Direction if has_code || named.is_empty() => {
            let readme = super::purpose::readme(index.files).unwrap_or("README.md");
            let docs = index.files.is_folder("docs").then_some("docs/");
            [readme].into_iter().chain(docs).map(str::to_owned).collect()
        }
        WorkType::Automation if named.is_empty() && own.has("ci|github actions") => {
            let mut workflows = index.files.under(".github/workflows");
            let existing = workflows.find(|file| file.contains("ci.") || file.contains("test"));
            vec![existing.unwrap_or(".github/workflows/ci.yml").to_owned()]
        }
        _ if named.is_empty() => index.all_code(""),
        _ => index.with_tests(named.iter().copied()),
    };
    let by_boundary = index.scope_of(&write);
    let scope = if item.parts > 0 || text.matches([',', ';']).count() >= 2 {
        Rating::new(0, "It is several tasks.")
    } else if wording.has(PROGRAMMES) {
        Rating::new(0, "It is a project of its own.")
    } else if !is_specific && !is_sentence {
        Rating::new(0, "It names a topic, and no first step.")
    } else if places.is_empty() && by_boundary.score > 1 {
        Rating::new(1, "It does not say where the change goes.")
    } else {
        by_boundary
    };
    let can_tick = zones::of(Path::new(&item.path)).is_empty();
    write.extend(can_tick.then(|| item.path.clone()));

    // Tests, renames and removals add nothing that a user would see.
    let is_upkeep = matches!(work_type, WorkType::Hardening | WorkType::Improvement);
    let impact = is_upkeep.then_some(Impact::Maintainers);

    let here = Place { path: &item.path, line: Some(item.line) };
    let related = places.iter().take(4).map(|place| index.cite(*place, "the item names it"));
    Draft {
        detector: ROADMAP,
        key: wording.0.clone() + &names.join(" "),
        basis: Basis::Stated,
        work_type,
        impact,
        title: text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`').to_owned(),
        why: format!("It is open on the roadmap in {}.", item.path),
        instructions: format!(
            "Do the roadmap item quoted below, in the smallest way that its author would call done, with \
             tests for any new behaviour.{} If it turns out to be done already, or needs a decision that \
             is not written down, report `blocked`.",
            if can_tick { " Then mark that item as done." } else { "" }
        ),
        material: Some(Material::new(&item.path, &text)),
        evidence: [index.cite(here, "open on the roadmap")].into_iter().chain(related).collect(),
        write,
        real_problem,
        user_value: Rating::new(2, "The maintainers planned it."),
        scope: Some(scope),
        testable: matches!(work_type, WorkType::Capability | WorkType::Repair) && is_specific,
    }
}
