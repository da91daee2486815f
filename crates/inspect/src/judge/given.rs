//! An object from a file, as the copy that Karmada would have put in a cluster of its own.

use serde_json::Value;
use vitals_controller::Error;
use vitals_core::{Kind, Name, annotations::TEMPLATE_GENERATION};

pub(super) struct GivenCopy {
    /// Its own namespace and name, which may be missing or the same as another's.
    pub(super) name: Name,
    pub(super) cluster: String,
    pub(super) replicas: i64,
    /// The object, as a member would send it. Text takes far less memory than a parsed object.
    pub(super) json: String,
}

impl GivenCopy {
    /// The copy at `index` among those of a template with this generation.
    pub(super) fn new(index: usize, mut object: Value, template_generation: Option<i64>) -> Self {
        annotate_with_generation(&mut object, template_generation);
        let metadata_text = |key| object["metadata"][key].as_str().unwrap_or_default();
        Self {
            name: Name::new(metadata_text("namespace"), metadata_text("name")),
            cluster: cluster_of_copy(index),
            replicas: replicas(&object),
            json: object.to_string(),
        }
    }
}

/// The cluster that a template's copy is taken to be in, by its position among the verdicts.
pub fn cluster_of_copy(index: usize) -> String {
    format!("member{}", index + 1)
}

pub(super) fn kind_of(object: &Value) -> Result<Kind, Error> {
    Kind::of(object).ok_or_else(|| Error::new("an object needs an apiVersion and a kind"))
}

pub(super) fn replicas(object: &Value) -> i64 {
    object["spec"]["replicas"].as_i64().unwrap_or(0)
}

/// Gives a copy the annotation that says which generation of its template it was made from, unless it has one.
fn annotate_with_generation(copy: &mut Value, template_generation: Option<i64>) {
    let metadata = &copy["metadata"];
    let generation = match (&metadata["annotations"][TEMPLATE_GENERATION], template_generation) {
        (Value::Null, Some(generation)) => generation.to_string(),
        // Someone who writes a copy by hand may leave the quotes out.
        (Value::Number(unquoted), _) => unquoted.to_string(),
        _ => return,
    };
    let can_hold_keys = |value: &Value| value.is_object() || value.is_null();
    if can_hold_keys(metadata) && can_hold_keys(&metadata["annotations"]) {
        copy["metadata"]["annotations"][TEMPLATE_GENERATION] = generation.into();
    }
}
