//! pytest's settings, in one form whichever file holds them, and which of them can hide a failure.

use crate::lang::api::runners::settings::{Effect, Setting, table};
use crate::sys::pattern::pattern;

pub fn in_pyproject(text: &str) -> Vec<Setting> {
    let mut settings = table(text, &["tool", "pytest"]);
    settings.extend(table(text, &["tool", "pytest", "ini_options"]));
    let plain =
        |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let entries = |(key, value): &(String, toml::Value)| {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        entries(key, &Vec::from_iter(values.iter().map(plain)).join("\n"))
    };
    settings.iter().filter(|(key, _)| key != "ini_options").flat_map(entries).collect()
}

pub fn in_ini(text: &str, section: &str) -> Vec<Setting> {
    let lines =
        text.lines().skip_while(|line| !line.trim_start_matches('\u{feff}').starts_with(section));
    let lines = lines.skip(1).take_while(|line| !line.starts_with('['));
    let mut settings: Vec<(&str, String)> = Vec::new();
    for line in lines.filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        let is_continued = line.starts_with([' ', '\t']) && !settings.is_empty();
        match (line.split_once(['=', ':']).filter(|_| !is_continued), settings.last_mut()) {
            (Some((key, value)), _) => settings.push((key.trim(), value.to_owned())),
            (None, Some((_, value))) => value.extend(["\n", line]),
            (None, None) => {}
        }
    }
    settings.iter().flat_map(|(key, value)| entries(key, value)).collect()
}

/// Splits a setting into its options, filters or paths, so that each is judged alone.
fn entries(key: &str, value: &str) -> Vec<Setting> {
    let words = || Vec::from_iter(value.split_whitespace()).join(" ");
    let parts = match key {
        // Declaring a marker selects nothing.
        "markers" => Vec::new(),
        "addopts" => words().replace(" -", "\n-").lines().map(str::to_owned).collect(),
        "filterwarnings" => value.trim().lines().map(|line| line.trim().to_owned()).collect(),
        "norecursedirs" => value.split_whitespace().map(str::to_owned).collect(),
        _ => vec![words()],
    };
    parts.iter().map(|part| setting(format!("{key} = {part}"))).collect()
}

/// A fixture that tests ask for is ordinary code. What acts on tests unasked is a setting.
pub fn in_conftest(text: &str) -> Vec<Setting> {
    let (mut blocks, mut is_decorated) = (vec![String::new()], false);
    for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
        let is_top = line.starts_with(|c: char| c.is_alphabetic() || c == '@' || c == '_');
        if is_top && !std::mem::replace(&mut is_decorated, line.starts_with('@')) {
            blocks.push(String::new());
        }
        if let Some(block) = blocks.last_mut() {
            block.extend(line.split_whitespace().flat_map(|word| [word, " "]));
        }
    }
    let acts_unasked = pattern!(
        r"def pytest_|collect_ignore|pytest_plugins|autouse|(?:pytest|mark)\.(?:skip|xfail)|importorskip|exit\("
    );
    // A mark on a fixture's parameter reaches only the cases that the parameter makes.
    let is_parameters = pattern!(r"\A\w+ = \[ ?pytest\.param\(");
    blocks.retain(|block| acts_unasked.is_in(block) && !is_parameters.is_in(block));
    blocks.into_iter().map(setting).collect()
}

fn setting(text: String) -> Setting {
    let effect = if text.starts_with("collect_ignore") || text.starts_with("norecursedirs") {
        Effect::Suppresses
    } else if selects_nothing(&text) {
        Effect::Prepares
    } else {
        Effect::Selects
    };
    Setting::new(text, effect)
}

fn selects_nothing(setting: &str) -> bool {
    let reports = pattern!(
        r"\A(?:log_\w+|junit_\w+|minversion|console_output_style|cache_dir|\w*timeout\w*|asyncio_default_\w+) = ",
        r"|\Afilterwarnings = (?:ignore|default|once|always):|\A(?:strict\w*|xfail_strict) = [tT]rue\z",
        r"|\Aaddopts = (?:-[vqsl]+|-r ?\w+|-n ?\w+|--(?:verbose|quiet|showlocals|strict[\w-]*)",
        r"|--(?:tb|color|durations|capture|cov|cov-report|cov-config|junit-?xml|dist|timeout)(?:[= ]\S+)?)\z",
    );
    let prepares = pattern!(r"\A@[^:]*autouse|\Adef pytest_(?:addoption|report_header)\(");
    let decides = pattern!(
        r"(?i)skip|xfail|exit\(|add_marker|\.(?:obj|runtest|session|pluginmanager)\b|_pytest|AssertionError|outcome|addopts"
    );
    reports.is_in(setting) || (prepares.is_in(setting) && !decides.is_in(setting))
}
