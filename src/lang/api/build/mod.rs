//! How a project is set up and checked, read from its files without running anything.
//!
//! Setup has the network and fetches all that the checks need. Checks have none, and should go on
//! after a failure, so that one known failure does not hide a new one.

mod call;
mod expand;
mod folder;
mod imports;
mod manifest;
mod part;
mod recipes;
mod role;
pub mod task_runner;
mod tools;

pub use call::{Call, UNKNOWN, is_unknown};
pub use expand::{Expander, after_options};
pub use folder::{Folder, ProjectFiles, matches_name};
pub use imports::{Import, Missing, PartImports, Undeclared, Unused};
pub use manifest::{Audience, Manifest, Runtime, text_at};
pub use part::{Ci, Lint, Part, Step};
pub use recipes::{JUSTFILES, MAKEFILES, Recipes};
pub use role::{INSTALLING, Role, can_check, can_fail};
pub use tools::{
    Bytecode, Caches, CheckerCache, Planning, Programs, Publisher, ScriptRunner, Tools, Welcome,
    after_launcher, all_planning, all_tools, is_downloaded, is_installed, is_interpreter,
};

pub trait Build {
    fn tools(&self) -> &'static Tools;

    /// Reads a file of the folder that [`Tools::manifests`] names. `None` if this one does not make
    /// the folder a package. One that does not parse gives a manifest that says nothing.
    fn manifest(&self, folder: Folder<'_>, name: &str, text: &str) -> Option<Manifest>;

    /// The setup and checks of the project whose top is this folder. With `None`, the folders above
    /// and below are asked.
    fn part<'a>(&self, folder: Folder<'a>, ci: &Ci) -> Option<Part<'a>>;

    /// What a call is for, where that depends on more than [`Programs::roles`] can say.
    fn role(&self, call: &Call) -> Option<Role>;

    /// The calls in a script that the project defines and this call runs, as `npm run` does. Each
    /// script must be given to [`Expander::record`], so that a change to it is seen.
    fn expand(&self, call: &Call, expander: &mut Expander<'_>) -> Option<Vec<Call>>;
}
