//! The overrides that a Work says Karmada has applied to it.
//!
//! A plaintext override is a JSON patch, and can be applied to the template again. The other sorts are not replayed:
//! what they decide is erased from both the template and the manifest, and the rest is compared.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    annotations::APPLIED_OVERRIDES,
    json::erase_at,
    text::{LONGEST_NAME, one_line},
};

/// An entry of one of the Work's annotations.
#[derive(Deserialize)]
struct AppliedPolicy {
    #[serde(default, rename = "policyName")]
    name: String,
    overriders: Overriders,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Overriders {
    plaintext: Vec<Overrider>,
    #[serde(rename = "imageOverrider")]
    image: Vec<Overrider>,
    #[serde(rename = "commandOverrider")]
    command: Vec<Overrider>,
    #[serde(rename = "argsOverrider")]
    args: Vec<Overrider>,
    #[serde(rename = "labelsOverrider")]
    labels: Vec<Overrider>,
    #[serde(rename = "annotationsOverrider")]
    annotations: Vec<Overrider>,
    /// These edit JSON or YAML inside the text of a field.
    #[serde(rename = "fieldOverrider")]
    field: Vec<Overrider>,
}

impl Overriders {
    fn append(&mut self, later: Self) {
        self.plaintext.extend(later.plaintext);
        self.image.extend(later.image);
        self.command.extend(later.command);
        self.args.extend(later.args);
        self.labels.extend(later.labels);
        self.annotations.extend(later.annotations);
        self.field.extend(later.field);
    }
}

/// An overrider of any sort. Each sort has some of these fields.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Overrider {
    #[serde(alias = "fieldPath")]
    path: String,
    operator: String,
    value: Value,
    /// Which part of an image is set: `Registry`, `Repository` or `Tag`.
    component: String,
    /// If this has a `path`, only the image there is set.
    predicate: Value,
}

/// The overriders of all the policies that a Work lists.
#[derive(Default)]
pub(crate) struct Overrides {
    /// The names of the policies.
    pub(super) policies: Vec<String>,
    overriders: Overriders,
}

impl Overrides {
    /// Those of a whole Work.
    pub(super) fn of(work: &Value) -> Self {
        Self::from_annotations(|key| work["metadata"]["annotations"][key].as_str())
    }

    /// Those of a Work whose annotations can be looked up with `annotation`. One that does not parse lists none.
    pub(crate) fn from_annotations<'a>(annotation: impl Fn(&str) -> Option<&'a str>) -> Self {
        let mut overrides = Self::default();
        for text in APPLIED_OVERRIDES.into_iter().filter_map(annotation) {
            let policies: Vec<AppliedPolicy> = serde_json::from_str(text).unwrap_or_default();
            for policy in policies {
                overrides.policies.push(one_line(&policy.name, LONGEST_NAME));
                overrides.overriders.append(policy.overriders);
            }
        }
        overrides
    }

    /// Whether there are several policies. The annotations list them by name, which need not be the order that they
    /// were applied in, and one annotation may be left over.
    pub(super) fn are_several(&self) -> bool {
        self.policies.len() > 1
    }

    /// Whether an overrider edits inside a field's text, which [`Self::erase_decided`] can only erase whole.
    pub(super) fn edits_text(&self) -> bool {
        !self.overriders.field.is_empty()
    }

    /// The JSON Pointers that the overriders name. For an item of a list this gives the list, since its other items
    /// move.
    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        let with_paths = self.overriders.plaintext.iter().chain(&self.overriders.field);
        with_paths.map(|overrider| match overrider.path.rsplit_once('/') {
            Some((list, item)) if item == "-" || item.parse::<usize>().is_ok() => list,
            _ => &overrider.path,
        })
    }

    /// Applies the plaintext overriders to a template.
    pub(super) fn apply_plaintext(&self, template: &mut Value) {
        for overrider in &self.overriders.plaintext {
            let patch = json!([{"op": overrider.operator, "path": overrider.path, "value": overrider.value}]);
            if let Ok(patch) = json_patch::Patch::deserialize(patch) {
                // A patch that does not fit leaves the template as it is. The override may be gone by now.
                json_patch::patch(template, &patch).ok();
            }
        }
    }

    /// Takes what the other sorts of overrider decide out of a template or a manifest.
    pub(super) fn erase_decided(&self, object: &mut Value) {
        for overrider in &self.overriders.field {
            erase_at(object, &overrider.path);
        }
        erase_keys(object, "/metadata/labels", &self.overriders.labels);
        erase_keys(object, "/metadata/annotations", &self.overriders.annotations);
        self.erase_in_containers(object, "");
    }

    /// Containers may lie anywhere in a custom resource, so every `image`, `command` and `args` is taken for one's.
    fn erase_in_containers(&self, value: &mut Value, path: &str) {
        match value {
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.erase_in_containers(item, &format!("{path}/{index}"));
                }
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    let path = format!("{path}/{key}");
                    match (key.as_str(), &mut *field) {
                        ("image", Value::String(image)) => *image = self.undecided_part_of_image(image, &path),
                        ("command", Value::Array(_)) => erase_words(field, &self.overriders.command),
                        ("args", Value::Array(_)) => erase_words(field, &self.overriders.args),
                        _ => self.erase_in_containers(field, &path),
                    }
                }
            }
            _ => {}
        }
    }

    /// The components of the image at `path` that no overrider sets, as a text that is only fit for comparing.
    fn undecided_part_of_image(&self, image: &str, path: &str) -> String {
        let is_host = |first: &str| first.contains(['.', ':']) || first == "localhost";
        let (registry, rest) = image.split_once('/').filter(|(first, _)| is_host(first)).unwrap_or(("", image));
        let (repository, tag) = rest.split_once([':', '@']).unwrap_or((rest, ""));

        let applies = |overrider: &Overrider| overrider.predicate["path"].as_str().is_none_or(|only| only == path);
        let unless_set = |component: &str, text| {
            let mut overriders = self.overriders.image.iter();
            if overriders.any(|overrider| overrider.component == component && applies(overrider)) { "" } else { text }
        };
        [unless_set("Registry", registry), unless_set("Repository", repository), unless_set("Tag", tag)].join(" ")
    }
}

/// Removes the keys that these `overriders` name from the map at `pointer`.
fn erase_keys(object: &mut Value, pointer: &str, overriders: &[Overrider]) {
    if let Some(Value::Object(entries)) = object.pointer_mut(pointer) {
        entries.retain(|key, _| overriders.iter().all(|overrider| overrider.value.get(key).is_none()));
    }
}

/// Removes the words that these `overriders` name from a `list`. With none left, it counts as absent.
fn erase_words(list: &mut Value, overriders: &[Overrider]) {
    let Value::Array(words) = list else { return };
    let named: Vec<&Value> = overriders.iter().filter_map(|overrider| overrider.value.as_array()).flatten().collect();
    words.retain(|word| !named.contains(&word));
    if words.is_empty() {
        *list = Value::Null;
    }
}
