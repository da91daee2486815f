//! How a write of a template's status comes back from its members, for a kind with no status subresource.
//!
//! Such a write raises the template's generation. Karmada then applies the template to each member again, and the
//! status that is reflected from there may repeat the new generation. That echo is no real change.

use serde_json::Value;

use super::future::set_counter;
use crate::{StatusItem, generation::RENDERED_FROM, json::Path};

/// The places in a reflected status through which a template's generation comes back from the members.
#[derive(Clone, Debug)]
pub(crate) struct Echo(Vec<Path>);

impl Echo {
    /// The conventional field, and those that were `learnt` by reflecting a member object before and
    /// [`after_reapply`](super::after_reapply).
    pub(crate) fn new(mut learnt: Vec<Path>) -> Self {
        learnt.push(Path::default().under_key(RENDERED_FROM));
        Self(learnt)
    }

    /// The items once every member has been given `generation`.
    pub(crate) fn caught_up(&self, items: &[StatusItem], generation: i64) -> Vec<StatusItem> {
        self.rewrite(items, |_, _, value| set_counter(value, generation))
    }

    /// The items with their echo put back to what it was in `earlier`.
    pub(crate) fn undone(&self, items: &[StatusItem], earlier: &[StatusItem]) -> Vec<StatusItem> {
        self.rewrite(items, |cluster, path, value| {
            let item = earlier.iter().find(|item| item.cluster_name == cluster);
            if let Some(before) = item.and_then(|item| path.get(item.status.as_ref()?)) {
                *value = before.clone();
            }
        })
    }

    /// The items after `change` has been called with the cluster, the place and the value of each echo.
    fn rewrite(&self, items: &[StatusItem], change: impl Fn(&str, &Path, &mut Value)) -> Vec<StatusItem> {
        let mut items = items.to_vec();
        for item in &mut items {
            for path in &self.0 {
                if let Some(value) = item.status.as_mut().and_then(|status| path.get_mut(status)) {
                    change(&item.cluster_name, path, value);
                }
            }
        }
        items
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::json::differences;

    #[test]
    fn an_echo_is_advanced_and_undone_without_touching_other_fields() {
        let items = |generation: i64, ready: i64| {
            let status =
                json!({"resourceTemplateGeneration": generation, "seen": generation.to_string(), "ready": ready});
            vec![StatusItem { status: Some(status), ..StatusItem::default() }]
        };
        let echo = Echo::new(differences(&json!({"seen": "1"}), &json!({"seen": "2"})));
        assert_eq!(echo.caught_up(&items(2, 2), 3), items(3, 2));
        assert_eq!(echo.undone(&items(3, 3), &items(2, 2)), items(2, 3));
    }
}
