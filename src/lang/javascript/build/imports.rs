//! Holding imports against the project's files and its manifest.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::MANIFEST;
use super::installer::Installer;
use super::package::Package;
use crate::lang::api::build::{Folder, Missing, PartImports, ProjectFiles, Undeclared, Unused};
use crate::sys::path;
use crate::sys::pattern::pattern;
use crate::sys::words::listed;

/// The folders that a build writes, and those that hold source in some projects and a build in others.
const BUILT: &str = "dist build out pkg node_modules";
const SOMETIMES_BUILT: &str = "lib esm cjs";
const ENDINGS: &str = ".js .ts .tsx .jsx .mjs .cjs .mts .json .d.ts .vue .svelte .node";
/// The extensions of other languages that compile to a `.js` file beside their source.
const COMPILED: &str = "coffee res re ml elm purs gleam cljs pegjs peggy jison ne";
/// The modules that a runtime or a framework provides.
const PROVIDED: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain electron events fs http http2 https inspector k6 module net os \
    path perf_hooks process punycode querystring readline repl stream string_decoder sys timers tls \
    tty url util v8 vm vscode worker_threads zlib bun server-only client-only meteor \
    @site @theme @docusaurus @env";
/// The files that declare a package or an alias.
const DECLARING: &str = "package.json tsconfig.json jsconfig.json tsconfig.base.json \
    tsconfig.app.json vite.config.ts vite.config.js webpack.config.js";

pub fn may_be_built(folder_name: &str) -> bool {
    listed(BUILT, folder_name) || listed(SOMETIMES_BUILT, folder_name)
}

pub fn missing(files: &dyn ProjectFiles, importer: &str, import: &str) -> Option<Missing> {
    let name = import.split('?').next()?;
    let name = Some(name).filter(|name| name.starts_with("./") || name.starts_with("../"))?;
    let target = path::resolve(path::parent(importer), name)?;
    // TypeScript lets `./a.js` stand for `./a.ts`.
    let bare =
        [".js", ".jsx", ".mjs", ".cjs"].iter().find_map(|ending| target.strip_suffix(ending));
    let stems =
        [target.clone(), path::join(&target, "index")].into_iter().chain(bare.map(Into::into));
    let places = stems.flat_map(|stem| {
        [""].into_iter().chain(ENDINGS.split(' ')).map(move |ending| format!("{stem}{ending}"))
    });
    let is_built = |dir: &str| {
        listed(BUILT, &path::name(dir).to_lowercase())
            || (dir != target && may_be_built(path::name(dir)) && files.under(dir).next().is_none())
    };
    let is_generated = pattern!(r"(?i)(\A|/)(\.\w+|[+$]types)(/|\z)|generated|\.gen\b");
    // React Native picks among `a.ios.js` and `a.android.js`.
    let variant = format!("{target}.");
    let is_there = places.clone().any(|place| files.contains(&place))
        || is_generated.is_in(&target)
        || is_compiled(files, importer, &target)
        || path::ancestors(&target).any(is_built)
        || files.under(path::parent(&target)).any(|file| file.starts_with(&variant));
    (!is_there).then(|| Missing { places: places.collect(), is_own: true })
}

/// Whether the target is a `.js` file that a compiler writes from a source of the same name.
fn is_compiled(files: &dyn ProjectFiles, importer: &str, target: &str) -> bool {
    let is_plain = |file: &str| listed("js mjs cjs", path::extension(file));
    let stem = path::name(target).split('.').next();
    let is_source = |file: &str| match path::extension(file) {
        // Plain JavaScript cannot load TypeScript, so it names the output, wherever that goes.
        "ts" | "mts" | "cts" => is_plain(importer),
        extension => listed(COMPILED, extension) && path::parent(file) == path::parent(target),
    };
    is_plain(target)
        && files.under("").any(|file| path::name(file).split('.').next() == stem && is_source(file))
}

/// The package in `name/file` or `@scope/name/file`.
fn package_of(import: &str) -> &str {
    let end = import.match_indices('/').nth(import.starts_with('@').into());
    end.map_or(import, |(at, _)| &import[..at])
}

