use super::*;
use crate::contract::Boundary;
use crate::plan::Verdict;
use crate::scan::fixture::Project;
use crate::sys::Stop;

type Tree<'a> = &'a [(&'a str, &'a str)];

const SERVER: (&str, &str) = ("server.js", "app.get('/', (req, res) => res.end());\n");
const SIGN_IN: (&str, &str) = ("lib/auth.js", "import NextAuth from 'next-auth';\n");
const ITEMS: &str = "app/api/items/[id]/route.js";
const DELETE: &str =
    "export async function DELETE(req) {\n  await Item.deleteOne({ author });\n}\n";
const NPM_LOCK: (&str, &str) = (
    "package-lock.json",
    r#"{"packages": {"node_modules/charts": {}, "node_modules/peer": {}, "node_modules/tool": {"bin": {}},
        "node_modules/used": {"peerDependencies": {"peer": "1"}}}}"#,
);

fn scan(project: &Project, detector: &str) -> Vec<Candidate> {
    let (target, files) = (project.target(), project.files());
    let survey = Survey::new(&target, &files, None, &project.env, &Stop::default()).unwrap();
    let mut found = candidates(&survey, true);
    found.retain(|candidate| candidate.detector == detector);
    found
}

/// The one candidate in `files`, after showing that `fix` is within its boundary and ends it.
#[track_caller]
fn mended(detector: &str, files: Tree<'_>, fix: Tree<'_>) -> Candidate {
    let project = Project::committed(files);
    let [candidate] = <[Candidate; 1]>::try_from(scan(&project, detector)).unwrap();
    let boundary = Boundary::new(&candidate.write).unwrap();
    for (file, _) in fix {
        assert!(boundary.contains(file.as_ref()), "{file} in {boundary}");
    }
    project.write(fix);
    project.commit("mend");
    assert_eq!(scan(&project, detector), []);
    assert_eq!(candidate.proof, Proof::FindingGone);
    assert!(candidate.verdict.is_worth_doing(), "{candidate:?}");
    candidate
}

/// Each trap is laid over `base` by itself.
#[track_caller]
fn leaves_alone(detector: &str, base: Tree<'_>, traps: Tree<'_>) {
    for trap in traps {
        let project = Project::folder(base);
        project.write(&[*trap]);
        assert_eq!(scan(&project, detector), [], "{trap:?}");
    }
}

fn places(candidate: &Candidate) -> Vec<String> {
    candidate.evidence.iter().map(|it| it.place()).collect()
}

#[test]
fn a_route_that_writes_needs_a_check_somewhere() {
    let guarded = DELETE.replace("{\n", "{\n  if (!await getServerSession()) return;\n");
    let pages = (
        "middleware.js",
        "export const config = { matcher: ['/about'] };",
    );
    let found = mended(
        "open_route",
        &[SIGN_IN, pages, (ITEMS, DELETE)],
        &[(ITEMS, &guarded)],
    );
    assert_eq!(places(&found), [&format!("{ITEMS}:1"), "lib/auth.js:1"]);

    let traps = [
        ("lib/auth.js", ""),
        ("middleware.js", "export default auth;"),
        (
            "middleware.js",
            "export const config = { matcher: ['/api/:all*'] };",
        ),
        (ITEMS, "export async function POST() { return search(); }"),
    ];
    leaves_alone("open_route", &[SIGN_IN, (ITEMS, DELETE)], &traps);
    leaves_alone(
        "open_route",
        &[SIGN_IN],
        &[("app/api/register/route.js", DELETE)],
    );

    let open = "import jwt\n@app.delete('/posts/<id>')\ndef drop(id):\n    db.session.commit()\n";
    let beside = format!("{open}@app.put('/posts')\n@login_required\ndef put(): pass\n");
    assert_eq!(
        scan(&Project::folder(&[("a.py", &beside)]), "open_route").len(),
        1
    );
    let traps = [
        ("a.py", open),
        ("b.py", "@app.before_request\ndef check(): pass\n"),
    ];
    leaves_alone("open_route", &[("a.py", &beside)], &traps);
}

