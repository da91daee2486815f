//! From a member object to its report.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;
use vitals_core::{
    Health, Operation, Report,
    json::{self, Path},
    settle::{self, Echo, Moving},
};

use super::{Evaluator, Failure, Input, Outcome, Rules, Superseded};

/// The report that a Work should have, and what went wrong on the way.
#[derive(Debug, Default)]
pub(crate) struct Judgement {
    pub(crate) report: Report,
    pub(crate) reflect_failure: Option<Failure>,
    pub(crate) health_failure: Option<Failure>,
    /// The fields of the status that follow the clock.
    pub(crate) moving: Vec<Path>,
}

impl Evaluator {
    /// Runs `operations` on a member object. Whatever they do not decide stays as it is in `stored`.
    pub(crate) async fn judge(
        &self,
        rules: &Rules,
        operations: &[Operation],
        member: &Arc<Value>,
        stored: &Report,
    ) -> Result<Judgement, Superseded> {
        let mut judgement = Judgement { report: stored.clone(), ..Judgement::default() };
        let now = Timestamp::now();
        if operations.contains(&Operation::InterpretStatus) {
            match self.on_member(rules, Operation::InterpretStatus, member, now).await? {
                Ok(first) if first.read_clock => {
                    let rerun = self.on_member(rules, Operation::InterpretStatus, member, settle::later(now)).await?;
                    let moving = Moving::between(&first.value, rerun.into_iter().map(|rerun| rerun.value).collect());
                    judgement.moving = moving.paths().to_vec();
                    if !moving.explains(&stored.status, &first.value) {
                        judgement.report.status = first.value;
                    }
                }
                Ok(first) => judgement.report.status = first.value,
                Err(failure) => judgement.reflect_failure = Some(failure),
            }
        }
        if operations.contains(&Operation::InterpretHealth) {
            let verdict = self.on_member(rules, Operation::InterpretHealth, member, now).await?;
            judgement.report.health = Some(match &verdict {
                Ok(answer) if answer.value == true => Health::Healthy,
                Ok(_) => Health::Unhealthy,
                Err(Failure::Unanswered(_)) => stored.health.unwrap_or(Health::Unknown),
                Err(_) => Health::Unknown,
            });
            judgement.health_failure = verdict.err();
        }
        Ok(judgement)
    }

    /// Finds where a template's generation comes back in the status reflected from a `member` such as this one.
    pub(crate) async fn echo(&self, rules: &Rules, member: Option<Arc<Value>>) -> Result<Echo, Superseded> {
        let Some(member) = member else { return Ok(Echo::new(Vec::new())) };
        let (reapplied, now) = (Arc::new(settle::after_reapply(&member)), Timestamp::now());
        let before = self.on_member(rules, Operation::InterpretStatus, &member, now).await?;
        let after = self.on_member(rules, Operation::InterpretStatus, &reapplied, now).await?;
        let learnt = before.ok().zip(after.ok()).map(|(before, after)| json::differences(&before.value, &after.value));
        Ok(Echo::new(learnt.unwrap_or_default()))
    }

    async fn on_member(&self, rules: &Rules, operation: Operation, member: &Arc<Value>, now: Timestamp) -> Outcome {
        self.run(rules, operation, Input { object: member.clone(), items: Arc::default(), now }).await
    }
}
