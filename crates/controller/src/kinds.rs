//! The kinds that Vitals itself depends on.

use vitals_core::{InvolvedObject, Kind, Name, Reference};
use vitals_interpreter::{Customization, Origin, Policy, Webhook};

/// The object that a rule comes from.
pub(crate) fn involved_object(origin: &Origin) -> InvolvedObject {
    let kind = if origin.kind == Policy::KIND { Policy::kind() } else { configuration(origin.kind) };
    InvolvedObject { reference: Reference { kind, name: Name::new("", &origin.name) }, uid: origin.uid.as_str().into() }
}

fn configuration(name: &str) -> Kind {
    Kind::new("config.karmada.io/v1alpha1", name)
}

/// Karmada's `ResourceInterpreterCustomization`.
pub fn customization() -> Kind {
    configuration(Customization::KIND)
}

/// Karmada's `ResourceInterpreterWebhookConfiguration`.
pub fn webhook_configuration() -> Kind {
    configuration(Webhook::KIND)
}

/// Karmada's Cluster, which stands for a member.
pub fn cluster() -> Kind {
    Kind::new("cluster.karmada.io/v1alpha1", "Cluster")
}

/// The Secret, in which a member's credentials are.
pub fn secret() -> Kind {
    Kind::new("v1", "Secret")
}

/// The Lease, which a leader or an agent holds.
pub fn lease() -> Kind {
    Kind::new("coordination.k8s.io/v1", "Lease")
}