#[test]
fn a_signing_key_is_reported_without_its_value() {
    let files = [
        SERVER,
        ("site/settings.py", "SECRET_KEY = 'k3y-v4lue'\n"),
        ("src/application.properties", "jwt.secret=k3y-v4lue\n"),
    ];
    let fix = [
        (
            "site/settings.py",
            "SECRET_KEY = os.environ['SECRET_KEY']\n",
        ),
        ("src/application.properties", "jwt.secret=${JWT_SECRET}\n"),
        (".env.example", "SECRET_KEY=\n"),
    ];
    let found = mended("hardcoded_secret", &files, &fix);
    assert_eq!(
        places(&found),
        ["site/settings.py:1", "src/application.properties:1"]
    );
    assert!(!format!("{found:?}").contains("k3y"));
    mended(
        "hardcoded_secret",
        &[SERVER, ("a.js", "  'secret': 'k3y-v4lue',")],
        &[("a.js", "")],
    );
    let fallback = ("a.js", "sign(process.env.JWT_SECRET || 'k3y');");
    mended(
        "hardcoded_secret",
        &[SERVER, fallback],
        &[("a.js", "sign(process.env.JWT_SECRET);")],
    );

    let traps = [
        ("a.py", "# SECRET_KEY = 'k3y-v4lue'\n"),
        (
            "a.py",
            "SECRET_KEY = 'k3y-v4lue'\nSECRET_KEY = os.getenv('SECRET_KEY', SECRET_KEY)\n",
        ),
        ("a.go", "const jwtSecret = \"JWT_SECRET\"\n"),
        ("application.properties", "db.password=your_password\n"),
        ("a.py", "SECRET = 'secret'\n"),
        ("settings/dev.py", "SECRET_KEY = 'k3y-v4lue'\n"),
        ("tests/a.py", "SECRET_KEY = 'k3y-v4lue'\n"),
        ("examples/a.js", "jwt.sign(user, 'k3y-v4lue');\n"),
    ];
    leaves_alone("hardcoded_secret", &[SERVER], &traps);
}

#[test]
fn a_relative_import_has_to_match_in_case() {
    let files = [("a.js", "import B from './b';\n"), ("B.jsx", "")];
    let found = mended(
        "missing_import",
        &files,
        &[("a.js", "import B from './B';\n")],
    );
    assert_eq!(places(&found), ["a.js:1", "B.jsx"]);

    let base = [
        (".gitignore", "keys.js\n"),
        ("b.ts", ""),
        ("c/index.tsx", ""),
        ("d.ios.js", ""),
    ];
    let traps = [
        "import './b.js';\nimport c from './c';\nimport d from './d';",
        "const keys = require('./keys');\nimport x from './dist/x';",
        "/*\nimport x from './x';\n*/\nconst code = `\nimport x from './x';\n`;",
        "try {\n  require('./x');\n} catch {}",
    ];
    leaves_alone("missing_import", &base, &traps.map(|text| ("a.js", text)));
}

