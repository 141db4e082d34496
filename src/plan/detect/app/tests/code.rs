use super::*;

#[test]
fn a_signing_key_is_reported_without_its_value() {
    let files = [
        SERVER,
        ("site/settings.py", "SECRET_KEY = 'k3y-v4lue'\n"),
        ("src/application.properties", "jwt.secret=k3y-v4lue\n"),
    ];
    let fix = [
        ("site/settings.py", "SECRET_KEY = os.environ['SECRET_KEY']\n"),
        ("src/application.properties", "jwt.secret=${JWT_SECRET}\n"),
        (".env.example", "SECRET_KEY=\n"),
    ];
    let found = assert_found_then_fixed("hardcoded_secret", &files, &fix);
    assert_eq!(places(&found), ["site/settings.py:1", "src/application.properties:1"]);
    assert!(!format!("{found:?}").contains("k3y"));
    assert_found_then_fixed(
        "hardcoded_secret",
        &[SERVER, ("a.js", "f({ 'secret': 'k3y-v4lue' })")],
        &[("a.js", "")],
    );
    let fallback = ("a.js", "sign(process.env.JWT_SECRET || 'k3y');");
    assert_found_then_fixed(
        "hardcoded_secret",
        &[SERVER, fallback],
        &[("a.js", "sign(process.env.JWT_SECRET);")],
    );

    let near_misses = [
        ("a.py", "# SECRET_KEY = 'k3y-v4lue'\n"),
        ("a.py", "SECRET_KEY = 'k3y-v4lue'\nSECRET_KEY = os.getenv('SECRET_KEY', SECRET_KEY)\n"),
        ("a.go", "const jwtSecret = \"JWT_SECRET\"\n"),
        ("application.properties", "db.password=your_password\n"),
        ("a.py", "SECRET = 'secret'\n"),
        ("settings/dev.py", "SECRET_KEY = 'k3y-v4lue'\n"),
        ("tests/a.py", "SECRET_KEY = 'k3y-v4lue'\n"),
        ("examples/a.js", "jwt.sign(user, 'k3y-v4lue');\n"),
    ];
    assert_not_found("hardcoded_secret", &[SERVER], &near_misses);
}

#[test]
fn a_variable_needs_an_example_that_git_does_not_ignore() {
    let code = ("db.js", "connect(process.env.DB_URI, process.env.NODE_ENV);\n");
    let fix = [(".gitignore", ".env\n"), (".env.example", "DB_URI=\n")];
    let found = assert_found_then_fixed(
        "undocumented_variable",
        &[SERVER, code, (".gitignore", ".env*\n")],
        &fix,
    );
    assert_eq!(places(&found), ["db.js:1"]);
    let near_misses = [
        ("README.md", "Set `DB_URI`."),
        ("config/.env.sample", "DB_URI="),
        ("db.js", "connect(process.env.DB_URI || 'local');"),
        ("db.js", "// connect(process.env.DB_URI);"),
        ("server.js", ""),
    ];
    assert_not_found("undocumented_variable", &[SERVER, code], &near_misses);

    for read in [
        ("a.py", "os.getenv('LIMIT', 1)"),
        ("a.go", "var a = os.Getenv(\"LIMIT\")\n"),
        ("a.rs", "fn f<'a>() { env::var(\"LIMIT\") }"),
        ("a.ts", "configService.get<string>('LIMIT')"),
        ("b.py", "class S(BaseSettings):\n    limit: int\n"),
        ("A.java", "System.getenv(\"LIMIT\");"),
        ("a.rb", "ENV.fetch('LIMIT')"),
        ("a.php", "<?php getenv('LIMIT');"),
        ("a.kt", "System.getenv(\"LIMIT\")\n"),
        ("a.cs", "Environment.GetEnvironmentVariable(\"LIMIT\");"),
        ("a.c", "char *a = getenv(\"LIMIT\");"),
    ] {
        let files = [read, (".env.example", "RATE_LIMIT=\n")];
        assert_found_then_fixed("undocumented_variable", &files, &[(".env.example", "LIMIT=\n")]);
    }
}

