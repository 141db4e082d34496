//! Maven and Gradle. Both fetch their test runners only when they start them, so setup does that.

use std::path::Path;

use super::Java;
use crate::lang::api::build::*;
use crate::sys::pattern::pattern;
use crate::sys::text::shell_word;
use crate::sys::words::listed;
use crate::sys::{Env, path};

/// Maven's default is under `HOME`, where a check may not write.
const MAVEN_HOME: &str = r#""${XDG_CACHE_HOME:-$HOME/.cache}/maven""#;
/// Starts the test runner on the test classes, and selects none of their methods.
const NO_TEST: &str = "'-Dtest=*Test*#none' -DfailIfNoTests=false \
    -Dsurefire.failIfNoSpecifiedTests=false -Dmaven.test.failure.ignore";
/// The Maven goals and Gradle tasks that are a lint or format check.
const LINT_GOALS: &str = "spotless:check checkstyle:check pmd:check fmt:check formatter:validate \
    ktlint:check detekt:check spotlessCheck checkstyleMain checkstyleTest ktlintCheck pmdMain detekt";

static TOOLS: Tools = Tools {
    manifests: "pom.xml build.gradle build.gradle.kts",
    other_manifests: "",
    before_path: &[],
    is_often_secondary: false,
    programs: Programs {
        publishers: &[
            // Any goal counts. `-pl` and `-rf` are read letter by letter, so the last takes the value.
            Publisher {
                valued: "-D -P -T -f -l -s",
                ..Publisher::plain("mvn mvnw", r"(.* )?deploy(:\S+)?")
            },
            Publisher {
                programs: "gradle gradlew",
                operands: r"(.*[ :])?publish(\w+Repository)?",
                valued: "-D -P -p -x --exclude-task --task",
                dry_run: "-m --dry-run",
            },
        ],
        aliases: &[("mvnw", "mvn"), ("gradlew", "gradle")],
        ..Programs::NONE
    },
    caches: Caches {
        folders: &[("GRADLE_USER_HOME", "gradle")],
        environment,
        builds: "gradle",
        downloads: "home/.cache/maven gradle/caches/modules-2/files-2.1",
        portable: "home/.cache/maven home/.m2/repository",
        only_downloads: |command| {
            pattern!(r"\b(mvnw?|gradlew?)\s[^&;]*\b(test|jvmTest)(Classes)?\)?\z").is_in(command)
        },
        discarded: "target build .gradle .kotlin",
        ..Caches::NONE
    },
    planning: Planning {
        runtime: "Java",
        template_cases: &["contextLoads"],
        may_run_tests: |workflow| pattern!(r"(?i)\b(mvnw?|gradlew?)\b").is_in(workflow),
        settings_files: &["application.properties", "application.yml", "application.yaml"],
        ..Planning::NONE
    },
};

impl Build for Java {
    fn tools(&self) -> &'static Tools {
        &TOOLS
    }

    fn manifest(&self, folder: Folder<'_>, _: &str, text: &str) -> Option<Manifest> {
        let builds: String = (folder.and_above())
            .flat_map(|up| TOOLS.manifests.split(' ').filter_map(move |name| up.text(name)))
            .collect();
        Some(Manifest {
            is_library: (builds.contains("<scm>") || builds.contains("publish"))
                && !builds.contains("org.springframework.boot"),
            runtime: Runtime::find(pattern!(r"<java\.version>(\d\d)<"), text),
            ..Manifest::default()
        })
    }

    fn part<'a>(&self, folder: Folder<'a>, _: &Ci) -> Option<Part<'a>> {
        maven(folder).or_else(|| gradle(folder))
    }

    fn role(&self, call: &Call) -> Option<Role> {
        let has = |list: &str| call.operands().iter().any(|goal| listed(list, goal));
        if !call.is("mvn mvnw gradle gradlew", "") {
            None
        } else if has("deploy publish") {
            Some(Role::Unfit)
        } else if has("verify install check build allTests") || call.operands().is_empty() {
            Some(Role::OtherCheck)
        } else if has("test jvmTest package") {
            Some(Role::Test)
        } else if has(LINT_GOALS) {
            Some(Role::Lint)
        } else {
            has("compile test-compile assemble").then_some(Role::Build)
        }
    }

    fn expand(&self, _: &Call, _: &mut Expander<'_>) -> Option<Vec<Call>> {
        None
    }
}

/// Java takes its home from the system's list of users, and not from `HOME`.
fn environment(env: Env, cache: &Path) -> Env {
    let options = env.get("MAVEN_OPTS").unwrap_or_default().to_string_lossy().into_owned();
    let home = env.path("HOME").filter(|home| home.starts_with(cache));
    match home.as_deref().and_then(Path::to_str).filter(|home| !home.contains(' ')) {
        Some(home) => env.with("MAVEN_OPTS", format!("{options} -Duser.home={home}").trim_start()),
        None => env,
    }
}

fn maven(folder: Folder<'_>) -> Option<Part<'_>> {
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
        ..module(folder, "pom.xml", top, maven)
    })
}

fn gradle(folder: Folder<'_>) -> Option<Part<'_>> {
    let settings = "settings.gradle.kts settings.gradle";
    let manifest =
        (folder.first_of("build.gradle.kts build.gradle")).or(folder.first_of(settings))?;
    let top = folder.and_above().find(|above| above.first_of(settings).is_some());
    let top = top.unwrap_or(folder);
    let program = if top.has("gradlew") { "sh gradlew" } else { "gradle" };
    let mut gradle = format!("{program} --no-daemon");
    if let Some(module) = path::below(top.dir, folder.dir).filter(|module| !module.is_empty()) {
        gradle += &format!(" -p {}", shell_word(module));
    }
    // A Kotlin Multiplatform module has no `test` task, and its other targets download a compiler.
    let has = |path: &str| folder.below().any(|file| file.contains(path));
    let mut builds =
        folder.below().filter(|file| file.contains(".gradle")).filter_map(|file| folder.text(file));
    let has_jvm_target = (has("src/commonMain/") || has("src/jvmMain/"))
        && builds.any(|text| pattern!(r"\bjvm *[({]").is_in(&text));
    let (test, compile, clean) = match (has_jvm_target, has("src/test/")) {
        (false, _) => ("test", "testClasses", "cleanTest"),
        (true, false) => ("jvmTest", "jvmTestClasses", "cleanJvmTest"),
        (true, true) => ("test jvmTest", "testClasses jvmTestClasses", "cleanTest cleanJvmTest"),
    };
    Some(Part {
        // A test that fails is the baseline's business. Setup fails only if the build does.
        setup: vec![top.run(format!("({gradle} --continue {test} || {gradle} {compile})"))],
        checks: vec![top.run(format!("{gradle} --offline --continue {clean} {test}"))],
        ..module(folder, manifest, top, gradle)
    })
}

/// A module of the build in `top`, where `builder` starts Maven or Gradle for it.
fn module<'a>(folder: Folder<'a>, manifest: &str, top: Folder<'a>, builder: String) -> Part<'a> {
    let lint = move |call: &Call, _: &Ci| {
        let goals = Vec::from_iter(call.args().into_iter().filter(|goal| listed(LINT_GOALS, goal)))
            .join(" ");
        (call.dir == top.dir && !goals.is_empty()).then(|| Lint {
            setup: Some(top.run(format!("{builder} {goals}"))),
            check: top.run(format!("{builder} --offline {goals}")),
        })
    };
    let tested_from = path::ancestors(folder.dir).take_while(|up| up.len() >= top.dir.len());
    Part { tested_from: tested_from.collect(), ..Part::new(folder, manifest).linted_by(lint) }
}
