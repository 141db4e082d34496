//! Kotlin is built by Maven or Gradle, as Java is.

use super::Kotlin;
use crate::lang::api::build::*;
use crate::lang::java::Java;

/// Java's tables already name the manifests and the caches of both builders.
static TOOLS: Tools = Tools {
    manifests: "",
    other_manifests: "",
    before_path: &[],
    is_often_secondary: false,
    programs: Programs { roles: &[(Role::Lint, "detekt detekt-cli", "")], ..Programs::NONE },
    caches: Caches::NONE,
    planning: Planning::NONE,
};

impl Build for Kotlin {
    fn tools(&self) -> &'static Tools {
        &TOOLS
    }

    fn manifest(&self, folder: Folder<'_>, name: &str, text: &str) -> Option<Manifest> {
        Java.manifest(folder, name, text)
    }

    fn part<'a>(&self, folder: Folder<'a>, ci: &Ci) -> Option<Part<'a>> {
        Java.part(folder, ci)
    }

    fn role(&self, call: &Call) -> Option<Role> {
        call.is("ktlint", "").then(|| Role::of_formatter(!call.has("-F --format")))
    }

    fn expand(&self, _: &Call, _: &mut Expander<'_>) -> Option<Vec<Call>> {
        None
    }
}
