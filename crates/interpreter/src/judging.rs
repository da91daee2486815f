//! Which rule gives an object its verdict.

use serde_json::Value;
use vitals_core::{Kind, State, Verdict};

use crate::{Check, Error, Rule, builtin, facts};

/// One member object, and what is known that bears on its verdict.
#[derive(Clone, Copy, Debug)]
pub struct Judging<'a> {
    /// The object, with its `apiVersion` and `kind`.
    pub object: &'a Value,
    /// Whether its kind declares a status, if that is known.
    pub declares_status: Option<bool>,
    /// The health rule that a policy gives its kind.
    pub check: Option<&'a Check>,
    /// What its kind's customization or webhook said of its health. Any other rule is ignored here.
    pub ruled: Option<(&'a Rule, Result<bool, &'a str>)>,
}

impl<'a> Judging<'a> {
    /// The reason of the verdict that a rule's error gives.
    pub const RULE_FAILED: &'static str = "RuleFailed";

    /// An object with these facts.
    pub fn new(
        object: &'a Value,
        declares_status: Option<bool>,
        check: Option<&'a Check>,
        ruled: Option<(&'a Rule, Result<bool, &'a str>)>,
    ) -> Self {
        Self { object, declares_status, check, ruled }
    }

    pub(crate) fn verdict(&self, run: impl FnOnce(&Check) -> Result<Option<Verdict>, Error>) -> Verdict {
        let Some((rule, said)) = self.ruled.filter(|(rule, _)| rule.origin().is_some()) else {
            return self.unscripted(run);
        };
        let verdict = match said {
            Ok(true) => by_user(Verdict::new(State::Healthy, "", "")),
            Ok(false) => match self.unscripted(run) {
                below if below.state <= State::Progressing => below,
                _ => {
                    by_user(Verdict::new(State::Degraded, "Unhealthy", &format!("{rule} says that it is not healthy")))
                }
            },
            Err(error) => by_user(failed(error)),
        };
        verdict.by(rule)
    }

    fn unscripted(&self, run: impl FnOnce(&Check) -> Result<Option<Verdict>, Error>) -> Verdict {
        let by_policy = self.check.and_then(|check| {
            Some(run(check).transpose()?.unwrap_or_else(|error| failed(&error.to_string()).by(check)))
        });
        let built_in = || {
            let verdict = builtin::find(&Kind::of(self.object)?)?.verdict(self.object)?;
            Some(verdict.unwrap_or_else(|error| failed(&error)).by("built-in"))
        };
        by_policy.map(by_user).or_else(built_in).unwrap_or_else(|| facts::verdict(self.object, self.declares_status))
    }
}

fn by_user(verdict: Verdict) -> Verdict {
    Verdict { by_user_rule: true, ..verdict }
}

fn failed(error: &str) -> Verdict {
    Verdict::new(State::Unknown, Judging::RULE_FAILED, error)
}
