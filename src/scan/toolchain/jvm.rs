//! Maven and Gradle. Both fetch their test runners only when tests run, so setup runs them once.

use super::{Folder, Toolchain};
use crate::scan::path;
use crate::sys::text::shell_word;

/// Maven's default is under `HOME`, where a check may not write.
const MAVEN_HOME: &str = r#""${XDG_CACHE_HOME:-$HOME/.cache}/maven""#;

pub fn maven(folder: Folder<'_>) -> Option<Toolchain> {
    let top = folder.and_above().take_while(|it| it.has("pom.xml")).last()?;
    let program = match top.has("mvnw") {
        true => format!("MAVEN_USER_HOME={MAVEN_HOME} sh mvnw"),
        false => "mvn".to_owned(),
    };
    let mut maven = format!("{program} -B -ntp -Dmaven.repo.local={MAVEN_HOME}");
    if let Some(module) = path::below(top.dir, folder.dir).filter(|module| !module.is_empty()) {
        maven += &format!(" -pl {} -am", shell_word(module));
    }
    Some(Toolchain {
        setup: vec![top.run(format!("{maven} -Dmaven.test.failure.ignore test"))],
        checks: vec![top.run(format!("{maven} --offline --fail-at-end test"))],
        source: folder.source("pom.xml"),
    })
}

pub fn gradle(folder: Folder<'_>) -> Option<Toolchain> {
    let settings = ["settings.gradle.kts", "settings.gradle"];
    let manifest =
        (folder.first_of(&["build.gradle.kts", "build.gradle"])).or(folder.first_of(&settings))?;
    let top = folder.and_above().find(|it| it.first_of(&settings).is_some());
    let top = top.unwrap_or(folder);
    let program = if top.has("gradlew") { "sh gradlew" } else { "gradle" };
    let mut gradle = format!("{program} --no-daemon");
    if let Some(module) = path::below(top.dir, folder.dir).filter(|module| !module.is_empty()) {
        gradle += &format!(" -p {}", shell_word(module));
    }
    Some(Toolchain {
        // A test that fails is the baseline's business. Setup fails only if the build does.
        setup: vec![top.run(format!("({gradle} --continue test || {gradle} testClasses)"))],
        checks: vec![top.run(format!("{gradle} --offline --continue cleanTest test"))],
        source: folder.source(manifest),
    })
}
