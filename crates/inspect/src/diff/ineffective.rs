//! Why a customization or a policy would do less than its author expects.

use std::collections::BTreeSet;

use serde_json::Value;
use vitals_core::{Kind, rules::RuleSet};
use vitals_interpreter::{Customization, Policy, Registry, Rule};

use super::apply::scripts_kept_by_kubectl;
use crate::read::configuration::Configuration;

/// The warnings about one applied `object`. `in_use` are the kinds that are propagated.
pub(super) fn warnings(
    object: &Value,
    live: &Configuration,
    edited: &Registry,
    in_use: &BTreeSet<Kind>,
) -> Vec<String> {
    if object["kind"] == Policy::KIND {
        return Vec::from_iter(unused_policy(object, in_use));
    }
    let Ok(customization) = Customization::parse(object) else { return Vec::new() };
    let mut warnings = Vec::from_iter(unused_target(&customization, in_use));
    warnings.extend(shadowed_scripts(&customization, edited));
    for operation in scripts_kept_by_kubectl(live, object) {
        warnings.push(format!(
            "this shows customization {} without its {} script, which `kubectl apply` did not add and so does not \
             remove; use `kubectl replace`",
            customization.origin.name,
            operation.key(),
        ));
    }
    warnings
}

fn unused_policy(object: &Value, in_use: &BTreeSet<Kind>) -> Option<String> {
    let policy = Policy::parse(object).ok()?;
    if in_use.iter().any(|kind| policy.covers(kind)) {
        return None;
    }
    Some(format!("policy {} targets no kind that is propagated", policy.origin.name))
}

fn unused_target(customization: &Customization, in_use: &BTreeSet<Kind>) -> Option<String> {
    let Customization { origin, target, .. } = customization;
    if in_use.contains(target) {
        return None;
    }
    let hint = match in_use.iter().find(|kind| kind.name().eq_ignore_ascii_case(target.name())) {
        Some(namesake) => format!("; did you mean {namesake}?"),
        None => String::new(),
    };
    Some(format!("customization {} targets {target}, of which nothing is propagated{hint}", origin.name))
}

fn shadowed_scripts(customization: &Customization, edited: &Registry) -> Vec<String> {
    let name = &customization.origin.name;
    let mut warnings = Vec::new();
    for script in &customization.scripts {
        if RuleSet::OPERATIONS.contains(&script.operation)
            && let Rule::Script(in_force) = edited.rule(&customization.target, script.operation)
            && in_force.origin.name != *name
        {
            warnings.push(format!(
                "the {} script of customization {name} is not used, since {} has one too and comes first by name",
                script.operation.key(),
                in_force.origin.name,
            ));
        }
    }
    warnings
}
