//! Which revision of a template each cluster is to have, and which it has.
//!
//! Works and bindings store these types as JSON, so fields may be added and never renamed.

use std::{collections::BTreeMap, ops::Not};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{State, annotations, text::one_line};

const MOST_IMAGES: usize = 10;
const LONGEST_IMAGE: usize = 300;

/// What tells one revision of a template from another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Revision {
    /// The template's generation, if its kind has any and Karmada says which.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<i64>,
    /// The container images.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<String>,
}

impl Revision {
    /// `None` if there is nothing to tell a revision by.
    pub(crate) fn new(generation: Option<i64>, images: Vec<String>) -> Option<Self> {
        if generation.is_none() && images.is_empty() { None } else { Some(Self { generation, images }) }
    }

    /// Whether this revision is another than `earlier` in more than scale or settings, as far as can be told. With
    /// images, those decide, so that routine scaling does not hide the last rollout.
    pub(crate) fn replaces(&self, earlier: &Self) -> bool {
        if self.images.is_empty() { self != earlier } else { self.images != earlier.images }
    }

    /// The revision that a member object has. Of a kind with no status only the metadata may have been read, so its
    /// images are always left out.
    pub(crate) fn of_copy(object: &Value, has_status_subresource: bool) -> Option<Self> {
        let has_status = has_status_subresource || object.get("status").is_some();
        let images = if has_status { images_in(&object["spec"]) } else { Vec::new() };
        Self::new(annotations::template_generation(&object["metadata"]), images)
    }
}

/// The first few images in a spec, without repeats. Containers may lie anywhere in a custom resource, so every field
/// named `image` counts.
pub(crate) fn images_in(spec: &Value) -> Vec<String> {
    let mut images = Vec::new();
    add_images(spec, &mut images);
    images
}

fn add_images(value: &Value, images: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            for item in items {
                add_images(item, images);
            }
        }
        Value::Object(fields) => {
            if let Some(image) = value["image"].as_str().and_then(as_image)
                && images.len() < MOST_IMAGES
                && !images.contains(&image)
            {
                images.push(image);
            }
            for field in fields.values() {
                add_images(field, images);
            }
        }
        _ => {}
    }
}

/// A URL is no container's image, and may hold a login.
fn as_image(text: &str) -> Option<String> {
    let image = one_line(text, LONGEST_IMAGE);
    if image.is_empty() || image.contains("://") { None } else { Some(image) }
}

/// By cluster, what is wanted there, what runs there, and what came before.
pub type Revisions = BTreeMap<String, CopyRevisions>;

/// What is wanted in one cluster, what runs there, and what came before.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CopyRevisions {
    /// What the cluster's Work has, with the overrides applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wanted: Option<Revision>,
    /// What the member object had when it was last seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running: Option<Revision>,
    /// What it had before that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<PastRevision>,
    /// The names of the override policies that the Work lists.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overrides: Vec<String>,
    /// Whether dispatching to the cluster is suspended.
    #[serde(skip_serializing_if = "Not::not")]
    pub dispatch_suspended: bool,
    /// The last failure that is over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_failure: Option<PastFailure>,
}

/// A revision that a member object no longer has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PastRevision {
    /// The revision.
    #[serde(flatten)]
    pub revision: Revision,
    /// When it was first seen to be replaced or gone.
    pub until: Timestamp,
}

/// A time in which a copy was Degraded or Missing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PastFailure {
    /// Which of the two it was at the end.
    pub state: State,
    /// The verdict's reason.
    pub reason: String,
    /// The verdict's message.
    pub message: String,
    /// When it began, if that was stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// When it ended.
    pub until: Timestamp,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn images_are_found_at_any_depth_once_each_and_a_url_is_none() {
        let pod =
            json!({"containers": [{"image": "web:2"}, {"image": "proxy:1"}], "initContainers": [{"image": "web:2"}]});
        let spec = json!({"jobTemplate": {"spec": pod}, "disk": {"image": "https://user:secret@example.com/a.img"}});
        assert_eq!(images_in(&spec), ["web:2", "proxy:1"]);
        let many: Value = (0..1000).map(|number| json!({"image": format!("{number}{}", "x".repeat(1000))})).collect();
        assert!(images_in(&many).concat().len() <= MOST_IMAGES * LONGEST_IMAGE);
    }

    #[test]
    fn only_the_spec_is_searched_so_a_secrets_data_never_is() {
        assert_eq!(Revision::of_copy(&json!({"data": {"image": "c2VjcmV0"}}), true), None);
    }
}
