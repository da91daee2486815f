//! Whether a template's copies have its last edit, for someone who may not read the Works, and so can tell that only
//! from the binding.

use serde_json::{Map, Value};
use vitals_client::{self as client, Client, Scope};
use vitals_core::{
    Name, generation,
    json::same,
    managed_fields::{last_time, writes},
};

use super::gate::GateInput;
use crate::{Assessment, ClusterVerdict, EvidenceKind, assess::RenderedFrom};

const CANNOT_PASS: &str = "the binding does not say which generation its statuses are about, so this cannot pass; a \
                           StatusPolicy for the kind has the controller store that";
const UNCHECKED: &str = "its copies have no generation, and without the Works it cannot be checked that they have the \
                         last edit";

/// A verdict that names no generation of the template is marked as outdated, unless Karmada has taken the last edit up.
pub(super) async fn check(
    control_plane: &Client,
    input: GateInput<'_>,
    assessment: &mut Assessment,
) -> Result<(), client::Error> {
    let is_in_doubt = |copy: &ClusterVerdict| copy.current && copy.rendered_from == RenderedFrom::Unknown;
    let generation = generation::of(input.template);
    let was_never_edited = generation == Some(1);
    if was_never_edited || !assessment.verdicts.iter().any(is_in_doubt) {
        return Ok(());
    }

    let rests_on_items = assessment.verdicts.iter().any(|copy| copy.evidence == EvidenceKind::Binding);
    if generation.is_some() && rests_on_items {
        assessment.notes.push(CANNOT_PASS.into());
    } else {
        assessment.notes.push(UNCHECKED.into());
        if is_taken_up(control_plane, input).await? {
            return Ok(());
        }
    }
    for copy in assessment.verdicts.iter_mut().filter(|copy| is_in_doubt(copy)) {
        copy.mark_outdated();
    }
    Ok(())
}

/// Whether the binding refers to the template as it is now.
async fn is_taken_up(control_plane: &Client, input: GateInput<'_>) -> Result<bool, client::Error> {
    let GateInput { template, binding, latest_binding, .. } = input;
    let Some(version) = latest_binding["spec"]["resource"]["resourceVersion"].as_str() else { return Ok(false) };
    if template["metadata"]["resourceVersion"] == version {
        return Ok(true);
    }

    // A write of its status gives the template another version too, so it is compared with itself at the binding's.
    let Name { namespace, name } = &binding.template.name;
    let scope = Scope { namespace: namespace.to_string(), name: name.to_string(), ..Scope::default() };
    let resource = control_plane.discover(&binding.template.kind).await?;
    let path = resource.list_path(&scope, &[("resourceVersion", version), ("resourceVersionMatch", "Exact")]);
    match control_plane.find::<Value>(&path).await {
        Ok(Some(list)) => Ok(same(&desired_state(&list["items"][0]), &desired_state(template))),
        Ok(None) => Ok(false),
        Err(error) if error.is_transient() => Err(error),
        // That version has been compacted.
        Err(_) => Ok(is_written_since_edit(latest_binding, template)),
    }
}

/// Whether the binding's reference was written after the last edit of the template, by the API server's clock.
fn is_written_since_edit(binding: &Value, template: &Value) -> bool {
    let sets_reference = |write: &&Value| write["fieldsV1"]["f:spec"].get("f:resource").is_some();
    let taken_up = last_time(writes(binding).filter(sets_reference));
    let edited = last_time(writes(template));
    match (taken_up, edited) {
        (Some(taken_up), Some(edited)) => taken_up >= edited,
        _ => false,
    }
}

/// What an object asks for, which is not always under `spec`.
fn desired_state(object: &Value) -> Value {
    let mut fields: Map<String, Value> = object.as_object().cloned().unwrap_or_default();
    fields.retain(|key, _| !matches!(key.as_str(), "apiVersion" | "kind" | "metadata" | "status"));
    Value::Object(fields)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_old_template_stays_taken_up_through_status_writes_but_not_through_an_edit() {
        let written = |writes: &[(&str, u8)]| {
            let write = |(subresource, day): &(&str, u8)| {
                let time = format!("2026-01-0{day}T00:00:00Z");
                json!({"subresource": subresource, "time": time, "fieldsV1": {"f:spec": {"f:resource": {}}}})
            };
            json!({"metadata": {"managedFields": writes.iter().map(write).collect::<Value>()}})
        };
        let binding = written(&[("", 2)]);
        assert!(is_written_since_edit(&binding, &written(&[("", 1), ("status", 3)])));
        assert!(!is_written_since_edit(&binding, &written(&[("", 1), ("", 3)])));
    }
}
