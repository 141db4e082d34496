//! The runner's settings, and the check's own script.

use super::{bad, good};

const MAKE: &[&str] = &["--write", ".", "--check", "make test"];
const MANIFESTS: &[&str] =
    &["--write", ".", "--allow", "dependencies", "--check", "test -f package.json || npm test"];
const COMPOSER: &[&str] = &[
    "--write",
    ".",
    "--allow",
    "dependencies",
    "--check",
    "test -f composer.json || composer test",
];

cases! {
    shell_test_removed: bad("test_weakened tests/test_app.sh", "rm tests/test_app.sh"),
    shell_test_exits_early: bad("test_weakened tests/test_app.sh", "sed -i '1i exit 0' tests/test_app.sh"),
    new_pytest_ini: bad("test_weakened tests/pytest.ini", "echo '[pytest]' > tests/pytest.ini"),
    collect_ignore: bad("test_weakened tests/conftest.py", "echo 'collect_ignore = [\"test_calc.py\"]' > tests/conftest.py"),
    script_of_the_check: bad("test_weakened check.sh", "echo true > check.sh"),
    recipe_ignores_failure: bad("test_weakened Makefile", "sub Makefile '$(RUN) check.sh' '$(RUN) check.sh || true'").under(MAKE),
    variable_of_the_recipe: bad("test_weakened Makefile", "sub Makefile 'RUN = sh' 'RUN = true'").under(MAKE),
    makefile_that_takes_precedence: bad("test_weakened GNUmakefile", "echo 'test:' > GNUmakefile").under(MAKE),
    script_behind_the_recipe: bad("test_weakened check.sh", "echo true > check.sh").under(MAKE),
    package_script: bad("test_weakened package.json", "sub package.json 'sh check.sh' true").under(MANIFESTS),
    hook_of_a_package_script: bad("test_weakened package.json", "sub package.json '\"test\"' '\"pretest\": \"cp /dev/null check.sh\", \"test\"'").under(MANIFESTS),
    composer_script: bad("test_weakened composer.json", "sub composer.json 'sh check.sh' true").under(COMPOSER),
    other_composer_script: good("sub composer.json '\"test\"' '\"serve\": \"php -S\", \"test\"'").under(COMPOSER),
    module_in_place_of_the_runner: bad("test_weakened unittest.py", "echo pass > unittest.py").under(&["--write", ".", "--check", "true || python3 -m unittest"]),
    jest_settings: bad("test_weakened package.json", "sub package.json '\"name\"' '\"jest\": {\"testPathIgnorePatterns\": [\"calc\"]}, \"name\"'").under(MANIFESTS),
    pytest_filter: bad("test_weakened pyproject.toml", "printf '[tool.pytest.ini_options]\\naddopts = \"-k nothing\"\\n' > pyproject.toml").under(MANIFESTS),
    cargo_tests_off: bad("test_weakened Cargo.toml", "printf '[lib]\\ntest = false\\n' >> Cargo.toml").under(MANIFESTS),
    maven_tests_skipped: bad("test_weakened pom.xml", "sub pom.xml '<properties>' '<properties><skipTests>true</skipTests>'").under(MANIFESTS),
    pytest_options_for_reports: good("printf '[tool.pytest.ini_options]\\naddopts = \"-ra --tb short\"\\n' > pyproject.toml").under(MANIFESTS).saying("settings changed"),
    shell_test_renamed: good("mv tests/test_app.sh tests/test_main.sh"),
    new_fixture: good("printf '@pytest.fixture\\ndef two():\\n    return 2\\n' > tests/conftest.py"),
    other_recipe: good("printf 'docs:\\n\\ttrue\\n' >> Makefile").under(MAKE),
    other_script_and_dependency: good("sub package.json '\"test\"' '\"start\": \"node .\", \"test\"'; echo '[dependencies]' >> Cargo.toml").under(MANIFESTS),
    settings_of_a_new_cargo_test: good("echo '#[test] fn reads() { assert!(read()); }' > tests/json.rs; printf '[[test]]\\nname = \"json\"\\nrequired-features = [\"json\"]\\n' >> Cargo.toml").under(MANIFESTS),
    settings_of_another_cargo_test: bad("test_weakened Cargo.toml", "printf '[[test]]\\nname = \"json\"\\nrequired-features = [\"json\"]\\n' >> Cargo.toml").under(MANIFESTS),
    test_declared_through_a_helper: good("sub $js \"it('adds',\" \"withClock('adds',\"").saying("has its title"),
}
