//! Code imports a package that a fresh install would not bring.

use std::collections::{BTreeMap, HashSet};

use super::*;
use crate::analysis::toolchain;

/// A Python module does not say which package it comes in, so only these are judged. After a colon
/// come the packages that bring the module, the usual one first.
const PYTHON: &str = "aiohttp anthropic boto3 bs4:beautifulsoup4,bs4 celery cloudinary corsheaders:django-cors-headers \
    cv2:opencv-python decouple:python-decouple discord:discord.py,py-cord,discord dj_database_url django django_filters:django-filter \
    dotenv:python-dotenv,dotenv,pydantic-settings,standard,all environ:django-environ fastapi fitz:pymupdf flask flask_bcrypt flask_cors \
    flask_jwt_extended flask_login flask_mail flask_migrate flask_restful flask_socketio flask_sqlalchemy:flask-sqlalchemy,flask-migrate flask_wtf gradio \
    jose:python-jose jwt:pyjwt,jwt matplotlib:matplotlib,seaborn openai openpyxl pandas:pandas,streamlit,seaborn,gradio,datasets,yfinance passlib \
    playwright plotly psycopg2 pydantic_settings:pydantic-settings,all pygame pymongo:pymongo,motor,mongoengine,beanie,djongo pymysql redis reportlab \
    rest_framework:djangorestframework rest_framework_simplejwt:djangorestframework-simplejwt scrapling seaborn selenium sklearn:scikit-learn,sklearn,sentence-transformers \
    sqlalchemy:sqlalchemy,sqlmodel,alembic,flask-migrate,langchain sqlmodel streamlit stripe telebot:pytelegrambotapi telegram:python-telegram-bot tensorflow \
    uvicorn:uvicorn,standard,all,gradio,mcp xlwt";
/// So many packages bring these along that they count only where there is no manifest at all.
const COMMON: &str = "requests numpy yaml:pyyaml PIL:pillow httpx rich click typer tqdm colorama";
const NODE: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain \
    electron events fs http http2 https inspector k6 module net os path perf_hooks process punycode querystring readline repl stream \
    string_decoder sys timers tls tty url util v8 vm vscode worker_threads zlib bun server-only client-only meteor";

/// The first import of each package.
type Missing<'a> = BTreeMap<String, (&'a Parsed, u32)>;

pub struct UndeclaredImport;

impl Detector for UndeclaredImport {
    fn name(&self) -> &'static str {
        "undeclared_import"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        let found = (parts.all.values()).flat_map(|part| [python(parts, part), node(parts, part)]);
        found.flatten().collect()
    }
}

/// The package in `name/file` or `@scope/name/file`.
pub fn package_of(import: &str) -> &str {
    let end = import.match_indices('/').nth(import.starts_with('@').into());
    end.map_or(import, |(at, _)| &import[..at])
}

fn missing<'a>(
    part: &Part<'a>,
    is_python: bool,
    lacks: impl Fn(&str) -> Option<String>,
) -> Missing<'a> {
    let mut missing = Missing::new();
    let mut seen = HashSet::new();
    for file in part.of_class(Class::Source) {
        if file.path.ends_with(".py") != is_python || (!is_python && is_tool(&file.path)) {
            continue;
        }
        for import in file
            .facts
            .app
            .imports
            .iter()
            .filter(|import| import.is_needed && seen.insert(&import.name))
        {
            if let Some(package) = lacks(&import.name) {
                missing.entry(package).or_insert((file, import.line));
            }
        }
    }
    missing
}

fn python(parts: &Parts<'_>, part: &Part<'_>) -> Option<(String, Lead)> {
    let known = |module: &str| {
        let module = module.split('.').next()?;
        let entry = (PYTHON.split_whitespace().chain(COMMON.split(' ')))
            .find(|word| word.split(':').next() == Some(module))?;
        let is_local = !parts.survey.named(&format!("{module}.py")).is_empty()
            || (parts.survey.named("__init__.py").iter())
                .any(|init| path::name(path::parent(init)) == module);
        Some(entry.rsplit(':').next()?.replace('_', "-")).filter(|_| !is_local)
    };
    let imported = missing(part, true, known);
    imported.first_key_value()?;

    let is_manifest = pattern!(
        r"(?i)(\A|[/_-])req[^.]*\.(txt|in)\z|(\A|/)(pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|(uv|poetry|pdm)\.lock)\z"
    );
    let manifests: Vec<&str> =
        parts.survey.files.paths().filter(|path| is_manifest.is_in(path)).collect();
    // A manifest that cannot be read, such as one in UTF-16, may declare anything.
    let texts: Option<Vec<String>> =
        manifests.iter().map(|manifest| parts.survey.files.text(manifest)).collect();
    let mut declared = texts?.join("\n");
    if manifests.is_empty() {
        let readme = parts.readme(part.dir).and_then(|readme| parts.survey.files.text(&readme));
        declared.extend(
            readme.iter().flat_map(|text| text.lines()).filter(|line| line.contains("pip")),
        );
    }
    let declared = declared.to_lowercase().replace('_', "-");
    let lacking: Missing<'_> = (imported.into_iter())
        .filter(|(packages, _)| !packages.split(',').any(|part| declared.contains(part)))
        .filter(|(packages, _)| {
            manifests.is_empty() || !COMMON.split([' ', ':']).any(|part| part == packages)
        })
        // Beside a manifest, a script's packages are often left for whoever runs it.
        .filter(|(_, (file, _))| manifests.is_empty() || !is_tool(&file.path))
        .filter_map(|(packages, place)| Some((packages.split(',').next()?.to_owned(), place)))
        .collect();
    let manifest = (["requirements.txt", "pyproject.toml", "setup.py", "Pipfile"].iter())
        .map(|name| path::join(part.dir, name))
        .find(|candidate| manifests.contains(&candidate.as_str()))
        .or_else(|| manifests.is_empty().then(|| path::join(part.dir, "requirements.txt")))?;
    lead(parts, part, "python", manifest, &lacking)
}

