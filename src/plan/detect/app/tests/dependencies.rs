use super::*;

const NPM_LOCK: (&str, &str) = (
    "package-lock.json",
    r#"{"packages": {"node_modules/charts": {}, "node_modules/peer": {}, "node_modules/tool": {"bin": {}},
        "node_modules/used": {"peerDependencies": {"peer": "1"}}}}"#,
);

#[test]
fn a_relative_import_has_to_match_in_case() {
    let files = [("a.js", "import B from './b';\n"), ("B.jsx", "")];
    let found =
        assert_found_then_fixed("missing_import", &files, &[("a.js", "import B from './B';\n")]);
    assert_eq!(places(&found), ["a.js:1", "B.jsx"]);

    let base = [(".gitignore", "keys.js\n"), ("b.ts", ""), ("c/index.tsx", ""), ("d.ios.js", "")];
    let near_misses = [
        "import './b.js';\nimport c from './c';\nimport d from './d';",
        "const keys = require('./keys');\nimport x from './dist/x';",
        "/*\nimport x from './x';\n*/\nconst code = `\nimport x from './x';\n`;",
        "try {\n  require('./x');\n} catch {}",
    ];
    assert_not_found("missing_import", &base, &near_misses.map(|text| ("a.js", text)));

    let builds = [
        ("package.json", r#"{"scripts": {"build": "peggy -o src/parser.js grammar.pegjs"}}"#),
        ("scripts/make.js", "fs.writeFileSync('src/parser.js', code);"),
    ];
    assert_not_found("missing_import", &[("src/a.js", "import './parser';")], &builds);
}

#[test]
fn an_import_needs_a_package_that_gets_installed() {
    let code = ("app.py", "import os\nfrom bs4 import BeautifulSoup\n");
    let fix = [("requirements.txt", "beautifulsoup4\n")];
    assert_eq!(places(&assert_found_then_fixed("undeclared_import", &[code], &fix)), ["app.py:2"]);
    let near_misses = [
        ("app.py", "try:\n    import bs4\nexcept ImportError: pass\n"),
        ("app.py", "'''\nimport bs4\n'''\n"),
        ("bs4.py", ""),
        ("README.md", "pip install beautifulsoup4"),
        // PowerShell saves `pip freeze` as UTF-16.
        ("requirements.txt", "f\0l\0a\0s\0k\0"),
    ];
    assert_not_found("undeclared_import", &[code], &near_misses);

    let base = [("package.json", "{}"), NPM_LOCK, ("src/store/a.js", "")];
    let files = [&base[..], &[("main.js", "import x from '@acme/x/y';\n")]].concat();
    let fix = [("package.json", r#"{"dependencies": {"@acme/x": "1"}}"#), NPM_LOCK];
    assert_found_then_fixed("undeclared_import", &files, &fix);
    let innocent = "import 'fs';\nimport 'node:test';\nimport '@/a';\nimport 'store/a';\nimport 'peer';\nimport type T from 'types';";
    assert_not_found(
        "undeclared_import",
        &base,
        &[("main.js", innocent), ("dead.js", "import 'gone';")],
    );
}

#[test]
fn a_dependency_is_unused_only_if_nothing_could_load_it() {
    let manifest =
        r#"{"dependencies": {"charts": "1", "used": "1", "peer": "1", "tool": "1", "ejs": "1"}}"#;
    let files = [("package.json", manifest), NPM_LOCK, ("a.js", "require('used/x');")];
    let without = manifest.replace(r#""charts": "1", "#, "");
    let found = assert_found_then_fixed(
        "unused_dependency",
        &files,
        &[("package.json", &without), NPM_LOCK],
    );
    assert_eq!(found.title, "Drop the unused `charts` from package.json");
    let near_misses = [
        ("a.css", "@import 'charts/a.css';"),
        ("a.css", "@import 'used/a.css';\n@plugin 'charts';"),
        ("a.less", "@import '~charts/a';"),
        ("b.vue", "<script>import c from 'charts'</script>"),
        ("vite.config.js", "export default { plugins: ['charts'] };"),
        ("generated/b.js", "require('charts');"),
    ];
    assert_not_found("unused_dependency", &files, &near_misses);

    let kept = "[dependencies]\nmd-5 = \"1\"\nrand = { version = \"1\", features = [\"js\"] }\n";
    let manifest = format!("{kept}itertools = \"1\"\n");
    let files = [("Cargo.toml", manifest.as_str()), ("src/main.rs", "use md5::Md5;")];
    assert_found_then_fixed("unused_dependency", &files, &[("Cargo.toml", kept)]);
}

#[test]
fn a_script_may_declare_its_own_packages() {
    let bare = Project::folder(&[("plot.py", "import numpy\n")]);
    assert_eq!(found_in(&bare, "undeclared_import").len(), 1);
    let script = "# /// script\r\n# dependencies = ['numpy']\r\n# ///\r\nimport numpy\r\n";
    assert_not_found("undeclared_import", &[], &[("plot.py", script)]);
}