#[test]
fn an_import_needs_a_package_that_gets_installed() {
    let code = ("app.py", "import os\nfrom bs4 import BeautifulSoup\n");
    let fix = [("requirements.txt", "beautifulsoup4\n")];
    assert_eq!(
        places(&mended("undeclared_import", &[code], &fix)),
        ["app.py:2"]
    );
    let traps = [
        ("app.py", "try:\n    import bs4\nexcept ImportError: pass\n"),
        ("app.py", "'''\nimport bs4\n'''\n"),
        ("bs4.py", ""),
        ("README.md", "pip install beautifulsoup4"),
        ("requirements.txt", "f\0l\0a\0s\0k\0"),
    ];
    leaves_alone("undeclared_import", &[code], &traps);

    let base = [("package.json", "{}"), NPM_LOCK, ("src/store/a.js", "")];
    let files = [&base[..], &[("main.js", "import x from '@acme/x/y';\n")]].concat();
    let fix = [
        ("package.json", r#"{"dependencies": {"@acme/x": "1"}}"#),
        NPM_LOCK,
    ];
    mended("undeclared_import", &files, &fix);
    let innocent = "import 'fs';\nimport 'node:test';\nimport '@/a';\nimport 'store/a';\nimport 'peer';\nimport type T from 'types';";
    leaves_alone(
        "undeclared_import",
        &base,
        &[("main.js", innocent), ("dead.js", "import 'gone';")],
    );
}

#[test]
fn a_dependency_is_unused_only_if_nothing_could_load_it() {
    let manifest =
        r#"{"dependencies": {"charts": "1", "used": "1", "peer": "1", "tool": "1", "ejs": "1"}}"#;
    let files = [
        ("package.json", manifest),
        NPM_LOCK,
        ("a.js", "require('used/x');"),
    ];
    let without = manifest.replace(r#""charts": "1", "#, "");
    let found = mended(
        "unused_dependency",
        &files,
        &[("package.json", &without), NPM_LOCK],
    );
    assert_eq!(found.title, "Drop the unused `charts` from package.json");
    let traps = [
        ("a.css", "@import 'charts/a.css';"),
        ("b.vue", "<script>import c from 'charts'</script>"),
        ("vite.config.js", "export default { plugins: ['charts'] };"),
        ("generated/b.js", "require('charts');"),
    ];
    leaves_alone("unused_dependency", &files, &traps);

    let kept = "[dependencies]\nmd-5 = \"1\"\nrand = { version = \"1\", features = [\"js\"] }\n";
    let manifest = format!("{kept}itertools = \"1\"\n");
    let files = [
        ("Cargo.toml", manifest.as_str()),
        ("src/main.rs", "use md5::Md5;"),
    ];
    mended("unused_dependency", &files, &[("Cargo.toml", kept)]);
}

#[test]
fn a_variable_needs_an_example_that_git_does_not_ignore() {
    let code = (
        "db.js",
        "connect(process.env.DB_URI, process.env.NODE_ENV);\n",
    );
    let fix = [(".gitignore", ".env\n"), (".env.example", "DB_URI=\n")];
    let found = mended(
        "undocumented_variable",
        &[SERVER, code, (".gitignore", ".env*\n")],
        &fix,
    );
    assert_eq!(places(&found), ["db.js:1"]);
    let traps = [
        ("README.md", "Set `DB_URI`."),
        ("config/.env.sample", "DB_URI="),
        ("db.js", "connect(process.env.DB_URI || 'local');"),
        ("db.js", "// connect(process.env.DB_URI);"),
        ("server.js", ""),
    ];
    leaves_alone("undocumented_variable", &[SERVER, code], &traps);

    for read in [
        ("a.py", "os.getenv('LIMIT', 1)"),
        ("a.go", "os.Getenv(\"LIMIT\")"),
        ("a.rs", "fn f<'a>() { env::var(\"LIMIT\") }"),
        ("a.ts", "configService.get<string>('LIMIT')"),
        ("b.py", "class S(BaseSettings):\n    limit: int\n"),
        ("A.java", "System.getenv(\"LIMIT\")"),
    ] {
        let files = [read, (".env.example", "RATE_LIMIT=\n")];
        mended(
            "undocumented_variable",
            &files,
            &[(".env.example", "LIMIT=\n")],
        );
    }
}

#[test]
fn only_the_apps_own_api_may_not_have_a_fixed_host() {
    let page = ("app/page.js", "fetch(`https://shop.test/api/items/${id}`);");
    let fix = [("app/page.js", "fetch(`/api/items/${id}`);")];
    let found = mended("fixed_origin", &[(ITEMS, DELETE), page], &fix);
    assert_eq!(places(&found), ["app/page.js:1", ITEMS]);
    let traps = [
        "fetch('https://weather.test/api/today');",
        "fetch('http://localhost:11434/api/chat');",
        "const base = process.env.API || 'http://localhost:3000';",
    ];
    leaves_alone(
        "fixed_origin",
        &[(ITEMS, DELETE)],
        &traps.map(|text| ("a.js", text)),
    );
}

#[test]
fn a_home_folder_counts_where_it_is_somebodys() {
    let code = [(
        "a.py",
        "open('C:\\\\Users\\\\mina\\\\a.csv')\nopen(\"/home/mina/a\")\n",
    )];
    let found = mended("personal_path", &code, &[("a.py", "open('a.csv')\n")]);
    assert_eq!(places(&found), ["a.py:1", "a.py:2"]);
    let traps = [
        ("a.py", "open('/home/user/a')  # or '/home/mina/a'"),
        ("a.js", "get('https://a.test/home/mina/a');"),
        ("a.js", "navigate('/home/posts/new');"),
        (
            "a.rs",
            "#[cfg(test)]\nmod tests {\nconst A: &str = \"/Users/mina/a\";\n}",
        ),
        ("test_a.py", "open('/home/mina/a')"),
    ];
    leaves_alone("personal_path", &[], &traps);
}

#[test]
fn a_printed_credential_outranks_other_prints() {
    let print = |text| {
        mended(
            "debug_print",
            &[SERVER, ("api/handler.js", text)],
            &[("api/handler.js", "")],
        )
    };
    assert_eq!(print("console.log('got', token);").scores.user_value, 3);
    assert_eq!(print("  console.log(req.body)").scores.user_value, 1);
    let traps = [
        (
            "handler.js",
            "console.log(error);\nconsole.log('Started');\n// console.log(user);",
        ),
        ("handler.js", "console.log('failed:', response);"),
        ("handler.js", "if (debug) console.log(user);"),
        ("scripts/key.js", "console.log(token);"),
    ];
    leaves_alone("debug_print", &[SERVER], &traps);
    leaves_alone("debug_print", &[], &[("main.py", "print(token)")]);
}

#[test]
fn tracked_output_is_a_task_and_a_tracked_env_file_is_left_to_a_person() {
    let project = Project::committed(&[
        ("a/__pycache__/a.pyc", ""),
        (".DS_Store", ""),
        (".env", "A=hidden"),
    ]);
    project.write(&[(".gitignore", ".env\n")]);
    project.commit("ignore");
    let found = scan(&project, "committed_output");
    assert_eq!(
        found[0].write,
        [".gitignore", "**/.DS_Store", "**/__pycache__/"]
    );
    assert_eq!(
        [found[0].verdict, found[1].verdict],
        [Verdict::Usable, Verdict::Defer]
    );
    assert!(!format!("{found:?}").contains("hidden"));
    project.git(&["rm", "-rq", "a", ".DS_Store", ".env"]);
    project.commit("mend");
    assert_eq!(scan(&project, "committed_output"), []);

    let traps = [
        ("fixtures/.DS_Store", ""),
        ("src/node_modules/a.js", ""),
        (".env", ""),
    ];
    leaves_alone("committed_output", &[], &traps);
}

#[test]
fn a_step_needs_its_file() {
    let readme = ("README.md", "pip install -r requirements.txt\n");
    mended("missing_file", &[readme], &[("requirements.txt", "")]);
    let package = ("package.json", r#"{"scripts": {"start": "node index.js"}}"#);
    mended("missing_file", &[package], &[("package.json", "{}")]);
    leaves_alone(
        "missing_file",
        &[readme],
        &[("api/requirements.txt", ""), ("README.md", "python app.py")],
    );
    let built = (
        "package.json",
        r#"{"scripts": {"start": "node dist/index.js"}}"#,
    );
    leaves_alone("missing_file", &[package], &[built, ("src/index.ts", "")]);
}

#[test]
fn a_retired_action_counts_most_when_it_no_longer_runs() {
    const CI: &str = ".github/workflows/ci.yml";
    let current =
        "- uses: actions/checkout@v4\n# - uses: actions/cache@v1\n- uses: me/checkout@v1\n";
    let score = |text| {
        mended("retired_ci", &[(CI, text)], &[(CI, current)])
            .scores
            .real_problem
    };
    assert_eq!(score("- uses: actions/upload-artifact@v3\n"), 3);
    assert_eq!(score("runs-on: ubuntu-20.04\n"), 3);
    assert_eq!(score("- uses: actions/checkout@v2\n"), 2);
}

#[test]
fn a_stated_version_may_not_be_below_the_manifests() {
    let manifest = ("go.mod", "module a\n\ngo 1.22.1\n");
    let fix = [("README.md", "Requires Go 1.22 or later.")];
    let found = mended(
        "runtime_mismatch",
        &[manifest, ("README.md", "Requires Go 1.9+.")],
        &fix,
    );
    assert_eq!(places(&found), ["README.md:1", "go.mod:3"]);
    let traps = [
        ("README.md", "If you need Go 1.9, use the last release."),
        ("README.md", "Requires Node 1.9."),
        ("Dockerfile", "FROM golang:1.23"),
    ];
    leaves_alone("runtime_mismatch", &[manifest], &traps);
}

#[test]
fn a_download_is_compared_with_tags_and_only_if_it_is_the_projects_own() {
    let readme = "curl -LO https://a.test/me/tool/releases/download/1.9.0/a\ncurl -LO https://a.test/me/other/releases/download/1.0.0/a\n";
    let project = Project::committed(&[
        ("Cargo.toml", "name = \"tool\"\nversion = \"2.0.0\"\n"),
        ("README.md", readme),
    ]);
    project.git(&["tag", "1.9.0"]);
    project.git(&["tag", "2.0.0-rc1"]);
    assert_eq!(scan(&project, "stale_install"), []);
    project.git(&["tag", "1.10.0"]);
    assert_eq!(places(&scan(&project, "stale_install")[0]), ["README.md:1"]);
}

#[test]
fn a_route_is_untested_only_among_tested_ones() {
    let routes = ["a", "b", "c", "d/{id}"]
        .map(|it| format!("@router.get('/{it}')\ndef f(): pass\n"))
        .concat();
    let most = "get('/v1/a')\nget('/v1/b?x=1')\nget(f'{base}/c')\n";
    let all = format!("{most}get(f'/v1/d/{{it.id}}')\n");
    let found = mended(
        "untested_route",
        &[("api.py", &routes), ("test_api.py", most)],
        &[("test_api.py", &all)],
    );
    assert_eq!(places(&found), ["api.py:7", "test_api.py"]);
    leaves_alone(
        "untested_route",
        &[("api.py", &routes)],
        &[("test_api.py", "get('/v1/a')")],
    );
}

#[test]
fn real_tests_want_ci() {
    let tests = "func TestA() { t.Fatal() }\nfunc TestB() {}\nfunc TestC() {}\n";
    let module = ("go.mod", "module a\n");
    mended(
        "tests_without_ci",
        &[
            module,
            ("a_test.go", tests),
            (".github/workflows/a.yml", "runs-on: ubuntu-latest"),
        ],
        &[(".github/workflows/test.yml", "run: go test")],
    );
    for trap in [
        ("Jenkinsfile", ""),
        ("a_test.go", "func TestA() { t.Fatal() }\n"),
        ("a_test.go", &tests.replace("t.Fatal()", "")),
    ] {
        let project = Project::committed(&[module, ("a_test.go", tests), trap]);
        assert_eq!(scan(&project, "tests_without_ci"), []);
    }
}

#[test]
fn a_templates_files_are_stale_once_the_app_has_grown() {
    let names: Vec<String> = (0..10).map(|it| format!("src/{it}.js")).collect();
    let grown = |extra: Tree<'static>| -> Vec<(&str, &str)> {
        (names
            .iter()
            .map(|name| (name.as_str(), ""))
            .chain(extra.iter().copied()))
        .collect()
    };
    const README: (&str, &str) = ("README.md", "# React + Vite\n");
    const TEST: (&str, &str) = ("src/App.test.js", "screen.getByText(/learn react/i);");
    mended("scaffold", &grown(&[README]), &[("README.md", "# Shop\n")]);
    mended(
        "scaffold",
        &grown(&[TEST, ("src/App.js", "")]),
        &[(TEST.0, "")],
    );
    leaves_alone("scaffold", &[], &[README]);
    leaves_alone(
        "scaffold",
        &grown(&[TEST]),
        &[("src/App.js", "Learn React")],
    );
}