pub fn undeclared<'a>(part: &PartImports<'a>) -> Option<Undeclared<'a>> {
    let folder = part.folder;
    let own = Package::read(folder.files, folder.dir)?;
    let declared: String = (folder.and_above())
        .flat_map(|up| DECLARING.split_whitespace().filter_map(move |name| up.text(name)))
        .collect();
    let local: HashSet<&str> = (part.files.iter().flat_map(|file| file.split('/')))
        .map(|name| path::stem_and_extension(name).0)
        .collect();
    let is_known = |package: &str| {
        let first = package.split('/').next().unwrap_or_default();
        !pattern!(r"\A(@[a-z][\w.-]*/)?[a-z][\w.-]*\z").is_in(package)
            || listed(PROVIDED, first)
            || local.contains(first.trim_start_matches('@'))
            || folder.has_folder(first)
            || [(package, "\""), (package, "'"), (first, "/*"), (first, "'")]
                .iter()
                .any(|(name, end)| declared.contains(&format!("{name}{end}")))
    };
    let mut packages = BTreeMap::new();
    for import in part.needed.iter().filter(|import| !import.is_in_tool) {
        packages.entry(package_of(import.name).to_owned()).or_insert(*import);
    }
    // A file that nothing loads needs deleting, not dependencies.
    packages.retain(|package, import| !is_known(package) && is_loaded(part, import.file));
    if !packages.is_empty() {
        // What another package brings along does get installed.
        let lock = folder.files.text(&Installer::of(folder, &own).lockfile()?)?;
        packages.retain(|name, _| {
            !lock.contains(&format!("/{name}\"")) && !lock.contains(&format!("{name}@"))
        });
    }
    Some(Undeclared { manifest: folder.path(MANIFEST), packages })
}

fn is_loaded(part: &PartImports<'_>, file: &str) -> bool {
    let stem = path::stem_and_extension(file).0;
    pattern!(r"(\A|/)(pages/|(index|main|server|app|page|route|layout|middleware|cli)\.)")
        .is_in(file)
        || (part.imported.iter())
            .any(|import| path::name(import) == stem || path::stem_and_extension(import).0 == stem)
}

#[derive(Deserialize)]
struct NpmLock {
    packages: BTreeMap<String, Locked>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Locked {
    bin: Option<IgnoredAny>,
    peer_dependencies: BTreeMap<String, IgnoredAny>,
}

pub fn unused(folder: Folder<'_>, imported: &HashSet<&str>) -> Option<Unused> {
    let package = Package::read(folder.files, folder.dir)?;
    let imported: HashSet<&str> = imported.iter().map(|import| package_of(import)).collect();
    // Tools, peers, view engines and drivers are run or loaded by name.
    let works_unnamed = pattern!(
        r"\A@(types|emotion|testing-library|babel|angular|nestjs|prisma|popperjs|swc|tailwindcss|vercel|netlify)/|",
        r"eslint|postcss|plugin|preset|loader|polyfill|expo|react-native|-cli\z|-scripts\z|",
        r"\A(react|react-dom|react-is|next|vue|typescript|tslib|sharp|sass|less|tailwindcss|autoprefixer|encoding|",
        r"ejs|pug|jade|hbs|handlebars|nunjucks|pg|pg-hstore|mysql2?|sqlite3|better-sqlite3|mongodb|tedious|mariadb|",
        r"nodemon|prettier|prisma|core-js|regenerator-runtime|rxjs|reflect-metadata|class-\w+|pino-pretty|bufferutil|utf-8-validate|",
        r"jquery|popper\.js|graphql|web-vitals|ts-node|tsx|pm2|serve|npm|yarn|node)\z",
    );
    let mut names = Vec::from_iter(package.dependencies.keys().cloned());
    names.retain(|name| !imported.contains(name.as_str()) && !works_unnamed.is_in(name));
    // A workspace or a plugin may hold a package for others to load.
    let serves_others =
        package.workspaces.is_some() || package.others.contains_key("peerDependencies");
    if names.is_empty() || serves_others {
        return None;
    }
    let lockfile = Installer::of(folder, &package).lockfile()?;
    let lock = folder.files.text(&lockfile)?;
    if lockfile.ends_with("pnpm-lock.yaml") {
        // pnpm writes a package's peers after it, in brackets.
        names.retain(|name| !lock.contains(&format!("({name}@")));
        return Some(Unused { names, advice: "Use `pnpm remove --offline --lockfile-only`." });
    }
    // Of the others, only npm's lockfile says which packages are programs or peers.
    let NpmLock { packages } = serde_json::from_str(&lock).ok()?;
    names.retain(|name| {
        packages.get(&format!("node_modules/{name}")).is_some_and(|locked| locked.bin.is_none())
            && !packages.values().any(|locked| locked.peer_dependencies.contains_key(name))
    });
    Some(Unused { names, advice: "Use `npm uninstall --offline --package-lock-only`." })
}
