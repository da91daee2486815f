//! Which health rule of a policy is in force. A bad edit does not take the last good rule away.

use std::sync::Arc;

use super::{Check, spec::Health};
use crate::{Error, Origin};

#[derive(Debug, Default)]
pub(super) struct HealthRule {
    /// The rule in the spec, or else the last one that compiled.
    pub(super) in_force: Option<Arc<Check>>,
    /// Why the rule in the spec does not compile.
    pub(super) error: Option<Error>,
}

impl HealthRule {
    pub(super) fn compile(policy: &Arc<Origin>, in_spec: Option<&Health>, last_good: Option<&Health>) -> Self {
        let Some(in_spec) = in_spec else { return Self::default() };
        let compile = |health| Check::compile(policy, health).map(Arc::new);
        match compile(in_spec) {
            Ok(check) => Self { in_force: Some(check), error: None },
            Err(error) => Self { in_force: last_good.and_then(|health| compile(health).ok()), error: Some(error) },
        }
    }

    /// Whether the spec has a rule, yet none is in force.
    pub(super) fn is_missing(&self) -> bool {
        self.error.is_some() && self.in_force.is_none()
    }
}
