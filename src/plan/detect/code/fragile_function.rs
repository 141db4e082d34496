//! A function with many branches that keeps being fixed.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::untested_fix::{came_alone, is_for_speed, touches_own_tests};
use super::*;
use crate::sys::pattern::pattern;

const MIN_FIXES: usize = 3;
/// So many fixes are worth a refactoring even where each came with its test.
const CHRONIC: usize = 5;
const MIN_BRANCHES: u32 = 12;
/// In a longer function, fixes meet only because so much is in it.
const MAX_LINES: u32 = 400;
/// A shorter decision gains nothing from a name, and a longer one is no small step.
const DECISION_LINES: RangeInclusive<usize> = 5..=40;

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    let is_complex = |function: &Function| {
        function.branches >= MIN_BRANCHES
            && function.lines() <= MAX_LINES
            && !function.is_test
            && function.name != "main"
    };
    if (survey.history.recent_fixes(&file.path) as usize) < MIN_FIXES
        || !is_product(file)
        || !file.facts.code.functions.iter().any(is_complex)
    {
        return None;
    }
    let FixedFunction { function, fixes } = (survey.functions(&file.path).into_iter())
        .filter(|function| is_complex(function.function))
        .map(|mut complex| {
            (complex.fixes).retain(|fix| survey.history.days_since(fix) <= MAX_AGE_DAYS);
            complex
        })
        .filter(|complex| occasions(&complex.fixes) >= MIN_FIXES || complex.fixes.len() > MIN_FIXES)
        .max_by_key(|complex| (complex.fixes.len(), Reverse(complex.function.lines())))?;

    let (mut places, mut untested, mut written) = (Vec::new(), Vec::new(), Vec::new());
    for (fix, trace) in survey.traces(&file.path) {
        let mut inside = trace.places.range(function.line..=function.last_line);
        if let Some(&line) = inside.next().filter(|_| fixes.contains(&fix)) {
            places.push((line, fix));
            if came_alone(fix)
                && !is_for_speed(fix)
                && !survey.history.has_test_near(fix)
                && !touches_own_tests(file, &trace)
            {
                untested.push(fix);
            }
            written.push((fix, trace.surviving));
        }
    }
    let name = excerpt(&function.name, 60);
    let size = format!("{} branches in {} lines", function.branches, function.lines());
    let notes = (places.iter().take(8)).map(|(line, fix)| {
        let alone = if untested.contains(fix) { ", with no test" } else { "" };
        (*line, format!("fixed in {}{alone}", named(fix)))
    });
    let notes = [(function.line, format!("has {size}"))].into_iter().chain(notes);

    let tests = survey.or_new_test(survey.tests_of(&file.path), &file.path);
    let real_problem = if untested.len() > 1 || occasions(&fixes) >= CHRONIC {
        Rating::new(2, "Its history and its size agree; no bug is known now.")
    } else {
        Rating::new(1, "Its fixes came with tests, so the need for more is a guess.")
    };
    let background = format!(
        "`{name}` in `{}` keeps being fixed; the evidence lists the commits. Read them with `git show`.",
        file.path
    );
    // The task is the smallest change that makes the next fix safer: tests, if they are missing.
    let ids: Vec<&str> = untested.iter().take(3).map(|fix| fix.id.short()).collect();
    let pinning = Proposal {
        work_type: WorkType::Hardening,
        title: format!("Pin the untested fixes to {name}"),
        commit_type: "test",
        why: format!(
            "`{name}` has {size} and was fixed {} times lately, so the next bug is likely there.",
            fixes.len()
        ),
        instructions: format!(
            "{background} As a first step, add a regression test to `{}` for each of these, which came \
             with none: {}. Undo each fix for a moment to see its test fail. Pass over one \
             that is covered by now, or that cannot be shown on this machine, and say so.",
            tests.first().map_or("", String::as_str),
            ids.join(", ")
        ),
        evidence: survey.quote(&file.path, notes),
        write: tests.clone(),
        non_goals: vec!["Changing what the function does, or rewriting all of it."],
        real_problem,
        user_value: Rating::new(1, "It keeps fixed bugs from returning."),
        reach: Reach::Tests,
        scope: scope_of_places(ids.len()),
    };
    if untested.len() > 1 {
        return (!tests.is_empty()).then_some(pinning);
    }
    let (from, to) = decision(&survey.files.text(&file.path)?, function, &written)?;
    Some(Proposal {
        work_type: WorkType::Improvement,
        title: format!("Extract the often-fixed part of {name}"),
        commit_type: "refactor",
        instructions: format!(
            "{background} Several of them meet at lines {from} to {to}. As a first step, move the decision \
             that is made there into a small function with a name of its own, so that it can \
             be read and tested alone. Keep the behaviour, and every existing test, as it is."
        ),
        write: unique([file.path.clone()].into_iter().chain(tests)),
        user_value: Rating::new(1, "It makes the next fix easier to get right."),
        reach: Reach::Code,
        scope: scope_of_places(1),
        ..pinning
    })
}

/// Follow-ups within two days are one piece of work. `fixes` is newest first.
fn occasions(fixes: &[&Commit]) -> usize {
    (fixes.chunk_by(|newer, older| newer.time.abs_diff(older.time) < 2 * 24 * 60 * 60)).count()
}

/// The shortest conditional statement that holds lines of enough separate fixes. Fixes that are
/// merely near each other give nothing to extract.
fn decision(
    text: &str,
    function: &Function,
    written: &[(&Commit, Vec<u32>)],
) -> Option<(u32, u32)> {
    let lines: Vec<&str> = text.lines().take(function.last_line as usize).collect();
    let keeps_being_fixed = |&(from, to): &(u32, u32)| {
        let inside = (written.iter())
            .filter(|(_, lines)| lines.iter().any(|line| (from..=to).contains(line)));
        occasions(&Vec::from_iter(inside.map(|(fix, _)| *fix))) >= MIN_FIXES
    };
    (function.line + 1..=function.last_line)
        .filter_map(|from| {
            let height = conditional_height(lines.get(from as usize - 1..)?)?;
            let is_a_part = height * 2 <= function.lines() as usize;
            (is_a_part && DECISION_LINES.contains(&height))
                .then(|| (from, from + height as u32 - 1))
        })
        .filter(keeps_being_fixed)
        .min_by_key(|(from, to)| to - from)
}

/// How many lines the conditional that opens `lines` takes with all its arms, by indentation.
fn conditional_height(lines: &[&str]) -> Option<usize> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (head, rest) = lines.split_first()?;
    if !pattern!(r"\A\s*((if|unless|match|switch)[ (]|when ?[({])").is_in(head) {
        return None;
    }
    let continues = pattern!(r"\A\s*([{})]|(else|elif|elseif|elsif|case|default)\b|end$)");
    let own = rest.iter().take_while(|line| {
        line.trim().is_empty()
            || indent(line) > indent(head)
            || indent(line) == indent(head) && continues.is_in(line)
    });
    let last = rest[..own.count()].iter().rposition(|line| !line.trim().is_empty())?;
    Some(last + 2)
}
