//! CEL variables that none of a policy's kinds has. Each variable is a top-level field of the object.

use vitals_core::Kind;
use vitals_interpreter::Policy;

use super::fields::{KindFields, OTHER_FIELDS, USUAL_FIELDS};
use crate::{
    lint::{evidence::Evidence, keys::keys_of},
    spelling,
};

const GENERAL_CURE: &str = "variables are the object's top-level fields, such as status. If the kind has this one, \
    show it with --crd or --observed-file";

/// A variable that an expression reads in vain.
pub(super) struct UnknownVariable {
    /// The expression's field in `spec.health`, such as `cel.current`.
    pub(super) field: &'static str,
    pub(super) message: String,
}

pub(super) fn unknown_in(policy: &Policy, evidence: &Evidence) -> Vec<UnknownVariable> {
    let Some(rule) = policy.check() else { return Vec::new() };
    let known = known_fields(policy, evidence);
    let mut unknown = Vec::new();
    for (field, variables) in rule.variables() {
        for variable in variables.into_iter().filter(|variable| !known.contains(variable)) {
            let cure = match spelling::nearest(variable, known.iter().copied()) {
                Some(meant) => format!("did you mean {meant}?"),
                None => GENERAL_CURE.to_owned(),
            };
            unknown.push(UnknownVariable { field, message: format!("there is no variable `{variable}`; {cure}") });
        }
    }
    unknown
}

/// The top-level fields that any of a policy's kinds is known to have.
fn known_fields<'a>(policy: &Policy, evidence: &'a Evidence) -> Vec<&'a str> {
    let mut known = USUAL_FIELDS.to_vec();
    for KindFields { api_version, kind, fields } in OTHER_FIELDS {
        if policy.covers(&Kind::new(api_version, kind)) {
            known.extend(*fields);
        }
    }
    for object in evidence.objects_under(policy) {
        known.extend(keys_of(&object.value));
    }
    for crd in evidence.crds_under(policy) {
        for version in crd.value["spec"]["versions"].as_array().into_iter().flatten() {
            known.extend(keys_of(&version["schema"]["openAPIV3Schema"]["properties"]));
        }
    }
    known
}
