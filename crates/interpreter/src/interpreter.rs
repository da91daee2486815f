//! The eight operations, whichever rule performs them.

use std::sync::Arc;

use serde_json::Value;
use vitals_core::{Operation, StatusItem, Verdict};

use crate::{
    Call, Check, Error, Judging, Limits, Rule, Script,
    api::{self, dependency},
    lua::{Argument, Sandbox},
};

/// Runs rules. Clones share their compiled scripts, and any number of threads may call at once.
#[derive(Clone, Debug)]
pub struct Interpreter {
    sandbox: Arc<Sandbox>,
}

impl Interpreter {
    /// An interpreter whose scripts run within these limits.
    pub fn new(limits: Limits) -> Self {
        Self { sandbox: Arc::new(Sandbox::new(limits)) }
    }

    /// Checks a script's syntax, without running it.
    pub fn compile(&self, script: &Script) -> Result<(), Error> {
        self.sandbox.compile(script)
    }

    /// The status that a member object reports to its Work, if any.
    pub fn reflect(&self, rule: &Rule, object: &Value, call: &mut Call) -> Result<Option<Value>, Error> {
        let outcome = match rule {
            Rule::Script(script) => {
                return self.sandbox.run(script, &[Argument::Json(object)], call, |result| result.table().map(Some));
            }
            Rule::Webhook(_) => Err(NOT_LOCAL.to_owned()),
            Rule::Builtin(builtin) => builtin.reflect.unwrap_or(whole_status)(object),
            Rule::Default => whole_status(object),
        };
        outcome.map_err(|message| Error::in_rule(rule, Operation::InterpretStatus, &message))
    }

    /// Whether a member object is healthy.
    pub fn health(&self, rule: &Rule, object: &Value, call: &mut Call) -> Result<bool, Error> {
        let outcome = match rule {
            Rule::Script(script) => {
                return self.sandbox.run(script, &[Argument::Json(object)], call, |result| result.boolean());
            }
            Rule::Webhook(_) => Err(NOT_LOCAL.to_owned()),
            Rule::Builtin(builtin) => builtin.is_healthy(object),
            Rule::Default => Ok(true),
        };
        outcome.map_err(|message| Error::in_rule(rule, Operation::InterpretHealth, &message))
    }

    /// How a member object fares, by the one precedence: customization, webhook, policy, built-in, convention.
    pub fn verdict(&self, judging: &Judging<'_>, call: &mut Call) -> Verdict {
        judging.verdict(|check| self.check(check, judging.object, call))
    }

    /// What a policy's own rule makes of a member object. With no state, it leaves that to the next rule.
    pub fn check(&self, check: &Check, object: &Value, call: &mut Call) -> Result<Option<Verdict>, Error> {
        check.run(&self.sandbox, object, call)
    }

    /// The template's new status; null for none. The rest of a script's result is not converted.
    pub fn aggregate_status(
        &self,
        rule: &Rule,
        template: &Value,
        items: &[StatusItem],
        call: &mut Call,
    ) -> Result<Value, Error> {
        let unchanged = || Ok(template["status"].clone());
        let outcome = match rule {
            Rule::Script(script) => {
                let arguments = [Argument::Json(template), Argument::Items(items)];
                let (status, blind) = self.sandbox.run(script, &arguments, call, |result| {
                    Ok((result.status()?, ["status", "metadata"].iter().all(|part| result.ignores(&template[part]))))
                })?;
                call.repeats = blind && status.is_object() && !call.read_clock();
                return Ok(status);
            }
            Rule::Webhook(_) => Err(NOT_LOCAL.to_owned()),
            Rule::Builtin(builtin) => builtin.aggregate.map_or_else(unchanged, |merge| merge(template, items, call)),
            Rule::Default => unchanged(),
        };
        outcome.map_err(|message| Error::in_rule(rule, Operation::AggregateStatus, &message))
    }

    /// The whole template with its new status.
    pub fn aggregate(
        &self,
        rule: &Rule,
        template: &Value,
        items: &[StatusItem],
        call: &mut Call,
    ) -> Result<Value, Error> {
        if let Rule::Script(script) = rule {
            let arguments = [Argument::Json(template), Argument::Items(items)];
            return self.sandbox.run(script, &arguments, call, |result| result.object(&[]));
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
    pub fn aggregate_over_empty_list(&self, rule: &Rule, template: &Value, call: &mut Call) -> Result<Value, Error> {
        let Rule::Script(script) = rule else { return self.aggregate(rule, template, &[], call) };
        let arguments = [Argument::Json(template), Argument::Json(&Value::Array(Vec::new()))];
        self.sandbox.run(script, &arguments, call, |result| result.object(&[]))
    }

    /// The manifest to apply, with what it keeps of the member object.
    pub fn retain(&self, script: &Script, desired: &Value, observed: &Value, call: &mut Call) -> Result<Value, Error> {
        let arguments = [Argument::Json(desired), Argument::Json(observed)];
        self.sandbox.run(script, &arguments, call, |result| result.object(&[desired, observed]))
    }

    /// A template's replica count, and what each replica needs.
    pub fn replicas(&self, script: &Script, object: &Value, call: &mut Call) -> Result<(i32, Option<Value>), Error> {
        self.sandbox.run(script, &[Argument::Json(object)], call, |result| {
            let count = result.count()?;
            let requirements = result.second().table_or_nil()?;
            Ok((count, requirements.map(|value| api::REQUIREMENTS.read(&value)).transpose()?))
        })
    }

    /// The manifest with this replica count.
    pub fn revise_replica(
        &self,
        script: &Script,
        object: &Value,
        replicas: i64,
        call: &mut Call,
    ) -> Result<Value, Error> {
        let replicas = Value::from(replicas);
        let arguments = [Argument::Json(object), Argument::Json(&replicas)];
        self.sandbox.run(script, &arguments, call, |result| result.object(&[object]))
    }

    /// The components of a template that has several pod templates.
    pub fn components(&self, script: &Script, object: &Value, call: &mut Call) -> Result<Vec<Value>, Error> {
        self.sandbox.run(script, &[Argument::Json(object)], call, |result| {
            result.table_or_nil()?.map_or(Ok(Vec::new()), |list| api::COMPONENT.read_each(&list))
        })
    }

    /// What all these scripts say that a template depends on, sorted and without repeats.
    pub fn dependencies<'a>(
        &self,
        scripts: impl IntoIterator<Item = &'a Arc<Script>>,
        object: &Value,
        call: &mut Call,
    ) -> Result<Vec<Value>, Error> {
        let mut all = Vec::new();
        for script in scripts {
            let arguments = [Argument::Json(object)];
            all.extend(self.sandbox.run(script, &arguments, call, |result| dependency::read(&result.table()?))?);
        }
        Ok(dependency::united(all))
    }
}

const NOT_LOCAL: &str = "only the controller calls webhooks";

fn whole_status(object: &Value) -> Result<Option<Value>, String> {
    match &object["status"] {
        Value::Null => Ok(None),
        status @ Value::Object(_) => Ok(Some(status.clone())),
        _ => Err("the object's status is not a map".to_owned()),
    }
}
