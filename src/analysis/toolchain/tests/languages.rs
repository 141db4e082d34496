//! Ruby, PHP, C#, Kotlin and C/C++, and projects that mix languages.

use super::ci::{job, not_run, with_ci};
use super::*;

const ASSETS: (&str, &str) = ("package.json", r#"{"scripts": {"build": "esbuild app.js"}}"#);

#[test]
fn the_main_language_decides_and_not_a_package_beside_it() {
    let rails = [
        ("Gemfile", ""),
        ("bin/rails", ""),
        ("config/application.rb", ""),
        ("app/models/cart.rb", ""),
        ("app/javascript/cart.js", ""),
        ("test/cart_test.rb", ""),
    ];
    let npm = |package, entry| {
        let mut checks = toolchain(&[&rails[..], &[package]].concat(), &[entry]).checks;
        assert_eq!(checks[0], "bin/rails test", "{entry}");
        checks.retain(|check| check.starts_with("npm"));
        checks
    };
    assert_eq!(npm(ASSETS, "app"), [""; 0]);
    assert_eq!(npm(ASSETS, "app/javascript/cart.js"), ["npm run build"]);
    let tested = ("package.json", r#"{"scripts": {"test": "jest"}}"#);
    assert_eq!(npm(tested, "app/models"), [""; 0]);
    assert_eq!(npm(tested, "app"), ["npm test"]);
}

#[test]
fn a_file_of_a_language_without_a_project_is_checked_by_the_nearest_one() {
    let files = [("go.mod", ""), ("a.go", ""), ("Gemfile", ""), ("a.c", ""), ("b.go", "")];
    assert_eq!(toolchain(&files, &["a.c"]).checks, ["go test -v ./..."]);
}

#[test]
fn ruby_takes_the_task_or_the_runner_and_the_linters_that_it_bundles() {
    let gem = [("Gemfile", "gem 'rubocop'"), ("Gemfile.lock", ""), ("spec/a_spec.rb", "")];
    let steps = "[{run: bundle exec rubocop}, {run: bundle exec rubocop -A}, {run: reek}]";
    let found = with_ci(&gem, &job(steps));
    assert_eq!(found.setup, ["BUNDLE_FROZEN=true bundle install"]);
    assert_eq!(found.checks[0], "bundle exec rspec");
    assert_eq!(found.optional[1..], ["bundle exec rubocop"]);
    assert_eq!(not_run(&found), ["reek"]);

    let bare = toolchain(&[("Rakefile", "Rake::TestTask.new do"), ("test/a_test.rb", "")], &[]);
    assert_eq!((bare.setup.len(), bare.checks[0].as_str()), (0, "rake test"));
}

#[test]
fn php_names_its_runner_and_follows_composers_scripts() {
    let project = |package: &str| {
        let manifest = format!(
            r#"{{"require-dev": {{"{package}": "*", "phpstan/phpstan": "*"}},
            "scripts": {{"ci": ["@types"], "types": "@php vendor/bin/phpstan analyse"}}}}"#
        );
        let files =
            [("composer.json", &*manifest), ("artisan", ""), ("phpunit.xml", ""), ("a.php", "")];
        with_ci(&files, &job("[{run: composer ci}, {run: vendor/bin/pint}]")).checks
    };
    assert_eq!(project("phpunit/phpunit"), ["vendor/bin/phpunit", "vendor/bin/phpstan analyse"]);
    assert_eq!(project("pestphp/pest")[0], "vendor/bin/pest");
    assert_eq!(project("nunomaduro/collision")[0], "php artisan test");
    assert_eq!(toolchain(&[("tests/CartTest.php", "")], &[]).checks, ["phpunit tests"]);

    let suites = [("phpunit.db.xml", ""), ("units.xml", ""), ("tests/CartTest.php", "")];
    let steps = job("[{run: phpunit -c phpunit.db.xml}, {run: phpunit -c units.xml}]");
    assert_eq!(with_ci(&suites, &steps).checks, ["phpunit -c units.xml"]);
}

#[test]
fn csharp_is_tested_from_its_solution_or_else_its_test_projects() {
    let projects = [
        ("src/Shop/Shop.csproj", ""),
        ("src/Shop/Cart.cs", ""),
        ("test/Unit/Unit.csproj", "<PackageReference Include='xunit' />"),
    ];
    let alone = toolchain(&projects, &["src/Shop/Cart.cs"]);
    assert_eq!(alone.checks, ["dotnet test test/Unit/Unit.csproj --no-restore"]);

    let files = [&projects[..], &[("Shop.sln", ""), ASSETS]].concat();
    let found = with_ci(&files, &job("[{run: dotnet format --verify-no-changes}]"));
    assert_eq!(found.setup, ["dotnet restore Shop.sln"]);
    assert_eq!(
        found.checks,
        ["dotnet test Shop.sln --no-restore", "dotnet format --verify-no-changes --no-restore"]
    );
}

#[test]
fn kotlin_multiplatform_is_tested_on_the_jvm() {
    let files = [("build.gradle.kts", "kotlin { jvm() }"), ("src/commonMain/kotlin/A.kt", "")];
    assert_eq!(
        toolchain(&files, &["src/commonMain/kotlin/A.kt"]).checks,
        ["gradle --no-daemon --offline --continue cleanJvmTest jvmTest"]
    );
}

#[test]
fn cmake_and_meson_come_before_a_makefile_unless_they_have_no_tests() {
    let check = |build: (&str, &str)| {
        let others =
            [("Makefile", "test:\n\t./demo\n"), ("src/CMakeLists.txt", ""), ("src/a.c", "")];
        toolchain(&[&others[..], &[build]].concat(), &["src/a.c"]).checks.concat()
    };
    let cmake = check(("CMakeLists.txt", "project(a)\noption(A_BUILD_TESTS OFF)\ninclude(CTest)"));
    assert!(cmake.contains(" -DA_BUILD_TESTS=ON && ") && cmake.contains("&& ctest "), "{cmake}");
    assert!(check(("meson.build", "project('a')\ntest('a', a)")).contains("&& meson test "));
    assert_eq!(check(("CMakeLists.txt", "project(a)")), "make -k test");
}
