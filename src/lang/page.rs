//! Web pages, components and stylesheets. Most have no grammar here, but they hold scripts and
//! load packages.

use crate::sys::path;
use crate::sys::pattern::pattern;

/// The path that Next.js serves a file at, which is that of its folder below `app`.
pub fn route_of(file: &str) -> Option<&str> {
    Some(path::parent(file.rsplit_once("app/")?.1))
}

/// Whether Next.js serves the file at this path of an API, or below it.
pub fn serves_api(file: &str, url: &str) -> bool {
    url.starts_with("/api/") && file.contains(&format!("app{url}/"))
}

/// Files and folders that make the Markdown beside or below them a site, with its own link rules.
pub fn site_markers() -> impl Iterator<Item = &'static str> {
    ".vitepress .vuepress mkdocs.yml mkdocs.yaml book.toml conf.py _config.yml hugo.toml hugo.yaml \
     docusaurus.config.js docusaurus.config.ts astro.config.mjs"
        .split_whitespace()
}

/// Whether a file of this name sets up Doxygen, which finds an image in any folder that it lists.
pub fn finds_assets_by_name(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("doxyfile") || name.starts_with("doxygen.") || name.ends_with(".doxy")
}

pub fn is_stylesheet(file: &str) -> bool {
    matches!(path::extension(file), "css" | "scss" | "sass" | "less" | "styl")
}

/// Whether it is a page that a program fills in, and that may load packages to do so.
pub fn is_template(file: &str) -> bool {
    matches!(path::extension(file), "astro" | "ejs" | "pug")
}

/// Whether it is code that renders a page, by its name.
pub fn is_view(file: &str) -> bool {
    matches!(path::extension(file), "jsx" | "tsx") || file.ends_with("views.py")
}

pub fn may_import(file: &str) -> bool {
    matches!(path::extension(file), "vue" | "svelte" | "astro" | "css" | "scss" | "html" | "mdx")
}

/// Enough to tell that a package is in use, and no more.
pub fn imports(text: &str) -> impl Iterator<Item = &str> {
    let import = pattern!(
        r#"(?:(?:from|import|require|@use|@plugin)\s*(?:url)?\(?\s*["']~?|node_modules/)([^"'\s]+)"#
    );
    import.all(text).map(|(_, [_, name])| name)
}

/// The `<script>` elements of a page as the path and text of one file, with the same line numbers.
pub fn scripts(file: &str, page: &str) -> Option<(String, String)> {
    if !matches!(path::extension(file), "html" | "vue" | "svelte") {
        return None;
    }
    let (mut code, mut done) = (String::new(), 0);
    for (start, [_, tag, script]) in pattern!(r"(?is)(<script\b[^>]*>)(.*?)</script").all(page) {
        code.extend(page[done..start + tag.len()].matches('\n'));
        code.extend([script, ";"]);
        done = start + tag.len() + script.len();
    }
    Some((format!("{file}.ts"), code))
}
