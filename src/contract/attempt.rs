//! The result of an action that Selfdex may refuse.

use super::Finding;

pub type Attempt<T> = Result<T, AttemptError>;

/// A [`Finding`] is not a standard error, so the compiler keeps a refusal from getting lost in `anyhow`.
#[derive(Debug)]
pub enum AttemptError {
    /// Selfdex or the person said no. That is an answer, and the findings give the reasons.
    Refused(Vec<Finding>),
    /// The action could not run.
    Failed(anyhow::Error),
}

impl AttemptError {
    /// Gives the reasons for a refusal, and passes a failure on.
    pub fn into_findings(self) -> anyhow::Result<Vec<Finding>> {
        match self {
            Self::Refused(findings) => Ok(findings),
            Self::Failed(error) => Err(error),
        }
    }
}

impl From<Finding> for AttemptError {
    fn from(finding: Finding) -> Self {
        Self::Refused(vec![finding])
    }
}

impl<E: Into<anyhow::Error>> From<E> for AttemptError {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}
