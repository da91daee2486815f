//! The conditions that repeat a template's markers on its binding, for those who read only bindings.

use crate::{
    condition::{self, Condition},
    markers::{IGNORE_ANNOTATION, Markers, application_name},
};

const APPLICATION: &str = "vitals.dev/Application";
const IGNORED: &str = "vitals.dev/Ignored";

pub(crate) fn conditions(markers: &Markers) -> Vec<Condition> {
    let mut conditions = Vec::new();
    if let Some(name) = &markers.application {
        conditions.push(Condition::new(APPLICATION, "True", "Named", name, 0));
    }
    if markers.is_ignored {
        let message = format!("the template has the annotation {IGNORE_ANNOTATION}");
        conditions.push(Condition::new(IGNORED, "True", "Annotated", &message, 0));
    }
    conditions
}

pub(crate) fn read(conditions: &[Condition]) -> Markers {
    Markers {
        application: condition::find(conditions, APPLICATION).and_then(|named| application_name(&named.message)),
        is_ignored: condition::find(conditions, IGNORED).is_some_and(Condition::is_true),
    }
}
