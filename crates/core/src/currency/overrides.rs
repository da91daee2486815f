//! The overrides that a Work says Karmada has applied to it.

use serde::Deserialize;
use serde_json::Value;

use crate::annotations::APPLIED_OVERRIDES;

#[derive(Deserialize)]
struct Applied {
    overriders: Overriders,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Overriders {
    plaintext: Vec<Overrider>,
    image_overrider: Vec<Overrider>,
    command_overrider: Vec<Overrider>,
    args_overrider: Vec<Overrider>,
    labels_overrider: Vec<Overrider>,
    annotations_overrider: Vec<Overrider>,
    field_overrider: Vec<Overrider>,
}

/// Any of them. Each sort has some of these fields.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Overrider {
    #[serde(alias = "fieldPath")]
    path: String,
    operator: String,
    value: Value,
    /// Of an image: `Registry`, `Repository` or `Tag`.
    component: String,
    /// Of an image: if it has a `path`, the one image that it is for.
    predicate: Value,
}

pub(super) struct Overrides(Vec<Overriders>);

impl Overrides {
    pub(super) fn of(work: &Value) -> Self {
        Self::parse(APPLIED_OVERRIDES.map(|key| work["metadata"]["annotations"][key].as_str()))
    }

    /// From the values of the two annotations.
    pub(super) fn parse(annotations: [Option<&str>; 2]) -> Self {
        let texts = annotations.into_iter().flatten();
        let applied = texts.flat_map(|text| serde_json::from_str::<Vec<Applied>>(text).unwrap_or_default());
        Self(applied.map(|applied| applied.overriders).collect())
    }

    fn all(&self, sort: fn(&Overriders) -> &Vec<Overrider>) -> impl Iterator<Item = &Overrider> {
        self.0.iter().flat_map(sort)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The paths that they name. For one that ends in an item, that of the list, in which the other items move.
    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        let named = self.all(|each| &each.plaintext).chain(self.all(|each| &each.field_overrider));
        named.map(|overrider| match overrider.path.rsplit_once('/') {
            Some((list, item)) if item == "-" || item.parse::<usize>().is_ok() => list,
            _ => &overrider.path,
        })
    }

    /// Whether one edits inside a field's text, which [`Self::erase`] can only erase whole.
    pub(super) fn edits_text(&self) -> bool {
        self.all(|each| &each.field_overrider).next().is_some()
    }

    /// Whether there are several policies. The annotations list those by name, which need not be the order that they
    /// were applied in, and one annotation may be left over.
    pub(super) fn are_several(&self) -> bool {
        self.0.len() > 1
    }

    /// Applies the plain patches to a template. One that does not fit is passed over.
    pub(super) fn patch(&self, template: &mut Value) {
        for Overrider { path, operator, value, .. } in self.all(|each| &each.plaintext) {
            let patch = serde_json::json!([{"op": operator, "path": path, "value": value}]);
            if let Ok(patch) = json_patch::Patch::deserialize(patch) {
                _ = json_patch::patch(template, &patch);
            }
        }
    }

    /// Takes what the others decide out of a template or a manifest, so that what is left of the two can be compared.
    pub(super) fn erase(&self, object: &mut Value) {
        for overrider in self.all(|each| &each.field_overrider) {
            object.pointer_mut(&overrider.path).map(Value::take);
        }
        let labels = self.all(|each| &each.labels_overrider).map(|overrider| ("labels", overrider));
        let annotations = self.all(|each| &each.annotations_overrider).map(|overrider| ("annotations", overrider));
        for (map, overrider) in labels.chain(annotations) {
            if let Some(Value::Object(entries)) = object.pointer_mut(&format!("/metadata/{map}")) {
                entries.retain(|key, _| overrider.value.get(key).is_none());
            }
        }
        self.erase_in_containers(object, "");
    }

    fn erase_in_containers(&self, value: &mut Value, path: &str) {
        let lists =
            |overrider: &Overrider, word: &Value| overrider.value.as_array().is_some_and(|all| all.contains(word));
        for (index, item) in value.as_array_mut().into_iter().flatten().enumerate() {
            self.erase_in_containers(item, &format!("{path}/{index}"));
        }
        for (key, field) in value.as_object_mut().into_iter().flatten() {
            let path = format!("{path}/{key}");
            match (key.as_str(), &mut *field) {
                ("image", Value::String(image)) => *image = self.rest_of_image(image, &path),
                ("command" | "args", Value::Array(words)) => {
                    let sort: fn(&Overriders) -> &Vec<Overrider> =
                        if key == "args" { |each| &each.args_overrider } else { |each| &each.command_overrider };
                    words.retain(|word| !self.all(sort).any(|overrider| lists(overrider, word)));
                    if words.is_empty() {
                        field.take();
                    }
                }
                (_, field) => self.erase_in_containers(field, &path),
            }
        }
    }

    /// The components of an image that no override decides.
    fn rest_of_image(&self, image: &str, path: &str) -> String {
        let is_host = |first: &str| first.contains(['.', ':']) || first == "localhost";
        let (registry, rest) = image.split_once('/').filter(|(first, _)| is_host(first)).unwrap_or(("", image));
        let (repository, tag) = rest.split_once([':', '@']).unwrap_or((rest, ""));
        let components = [("Registry", registry), ("Repository", repository), ("Tag", tag)];
        let applies = |overrider: &&Overrider| overrider.predicate["path"].as_str().is_none_or(|only| only == path);
        let is_decided =
            |name: &str| self.all(|each| &each.image_overrider).filter(applies).any(|it| it.component == name);
        components.map(|(name, text)| if is_decided(name) { "" } else { text }).join(" ")
    }
}
