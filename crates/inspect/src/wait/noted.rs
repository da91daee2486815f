//! Whether a binding has taken up the last edit of a template that has no generation, for someone who may not read Works.

use jiff::Timestamp;
use serde_json::{Map, Value};
use vitals_core::{Binding, Name, json::same};

use crate::{Assessed, Evidence, Session, verdicts::generation};
use vitals_client::{Error, Scope};

const UNTOLD: &str = "the binding does not say which generation its statuses are about, so this cannot pass; a \
                      StatusPolicy for the kind has the controller store that";
const UNCHECKED: &str = "its copies have no generation, and without the Works it cannot be checked that they have the \
                         last edit";

/// Marks each verdict from a binding that names no generation, unless the binding has taken the template up.
pub(super) async fn check<T>(
    session: &Session<'_>,
    (binding, stored): (&Binding, &Value),
    template: &Value,
    assessed: &mut Assessed<T>,
) -> Result<(), Error> {
    if generation(template) == Some(1) || assessed.verdicts.iter().all(|copy| copy.stamped || !copy.current) {
        return Ok(());
    }
    let is_untold =
        generation(template).is_some() && assessed.verdicts.iter().any(|it| it.evidence == Evidence::Binding);
    assessed.notes.push(if is_untold { UNTOLD } else { UNCHECKED }.into());
    if is_untold || !has_noted(session, (binding, stored), template).await? {
        for copy in assessed.verdicts.iter_mut().filter(|copy| copy.current && !copy.stamped) {
            copy.outdate();
        }
    }
    Ok(())
}

/// Whether Karmada has taken the template up as it is now. A status write since then gives it another version, so
/// it is read as it was at the version on the binding.
async fn has_noted(
    session: &Session<'_>,
    (binding, stored): (&Binding, &Value),
    template: &Value,
) -> Result<bool, Error> {
    let Some(noted) = stored["spec"]["resource"]["resourceVersion"].as_str() else { return Ok(false) };
    if template["metadata"]["resourceVersion"] == noted {
        return Ok(true);
    }
    let Name { namespace, name } = &binding.template.name;
    let scope = Scope { namespace: namespace.to_string(), name: name.to_string(), ..Scope::default() };
    let resource = session.client.discover(&binding.template.kind).await?;
    let path = resource.list_path(&scope, &[("resourceVersion", noted), ("resourceVersionMatch", "Exact")]);
    match session.client.find::<Value>(&path).await {
        Ok(then) => Ok(then.is_some_and(|then| same(&content(&then["items"][0]), &content(template)))),
        Err(error) if error.is_transient() => Err(error),
        // That version has been compacted.
        Err(_) => Ok(noted_since_edit(stored, template)),
    }
}

/// Whether the binding's reference was written after the last edit of the template, by the API server's clock.
fn noted_since_edit(binding: &Value, template: &Value) -> bool {
    let last = |object: &Value, counts: fn(&&Value) -> bool| {
        let writes = object["metadata"]["managedFields"].as_array()?.iter().filter(counts);
        writes.filter_map(|write| write["time"].as_str()?.parse::<Timestamp>().ok()).max()
    };
    let noted = last(binding, |write| write["fieldsV1"]["f:spec"].get("f:resource").is_some());
    noted.zip(last(template, |write| write["subresource"] != "status")).is_some_and(|(noted, edited)| noted >= edited)
}

/// What an object asks for.
fn content(object: &Value) -> Value {
    let fields = object.as_object().into_iter().flatten();
    let asked = fields.filter(|(key, _)| !matches!(key.as_str(), "apiVersion" | "kind" | "metadata" | "status"));
    asked.map(|(key, value)| (key.clone(), value.clone())).collect::<Map<_, _>>().into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_old_template_stays_noted_through_status_writes_but_not_through_an_edit() {
        let written = |writes: &[(&str, u8)]| {
            let write = |(subresource, day): &(&str, u8)| {
                let time = format!("2026-01-0{day}T00:00:00Z");
                json!({"subresource": subresource, "time": time, "fieldsV1": {"f:spec": {"f:resource": {}}}})
            };
            json!({"metadata": {"managedFields": writes.iter().map(write).collect::<Value>()}})
        };
        let binding = written(&[("", 2)]);
        assert!(noted_since_edit(&binding, &written(&[("", 1), ("status", 3)])));
        assert!(!noted_since_edit(&binding, &written(&[("", 1), ("", 3)])));
    }
}
