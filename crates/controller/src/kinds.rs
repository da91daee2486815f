//! The kinds that Vitals itself depends on.

use vitals_core::{Kind, Name, Reference};
use vitals_interpreter::{Customization, Origin, Policy, Webhook};

/// The object that a rule comes from, and its UID.
pub fn subject(origin: &Origin) -> (Reference, Box<str>) {
    let kind = if origin.kind == Policy::KIND { Policy::kind() } else { configuration(origin.kind) };
    (Reference { kind, name: Name::new("", &origin.name) }, origin.uid.as_str().into())
}

fn configuration(name: &str) -> Kind {
    Kind::new("config.karmada.io/v1alpha1", name)
}

pub fn customization() -> Kind {
    configuration(Customization::KIND)
}

pub fn webhook_configuration() -> Kind {
    configuration(Webhook::KIND)
}

pub fn cluster() -> Kind {
    Kind::new("cluster.karmada.io/v1alpha1", "Cluster")
}

pub fn secret() -> Kind {
    Kind::new("v1", "Secret")
}

pub fn lease() -> Kind {
    Kind::new("coordination.k8s.io/v1", "Lease")
}
