//! Bundler, with RSpec, minitest, Rake or Rails.

use std::ffi::OsString;
use std::path::Path;

use super::Ruby;
use crate::lang::api::build::*;
use crate::lang::api::layout::Layout;
use crate::sys::pattern::pattern;
use crate::sys::{Env, path};

const LINTERS: &str = "rubocop standardrb reek steep brakeman erb_lint haml-lint slim-lint";
/// Loads every test, for a project that has no task which does.
const LOAD_TESTS: &str = r#"ruby -Ilib -Itest -e 'Dir["test/**/{*_test,test_*,spec_*}.rb"].sort.each { |file| require "./#{file}" }'"#;
/// Ruby reads a file only when something loads it, so no test may meet a syntax error. Templates
/// and fixtures are often not meant to parse.
const COMPILE_ALL: &str = r#"ruby -W0 -e 'Dir["**/*.rb"].grep_v(%r{(^|/)(vendor|node_modules|templates?|fixtures?)/}).each { |file| RubyVM::InstructionSequence.compile_file(file) }'"#;

static TOOLS: Tools = Tools {
    manifests: "Gemfile *.gemspec",
    other_manifests: "",
    before_path: &[r#"path *[=:] *["']"#],
    is_often_secondary: false,
    programs: Programs {
        roles: &[
            (Role::Unfit, "bundle bundler gem", INSTALLING),
            (Role::Unfit, "rake", "release install"),
            (Role::Remote, "rails rake", "test:system"),
            (Role::Remote, "bundler-audit bundle-audit", ""),
            (Role::Test, "rails rake", "test spec"),
            (Role::Test, "rspec cucumber", ""),
            (Role::Lint, "rake", "rubocop standard"),
            (Role::Lint, "srb", "tc"),
            (Role::Lint, LINTERS, ""),
        ],
        launchers: &[("bundle bundler", "exec")],
        publishers: &[Publisher::plain("gem", "push")],
        interpreters: "ruby",
        variables: "RAILS_ENV RACK_ENV",
        choosing: &["--tag -t", "--example -e", "--pattern -P", "--name -n"],
        excluding: "--exclude-pattern",
        ..Programs::NONE
    },
    caches: Caches {
        folders: &[("GEM_HOME", "gems")],
        environment,
        downloads: "gems",
        ..Caches::NONE
    },
    planning: Planning { runtime: "Ruby", ..Planning::NONE },
};

impl Build for Ruby {
    fn tools(&self) -> &'static Tools {
        &TOOLS
    }

    fn manifest(&self, folder: Folder<'_>, name: &str, text: &str) -> Option<Manifest> {
        let field = |wanted: &str| {
            let mut fields = pattern!(r#"^\s*\w+\.(\w+)\s*=\s*["']([^"'\n#]+)["']"#).all(text);
            fields
                .find(|(_, [_, key, _])| *key == wanted)
                .map(|(_, [_, _, value])| value.to_owned())
        };
        let (is_gem, has_program) = (name != "Gemfile", folder.has_folder("exe"));
        let required =
            pattern!(r#"(?:^ruby|required_ruby_version *=) *["'](?:>=|~>)? *(\d+\.\d+)"#);
        Some(Manifest {
            name: field("name"),
            description: field("summary"),
            audience: Audience::of(is_gem && has_program, is_gem),
            is_library: is_gem && !has_program,
            runtime: Runtime::find(required, text),
            lockfile: folder.nearest("Gemfile.lock"),
            ..Manifest::default()
        })
    }

    fn part<'a>(&self, folder: Folder<'a>, _: &Ci) -> Option<Part<'a>> {
        let is_bundled = folder.has("Gemfile");
        // Without a Gemfile, only the root of a project that is written in Ruby counts.
        if !(is_bundled || (folder.dir == folder.root && folder.is_mainly(self.name()))) {
            return None;
        }
        let first_file = folder.code_in(self.name()).next()?;
        let launcher = if is_bundled { "bundle exec " } else { "" };
        let mut tests = test_commands(folder, launcher);
        if tests.is_empty() {
            if !folder.is_mainly(self.name()) {
                return None;
            }
            tests.extend(task_runner::detect(folder).into_iter().flat_map(|part| part.checks));
        }
        let install = if folder.has("Gemfile.lock") {
            "BUNDLE_FROZEN=true bundle install"
        } else {
            "(bundle check || bundle install)"
        };
        let (has_tests, compile) = (!tests.is_empty(), folder.run(COMPILE_ALL));
        let source = if is_bundled { "Gemfile" } else { first_file };
        Some(Part {
            setup: Vec::from_iter(is_bundled.then(|| folder.run(install))),
            optional: Vec::from_iter(has_tests.then(|| compile.clone())),
            checks: [tests, vec![compile]].concat(),
            has_tests,
            ..Part::new(folder, source).linted_by(move |call, _| lint(folder, call))
        })
    }

    fn role(&self, call: &Call) -> Option<Role> {
        let corrects = call.has("-a -A -x --autocorrect --autocorrect-all --auto-correct");
        match call.program() {
            "rubocop" | "standardrb" if corrects => Some(Role::Unfit),
            // Bundler alone installs, and Rake's default task is nearly always the tests.
            "bundle" if call.operands().is_empty() => Some(Role::Unfit),
            "rake" if call.operands().is_empty() => Some(Role::Test),
            _ => None,
        }
    }

    /// A Rakefile is a program, so its tasks cannot be followed.
    fn expand(&self, call: &Call, expander: &mut Expander<'_>) -> Option<Vec<Call>> {
        if call.program() == "rake" {
            expander.record_file(&call.dir, "Rakefile");
        }
        None
    }
}

