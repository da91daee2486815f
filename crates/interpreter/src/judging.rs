//! Which rule gives an object its verdict.
//!
//! The first of these that has something to say decides:
//!
//! 1. the kind's health hook, which is a customization's script or a webhook;
//! 2. a policy's own rule;
//! 3. a built-in rule;
//! 4. the convention, as corrected by the facts about the kind.

use serde_json::Value;
use vitals_core::{Kind, State, Verdict};
use vitals_lua::Sandbox;

use crate::{Call, Check, Rule, builtin, facts};

/// One member object, and what is known that bears on its verdict.
#[derive(Clone, Copy, Debug)]
pub struct Judging<'a> {
    /// The object, with its `apiVersion` and `kind`.
    pub object: &'a Value,
    /// Whether its kind declares a status, if that is known.
    pub declares_status: Option<bool>,
    /// The health rule that a policy gives its kind.
    pub check: Option<&'a Check>,
    /// What its kind's health hook said of it.
    pub hook_answer: Option<HookAnswer<'a>>,
}

/// The result of Karmada's `InterpretHealth` for one object.
#[derive(Clone, Copy, Debug)]
pub struct HookAnswer<'a> {
    /// The rule that was run. Unless it is a script or a webhook, the answer is ignored.
    pub rule: &'a Rule,
    /// Whether the object is healthy, or the rule's error.
    pub healthy: Result<bool, &'a str>,
}

impl Judging<'_> {
    /// The reason of the verdict that a rule's error gives.
    pub const RULE_FAILED: &'static str = "RuleFailed";

    pub(crate) fn verdict(&self, sandbox: &Sandbox, call: &mut Call) -> Verdict {
        let Some(HookAnswer { rule, healthy }) = self.hook_answer.filter(|answer| answer.rule.origin().is_some())
        else {
            return self.without_hook(sandbox, call);
        };
        let verdict = match healthy {
            Ok(true) => by_user(Verdict::new(State::Healthy, "", "")),
            Ok(false) => not_healthy(rule, self.without_hook(sandbox, call)),
            Err(error) => by_user(rule_failed(error)),
        };
        verdict.by(rule)
    }

    fn without_hook(&self, sandbox: &Sandbox, call: &mut Call) -> Verdict {
        self.by_policy(sandbox, call)
            .or_else(|| self.by_builtin())
            .unwrap_or_else(|| facts::verdict(self.object, self.declares_status))
    }

    fn by_policy(&self, sandbox: &Sandbox, call: &mut Call) -> Option<Verdict> {
        let check = self.check?;
        let verdict = match check.run(sandbox, self.object, call) {
            Ok(verdict) => verdict?,
            Err(error) => rule_failed(&error.to_string()).by(check),
        };
        Some(by_user(verdict))
    }

    fn by_builtin(&self) -> Option<Verdict> {
        let builtin = builtin::find(&Kind::of(self.object)?)?;
        let verdict = builtin.verdict(self.object)?.unwrap_or_else(|error| rule_failed(&error));
        Some(verdict.by("built-in"))
    }
}

/// A hook says only "no". If the other rules also find something wrong, their verdict says what it is.
fn not_healthy(hook: &Rule, by_other_rules: Verdict) -> Verdict {
    if by_other_rules.state <= State::Progressing {
        return by_other_rules;
    }
    by_user(Verdict::new(State::Degraded, "Unhealthy", &format!("{hook} says that it is not healthy")))
}

fn by_user(verdict: Verdict) -> Verdict {
    Verdict { by_user_rule: true, ..verdict }
}

fn rule_failed(error: &str) -> Verdict {
    Verdict::new(State::Unknown, Judging::RULE_FAILED, error)
}
