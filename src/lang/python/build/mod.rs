//! uv, Poetry, PDM or pip, with pytest, unittest or the project's own runner.

mod checks;
mod environment;
mod imports;
mod pyproject;
mod tox;

use self::tox::Tox;
use super::Python;
use crate::lang::api::build::*;
use crate::sys::path;
use crate::sys::pattern::pattern;

const LINTERS: &str = "ruff mypy flake8 pylint pyflakes pycodestyle pydocstyle codespell bandit ty \
    pyrefly basedpyright";

static TOOLS: Tools = Tools {
    manifests: "pyproject.toml requirements.txt setup.py Pipfile",
    other_manifests: "requirements*.txt",
    before_path: &["-e +", "file:", "^[[:space:]]*", r#"path *[=:] *["']"#],
    is_often_secondary: false,
    programs: Programs {
        roles: &[
            (Role::Unfit, "pip pip3 poetry pdm pipenv", INSTALLING),
            (Role::Unfit, "uv", "sync pip tool python venv"),
            (Role::Unfit, "pipx", ""),
            (Role::Test, "pytest py.test unittest nose2 nosetests trial", ""),
            (Role::Test, "hatch manage.py django django-admin", "test"),
            (Role::Lint, LINTERS, ""),
            // Pyright's package downloads the program when it first runs.
            (Role::Remote, "tox nox pyright pip-audit safety", ""),
            (Role::OtherCheck, "sphinx-build mkdocs check-manifest", ""),
            (Role::Chore, "coverage", ""),
        ],
        launchers: &[("uv poetry pipenv pipx coverage", "run"), ("uvx", "")],
        launcher_options: "-p -c --package --from --with --python",
        publishers: &[
            Publisher::usual("uv poetry", "-C -P --directory --project"),
            Publisher::plain("twine", "upload"),
        ],
        module_option: "-m",
        interpreters: "python",
        downloading: "tox uvx",
        aliases: &[("py.test", "pytest")],
        variables: "DJANGO_SETTINGS_MODULE MYPYPATH PYTHONPATH",
        widening: "--browser",
        choosing: &["--config -c", "-m", "-k"],
        excluding: "--ignore --deselect",
        ..Programs::NONE
    },
    caches: Caches {
        folders: &[("PIP_CACHE_DIR", "pip"), ("UV_CACHE_DIR", "uv")],
        environment: |env, _| {
            (env.with("POETRY_VIRTUALENVS_IN_PROJECT", "true"))
                // uv has to copy, since a new hard link would make a downloaded file look changed.
                .with("UV_LINK_MODE", "copy")
        },
        offline: &[("UV_OFFLINE", "true")],
        downloads: "uv/archive-v0",
        portable: "pip uv",
        installed: ".venv site-packages __pycache__ .pytest_cache .mypy_cache .ruff_cache .coverage",
        // Python trusts a cached module of the same size and second.
        bytecode: Some(Bytecode { folder: "__pycache__", off_switch: "PYTHONDONTWRITEBYTECODE" }),
        checker: Some(CheckerCache {
            folder: ".mypy_cache",
            // A plugin may read any file, as Django's does the project's settings.
            sees_all_inputs: |files| {
                let settings = files
                    .under("")
                    .filter(|file| matches!(path::extension(file), "ini" | "toml" | "cfg"));
                !settings
                    .filter_map(|file| files.text(file))
                    .any(|text| pattern!(r"\bplugins\s*[=:]").is_in(&text))
            },
        }),
        // With these, an editable install would have the checks test the user's copy of the code.
        load_paths: "VIRTUAL_ENV PYTHONPATH UV_PROJECT_ENVIRONMENT",
        activated: Some("VIRTUAL_ENV"),
        holds_programs: |dir| dir.with_file_name("pyvenv.cfg").is_file(),
        // These fetch a package's build tools each time, and cannot take them from a cache.
        stays_online: |command| {
            pattern!(r"\b(pip3?|poetry|pdm|pipenv) (install|sync)").is_in(command)
                && !command.contains("uv pip")
        },
        ..Caches::NONE
    },
    planning: Planning {
        runtime: "Python",
        web_frameworks: "django.shortcuts django.urls rest_framework flask fastapi",
        missing: imports::missing,
        undeclared: imports::undeclared,
        folder_modules: "__init__",
        package_marker: Some("__init__.py"),
        foreign_folders: &["site-packages/", "/lib/python"],
        defining_keywords: "def class",
        is_import_line: |line| line.starts_with("import ") || line.starts_with("from "),
        may_run_tests: |workflow| pattern!(r"(?i)\b(tox|nox)\b|\.py\b").is_in(workflow),
        provided_variables: "PYTHON* DJANGO_SETTINGS_MODULE",
        // Django's `production.py` does this to `base.py`.
        overrides_setting: |text, name| {
            let mut computed = pattern!(r"^(\w+) *= *[\w.]+[(\[]").all(text);
            text.contains("import *") && computed.any(|(_, [_, variable])| variable == name)
        },
        sign_in: "flask_login flask_jwt fastapi.security jose jwt",
        ..Planning::NONE
    },
};

impl Build for Python {
    fn tools(&self) -> &'static Tools {
        &TOOLS
    }

    fn manifest(&self, folder: Folder<'_>, name: &str, text: &str) -> Option<Manifest> {
        let fields: serde_json::Value = toml::from_str(text).unwrap_or_default();
        let classifiers = fields.pointer("/project/classifiers").and_then(|list| list.as_array());
        let intended: Vec<&str> = (classifiers.into_iter().flatten())
            .filter_map(|classifier| classifier.as_str()?.strip_prefix("Intended Audience :: "))
            .collect();
        let has_program =
            fields.pointer("/project/scripts").or(fields.pointer("/tool/poetry/scripts")).is_some();
        let mut packaging =
            ["pyproject.toml", "setup.py", "setup.cfg"].iter().filter_map(|name| folder.text(name));
        let in_code = || Some(pattern!(r#"^\s*name *= *"([\w.-]+)"#).first::<2>(text)?[1].into());
        let required = pattern!(r#"^(?:requires-python|python) *= *"(?:>=|\^|~=) *(\d+\.\d+)"#);
        Some(Manifest {
            name: if name == "setup.py" {
                in_code()
            } else {
                text_at(&fields, "/project/name /tool/poetry/name")
            },
            description: text_at(&fields, "/project/description /tool/poetry/description"),
            audience: ((!intended.is_empty()).then(|| Audience::Named(intended.join(", "))))
                .or(Audience::of(has_program, false)),
            is_library: packaging.any(|text| text.contains("Programming Language ::")),
            runtime: Runtime::find(required, text),
            lockfile: match name {
                "pyproject.toml" => folder.nearest("uv.lock poetry.lock pdm.lock"),
                "Pipfile" => folder.nearest("Pipfile.lock"),
                _ => None,
            },
            ..Manifest::default()
        })
    }

    fn part<'a>(&self, folder: Folder<'a>, ci: &Ci) -> Option<Part<'a>> {
        checks::detect(folder, ci)
    }

    fn role(&self, call: &Call) -> Option<Role> {
        let only_checks = call.has("--check --check-only -c");
        match call.program() {
            "coverage" if call.has("--fail-under") => Some(Role::OtherCheck),
            "black" | "isort" | "yapf" | "autopep8" | "autoflake" => {
                Some(Role::of_formatter(only_checks))
            }
            _ => call
                .is("ruff", "format")
                .then(|| Role::of_formatter(only_checks || call.has("--diff"))),
        }
    }

    fn expand(&self, call: &Call, expander: &mut Expander<'_>) -> Option<Vec<Call>> {
        match (call.program(), &call.args()[..]) {
            _ if call.has("--version --notest") => None,
            ("pdm", ["run", ..]) => pdm_script(expander, call).or_else(|| call.launched(2)),
            (runner @ ("tox" | "nox"), _) => {
                let file = if runner == "tox" { "tox.ini" } else { "noxfile.py" };
                if let Some(text) = expander.files.text(&path::join(&call.dir, file)) {
                    // Which versions of Python a project supports is not about its tests.
                    let names_versions = pattern!(r"\A(env_?list|basepython)");
                    let code = text.lines().filter(|line| !names_versions.is_in(line)).collect();
                    expander.record(&call.dir, file, "commands", code);
                }
                Tox::read(expander.files, &call.dir).filter(|_| runner == "tox")?.calls(call)
            }
            (program, args)
                if TOOLS.programs.interprets(program) && args.first() != Some(&"-c") =>
            {
                let launched = call.launched(1)?;
                if let Some(module) = call.values("-m").first() {
                    let file = format!("{module}.py");
                    // A new file of this name would run in place of a well-known tool.
                    let is_tool = launched.iter().any(|tool| Role::of_program(tool).is_check());
                    if expander.record_file(&call.dir, &file).is_none() && is_tool {
                        expander.record(&call.dir, &file, "", String::new());
                    }
                }
                Some(launched)
            }
            _ => None,
        }
    }
}

fn pdm_script(expander: &mut Expander<'_>, call: &Call) -> Option<Vec<Call>> {
    let args = call.args();
    let name = *after_options(args.get(1..)?).first()?;
    let manifest: toml::Table =
        expander.files.text(&path::join(&call.dir, "pyproject.toml"))?.parse().ok()?;
    let script = manifest.get("tool")?.get("pdm")?.get("scripts")?.get(name)?;
    expander.record(&call.dir, "pyproject.toml", name, script.to_string());
    let shell = Call { label: name.into(), ..call.clone() };
    if let Some(parts) = script.get("composite").and_then(toml::Value::as_array) {
        let parts = parts.iter().filter_map(toml::Value::as_str);
        return Some(parts.flat_map(|part| shell.script(&format!("pdm run {part}"))).collect());
    }
    let text = script.get("cmd").or(script.get("shell")).unwrap_or(script).as_str()?;
    Some(shell.script(&text.replace("{args}", "")))
}
