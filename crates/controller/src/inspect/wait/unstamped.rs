//! Whether a copy is the current one, where no generation says so: Karmada v1.10 stamps none on its copies, and a
//! kind such as `ConfigMap` has none. The contents are compared instead.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Map, Value};
use vitals_core::{Binding, Name, Work, json::same};

use crate::{
    client::{Error, Resource, Scope},
    inspect::{Assessed, Evidence, Session, assess::Case, verdicts::generation},
};

const OVERRIDES: [&str; 2] = ["policy.karmada.io/applied-overrides", "policy.karmada.io/applied-cluster-overrides"];
const UNTOLD: &str = "the binding does not say which generation its statuses are about, so this cannot pass; a \
                      StatusPolicy for the kind has the controller store that";

/// By cluster, the name of each Work that has no stamp, and its member object if that was read.
pub(super) struct Copies(Vec<(Arc<str>, Name, Option<Arc<Value>>)>);

impl Copies {
    pub(super) fn of(case: &Case<'_>) -> Self {
        let (template, mut copies) = (&case.binding.template, Vec::new());
        if let Some(forecast) = case.forecast {
            for work in forecast.group.works.iter().filter(|work| work.rendered().is_none()) {
                let member =
                    forecast.members.find(&work.cluster, template).and_then(|it| it.ok()?.0?.parse(&template.kind));
                copies.push((work.cluster.clone(), work.name.clone(), member.map(|member| member.value)));
            }
        }
        Self(copies)
    }

    /// Marks each verdict that has no stamp, and that cannot be shown to be about the current copy.
    pub(super) async fn check<T>(
        &self,
        session: &Session<'_>,
        (binding, stored): (&Binding, &Value),
        template: &Value,
        assessed: &mut Assessed<T>,
    ) -> Result<(), Error> {
        if generation(template) == Some(1) || assessed.verdicts.iter().all(|copy| copy.stamped || !copy.current) {
            return Ok(());
        }
        let noted = has_noted(session, (binding, stored), template).await?;
        let mut untold = false;
        for copy in assessed.verdicts.iter_mut().filter(|copy| copy.current && !copy.stamped) {
            let current = match self.0.iter().find(|(cluster, ..)| **cluster == *copy.cluster) {
                Some((_, work, member)) => {
                    let work = session.client.find::<Value>(&Resource::known(Work::kind()).object(work)).await?;
                    is_current(template, noted, &work.unwrap_or_default(), member.as_deref())
                }
                None if copy.evidence == Evidence::Binding && generation(template).is_some() => {
                    untold = true;
                    false
                }
                None => noted,
            };
            if !current {
                copy.outdate();
            }
        }
        assessed.notes.extend(untold.then(|| UNTOLD.into()));
        Ok(())
    }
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
    let path = resource.query(&scope, &[("resourceVersion", noted), ("resourceVersionMatch", "Exact")]);
    match session.client.find::<Value>(&path).await {
        Ok(then) => Ok(then.is_some_and(|then| same(&content(&then["items"][0]), &content(template)))),
        Err(error) if error.is_passing() => Err(error),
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

/// Whether the Work was made from the template as it is, and the member has what the Work says. Karmada divides
/// replicas, drops fields and overrides others, so such a difference is believed once it has `noted` the template.
fn is_current(template: &Value, noted: bool, work: &Value, member: Option<&Value>) -> bool {
    let (wanted, mut manifest) = (content(template), content(&work["spec"]["workload"]["manifests"][0]));
    let applied = member.is_none_or(|member| has_applied(member, &manifest));
    let exact = same(&wanted, &manifest);
    if let Some(spec) = manifest.get_mut("spec").and_then(Value::as_object_mut) {
        spec.remove("replicas");
    }
    let adapted = wanted.get("spec").is_some() && contains(&wanted, &manifest);
    let overridden = OVERRIDES.iter().any(|key| work["metadata"]["annotations"].get(key).is_some());
    applied && (exact || (noted && (adapted || overridden)))
}

/// What an object asks for.
fn content(object: &Value) -> Value {
    let fields = object.as_object().into_iter().flatten();
    let asked = fields.filter(|(key, _)| !matches!(key.as_str(), "apiVersion" | "kind" | "metadata" | "status"));
    asked.map(|(key, value)| (key.clone(), value.clone())).collect::<Map<_, _>>().into()
}

/// A member may add defaults to a spec, but no key to plain data: that one is left from the last copy.
fn has_applied(member: &Value, manifest: &Value) -> bool {
    let mut maps = manifest.as_object().into_iter().flatten().filter(|(_, field)| field.is_object());
    contains(member, manifest) && (manifest.get("spec").is_some() || maps.all(|(key, map)| same(&member[key], map)))
}

/// Whether `whole` has everything that `part` has, and no list of another length.
fn contains(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Null => true,
        Value::Object(fields) => fields.iter().all(|(key, field)| contains(&whole[key], field)),
        Value::Array(items) => {
            whole.as_array().map_or(0, Vec::len) == items.len()
                && items.iter().enumerate().all(|(index, item)| contains(&whole[index], item))
        }
        scalar => same(whole, scalar),
    }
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

    #[test]
    fn a_copy_is_current_once_its_work_and_its_member_have_the_templates_content() {
        let app = |image: &str, replicas: u8| json!({"spec": {"image": image, "replicas": replicas}});
        let work = |manifest: &Value| json!({"spec": {"workload": {"manifests": [manifest]}}});
        let (old, new, share) = (app("v1", 4), app("v2", 4), app("v2", 2));
        assert!(is_current(&new, false, &work(&new), Some(&new)));
        assert!(!is_current(&new, true, &work(&old), Some(&old)), "the Work is yet to be rendered");
        assert!(!is_current(&new, true, &work(&new), Some(&old)), "the Work is yet to be applied");
        assert!(is_current(&new, true, &work(&share), Some(&share)));
        assert!(!is_current(&new, false, &work(&share), Some(&share)), "the replicas may be the change");

        let mut overridden = work(&old);
        overridden["metadata"] = json!({"annotations": {OVERRIDES[0]: "[]"}});
        assert_eq!([false, true].map(|noted| is_current(&new, noted, &overridden, None)), [false, true]);

        let (fewer, more) = (json!({"data": {"a": "1"}}), json!({"data": {"a": "1", "b": "2"}}));
        assert!(!is_current(&more, true, &work(&fewer), None) && !is_current(&fewer, true, &work(&more), None));
    }

    #[test]
    fn a_copy_that_lacks_a_new_item_or_keeps_a_removed_one_is_not_current() {
        let work = |manifest: &Value| json!({"spec": {"workload": {"manifests": [manifest]}}});
        for (fewer, more) in [
            (json!({"spec": {"args": ["a"]}}), json!({"spec": {"args": ["a", "b"]}})),
            (json!({"rules": [{"verbs": ["get"]}]}), json!({"rules": [{"verbs": ["get", "list"]}]})),
            (json!({"data": {"a": "1"}}), json!({"data": {"a": "1", "b": "2"}})),
        ] {
            assert!(!is_current(&more, true, &work(&fewer), Some(&fewer)), "{more} is yet to be rendered");
            assert!(!is_current(&fewer, true, &work(&fewer), Some(&more)), "{fewer} is yet to be applied");
            assert!(is_current(&fewer, true, &work(&fewer), Some(&fewer)));
        }
        let (app, defaulted) = (json!({"spec": {"args": []}}), json!({"spec": {"paused": false}}));
        assert!(is_current(&app, true, &work(&app), Some(&defaulted)));
    }
}
