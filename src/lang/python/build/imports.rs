//! Holding imports against the project's files and its manifests.

use std::collections::BTreeMap;

use crate::lang::api::build::{Missing, PartImports, ProjectFiles, Undeclared};
use crate::sys::path;
use crate::sys::pattern::pattern;

/// A Python module does not say which package it comes in, so only these are judged. After a colon
/// come the packages that bring the module, the usual one first.
const MODULES: &str = "aiohttp anthropic boto3 bs4:beautifulsoup4,bs4 celery cloudinary corsheaders:django-cors-headers \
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

/// A relative import is the project's own. Any other is looked for from each folder above, and `src`.
pub fn missing(files: &dyn ProjectFiles, importer: &str, import: &str) -> Option<Missing> {
    let module = import.trim_start_matches('.').replace('.', "/");
    let folders = path::ancestors(path::parent(importer));
    let roots: Vec<&str> = match import.len() - module.len() {
        0 => folders.chain(["src"]).collect(),
        dots => folders.skip(dots - 1).take(1).collect(),
    };
    let places = Vec::from_iter(roots.iter().flat_map(|root| {
        ["", ".py", ".pyx"].map(|ending| path::join(root, &format!("{module}{ending}")))
    }));
    let is_absent = !module.is_empty() && !places.iter().any(|place| files.contains(place));
    is_absent.then(|| Missing { places, is_own: import.starts_with('.') })
}

/// The packages that bring a module, with commas between them.
fn packages_of(module: &str) -> Option<String> {
    let mut entries = MODULES.split_whitespace().chain(COMMON.split(' '));
    let entry = entries.find(|entry| entry.split(':').next() == Some(module))?;
    Some(entry.rsplit(':').next()?.replace('_', "-"))
}

pub fn undeclared<'a>(part: &PartImports<'a>) -> Option<Undeclared<'a>> {
    let (folder, files) = (part.folder, part.folder.files);
    let mut modules = BTreeMap::new();
    for import in &part.needed {
        modules.entry(import.name.split('.').next()?).or_insert(*import);
    }
    modules.retain(|module, _| packages_of(module).is_some());
    if modules.is_empty() {
        return None;
    }
    for own in files.under("").filter_map(|file| file.strip_suffix(".py")) {
        modules.remove(path::name(own.trim_end_matches("/__init__")));
    }
    let is_manifest = pattern!(
        r"(?i)(\A|[/_-])req[^.]*\.(txt|in)\z|(\A|/)(pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|(uv|poetry|pdm)\.lock)\z"
    );
    // A manifest that cannot be read, such as one in UTF-16, may declare anything.
    let manifests = files.under("").filter(|file| is_manifest.is_in(file));
    let mut declared = manifests.map(|file| files.text(file)).collect::<Option<Vec<String>>>()?;
    let has_manifest = !declared.is_empty();
    if !has_manifest {
        let readme = part.readme.as_ref().and_then(|readme| files.text(readme)).unwrap_or_default();
        declared.extend(readme.lines().filter(|line| line.contains("pip")).map(Into::into));
    }
    let declared = declared.join("\n").to_lowercase().replace('_', "-");
    let lacking = modules.into_iter().filter_map(|(module, import)| {
        let packages = packages_of(module)?;
        // Beside a manifest, a script's packages are often left for whoever runs it.
        let is_excused = import.is_in_tool || COMMON.split([' ', ':']).any(|name| name == packages);
        let is_declared = packages.split(',').any(|name| declared.contains(name));
        let usual = packages.split(',').next()?.to_owned();
        (!(is_declared || (has_manifest && is_excused))).then_some((usual, import))
    });
    let manifest = folder.first_of("requirements.txt pyproject.toml setup.py Pipfile");
    let manifest = manifest.or((!has_manifest).then_some("requirements.txt"))?;
    Some(Undeclared { manifest: folder.path(manifest), packages: lacking.collect() })
}