/// Gems are installed in the cache, and those that the user already has stay usable. The last colon
/// stands for Ruby's own folders.
fn environment(env: Env, _: &Path) -> Env {
    let mut folders = OsString::new();
    for known in ["GEM_HOME", "GEM_PATH"].iter().filter_map(|name| env.get(name)) {
        folders.extend([known, ":".as_ref()]);
    }
    if folders.is_empty() { env } else { env.with("GEM_PATH", folders) }
}

fn test_commands(folder: Folder<'_>, launcher: &str) -> Vec<String> {
    let has = |dir: &str, names: &str| {
        (folder.files.under(&folder.path(dir))).any(|file| matches_name(names, path::name(file)))
    };
    let defines_test = pattern!(
        r#"TestTask\.(new|create)\b *(\(? *(:test\b|["']test["'])|do|\{|$)|task *\(?(:test\b|test:|["']test["'])"#
    );
    let rakefile = folder.text("Rakefile").unwrap_or_default();
    let minitest = if folder.has("bin/rails") && folder.has("config/application.rb") {
        "bin/rails test".to_owned()
    } else if defines_test.is_in(&rakefile) {
        format!("{launcher}rake test")
    } else {
        format!("{launcher}{LOAD_TESTS}")
    };
    let rspec = has("spec", "*_spec.rb").then(|| format!("{launcher}rspec"));
    let minitest = has("test", "*_test.rb test_*.rb spec_*.rb").then_some(minitest);
    rspec.into_iter().chain(minitest).map(|command| folder.run(command)).collect()
}

/// A linter runs if the bundle has it, by its own name or through a gem such as `rubocop-rails`.
fn lint(folder: Folder<'_>, call: &Call) -> Option<Lint> {
    if call.dir != folder.dir || Role::of_program(call) != Role::Lint || !folder.has("Gemfile") {
        return None;
    }
    let gem = match call.program() {
        "rake" => call.operands().first().copied()?,
        "standardrb" => "standard",
        "srb" => "sorbet",
        program => program,
    };
    let declaring =
        folder.below().filter(|file| matches_name("Gemfile Gemfile.lock *.gemspec", file));
    let is_declared = declaring.filter_map(|file| folder.text(file)).any(|text| text.contains(gem));
    let command = call.with_program(call.program()).command("bundle exec");
    is_declared.then(|| Lint::new(folder.run(command)))
}
