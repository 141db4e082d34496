//! Which functions the recent fixes of a file were made in.

use super::Survey;
use crate::analysis::Commit;
use crate::analysis::fixes::{self, Trace};
use crate::analysis::syntax::Function;

pub struct FixedFunction<'a> {
    pub function: &'a Function,
    /// Newest first.
    pub fixes: Vec<&'a Commit>,
}

impl Survey<'_> {
    /// A file's functions in order, with the recent fixes of each. The first call for a file reads
    /// its old versions, so ask only about files that matter.
    pub fn functions(&self, path: &str) -> Vec<FixedFunction<'_>> {
        let parsed = self.content.get(path);
        let functions = parsed.map_or(&[][..], |parsed| &parsed.facts.code.functions);
        let mut found: Vec<_> = (functions.iter())
            .map(|function| FixedFunction { function, fixes: Vec::new() })
            .collect();
        for (commit, trace) in self.traces(path) {
            for &line in &trace.places {
                let innermost = found.iter_mut().rfind(|traced| traced.function.contains(line));
                if let Some(traced) =
                    innermost.filter(|traced| traced.fixes.last() != Some(&commit))
                {
                    traced.fixes.push(commit);
                }
            }
        }
        found
    }

    /// The recent fixes of a file, newest first, with what each left in it.
    pub(super) fn traces(&self, path: &str) -> Vec<(&Commit, Trace)> {
        let (commits, fixes): (Vec<_>, Vec<_>) = self.history.fixes_of(path).unzip();
        if fixes.is_empty() {
            return Vec::new();
        }
        let traces = fixes::trace(self.files, &self.cache, path, &fixes);
        commits.into_iter().zip(traces).collect()
    }
}
