//! Karmada's eight operations and the verdict, whichever rule performs them.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_core::{
    Operation, StatusItem, Verdict,
    json::Path,
    settle::{self, Moving},
};
use vitals_lua::{Argument, Limits, Replicas, Returned, Sandbox};

use crate::{Call, Check, Error, Judging, Rule, Script, error::Result};

/// The error for a [`Rule::Webhook`]. This crate makes no requests.
const NOT_LOCAL: &str = "only the controller calls webhooks";

/// Runs rules. Clones share their compiled scripts, and any number of threads may call at once.
#[derive(Clone, Debug)]
pub struct Interpreter {
    sandbox: Arc<Sandbox>,
}

#[expect(clippy::redundant_closure_for_method_calls, reason = "a path to a method of `Returned` fixes its lifetime")]
impl Interpreter {
    /// An interpreter whose scripts run within these limits.
    pub fn new(limits: Limits) -> Self {
        Self { sandbox: Arc::new(Sandbox::new(limits)) }
    }

    /// Checks a script's syntax, without running it.
    pub fn compile(&self, script: &Script) -> Result<()> {
        script.compile(&self.sandbox)
    }

    /// The status that a member object reports to its Work, if any.
    pub fn reflect(&self, rule: &Rule, object: &Value, call: &mut Call) -> Result<Option<Value>> {
        let outcome = match rule {
            Rule::Script(script) => return self.run_on(script, object, call, |result| result.table().map(Some)),
            Rule::Webhook(_) => Err(NOT_LOCAL.to_owned()),
            Rule::Builtin(builtin) => builtin.reflect.unwrap_or(whole_status)(object),
            Rule::Default => whole_status(object),
        };
        outcome.map_err(|message| Error::in_rule(rule, Operation::InterpretStatus, &message))
    }

    /// Whether a member object is healthy.
    pub fn health(&self, rule: &Rule, object: &Value, call: &mut Call) -> Result<bool> {
        let outcome = match rule {
            Rule::Script(script) => return self.run_on(script, object, call, |result| result.boolean()),
            Rule::Webhook(_) => Err(NOT_LOCAL.to_owned()),
            Rule::Builtin(builtin) => builtin.is_healthy(object),
            Rule::Default => Ok(true),
        };
        outcome.map_err(|message| Error::in_rule(rule, Operation::InterpretHealth, &message))
    }

    /// How a member object fares, by the one precedence that [`Judging`] describes.
    pub fn verdict(&self, judging: &Judging<'_>, call: &mut Call) -> Verdict {
        judging.verdict(&self.sandbox, call)
    }

    /// What a policy's own rule makes of a member object. `None` leaves the verdict to the next rule.
    pub fn check(&self, check: &Check, object: &Value, call: &mut Call) -> Result<Option<Verdict>> {
        check.run(&self.sandbox, object, call)
    }

    /// The template's new status, or null for none. The rest of a script's result is not converted.
    pub fn aggregate_status(
        &self,
        rule: &Rule,
        template: &Value,
        items: &[StatusItem],
        call: &mut Call,
    ) -> Result<Value> {
        let unchanged = || Ok(template["status"].clone());
        let outcome = match rule {
            Rule::Script(script) => return self.aggregate_status_by_script(script, template, items, call),
            Rule::Webhook(_) => Err(NOT_LOCAL.to_owned()),
            Rule::Builtin(builtin) => builtin.aggregate.map_or_else(unchanged, |merge| merge(template, items, call)),
            Rule::Default => unchanged(),
        };
        outcome.map_err(|message| Error::in_rule(rule, Operation::AggregateStatus, &message))
    }

    /// Also notes in `call` whether the script [repeats](Call::repeats) its result.
    fn aggregate_status_by_script(
        &self,
        script: &Script,
        template: &Value,
        items: &[StatusItem],
        call: &mut Call,
    ) -> Result<Value> {
        struct Aggregated {
            status: Value,
            /// Whether the script left unread the two parts of the template that a write of the status changes.
            is_blind_to_writes: bool,
        }

        let read = |result: &mut Returned| {
            let status = result.status()?;
            let is_blind_to_writes =
                result.is_untouched(&template["status"]) && result.is_untouched(&template["metadata"]);
            Ok(Aggregated { status, is_blind_to_writes })
        };
        let aggregated = script.run(&self.sandbox, &[Argument::Json(template), Argument::Items(items)], call, read)?;
        call.repeats = aggregated.is_blind_to_writes && aggregated.status.is_object() && !call.read_clock();
        Ok(aggregated.status)
    }

    /// The whole template with its new status.
    pub fn aggregate(&self, rule: &Rule, template: &Value, items: &[StatusItem], call: &mut Call) -> Result<Value> {
        if let Rule::Script(script) = rule {
            let arguments = [Argument::Json(template), Argument::Items(items)];
            return script.run(&self.sandbox, &arguments, call, |result| result.object(&[]));
        }
        let mut object = template.as_object().cloned().unwrap_or_default();
        match self.aggregate_status(rule, template, items, call)? {
            Value::Null => object.remove("status"),
            status => object.insert("status".to_owned(), status),
        };
        Ok(Value::Object(object))
    }

