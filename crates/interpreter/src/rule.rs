//! The four sorts of rule that can perform an operation.

use std::{fmt, sync::Arc};

use crate::{Builtin, Origin, Script, Webhook};

/// What performs one operation for one kind.
#[derive(Clone, Debug)]
pub enum Rule {
    /// A customization's script.
    Script(Arc<Script>),
    /// An interpreter webhook.
    Webhook(Arc<Webhook>),
    /// A rule that ships with Vitals.
    Builtin(&'static Builtin),
    /// No rule: the whole status is reflected, the object is healthy, and the template is left alone.
    Default,
}

impl Rule {
    /// The configuration object behind a script or a webhook.
    pub fn origin(&self) -> Option<&Arc<Origin>> {
        match self {
            Self::Script(script) => Some(&script.origin),
            Self::Webhook(webhook) => Some(&webhook.origin),
            Self::Builtin(_) | Self::Default => None,
        }
    }

    /// A digest that changes when a script or a webhook does. Other rules change only with Vitals, and have none.
    pub fn digest(&self) -> Option<&Arc<str>> {
        match self {
            Self::Script(script) => Some(&script.digest),
            Self::Webhook(webhook) => Some(&webhook.digest),
            Self::Builtin(_) | Self::Default => None,
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Script(script) => write!(f, "customization {}", script.origin.name),
            Self::Webhook(webhook) => write!(f, "webhook {}", webhook.name),
            Self::Builtin(builtin) if builtin.is_native() => f.write_str("built-in (native)"),
            Self::Builtin(_) => f.write_str("built-in (third-party)"),
            Self::Default => f.write_str("default"),
        }
    }
}