#[test]
fn a_home_folder_counts_where_it_is_somebodys() {
    let code = [("a.py", "open('C:\\\\Users\\\\mina\\\\a.csv')\nopen(\"/home/mina/a\")\n")];
    let found = assert_found_then_fixed("personal_path", &code, &[("a.py", "open('a.csv')\n")]);
    assert_eq!(places(&found), ["a.py:1", "a.py:2"]);
    let near_misses = [
        ("a.py", "open('/home/user/a')  # or '/home/mina/a'"),
        ("a.js", "get('https://a.test/home/mina/a');"),
        ("a.js", "navigate('/home/posts/new');"),
        ("a.rs", "#[cfg(test)]\nmod tests {\nconst A: &str = \"/Users/mina/a\";\n}"),
        ("test_a.py", "open('/home/mina/a')"),
    ];
    assert_not_found("personal_path", &[], &near_misses);
}

#[test]
fn a_printed_credential_outranks_other_prints() {
    let print = |text| {
        assert_found_then_fixed(
            "debug_print",
            &[SERVER, ("api/handler.js", text)],
            &[("api/handler.js", "")],
        )
    };
    assert_eq!(print("console.log('got', token);").scores.user_value, 3);
    assert_eq!(print("  console.log(req.body)").scores.user_value, 1);
    let near_misses = [
        ("handler.js", "console.log(error);\nconsole.log('Started');\n// console.log(user);"),
        ("handler.js", "console.log('failed:', response);"),
        ("handler.js", "if (debug) console.log(user);"),
        ("scripts/key.js", "console.log(token);"),
        ("login.js", "#!/usr/bin/env node\nconsole.log(token);"),
        ("login.py", "import click\nprint(token)"),
    ];
    assert_not_found("debug_print", &[SERVER], &near_misses);
    assert_not_found("debug_print", &[], &[("main.py", "print(token)")]);
}

#[test]
fn a_print_that_is_all_of_an_uncalled_function_never_runs() {
    let stub = "const peek = () => {\n  console.log(user);\n};\n";
    assert_not_found("debug_print", &[SERVER], &[("handler.js", stub)]);
    for live in [format!("{stub}peek();"), format!("export {stub}")] {
        let files = [SERVER, ("handler.js", &live)];
        assert_found_then_fixed("debug_print", &files, &[("handler.js", "")]);
    }
}

#[test]
fn a_near_miss_of_a_variable_is_named_unless_code_reads_it_too() {
    let why = |code, example| {
        let project = Project::folder(&[("a.py", code), (".env.example", example)]);
        found_in(&project, "undocumented_variable").remove(0).why
    };
    let user = "os.getenv('SMTP_USER')\n";
    let both = format!("{user}os.getenv('SMTP_USERNAME')");
    assert!(
        why(user, "SMTP_USERNAME=").contains("says `SMTP_USERNAME` where the code has `SMTP_USER`")
    );
    assert!(why(user, "SMTP_UESR=").contains("says `SMTP_UESR`"));
    assert!(why(user, "SMTP_HOST=").contains("nothing tells"));
    assert!(why(&both, "SMTP_USERNAME=").contains("nothing tells"));
}

#[test]
fn a_key_that_the_production_settings_replace_is_only_a_default() {
    let base = [SERVER, ("site/base.py", "SECRET_KEY = 'k3y-v4lue'\n")];
    assert_found_then_fixed("hardcoded_secret", &base, &[("site/base.py", "")]);
    let production = "from .base import *\nSECRET_KEY = env('DJANGO_SECRET_KEY')\n";
    assert_not_found("hardcoded_secret", &base, &[("site/production.py", production)]);
}

#[test]
fn a_boundary_names_the_tests_that_are_near_the_code() {
    let code = ("api/app/settings.py", "SECRET_KEY = 'k3y-v4lue'\n");
    for (test, place) in
        [("api/tests/test_a.py", "api/tests/"), ("api/app/tests.py", "api/app/tests.py")]
    {
        let found = assert_found_then_fixed(
            "hardcoded_secret",
            &[SERVER, code, (test, "def test_a(): f()")],
            &[(code.0, "")],
        );
        assert!(
            found.write.contains(&place.to_owned()) && !found.write.contains(&"tests/".to_owned()),
            "{:?}",
            found.write
        );
    }
}
