//! A tool's result: the command line's JSON and page, and what the model should do next.

use anyhow::Result;
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::Value;

use super::Access;
use super::tools::{self, Tool};
use crate::contract::{ContractId, Needs};
use crate::job;
use crate::run::{NextStep, Phase, Report, Status};
use crate::view::{self, CommandError, Page, Versioned};

const FOR_THE_TERMINAL: &str = "Show the person the command in `next`, for their own terminal, and stop. Do not run it yourself.";

pub struct Reply {
    json: Value,
    page: Page,
    advice: Advice,
}

#[derive(Default, Serialize)]
pub struct Advice {
    guidance: Option<&'static str>,
    next_tool: Option<NextTool>,
}

#[derive(Serialize)]
struct NextTool {
    name: &'static str,
    arguments: Arguments,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Arguments {
    Id {
        id: String,
    },
    From {
        from: String,
        #[serde(flatten)]
        needs: Option<Needs>,
    },
    None {},
}

impl Reply {
    pub fn new(json: &impl Serialize, page: Page, advice: Advice) -> Result<Self> {
        let json = serde_json::to_value(json)?;
        Ok(Self { json, page, advice })
    }

    pub fn report(report: &Report) -> Result<Self> {
        Self::new(report, view::outcome(report), Advice::after(report))
    }

    /// The reply when consent could not be had here. Asking again unbidden would only wear a person down.
    pub fn for_the_terminal(mut report: Report, command: String) -> Result<Self> {
        report.next = Some(command);
        Self::new(&report, view::outcome(&report), Advice::for_the_terminal())
    }

    pub fn into_result(mut self, access: Access) -> Result<CallToolResult> {
        #[derive(Serialize)]
        struct Advised<'a> {
            #[serde(flatten)]
            advice: &'a Advice,
            #[serde(flatten)]
            answer: &'a Value,
        }
        let is_offered =
            |next: &NextTool| tools::offered(access).any(|tool| tool.name == next.name);
        if !self.advice.next_tool.as_ref().is_none_or(is_offered) {
            self.advice = Advice::say(
                "Show the person this, with the command in `next` for their own terminal. Do not run it, or do the task, yourself.",
            );
        }
        let Advice { guidance, next_tool } = &self.advice;
        let call = next_tool
            .iter()
            .map(|tool| format!("{} {}", tool.name, serde_json::json!(tool.arguments)));
        let page = self.page.gap().list("Guidance", guidance).code("Next tool", call);
        let advised = Advised { advice: &self.advice, answer: &self.json };
        let mut result = CallToolResult::success(vec![ContentBlock::text(page.to_markdown())]);
        result.structured_content = Some(serde_json::to_value(Versioned::new(&advised))?);
        Ok(result)
    }
}

/// As on the command line, a refusal is an answer, and only "could not run" is an error.
pub fn failure(error: anyhow::Error, access: Access) -> Result<CallToolResult> {
    let failure = match CommandError::from(error) {
        CommandError::ContractChanged(report) => {
            return Reply::report(&report)?.into_result(access);
        }
        CommandError::Bridge(refusal) => {
            let page = view::bridge::refusal(&refusal);
            return Reply::new(&refusal, page, Advice::default())?.into_result(access);
        }
        CommandError::Interrupted(failure) | CommandError::Failed(failure) => failure,
    };
    let page = Page::default().prose("Error", &failure.error).list("Next", &failure.next_step);
    let mut result = Reply::new(&failure, page, Advice::default())?.into_result(access)?;
    result.is_error = Some(true);
    Ok(result)
}

impl Advice {
    pub fn say(guidance: &'static str) -> Self {
        Self { guidance: Some(guidance), next_tool: None }
    }

    fn calling(name: &'static str, arguments: Arguments, guidance: &'static str) -> Self {
        Self { guidance: Some(guidance), next_tool: Some(NextTool { name, arguments }) }
    }

    pub fn for_the_terminal() -> Self {
        Self::say(FOR_THE_TERMINAL)
    }

