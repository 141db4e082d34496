//! `selfdex run`

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{Session, approve, attend, gate, hunt, in_background, plan, terminal};
use crate::contract::{Attempt, Channel, Via};
use crate::plan::{Plan, Request, Source, Terms};
use crate::run::{
    Answer, Move, NextStep, Run, Shipping, Stage, background, drive, preflight, queue,
};
use crate::sys::{Problem, Repo};
use crate::view::{self, Several};

/// Do a task from a sentence to a commit, or take approved contracts up to the gate
#[derive(clap::Args)]
#[command(
    after_help = "With neither, it takes up what is approved in this project, or else plans.\n\n\
        Examples:\n  selfdex run \"withBase treats /admin-x as /admin\"\n  selfdex run\n  selfdex run 3fa9 b71c --background\n  selfdex run \"Reword the intro\" --agent manual --write README.md"
)]
pub struct Args {
    /// A task in quotes, or the ids of approved contracts
    #[arg(value_name = "TASK|ID", conflicts_with_all = plan::OTHER_SOURCES)]
    words: Vec<String>,
    /// Return once it has started, and go on in the background
    #[arg(long)]
    background: bool,
    /// Start although another run's CI is red or pending
    #[arg(long)]
    despite_ci: bool,
    #[command(flatten)]
    flags: plan::Flags,
}

/// How a run is started, wherever its contract comes from.
#[derive(Clone, Copy)]
struct Options {
    background: bool,
    despite_ci: bool,
}

impl Options {
    /// Reports that `--despite-ci` was refused.
    fn refuse(self, session: &Session, run: &Run, refusal: Attempt<()>) -> Result<Answer> {
        let report = run.report_after(refusal)?.keeping("--despite-ci", &[NextStep::Run]);
        session.out.report(&if self.background { in_background(report) } else { report })
    }
}

/// What the words after `run` stand for.
#[derive(Debug, PartialEq)]
enum Meaning {
    Nothing,
    Task(String),
    Ids(Vec<String>),
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let options = Options { background: self.background, despite_ci: self.despite_ci };
        let has_flags = self.flags != plan::Flags::default();
        match meaning(self.words)? {
            Meaning::Task(task) => lead_through(session, self.flags.with_task(task), options),
            Meaning::Ids(ids) => {
                let cause =
                    "the flags of `plan` cannot be used with an id, as its contract is frozen";
                let next_step = "Leave them out, or change its terms with `selfdex run --from ID`.";
                ensure!(!has_flags, Problem::new(cause, next_step));
                let runs: Vec<Run> = ids.iter().map(|id| session.find(id)).try_collect()?;
                start(session, runs, options)
            }
            Meaning::Nothing if has_flags => lead_through(session, self.flags, options),
            Meaning::Nothing => match approved_here(session)? {
                runs if runs.is_empty() => lead_through(session, self.flags, options),
                runs => take_up(session, runs, options),
            },
        }
    }
}

/// A task has a space in it, or a letter that no id has been mistyped as. So a slip in an id is an
/// error, and never a task.
fn meaning(words: Vec<String>) -> Result<Meaning, Problem> {
    let is_hex = |word: &str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_id_list =
        |text: &str| text.split_whitespace().all(|word| word.len() > 3 && is_hex(word));
    let is_sentence = |text: &str| {
        let foreign_letters = text.chars().filter(|letter| !letter.is_ascii()).count();
        (text.trim().contains(char::is_whitespace) || foreign_letters > 2) && !is_id_list(text)
    };
    match &words[..] {
        [] => return Ok(Meaning::Nothing),
        [text] if is_sentence(text) => return Ok(Meaning::Task(text.clone())),
        _ => {}
    }
    let ids = Vec::from_iter(words.iter().flat_map(|word| word.split_whitespace()));
    let cause = match ids.iter().find(|word| !is_hex(word)) {
        Some(word) => format!("{word:?} is not the id of a contract"),
        None if ids.is_empty() => "the task is empty".to_owned(),
        None => return Ok(Meaning::Ids(ids.into_iter().map(str::to_owned).collect())),
    };
    let next_step =
        "`selfdex status` lists the ids. A task is a sentence in quotes: `selfdex run \"…\"`.";
    Err(Problem::new(cause, next_step))
}

/// The contracts of the current repository that are approved and have not started, oldest first.
fn approved_here(session: &Session) -> Result<Vec<Run>> {
    if Repo::discover(Path::new("."))?.is_none() {
        return Ok(Vec::new());
    }
    session.open_here(|run| run.state.stage == Stage::Approved && !run.is_held())
}

fn take_up(session: &Session, runs: Vec<Run>, options: Options) -> Result<Answer> {
    let named = |run: &Run| format!("{} ({})", run.stored.contract.task.title, run.id().short());
    session.out.show(&view::Page::default().list("Approved", runs.iter().map(named)));
    match (&runs[..], terminal::channel(false, &session.context.env)) {
        ([run], Ok(_)) => go_on_to_the_gate(session, run.clone(), options),
        _ => start(session, runs, options),
    }
}