    /// As [`Self::aggregate`] with no items, but a script gets an empty table instead of `nil`. Karmada passes either,
    /// and its test cases ask for this one with `statusItems: []`.
    pub fn aggregate_over_empty_list(&self, rule: &Rule, template: &Value, call: &mut Call) -> Result<Value> {
        let Rule::Script(script) = rule else { return self.aggregate(rule, template, &[], call) };
        let arguments = [Argument::Json(template), Argument::Json(&Value::Array(Vec::new()))];
        script.run(&self.sandbox, &arguments, call, |result| result.object(&[]))
    }

    /// The fields under `status` that an aggregation changes again when it is run on its own output, or as the clock runs.
    pub fn moving_fields(
        &self,
        rule: &Rule,
        template: &Value,
        items: &[StatusItem],
        now: Timestamp,
    ) -> Result<Vec<Path>> {
        let first = self.aggregate_status(rule, template, items, &mut Call::at(now))?;
        let written = settle::after_status_write(template, &first);
        let mut call = Call::at(now);
        let second = self.aggregate_status(rule, &written, items, &mut call)?;
        let mut moving = Moving::between(&first, vec![second.clone()]);
        if call.read_clock() {
            let mut later = [const { None }; 4];
            for (result, at) in later.iter_mut().zip(settle::later_times(now)) {
                *result = Some(self.aggregate_status(rule, &written, items, &mut Call::at(at))?);
            }
            moving.add_clock_fields(Some(second), later);
        }
        Ok(moving.paths().to_vec())
    }

    /// The manifest to apply, with what it keeps of the member object.
    pub fn retain(&self, script: &Script, desired: &Value, observed: &Value, call: &mut Call) -> Result<Value> {
        let arguments = [Argument::Json(desired), Argument::Json(observed)];
        script.run(&self.sandbox, &arguments, call, |result| result.object(&[desired, observed]))
    }

    /// Whether a Retain script may keep a member's status. Only a script that never mentions the status, and that drops
    /// it from a copy of `template`, is known not to.
    pub fn may_retain_status(&self, script: &Script, template: &Value) -> bool {
        if script.source.contains("status") {
            return true;
        }
        let observed = settle::after_status_write(template, &json!({"present": true}));
        let desired = settle::after_status_write(template, &Value::Null);
        let retained = self.retain(script, &desired, &observed, &mut Call::at(Timestamp::UNIX_EPOCH));
        retained.is_ok_and(|object| object["status"].is_object())
    }

    /// A template's replica count, and what each replica needs.
    pub fn replicas(&self, script: &Script, object: &Value, call: &mut Call) -> Result<Replicas> {
        self.run_on(script, object, call, |result| result.replicas())
    }

    /// The manifest with this replica count.
    pub fn revise_replica(&self, script: &Script, object: &Value, replicas: i64, call: &mut Call) -> Result<Value> {
        let replicas = Value::from(replicas);
        let arguments = [Argument::Json(object), Argument::Json(&replicas)];
        script.run(&self.sandbox, &arguments, call, |result| result.object(&[object]))
    }

    /// The components of a template that has several pod templates.
    pub fn components(&self, script: &Script, object: &Value, call: &mut Call) -> Result<Vec<Value>> {
        self.run_on(script, object, call, |result| result.components())
    }

    /// What all these scripts say that a template depends on, sorted and without repeats.
    pub fn dependencies<'a>(
        &self,
        scripts: impl IntoIterator<Item = &'a Arc<Script>>,
        object: &Value,
        call: &mut Call,
    ) -> Result<Vec<Value>> {
        let mut references = BTreeMap::new();
        for script in scripts {
            for reference in self.run_on(script, object, call, |result| result.dependencies())? {
                references.insert(sort_key(&reference), reference);
            }
        }
        Ok(references.into_values().collect())
    }

    /// Runs a script whose function takes one object.
    fn run_on<T>(
        &self,
        script: &Script,
        object: &Value,
        call: &mut Call,
        read: impl Fn(&mut Returned) -> Result<T, String>,
    ) -> Result<T> {
        script.run(&self.sandbox, &[Argument::Json(object)], call, read)
    }
}

/// What an object reflects if no rule says otherwise.
fn whole_status(object: &Value) -> Result<Option<Value>, String> {
    match &object["status"] {
        Value::Null => Ok(None),
        status @ Value::Object(_) => Ok(Some(status.clone())),
        _ => Err("the object's status is not a map".to_owned()),
    }
}

/// Puts references to dependencies in Karmada's order. Two references with the same key name the same objects.
fn sort_key(reference: &Value) -> [String; 5] {
    let text = |field: &str| reference[field].as_str().unwrap_or_default().to_owned();
    [text("apiVersion"), text("kind"), text("namespace"), text("name"), reference["labelSelector"].to_string()]
}
