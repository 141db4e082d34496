//! The guard in a run's worker. It denies a patch that the diff policy would refuse later, which
//! saves a repair.

use std::path::Path;
use std::time::Duration;

use super::event::{Event, ToolUse};
use super::files::{Effect, FileChange};
use super::{Denial, patch, shell};
use crate::agent::GuardConfig;
use crate::contract::{Code, Finding};
use crate::sys::{Env, Git, text};

const MAX_NAMED: usize = 10;
const GIT_DEADLINE: Duration = Duration::from_secs(2);

pub fn check(event: &Event, fence: &Path, env: &Env) -> Option<Denial> {
    let changes = match &event.call {
        ToolUse::Patch(patch) => patch::changed_by(patch, Some(&event.cwd)),
        ToolUse::Shell(script) if script.contains(patch::BEGIN) => {
            patch::changed_in_shell(script, &shell::commands(script, &event.cwd, env))
        }
        ToolUse::Write(name) => vec![FileChange::new(Some(&event.cwd), name, Effect::Write)?],
        ToolUse::Shell(_) => return None,
    };
    let fence: GuardConfig = serde_json::from_slice(&std::fs::read(fence).ok()?).ok()?;
    let findings = changes.iter().filter_map(|change| check_path(&change.path, &fence, env));
    let lines: String = (findings.take(MAX_NAMED))
        .map(|finding| format!("- {}\n", text::one_line(&finding.to_string())))
        .collect();
    (!lines.is_empty()).then(|| {
        format!(
            "Selfdex rejected this patch, and none of it was applied:\n{lines}\
             The write boundary, relative to {}, is: {}\n\
             Keep to it, and put scratch files in $TMPDIR. If the task cannot be done that way, \
             stop and report `blocked` with the path that you need.",
            fence.dir.display(),
            text::clip(&fence.scope.write.to_string(), 2000),
        )
    })
}

fn check_path(file: &Path, fence: &GuardConfig, env: &Env) -> Option<Finding> {
    let Ok(repo_path) = file.strip_prefix(&fence.top) else {
        let is_scratch = fence.writable.iter().any(|dir| file.starts_with(dir));
        let outside = || Finding::new(Code::OutOfBoundary, "Outside the workspace.").at(file);
        return (!is_scratch).then(outside);
    };
    let path = pathdiff::diff_paths(file, &fence.dir)?;
    let finding = fence.scope.judge(&path, repo_path)?;
    would_enter_diff(repo_path, fence, env)?.then_some(finding)
}

/// Whether patching the file would add it to the diff. A file that is in the diff already may be
/// patched, since that may be what undoes the change.
fn would_enter_diff(path: &Path, fence: &GuardConfig, env: &Env) -> Option<bool> {
    let git = |args: &[&str]| {
        let git = Git::isolated(&fence.git_dir, &fence.top, env).env("GIT_WORK_TREE", &fence.top);
        // `check-ignore` refuses literal pathspecs. `./` keeps a name from being read as magic.
        let git = git.env("GIT_LITERAL_PATHSPECS", "0").args(args);
        let output = git.into_cmd().deadline(GIT_DEADLINE).output().ok()?;
        Some(output.exit.success().then_some(output.stdout))
    };
    let name = format!("./{}", path.to_str()?);
    let in_base = git(&["rev-parse", "--verify", &format!("{}:{name}", fence.base)])?;
    Some(match (in_base, fence.top.join(path).symlink_metadata().ok()) {
        (Some(blob), Some(now)) => !now.is_file() || git(&["hash-object", &name])?? == blob,
        (None, None) => git(&["check-ignore", "--no-index", &name])?.is_none(),
        (Some(_), None) | (None, Some(_)) => false,
    })
}