fn start(session: &Session, runs: Vec<Run>, options: Options) -> Result<Answer> {
    for run in runs.iter().filter(|_| options.despite_ci) {
        if let refusal @ Err(_) = waive_ci(session, run) {
            return options.refuse(session, run, refusal);
        }
    }
    let [run] = &runs[..] else {
        let runs = Vec::from_iter(runs.into_iter().unique_by(|run| run.id().as_str().to_owned()));
        let runs = if options.background {
            let reports = background::detach_all(&runs, &session.context)?;
            reports.into_iter().map(in_background).collect()
        } else {
            queue::work_through(&session.context, &runs, &session.meter)?
        };
        return session.out.several(&Several { runs });
    };
    if options.background {
        return session.detach(run, Move::Run);
    }
    if let Err(unapproved) = run.require_approval() {
        return session.conclude(run, Err(unapproved.into()));
    }
    attend::go_on(session, run, drive::start, None)
}

fn waive_ci(session: &Session, run: &Run) -> Attempt<()> {
    Channel::open(Via::Flag, &session.context.env)?;
    if run.state.stage == Stage::Approved {
        session.take(run)?.ship(Shipping::DespiteCi(Via::Flag))?;
    }
    Ok(())
}

fn lead_through(session: &Session, flags: plan::Flags, options: Options) -> Result<Answer> {
    let is_across_projects = flags.is_across_projects();
    let request = flags.request(session)?;
    let mut plan = plan::make(session, &request, is_across_projects)?;
    let may_hunt = plan.calls_for_a_hunt()
        && matches!(request.source, Source::Best)
        && !is_across_projects
        && request.start.is_none()
        && terminal::channel(false, &session.context.env).is_ok();
    if may_hunt && wants_a_hunt(session, &plan)? {
        let Request { project, terms, .. } = request.clone();
        let terms = Terms { write: Vec::new(), proof: None, allow: Vec::new(), ..terms };
        let hunt = crate::hunt::Request { project, terms, ..Default::default() };
        let (run, approval) = hunt::approved(session, &hunt, false, Vec::new())?;
        if approval.is_err() {
            return session.conclude(&run, approval);
        } else if options.background {
            return session.detach(&run, Move::Run);
        }
        let answer = hunt::go_on(session, &run)?;
        if session.find(run.id().as_str())?.report().next_step != Some(NextStep::Plan) {
            return Ok(answer);
        }
        terminal::forget_typeahead();
        plan = plan::make(session, &request, false)?;
    }
    let Some(stored) = plan.stored.clone() else {
        return plan::print(session, &plan, None);
    };
    session.meter.finish();
    session.out.show(&view::offer(&plan));
    let mut run = Run::latest(&session.context.home, stored)?;
    let approval = (|| {
        let channel = terminal::channel(false, &session.context.env)?;
        if let Some(cause) = &plan.not_saved {
            let next_step = "Point SELFDEX_HOME at a folder that you can write.";
            return Err(Problem::new(cause, next_step).into());
        }
        if !run.state.is_open() {
            preflight::check(&run, &session.context)?;
            approve::obtain(session, &mut run, channel, Vec::new())?;
        }
        Ok(())
    })();
    if approval.is_err() {
        return session.conclude(&run, approval);
    }
    go_on_to_the_gate(session, run, options)
}

fn go_on_to_the_gate(session: &Session, run: Run, options: Options) -> Result<Answer> {
    if options.background {
        return start(session, vec![run], options);
    } else if options.despite_ci
        && let refusal @ Err(_) = waive_ci(session, &run)
    {
        return options.refuse(session, &run, refusal);
    }
    attend::go_on(session, &run, drive::start, Some(&gate::Options::default()))
}

fn wants_a_hunt(session: &Session, plan: &Plan) -> Result<bool> {
    session.meter.finish();
    let found = if plan.stored.is_some() { "only tidying to do" } else { "nothing worth doing" };
    let question = format!("Reading found {found}. See the terms of a hunt for bugs?");
    terminal::confirm(&question, &session.context.stop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_is_a_task_and_a_slip_in_an_id_is_neither() {
        let of = |words: &[&str]| meaning(words.iter().map(|word| word.to_string()).collect()).ok();
        let ids = Some(Meaning::Ids(vec!["3fa9".to_owned(), "b71c".to_owned()]));
        assert_eq!(of(&["3fa9", "b71c"]), ids);
        assert_eq!(of(&["3fa9 b71c"]), ids);
        for task in ["add a face", "修复登录错误"] {
            assert_eq!(of(&[task]), Some(Meaning::Task(task.to_owned())));
        }
        for words in
            [&["3fa9z"][..], &["3fä9"], &[" "], &["fix", "the", "bug"], &["3fa9", "fix it"]]
        {
            assert_eq!(of(words), None, "{words:?}");
        }
    }
}
