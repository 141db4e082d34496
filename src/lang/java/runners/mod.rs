//! Maven and Gradle, which also run the tests of other languages on the JVM.

mod console;

use super::Java;
use crate::lang::api::runners::settings::{Effect, Setting, SettingsFile, within_braces};
use crate::lang::api::runners::tally::Reader;
use crate::lang::api::runners::{OneFile, Request, Runners, Sign};
use crate::sys::pattern::pattern;
use crate::sys::{words, xml};

impl Runners for Java {
    fn readers(&self) -> Vec<Box<dyn Reader>> {
        vec![Box::<console::Jvm>::default()]
    }

    fn signs(&self) -> &'static [(Sign, &'static str)] {
        &[
            (Sign::FailedAssertion, r"AssertionFailedError|ComparisonFailure|<<< FAILURE!$"),
            (Sign::Unbuilt, r"^\[ERROR\] COMPILATION ERROR|^> Task \S*:compile\S+ FAILED$"),
            (Sign::CutShort, r"^\[INFO\] .+ \.+ ?SKIPPED$|^> Process 'Gradle Test Executor"),
        ]
    }

    fn ask_for_reports(&self, _: &mut Request) {}

    fn one_file(&self) -> &'static [OneFile] {
        &[
            OneFile {
                check: r"^((?:mvn|\./mvnw) [^&;|]*\b(?:test|verify))(?:\s|$)",
                before: "",
                arguments: "-Dtest={stem} -Dsurefire.failIfNoSpecifiedTests=false",
            },
            OneFile {
                check: r"^((?:gradle|\./gradlew) [^&;|]*\btest)(?:\s|$)",
                before: "",
                arguments: "--tests {stem}",
            },
        ]
    }

    fn settings_files(&self) -> &'static [SettingsFile] {
        &[
            SettingsFile { names: "pom.xml", is_manifest: true, read: maven },
            SettingsFile {
                names: "build.gradle build.gradle.kts",
                is_manifest: true,
                read: gradle,
            },
        ]
    }
}

fn maven(text: &str) -> Vec<Setting> {
    const ANYWHERE: [&str; 7] = [
        "skipTests",
        "skipITs",
        "maven.test.skip",
        "maven.test.failure.ignore",
        "testFailureIgnore",
        "testSourceDirectory",
        "testExcludes",
    ];
    const IN_RUNNER: [&str; 7] =
        ["skip", "skipExec", "include", "exclude", "groups", "excludedGroups", "test"];
    let Ok(document) = xml::parse(text) else {
        return Vec::new();
    };
    let is_runner = |plugin: roxmltree::Node<'_, '_>| {
        plugin.has_tag_name("plugin")
            && plugin.children().any(|child| {
                matches!(child.text(), Some("maven-surefire-plugin" | "maven-failsafe-plugin"))
            })
    };
    let read = |node: roxmltree::Node<'_, '_>| {
        let name = node.tag_name().name();
        let counts = ANYWHERE.contains(&name)
            || (IN_RUNNER.contains(&name) && node.ancestors().any(is_runner));
        counts.then(|| setting(format!("<{name}>{}", node.text().unwrap_or_default().trim())))
    };
    document.descendants().filter_map(read).collect()
}

fn gradle(text: &str) -> Vec<Setting> {
    let signs = ["ignoreFailures", "enabled", "onlyIf", "exclude", "include", "useJUnit"];
    let is_task = |line: &str| {
        let mut names = words::of(line);
        names.next().is_some_and(|first| {
            first == "test"
                || (first == "tasks" && names.any(|name| name.eq_ignore_ascii_case("test")))
        })
    };
    let mut lines = within_braces(text, is_task);
    lines.retain(|line| signs.iter().any(|sign| line.contains(sign)));
    lines.into_iter().map(setting).collect()
}

fn setting(text: String) -> Setting {
    let suppresses = pattern!(r"\A(?:<?exclude|<skip|<maven\.test|<testFailure|ignoreFailures)");
    let effect = if suppresses.is_in(&text) { Effect::Suppresses } else { Effect::Selects };
    Setting::new(text, effect)
}