fn node(parts: &Parts<'_>, part: &Part<'_>) -> Option<(String, Lead)> {
    let files = parts.survey.files;
    let manifest = path::join(part.dir, "package.json");
    files.text(&manifest)?;
    // Aliases are declared in these too.
    let names = [
        "package.json",
        "tsconfig.json",
        "jsconfig.json",
        "tsconfig.base.json",
        "tsconfig.app.json",
        "vite.config.ts",
        "vite.config.js",
        "webpack.config.js",
    ];
    let declared: String = (path::ancestors(part.dir)
        .flat_map(|dir| names.map(|name| path::join(dir, name))))
    .filter_map(|file| files.text(&file))
    .collect();
    let local: HashSet<&str> = (part.files.iter())
        .flat_map(|file| file.path.split('/'))
        .map(|name| path::stem_and_extension(name).0)
        .collect();
    let lacks = |import: &str| {
        let package = package_of(import);
        let first = package.split('/').next()?;
        let is_known = !pattern!(r"\A(@[a-z][\w.-]*/)?[a-z][\w.-]*\z").is_in(package)
            || NODE.split_whitespace().any(|word| word == package)
            || local.contains(first.trim_start_matches('@'))
            || files.is_folder(&path::join(part.dir, first))
            || ["@site", "@theme", "@docusaurus", "@env"].contains(&first)
            || [
                format!("{package}\""),
                format!("{package}'"),
                format!("{first}/*"),
                format!("{first}'"),
            ]
            .iter()
            .any(|pattern| declared.contains(pattern));
        (!is_known).then(|| package.to_owned())
    };
    let mut lacking = missing(part, false, lacks);
    lacking.first_key_value()?;
    // A file that nothing loads needs deleting, not dependencies.
    lacking.retain(|_, (file, _)| is_loaded(part, &file.path));
    // What another package brings along does get installed.
    let locked = files.text(&toolchain::lockfile(files, &manifest)?)?;
    lacking.retain(|package, _| {
        ![format!("/{package}\""), format!("{package}@")]
            .iter()
            .any(|pattern| locked.contains(pattern))
    });
    lead(parts, part, "node", manifest, &lacking)
}

fn is_loaded(part: &Part<'_>, file: &str) -> bool {
    let stem = path::stem_and_extension(file).0;
    let mut imports = part.files.iter().flat_map(|file| &file.facts.app.imports);
    pattern!(r"(\A|/)(pages/|(index|main|server|app|page|route|layout|middleware|cli)\.)")
        .is_in(file)
        || imports.any(|import| {
            path::name(&import.name) == stem || path::stem_and_extension(&import.name).0 == stem
        })
}

fn lead(
    parts: &Parts<'_>,
    part: &Part<'_>,
    kind: &str,
    manifest: String,
    lacking: &Missing<'_>,
) -> Option<(String, Lead)> {
    lacking.first_key_value()?;
    let survey = parts.survey;
    let mut evidence: Vec<_> = (lacking.iter())
        .flat_map(|(package, (file, line))| {
            survey.quote(&file.path, [(*line, format!("no manifest declares `{package}`"))])
        })
        .collect();
    let exists = survey.files.contains(&manifest);
    evidence.extend(exists.then(|| cite(&manifest, "lists what gets installed")));
    let lockfile = toolchain::lockfile(survey.files, &manifest);
    evidence.extend(
        (lockfile.iter())
            .map(|lockfile| cite(lockfile, "lacks it too, and takes the network to refresh")),
    );
    let names = listed(lacking.keys());
    let locking = match &lockfile {
        Some(lockfile) => format!(
            "Refresh `{lockfile}` with the package manager, never by hand. If the registry is out of reach, stop and say so."
        ),
        None => "Pin versions as the file's other lines do, and only to versions that you know to exist.".into(),
    };
    let importers = lacking.values().map(|(file, _)| file.path.clone());
    let proposal = Proposal {
        work_type: WorkType::Repair,
        title: format!("Declare {names} in {manifest}"),
        commit_type: "build",
        why: format!("The code imports {names}, which a fresh install does not bring."),
        instructions: format!(
            "Declare in `{manifest}` each package that the evidence names. If an import is not used, remove \
             it instead. If the manifest is new, list all that the code needs. {locking}"
        ),
        evidence,
        write: boundary([manifest].into_iter().chain(lockfile).chain(importers)),
        non_goals: vec!["Upgrading or removing other dependencies.".into()],
    };
    let lead = Lead {
        proposal,
        real_problem: Rating::new(
            2 + u8::from(exists),
            "The import is unconditional, and no manifest or lockfile has the package.",
        ),
        user_value: Rating::new(2, "Whoever installs the project meets an error."),
        reach: Reach::Tooling,
        places: lacking.len(),
    };
    Some((format!("{}\0{kind}", part.dir), lead))
}
