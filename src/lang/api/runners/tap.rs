//! TAP, and the `spec` reporter that newer versions of `node --test` print in its place.

use super::name::is_whole_file;
use super::tally::{Reader, Status, Tally, append, number};
use crate::sys::pattern::patterns;

patterns! {
    OPENS = r"^( *)(?:# Subtest:|▶) (.+)$";
    TAP = r"^( *)(ok|not ok) [0-9]+(?: -)? ?(.*?)(?: # (?i:(skip|todo))\S* ?(.*?))?(?: # time=\S+)?(?: \{)?$";
    SPEC = r"^( *)(✔|✖|﹣|⚠|▶) (.+) \([0-9.]+ms\)(?: (#) (.*))?$";
    COUNT = r"^(?:#|ℹ) (pass|fail|cancelled) +([0-9]+)$";
    PLACE = r"^(?: +location: '|test at )(.+?):[0-9]+:[0-9]+'?$";
    PLAN = r"^1\.\.([0-9]+)";
}

#[derive(Default)]
pub struct Tap {
    tally: Tally,
    /// The suites around the next test, each with its indent.
    open: Vec<(usize, String)>,
    /// Lines with more indent than this belong to the last test.
    last_indent: Option<usize>,
    /// Suites and tests that hold others. Which of them a runner counts cannot always be told.
    passed_parents: u64,
    planned: Option<u64>,
    at_top: u64,
    /// The `spec` reporter names its failures a second time.
    is_repeating: bool,
    /// How many cases have been passed in search of the failures that it repeats.
    repeated: usize,
    /// It gives a failure's file on the line before.
    next_file: Option<String>,
}

impl Reader for Tap {
    fn read(&mut self, line: &str) {
        let result = TAP.groups(line).or_else(|| SPEC.groups(line));
        if let Some([indent, mark, title, directive, reason]) = result {
            let status = match mark {
                _ if !directive.is_empty() => Status::Skipped,
                "not ok" | "✖" => Status::Failed,
                "﹣" | "⚠" => Status::Skipped,
                _ => Status::Passed,
            };
            self.is_repeating &= status == Status::Failed;
            if self.is_repeating {
                self.place_repeated(title);
            } else {
                self.end_test(indent.len(), title, status, reason);
            }
        } else if let Some([file]) = PLACE.groups(line) {
            match self.tally.cases.last_mut().filter(|_| self.last_indent.is_some()) {
                Some(case) => case.file = Some(file.to_owned()),
                None => self.next_file = Some(file.to_owned()),
            }
        } else if let Some([indent, title]) = OPENS.groups(line) {
            self.open.retain(|(outer, _)| *outer < indent.len());
            self.open.push((indent.len(), unescaped(title)));
            (self.last_indent, self.is_repeating) = (None, false);
        } else if let Some([kind, count]) = COUNT.groups(line) {
            let (passed, failed) = if kind == "pass" { (count, "") } else { ("", count) };
            self.tally.count(number(passed), number(failed));
            self.last_indent = None;
        } else if let Some([count]) = PLAN.groups(line) {
            self.planned = Some(self.planned.unwrap_or(0).saturating_add(number(count)));
        } else if line == "✖ failing tests:" {
            self.is_repeating = true;
        } else if let (Some(indent), Some(case)) = (self.last_indent, self.tally.cases.last_mut())
            && line.len() - line.trim_start().len() > indent
        {
            append(&mut case.detail, line);
        }
    }

    fn finish(mut self: Box<Self>) -> Tally {
        let passed = self.tally.named(Status::Passed);
        match (self.tally.counted, self.planned) {
            (Some(counts), _) => Tally {
                lists_passes: (passed..=passed + self.passed_parents).contains(&counts.passed),
                ..self.tally.checked()
            },
            (None, Some(planned)) => {
                self.drop_failed_parents();
                self.tally.count(passed, self.tally.named(Status::Failed));
                let is_whole = planned == self.at_top;
                Tally { lists_passes: is_whole, has_unnamed_failures: !is_whole, ..self.tally }
            }
            // Other programs print ticks too.
            (None, None) => {
                self.tally.cases.retain(|case| case.status != Status::Passed);
                self.tally
            }
        }
    }
}

impl Tap {
    /// A file or suite fails along with a test in it, and would look as if it had not loaded.
    fn drop_failed_parents(&mut self) {
        let mut last_failure = String::new();
        self.tally.cases.retain(|case| {
            if case.status != Status::Failed {
                return true;
            }
            let previous = std::mem::replace(&mut last_failure, case.name.clone());
            !previous.starts_with(&format!("{} > ", case.name))
        });
    }

    fn place_repeated(&mut self, title: &str) {
        let cases = self.tally.cases.iter_mut().enumerate().skip(self.repeated);
        let mut failures = cases.filter(|(_, case)| case.status == Status::Failed);
        if let Some((at, case)) = failures.find(|(_, case)| case.name.ends_with(title)) {
            (case.file, self.repeated) = (self.next_file.take(), at + 1);
        }
    }

    fn end_test(&mut self, indent: usize, title: &str, status: Status, reason: &str) {
        self.open.retain(|(outer, _)| *outer < indent);
        let title = unescaped(title);
        let suites = self.open.iter().map(|(_, suite)| suite.as_str());
        let name = Vec::from_iter(suites.chain([title.as_str()])).join(" > ");
        let last = self.tally.cases.last();
        let is_parent = last.is_some_and(|last| last.name.starts_with(&format!("{name} > ")));
        self.at_top += u64::from(indent == 0);
        self.last_indent = (status == Status::Failed).then_some(indent);
        match status {
            Status::Passed if is_parent => self.passed_parents += 1,
            Status::Failed if !is_parent && is_whole_file(&name) => {
                self.tally.add(&name, Status::Unloaded, "");
            }
            _ => self.tally.add(&name, status, reason),
        }
    }
}

fn unescaped(title: &str) -> String {
    title.replace("\\#", "#")
}
