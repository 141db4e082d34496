//! Test files whose syntax is not read, and the files that tests compare their results with.

use anyhow::Result;

use crate::lang::{Class, test_language};
use crate::sys::pattern::{Pattern, pattern};
use crate::verify::diff::{Change, ChangeKind, Diff, Version};
use crate::verify::judgement::Judgement;

pub fn examine(diff: &Diff, change: &Change, judgement: &mut Judgement) -> Result<()> {
    let Some(old) = &change.old else {
        return Ok(());
    };
    let is_edited = !change.new.as_ref().is_some_and(|new| new.has_content_of(old));
    let was_generated = Class::of(&old.repo_path).is_generated_or_vendored();
    let class_of = if was_generated { Class::by_purpose } else { Class::of };
    let is_test = |file: &&Version| class_of(&file.repo_path) == Class::Test && file.is_file();
    let name = old.repo_path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_suite = is_test(&old) && (name.contains("test") || name.contains("spec"));
    if test_language(&old.repo_path).is_some() {
        return Ok(());
    }
    if !is_suite {
        if is_edited && (is_test(&old) || class_of(&old.repo_path) == Class::Fixture) {
            let how =
                if change.summary.kind == ChangeKind::Deleted { "removed" } else { "changed" };
            let message = format!("Test data was {how}, which may hold expected values.");
            judgement.test_changed(&old.path, message);
        }
        return Ok(());
    }
    let Some(new) = change.new.as_ref().filter(is_test) else {
        judgement.weakened(&old.path, "A test file was removed.");
        return Ok(());
    };
    let (before, after) = (diff.text_of(old)?, diff.text_of(new)?);
    let asserts = pattern!(
        r"(?i)^[ \t]*(?:(?:test|grep|cmp|diff|\[\[?) |[^#/\n]*(?:assert|expect|should|@test))"
    );
    let excuses = pattern!(
        r"^exit 0\s+\S|\|\| *(?:true|:)[ \t\r]*$|@(?:Ignore|Disabled)\b|^[ \t]*(?:skip|xit|pending)\b"
    );
    let number = |pattern: &Pattern, text: &str| pattern.all::<1>(text).count();
    if after.trim().is_empty() && !before.trim().is_empty() {
        judgement.weakened(&new.path, "A test file was emptied.");
    } else if number(asserts, &after) < number(asserts, &before) {
        judgement.weakened(&new.path, "Fewer of its lines assert something.");
    } else if number(excuses, &after) > number(excuses, &before) {
        judgement.weakened(&new.path, "It now skips a test, ends early or ignores a failure.");
    } else if change.summary.removed > 0 {
        let message = "Lines of a test changed, in a language that is compared only by lines.";
        judgement.test_changed(&new.path, message);
    }
    Ok(())
}
