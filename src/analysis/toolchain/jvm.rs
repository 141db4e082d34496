//! Maven and Gradle. Both fetch their test runners only when they start them, so setup does that.

use super::call::Call;
use super::role::is_lint_goal;
use super::{Folder, Kit, Lint, Part};
use crate::sys::path;
use crate::sys::text::shell_word;

/// Maven's default is under `HOME`, where a check may not write.
const MAVEN_HOME: &str = r#""${XDG_CACHE_HOME:-$HOME/.cache}/maven""#;
/// Starts the test runner on the test classes, and selects none of their methods.
const NO_TEST: &str = "'-Dtest=*Test*#none' -DfailIfNoTests=false \
    -Dsurefire.failIfNoSpecifiedTests=false -Dmaven.test.failure.ignore";

pub fn maven(folder: Folder<'_>) -> Option<Part<'_>> {
    let top = folder.and_above().take_while(|above| above.has("pom.xml")).last()?;
    let program = if top.has("mvnw") {
        format!("MAVEN_USER_HOME={MAVEN_HOME} sh mvnw")
    } else {
        "mvn".to_owned()
    };
    let mut maven = format!("{program} -B -ntp -Dmaven.repo.local={MAVEN_HOME}");
    if let Some(module) = path::below(top.dir, folder.dir).filter(|module| !module.is_empty()) {
        maven += &format!(" -pl {} -am", shell_word(module));
    }
    Some(Part {
        setup: vec![top.run(format!("{maven} {NO_TEST} test"))],
        checks: vec![top.run(format!("{maven} --offline --fail-at-end test"))],
        ..Part::new(folder, "pom.xml", Kit::Jvm(Builder { top, command: maven }))
    })
}

pub fn gradle(folder: Folder<'_>) -> Option<Part<'_>> {
    let settings = ["settings.gradle.kts", "settings.gradle"];
    let manifest =
        (folder.first_of(&["build.gradle.kts", "build.gradle"])).or(folder.first_of(&settings))?;
    let top = folder.and_above().find(|above| above.first_of(&settings).is_some());
    let top = top.unwrap_or(folder);
    let program = if top.has("gradlew") { "sh gradlew" } else { "gradle" };
    let mut gradle = format!("{program} --no-daemon");
    if let Some(module) = path::below(top.dir, folder.dir).filter(|module| !module.is_empty()) {
        gradle += &format!(" -p {}", shell_word(module));
    }
    Some(Part {
        // A test that fails is the baseline's business. Setup fails only if the build does.
        setup: vec![top.run(format!("({gradle} --continue test || {gradle} testClasses)"))],
        checks: vec![top.run(format!("{gradle} --offline --continue cleanTest test"))],
        ..Part::new(folder, manifest, Kit::Jvm(Builder { top, command: gradle }))
    })
}

/// Maven or Gradle, as this part calls it.
pub struct Builder<'a> {
    pub top: Folder<'a>,
    command: String,
}

impl Builder<'_> {
    pub fn lint(&self, call: &Call) -> Option<Lint> {
        let goals: Vec<&str> = call.args().into_iter().filter(|goal| is_lint_goal(goal)).collect();
        let (command, goals) = (&self.command, goals.join(" "));
        (call.dir == self.top.dir && !goals.is_empty()).then(|| Lint {
            setup: Some(self.top.run(format!("{command} {goals}"))),
            check: self.top.run(format!("{command} --offline {goals}")),
        })
    }
}
