//! From a binding's items to its template's status.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;
use vitals_core::{
    Kind, Operation, StatusItem,
    json::{self, Path},
    settle::{self, Echo, Moving},
};
use vitals_interpreter::Rule;

use super::{Evaluator, Input, Outcome, Rules, Superseded};
use crate::client::Resource;

/// One template and its items, ready to be aggregated.
#[derive(Clone)]
pub(crate) struct Aggregation<'a> {
    pub(crate) evaluator: &'a Evaluator,
    pub(crate) rules: &'a Rules,
    pub(crate) template: Arc<Value>,
    pub(crate) items: Arc<[StatusItem]>,
    pub(crate) now: Timestamp,
    /// For a kind with no status subresource, how its generation comes back from the members.
    pub(crate) echo: Option<Echo>,
}

impl Aggregation<'_> {
    /// The status that the rule gives.
    pub(crate) async fn run(&self) -> Outcome {
        let input = Input { object: self.template.clone(), items: self.items.clone(), now: self.now };
        self.evaluator.run(self.rules, Operation::AggregateStatus, input).await
    }

    /// The fields of `status` that would differ again once it is written.
    pub(crate) async fn moving(&self, status: &Value) -> Result<Moving, Superseded> {
        let template = Arc::new(settle::after_write(&self.template, status, self.echo.is_some()));
        let mut next = Self { template, now: settle::later(self.now), ..self.clone() };
        let mut reruns = vec![next.run().await?];
        if let Some(echo) = &self.echo {
            next.items = echo.caught_up(&self.items, next.generation()).into();
            reruns.push(next.run().await?);
        }
        Ok(Moving::between(status, reruns.into_iter().flatten().map(|rerun| rerun.value).collect()))
    }

    /// Whether `result` is one that the binding's `former` items would not have given.
    pub(crate) async fn moved_from(&self, former: Arc<[StatusItem]>, result: &Value) -> Result<bool, Superseded> {
        let before = Self { items: former, ..self.clone() }.run().await?;
        Ok(!before.is_ok_and(|before| json::same(&before.value, result)))
    }

    pub(crate) fn generation(&self) -> i64 {
        self.template["metadata"]["generation"].as_i64().unwrap_or(0)
    }

    /// Why the status must not be written, if so.
    pub(crate) async fn obstacle(&self, resource: &Resource) -> Result<Option<String>, Superseded> {
        let retained = resource.has_status
            || match self.rules.of(Operation::Retain) {
                Rule::Script(script) => {
                    let local = self.evaluator.local.clone();
                    let (script, template) = (script.clone(), self.template.clone());
                    self.rules.off_thread(move || local.interpreter.may_retain_status(&script, &template)).await?
                        == Some(true)
                }
                Rule::Webhook(_) => true,
                Rule::Builtin(_) | Rule::Default => false,
            };
        Ok((!retained).then(|| {
            format!(
                "{}.{} has no status subresource, so writing its status makes Karmada apply it to the members again, \
                 which would erase their status; either Retain the status (a retention script with \
                 `desiredObj.status = observedObj.status`), or add the status subresource to the CRD",
                resource.plural,
                resource.kind.group(),
            )
        }))
    }
}

/// The fields of `sent` that the API server did not keep in `stored`.
pub(crate) fn pruned(kind: &Kind, sent: &Value, stored: &Value) -> Vec<Path> {
    let matters = |value: &Value| !(is_typed(kind) && is_empty(value));
    let lost = |path: &Path| path.get(stored).is_none() && path.get(sent).is_some_and(matters);
    json::differences(sent, stored).into_iter().filter(lost).collect()
}

/// Whether it is one of Kubernetes' own kinds. They leave out empty values, which loses nothing.
pub(crate) fn is_typed(kind: &Kind) -> bool {
    !kind.group().contains('.') || kind.group().ends_with(".k8s.io")
}

/// Whether it is the zero value of its type.
pub(crate) fn is_empty(value: &Value) -> bool {
    *value == 0
        || *value == false
        || *value == ""
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(serde_json::Map::is_empty)
}

/// The first few of some fields under `status`, for a message.
pub(crate) fn fields(paths: &[Path]) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<_> = paths.iter().take(SHOWN).map(|path| format!("status{path}")).collect();
    let more = paths.len().checked_sub(SHOWN).filter(|more| *more > 0);
    shown.join(", ") + &more.map(|more| format!(" and {more} more")).unwrap_or_default()
}
