//! The labels and annotations by which a template names its application, or opts out.

use std::{collections::HashSet, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Name,
    text::{LONGEST_NAME, one_line},
};

/// The annotation that takes a template out of roll-ups, alerts, gates and failover by verdict.
pub const IGNORE_ANNOTATION: &str = "vitals/ignore";

/// What a template's metadata says of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Markers {
    /// The application that it names, as one printable line.
    pub application: Option<Arc<str>>,
    /// Whether it has the [`IGNORE_ANNOTATION`].
    pub is_ignored: bool,
}

impl Markers {
    /// The markers in the `metadata` of a template, or of a manifest that was rendered from one.
    pub fn of(metadata: &Value) -> Self {
        let label = |key: &str| metadata["labels"][key].as_str();
        let annotation = |key: &str| metadata["annotations"][key].as_str();
        // Argo CD's tracking id reads `APPLICATION:GROUP/KIND:NAMESPACE/NAME`.
        let by_argo_cd = annotation("argocd.argoproj.io/tracking-id").and_then(|id| id.split(':').next());
        let names = [
            label("app.kubernetes.io/instance"),
            annotation("meta.helm.sh/release-name"),
            by_argo_cd,
            label("helm.toolkit.fluxcd.io/name"),
            label("kustomize.toolkit.fluxcd.io/name"),
        ];
        Self {
            application: names.into_iter().flatten().find_map(application_name),
            is_ignored: annotation(IGNORE_ANNOTATION).is_some_and(|value| value.trim().eq_ignore_ascii_case("true")),
        }
    }
}

/// The applications that a template belongs to: its `own`, and then those of the bindings that it is `required_by`.
/// `named_by` gives the application that such a binding's template names.
pub fn applications(
    own: Option<Arc<str>>,
    required_by: &[Name],
    named_by: impl Fn(&Name) -> Option<Arc<str>>,
) -> impl Iterator<Item = Arc<str>> {
    let mut seen = HashSet::new();
    let all = own.into_iter().chain(required_by.iter().filter_map(named_by));
    all.filter(move |application| seen.insert(application.clone()))
}

/// A user's text as the name of an application. `None` if it is blank.
pub fn application_name(text: &str) -> Option<Arc<str>> {
    let name = one_line(text, LONGEST_NAME);
    if name.is_empty() { None } else { Some(name.into()) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_usual_marker_names_the_application_and_the_earlier_one_wins() {
        let markers = [
            ("labels", "kustomize.toolkit.fluxcd.io/name", "apps", "apps"),
            ("labels", "helm.toolkit.fluxcd.io/name", "by-flux", "by-flux"),
            ("annotations", "argocd.argoproj.io/tracking-id", "by-argo:apps/Deployment:shop/web", "by-argo"),
            ("annotations", "meta.helm.sh/release-name", "by-helm", "by-helm"),
            ("labels", "app.kubernetes.io/instance", "", "by-helm"),
            ("labels", "app.kubernetes.io/instance", "shop", "shop"),
        ];
        let mut metadata = json!({"labels": {"app": "web"}});
        assert_eq!(Markers::of(&metadata), Markers::default());
        for (map, key, value, expected) in markers {
            metadata[map][key] = json!(value);
            assert_eq!(Markers::of(&metadata).application.as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_name_is_one_bounded_line_and_reads_back_the_same() {
        let name = application_name(&format!(" a\n\u{1b}[2J{}", "世".repeat(100_000))).unwrap();
        assert!(name.starts_with("a \\u{1b}[2J") && name.len() <= LONGEST_NAME, "{name}");
        assert_eq!(application_name(&name), Some(name));
    }

    #[test]
    fn only_true_opts_out() {
        let is_ignored = |value| Markers::of(&json!({"annotations": {IGNORE_ANNOTATION: value}})).is_ignored;
        assert_eq!(["true", "True", "false", ""].map(is_ignored), [true, true, false, false]);
    }

    #[test]
    fn a_dependency_goes_with_all_that_requires_it_after_its_own_application() {
        let required_by = ["shop", "unmarked", "blog", "shop"].map(|name| Name::new("default", name));
        let named_by = |binding: &Name| (&*binding.name != "unmarked").then(|| binding.name.clone());
        let with_own = |own| applications(own, &required_by, named_by).collect::<Vec<_>>().join(" ");
        assert_eq!([with_own(None), with_own(Some("blog".into()))], ["shop blog", "blog shop"]);
    }
}
