//! Questions about a rule that are answered by running it.

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_core::{
    StatusItem,
    decide::Answer,
    json::Path,
    settle::{self, Moving},
};

use crate::{Call, Error, Interpreter, Rule, Script};

impl Interpreter {
    /// The fields under `status` that an aggregation changes again when it is run on its own output, or as the clock runs.
    pub fn moving_fields(
        &self,
        rule: &Rule,
        template: &Value,
        items: &[StatusItem],
        now: Timestamp,
    ) -> Result<Vec<Path>, Error> {
        let first = self.aggregate_status(rule, template, items, &mut Call::at(now))?;
        let written = settle::after_write(template, &first, false);
        let rerun = |_, at| {
            let mut call = Call::at(at);
            self.aggregate_status(rule, &written, items, &mut call)
                .map(|status| Answer::new(Ok(status), call.read_clock()))
        };
        Ok(Moving::probe(&first, now, 1, rerun)?.paths().to_vec())
    }

    /// Whether a Retain script may keep a member's status. Only one that never mentions it, and that drops it from a
    /// copy of `template`, is known not to.
    pub fn may_retain_status(&self, script: &Script, template: &Value) -> bool {
        if script.source.contains("status") {
            return true;
        }
        let observed = settle::after_write(template, &json!({"present": true}), false);
        let desired = settle::after_write(template, &Value::Null, false);
        let retained = self.retain(script, &desired, &observed, &mut Call::at(Timestamp::UNIX_EPOCH));
        retained.is_ok_and(|object| object["status"].is_object())
    }
}
