//! Composer, with PHPUnit, Pest or Laravel's runner.

use serde_json::Value;

use super::Php;
use crate::lang::api::build::*;
use crate::lang::api::layout::Layout;
use crate::sys::path;
use crate::sys::pattern::pattern;
use crate::sys::text::shell_word;

const MANIFEST: &str = "composer.json";
const SETTINGS: &str = "phpunit.xml phpunit.xml.dist phpunit.dist.xml";
/// The check of a project without tests.
const COMPILE_ALL: &str =
    "find . -name '*.php' -not -path './vendor/*' -print0 | xargs -0 -n 1 php -l";

static TOOLS: Tools = Tools {
    manifests: MANIFEST,
    other_manifests: "",
    before_path: &[],
    is_often_secondary: false,
    programs: Programs {
        roles: &[
            (Role::Unfit, "composer", "install i update u require remove global bin"),
            (Role::Unfit, "phpcbf", ""),
            (Role::Remote, "composer", "audit"),
            (Role::Remote, "artisan", "dusk"),
            (Role::Test, "artisan", "test"),
            (Role::Test, "phpunit simple-phpunit paratest pest codecept behat phpspec", ""),
            (Role::Lint, "phpstan psalm psalm.phar phpcs phpmd phan ecs parallel-lint", ""),
            (Role::OtherCheck, "infection", ""),
        ],
        launchers: &[("composer", "exec")],
        interpreters: "php",
        aliases: &[("paratest", "phpunit")],
        choosing: &["--configuration -c", "--testsuite", "--group", "--filter"],
        excluding: "--exclude-group",
        ..Programs::NONE
    },
    caches: Caches {
        folders: &[("COMPOSER_CACHE_DIR", "composer")],
        offline: &[("COMPOSER_DISABLE_NETWORK", "1")],
        downloads: "composer/files",
        portable: "composer",
        installed: ".phpunit.cache .phpunit.result.cache",
        holds_programs: |dir| dir.ends_with("vendor/bin"),
        ..Caches::NONE
    },
    planning: Planning { runtime: "PHP", ..Planning::NONE },
};

impl Build for Php {
    fn tools(&self) -> &'static Tools {
        &TOOLS
    }

    fn manifest(&self, folder: Folder<'_>, _: &str, text: &str) -> Option<Manifest> {
        let fields: Value = serde_json::from_str(text).unwrap_or_default();
        let name = text_at(&fields, "/name");
        let is_library =
            name.is_some() && text_at(&fields, "/type").is_none_or(|kind| kind != "project");
        let scripts = fields["scripts"].as_object().into_iter().flatten();
        Some(Manifest {
            name: name.map(|name| path::name(&name).to_owned()),
            description: text_at(&fields, "/description"),
            audience: Audience::of(fields.get("bin").is_some(), is_library),
            is_library,
            runtime: Runtime::find(pattern!(r#""php": *"(?:>=|\^|~) *(\d+\.\d+)"#), text),
            scripts: Some(
                scripts.map(|(name, script)| (name.clone(), lines(script).join("\n"))).collect(),
            ),
            lockfile: folder.has("composer.lock").then(|| folder.path("composer.lock")),
            ..Manifest::default()
        })
    }

    fn part<'a>(&self, folder: Folder<'a>, ci: &Ci) -> Option<Part<'a>> {
        let manifest = folder.first_of(MANIFEST).or(folder.first_of(SETTINGS));
        // Without either, only the root of a project that is written in PHP counts.
        if manifest.is_none() && !(folder.dir == folder.root && folder.is_mainly(self.name())) {
            return None;
        }
        let first_file = folder.code_in(self.name()).next()?;
        let composer = Composer::read(folder.files, folder.dir);
        let installs = composer.has_packages() || composer.0.get("autoload").is_some();
        let mut setup = "composer install --no-interaction --no-progress".to_owned();
        if !folder.has_folder("vendor") && composer.0.pointer("/config/vendor-dir").is_none() {
            setup += " && echo '*' > vendor/.gitignore";
        }
        let tests =
            (composer.test_command(folder, ci, installs).map(|command| vec![folder.run(command)]))
                .or_else(|| Some(task_runner::detect(folder)?.checks));
        let part = Part {
            setup: Vec::from_iter((installs && tests.is_some()).then(|| folder.run(setup))),
            has_tests: tests.is_some(),
            checks: tests.unwrap_or_else(|| vec![folder.run(COMPILE_ALL)]),
            ..Part::new(folder, manifest.unwrap_or(first_file))
        };
        let is_installed = !part.setup.is_empty();
        Some(part.linted_by(move |call, _| composer.lint(folder, call).filter(|_| is_installed)))
    }

    fn role(&self, call: &Call) -> Option<Role> {
        let only_checks = call.has("--dry-run --test") || call.is("php-cs-fixer", "check");
        call.is("php-cs-fixer pint rector", "").then(|| Role::of_formatter(only_checks))
    }

    fn expand(&self, call: &Call, expander: &mut Expander<'_>) -> Option<Vec<Call>> {
        match call.program() {
            "php" if !call.has("-l -r -v -m -i -S") => call.launched(1),
            "composer" => composer_script(call, expander),
            _ => None,
        }
    }
}

