//! Citing the Event in which a controller said why it could not write a template's status. Only a write shows all that
//! the API server refuses, and the commands make none.

use serde_json::Value;
use vitals_client::{Client, Resource, Scope};
use vitals_core::{Binding, Kind, notice::Cause};

use crate::{Explanation, Finding, finding::REPLACE_BINDING_STATUS};

/// If the template has such an Event, a finding that cites it takes the place of the schema's `refusal`, or of the
/// advice to wait.
pub(super) async fn cite_last_warning(
    control_plane: &Client,
    binding: &Binding,
    refusal: Option<&Finding>,
    explanation: &mut Explanation,
) {
    let is_replaceable = |finding: &Finding| Some(finding) == refusal || advises_waiting(finding);
    let Some(position) = explanation.findings.iter().position(is_replaceable) else { return };
    let Some(warning) = last_warning(control_plane, binding).await else { return };
    let replaced = explanation.findings.remove(position);
    let mut finding = match refusal {
        Some(refusal) => refusal.clone(),
        None => not_written(&replaced),
    };
    finding.message = format!("{}, and its last warning says: {warning}", finding.message);
    explanation.add(finding);
}

fn advises_waiting(finding: &Finding) -> bool {
    finding.is_about_template() && matches!(finding.cause, Cause::Behind | Cause::SweepPending)
}

fn not_written(replaced: &Finding) -> Finding {
    let cure = if replaced.is_left_to_karmada {
        format!("Vitals leaves that status to Karmada: {REPLACE_BINDING_STATUS}")
    } else {
        "remove that cause; the write is tried again by itself".to_owned()
    };
    Finding::new(Cause::NotWritten, "the template's status is not written", cure)
}

/// The message of the template's last Event about a failed write. Events that cannot be read count as none.
async fn last_warning(control_plane: &Client, binding: &Binding) -> Option<String> {
    let scope = Scope {
        namespace: binding.template.name.namespace.to_string(),
        fields: format!("involvedObject.uid={},type=Warning", binding.template_uid),
        ..Scope::default()
    };
    let path = Resource::known(Kind::new("v1", "Event")).list_path(&scope, &[]);
    let events: Value = control_plane.find(&path).await.ok()??;
    let about_writes = events["items"].as_array()?.iter().filter(|event| is_about_write(event));
    let last = about_writes.max_by_key(|event| event["lastTimestamp"].as_str())?;
    last["message"].as_str().map(str::to_owned)
}

fn is_about_write(event: &Value) -> bool {
    event["reason"] == "AggregateStatusFailed" || event["reason"] == "ResultsDisagree"
}
