//! What Karmada makes of a template for a member to have.

use serde_json::{Value, json};

use crate::document::{entries, without_nulls};

/// The annotation that says which generation of its template a manifest was rendered from.
const TEMPLATE_GENERATION: &str = "resourcetemplate.karmada.io/generation";

/// The template as `cluster` is to have it, with the replicas that the binding gives to that cluster, if it gives any.
pub(crate) fn render(template: &Value, binding: &Value, cluster: &str) -> Value {
    let mut manifest = template.clone();
    manifest["status"] = Value::Null;
    manifest["metadata"] = render_metadata(&template["metadata"]);
    drop_what_the_server_assigned(&mut manifest);
    let scheduled = entries(&binding["spec"]["clusters"]).iter().find(|scheduled| scheduled["name"] == cluster);
    if let Some(share) = scheduled.and_then(|scheduled| scheduled.get("replicas")) {
        manifest["spec"]["replicas"] = share.clone();
    }
    without_nulls(manifest)
}

/// Whether `object` was rendered from the generation that `template` has now.
pub(crate) fn is_current(object: &Value, template: &Value) -> bool {
    object["metadata"]["annotations"][TEMPLATE_GENERATION] == generation_as_text(&template["metadata"])
}

/// Gives an object the spec and the template generation of a newly rendered manifest.
pub(crate) fn refresh(object: &mut Value, manifest: &Value) {
    let generation = &manifest["metadata"]["annotations"][TEMPLATE_GENERATION];
    object["metadata"]["annotations"][TEMPLATE_GENERATION] = generation.clone();
    object["spec"] = manifest["spec"].clone();
}

fn render_metadata(of_template: &Value) -> Value {
    let kept = ["name", "namespace", "labels", "annotations"];
    let mut metadata: Value = kept.into_iter().map(|key| (key, of_template[key].clone())).collect();
    metadata["annotations"]["resourcetemplate.karmada.io/uid"] = of_template["uid"].clone();
    metadata["annotations"][TEMPLATE_GENERATION] = generation_as_text(of_template);
    metadata
}

/// `Null` for a kind that has no generation.
fn generation_as_text(metadata: &Value) -> Value {
    json!(metadata["generation"].as_i64().map(|number| number.to_string()))
}

/// The control plane's API server filled these fields in, and the member's will choose its own values.
fn drop_what_the_server_assigned(manifest: &mut Value) {
    if manifest["kind"] == "Job" && manifest["spec"]["manualSelector"] != true {
        manifest["spec"]["selector"] = Value::Null;
        manifest["spec"]["template"]["metadata"]["labels"] = Value::Null;
    }
    if manifest["kind"] == "Service" && manifest["spec"]["clusterIP"] != "None" {
        manifest["spec"]["clusterIP"] = Value::Null;
        manifest["spec"]["clusterIPs"] = Value::Null;
    }
}