/// The fields of `composer.json`, which are null where there is none.
struct Composer(Value);

impl Composer {
    fn read(files: &dyn ProjectFiles, dir: &str) -> Self {
        let text = files.text(&path::join(dir, MANIFEST)).unwrap_or_default();
        Self(serde_json::from_str(&text).unwrap_or_default())
    }

    fn packages(&self) -> impl Iterator<Item = &String> {
        let lists =
            ["require", "require-dev"].into_iter().filter_map(|key| self.0[key].as_object());
        // The other requirements are PHP itself and its extensions.
        lists.flat_map(|list| list.keys()).filter(|name| name.contains('/'))
    }

    fn has_packages(&self) -> bool {
        self.packages().next().is_some()
    }

    fn requires(&self, names: &str) -> bool {
        self.packages().any(|package| matches_name(names, package))
    }

    fn program(&self, name: &str) -> String {
        let vendor = text_at(&self.0, "/config/vendor-dir").unwrap_or("vendor".into());
        path::join(&text_at(&self.0, "/config/bin-dir").unwrap_or(format!("{vendor}/bin")), name)
    }

    /// The runner is named itself, and not through a script, so that it can be asked for a report.
    fn test_command(&self, folder: Folder<'_>, ci: &Ci, installs: bool) -> Option<String> {
        let installed = |name: &str| shell_word(&self.program(name)).into_owned();
        let phpunit =
            if self.requires("phpunit/phpunit") { installed("phpunit") } else { "phpunit".into() };
        let has_tests = |dir: &&str| {
            folder.files.under(&folder.path(dir)).any(|file| file.ends_with("Test.php"))
        };
        let has_script = || {
            let programs = Expander::new(folder.files).command(folder.dir, "composer test");
            self.0.pointer("/scripts/test").is_some() && can_check(&programs)
        };
        let in_ci = ci.programs_in(folder.dir).filter(|(_, call)| call.program() == "phpunit");
        let settings = in_ci.flat_map(|(_, call)| call.values("-c --configuration"));
        // Where CI names several, the unit tests are the least likely to need a server.
        let is_for_units = |file: &str| path::name(file).replace("phpunit", "").contains("unit");
        let settings =
            settings.filter(|file| folder.has(file)).min_by_key(|file| !is_for_units(file));
        if folder.has("artisan") && self.requires("nunomaduro/collision") {
            Some("php artisan test".into())
        } else if self.requires("pestphp/pest") {
            Some(installed("pest"))
        } else if !self.requires("phpunit/phpunit") && self.requires("symfony/phpunit-bridge") {
            Some(installed("simple-phpunit"))
        } else if folder.first_of(SETTINGS).is_some() {
            Some(phpunit)
        } else if let Some(file) = settings {
            Some(format!("{phpunit} -c {}", shell_word(file)))
        } else if let Some(dir) = ["tests", "test", "Tests"].into_iter().find(has_tests) {
            // Only Composer's own copy of PHPUnit loads the project's classes by itself.
            let needs_loader = installs && phpunit == "phpunit";
            let loader = if needs_loader { " --bootstrap vendor/autoload.php" } else { "" };
            Some(format!("{phpunit}{loader} {dir}"))
        } else {
            has_script().then(|| "composer test".into())
        }
    }

    fn lint(&self, folder: Folder<'_>, call: &Call) -> Option<Lint> {
        let packages = match call.program() {
            "phpstan" => "phpstan/* */larastan",
            "psalm" => "vimeo/psalm",
            "phpcs" => "squizlabs/php_codesniffer *coding-standard",
            "ecs" => "symplify/easy-coding-standard",
            "parallel-lint" => "*/php-parallel-lint",
            program => &format!("*/{program}"),
        };
        let is_ours = call.dir == folder.dir
            && Role::of_program(call) == Role::Lint
            && self.requires(packages);
        let command = call.with_program(&self.program(call.program())).command("");
        is_ours.then(|| Lint::new(folder.run(command)))
    }
}

/// A script is one line or a list of them.
fn lines(script: &Value) -> Vec<&str> {
    let list = script.as_array().map_or(std::slice::from_ref(script), Vec::as_slice);
    list.iter().filter_map(Value::as_str).collect()
}

fn composer_script(call: &Call, expander: &mut Expander<'_>) -> Option<Vec<Call>> {
    let (["run" | "run-script", name, ..] | [name, ..]) = call.operands()[..] else { return None };
    let composer = Composer::read(expander.files, &call.dir);
    let lines = lines(composer.0["scripts"].get(name)?);
    expander.record(&call.dir, MANIFEST, name, lines.join("\n"));
    let shell = Call { label: name.into(), ..call.clone() };
    // `@` starts PHP, Composer or another script, and `::` names a method that Composer calls.
    let commands = lines.iter().filter(|line| !line.contains("::") && !line.starts_with("@putenv"));
    let calls = commands.flat_map(|line| match line.strip_prefix('@') {
        Some(own) if own.starts_with("php ") || own.starts_with("composer ") => shell.script(own),
        Some(script) => shell.script(&format!("composer run {script}")),
        None => shell.script(line),
    });
    Some(calls.collect())
}