    pub fn after_job(report: &job::Report) -> Self {
        match (report.status, &report.id) {
            (Status::Open, Some(id)) => {
                let guidance = "The job goes on in the background. Wait for it.";
                Self::calling(tools::Status::NAME, Arguments::Id { id: id.clone() }, guidance)
            }
            (Status::Completed, _) => {
                Self::say("Relay this to the person as it is. Fix nothing unasked.")
            }
            _ => Self::say(
                "The job did not complete, so it approves nothing. Tell the person why, and relay any findings.",
            ),
        }
    }

    pub fn after(report: &Report) -> Self {
        match report.next_step {
            Some(NextStep::Resume) if report.phase == Phase::Pushed => Self {
                guidance: Some(
                    "CI is red. Show the person the findings. If they wish, resume the run, which spends a repair on it.",
                ),
                ..Self::towards(NextStep::Resume, &report.id)
            },
            Some(NextStep::Plan) if report.hunt.is_some() => Self::calling(
                tools::Plan::NAME,
                Arguments::None {},
                "Show the person what the hunt reproduced. If they want it fixed, plan: its findings come first.",
            ),
            Some(NextStep::PlanFrom) if !report.needs.is_empty() => Self::calling(
                tools::Plan::NAME,
                Arguments::From {
                    from: report.id.short().to_owned(),
                    needs: Some(report.needs.clone()),
                },
                "Tell the person what the worker needs. Then plan and ask for approval, without ending your turn: the form is their question, and the run goes on in the same workspace.",
            ),
            Some(next_step) => Self::towards(next_step, &report.id),
            None => Self::say(
                "This run is over. Tell the person how it ended. Start no other task unasked.",
            ),
        }
    }

    pub fn towards(next_step: NextStep, id: &ContractId) -> Self {
        let (name, guidance) = match next_step {
            NextStep::Plan => {
                (tools::Plan::NAME, "Tell the person why this contract is void, and plan again.")
            }
            NextStep::Hunt => (
                tools::Hunt::NAME,
                "Tell the person that the hunt reproduced nothing, and what it dropped. Another would read other code, so start one only if they ask.",
            ),
            NextStep::PlanFrom => (
                tools::Plan::NAME,
                "Show the person the findings. If they wish, carry the edits into a new contract.",
            ),
            NextStep::Approve => (
                tools::Approve::NAME,
                "Show the person this plan and end your turn. Do not do the task yourself. Ask for approval only when they want to go on.",
            ),
            NextStep::Run => (tools::Start::NAME, "The person has approved. Start the run."),
            NextStep::Resume => (
                tools::Start::NAME,
                "Tell the person what stopped the run. Resume it once that is fixed.",
            ),
            NextStep::Revise => (
                tools::Revise::NAME,
                "Show the person what the worker asks or why it gave up, and end your turn. Pass on their reply as `text`. Never answer for them.",
            ),
            NextStep::Wait => {
                (tools::Status::NAME, "The run goes on in the background. Wait for it.")
            }
            NextStep::Verify => (
                tools::Verify::NAME,
                "The run waits for edits in `workspace`, never in the checkout. Show the person any findings, and verify once the edits are made.",
            ),
            NextStep::Gate => (
                tools::Gate::NAME,
                "Show the person the outcome and any findings. The gate asks them whether to commit. If they want something changed, call `selfdex_revise`.",
            ),
            NextStep::Push => (
                tools::Gate::NAME,
                "Show the person any findings. If they want to go on, gate again with the flags in `next` as arguments.",
            ),
            NextStep::Ci => (
                tools::Ci::NAME,
                "The commit is pushed, and the task is not done until CI is green. While it is pending, wait for it. Otherwise tell the person why there is no result.",
            ),
        };
        let arguments = match next_step {
            NextStep::Plan | NextStep::Hunt => Arguments::None {},
            NextStep::PlanFrom => Arguments::From { from: id.short().to_owned(), needs: None },
            _ => Arguments::Id { id: id.short().to_owned() },
        };
        Self::calling(name, arguments, guidance)
    }
}
