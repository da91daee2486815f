//! Finding the fields of a status that move by themselves.
//!
//! A rule is run again in the world that writing its result would bring about. Whatever differs then would differ
//! after every write, so it must never be the reason for one.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{
    StatusItem,
    json::{self, Path},
};

/// A time at which every field of the clock, from seconds to years, differs from `now`.
pub fn later(now: Timestamp) -> Timestamp {
    now.checked_add(SignedDuration::from_secs(400 * 86_400 + 3_661)).unwrap_or(now)
}

/// The times at which to run a rule that has read the clock, for [`Moving::add_clock_fields`]: twice in the next minutes,
/// and twice when every deadline is long past.
pub fn later_times(now: Timestamp) -> [Timestamp; 4] {
    let after = |seconds| now.checked_add(SignedDuration::from_secs(seconds)).unwrap_or(now);
    let in_a_century = after(100 * 365 * 86_400);
    [after(61), after(122), in_a_century, later(in_a_century)]
}

/// The template as it would be after `status` is written through its status subresource.
pub fn after_status_write(template: &Value, status: &Value) -> Value {
    let mut after = template.clone();
    if let Some(fields) = after.as_object_mut() {
        fields.insert("status".into(), status.clone());
    }
    advance(&mut after, "/metadata/resourceVersion");
    after
}

/// The template as it would be after `status` is written through its main resource, which raises its generation.
pub fn after_main_resource_write(template: &Value, status: &Value) -> Value {
    let mut after = after_status_write(template, status);
    advance(&mut after, "/metadata/generation");
    after
}

/// The member object as it would be after Karmada applies the template's next generation with an unchanged spec.
pub fn after_reapply(member: &Value) -> Value {
    let mut after = member.clone();
    advance(&mut after, "/metadata/resourceVersion");
    advance(&mut after, "/metadata/annotations/resourcetemplate.karmada.io~1generation");
    after
}

fn advance(object: &mut Value, pointer: &str) {
    if let Some(counter) = object.pointer_mut(pointer) {
        let now = counter.as_i64().or_else(|| counter.as_str()?.parse().ok()).unwrap_or(0);
        set(counter, now.saturating_add(1));
    }
}

fn set(counter: &mut Value, to: i64) {
    *counter = if counter.is_string() { to.to_string().into() } else { to.into() };
}

/// The places in a reflected status through which a template's generation comes back from the members.
#[derive(Clone, Debug)]
pub struct Echo(Vec<Path>);

impl Echo {
    /// The conventional field, and `learnt`: what differs between reflecting a member before and [`after_reapply`].
    pub fn new(mut learnt: Vec<Path>) -> Self {
        learnt.extend(json::differences(&json!({"resourceTemplateGeneration": 0}), &json!({})));
        Self(learnt)
    }

    /// The items once every member has been given `generation`.
    pub fn caught_up(&self, items: &[StatusItem], generation: i64) -> Vec<StatusItem> {
        self.rewrite(items, |_, _, value| set(value, generation))
    }

    /// The items with their echo put back to what it was in `earlier`.
    pub fn undone(&self, items: &[StatusItem], earlier: &[StatusItem]) -> Vec<StatusItem> {
        self.rewrite(items, |cluster, path, value| {
            let item = earlier.iter().find(|item| item.cluster_name == cluster);
            if let Some(before) = item.and_then(|item| path.get(item.status.as_ref()?)) {
                *value = before.clone();
            }
        })
    }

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

/// The fields in which a result differs from the results of running its rule again.
#[derive(Clone, Debug, Default)]
pub struct Moving {
    paths: Vec<Path>,
    reruns: Vec<Value>,
}

impl Moving {
    /// Compares `result` with `reruns`.
    pub fn between(result: &Value, reruns: Vec<Value>) -> Self {
        let mut paths: Vec<_> = reruns.iter().flat_map(|rerun| json::differences(result, rerun)).collect();
        paths.sort();
        paths.dedup();
        Self { paths, reruns }
    }

    /// Adds the fields that run with the clock. `now` is a rerun's result, `later` has its results at each of
    /// [`later_times`], and `None` is a run that failed.
    ///
    /// A field that passes a deadline once does not move. One that runs with the clock changes twice in a row in the
    /// next minutes, or still changes when every deadline is long past.
    pub fn add_clock_fields(&mut self, now: Option<Value>, later: Vec<Option<Value>>) {
        let results: Vec<_> = std::iter::once(now).chain(later).collect();
        let changes_after = |index: usize| match results.get(index..) {
            Some([Some(before), Some(after), ..]) => json::differences(before, after),
            _ => Vec::new(),
        };
        let in_first_minute = changes_after(0);
        let in_second_minute = changes_after(1);
        let after_a_century = changes_after(3);
        self.paths.extend(in_first_minute.into_iter().filter(|path| in_second_minute.contains(path)));
        self.paths.extend(after_a_century);
        self.paths.sort();
        self.paths.dedup();
        self.reruns.extend(results.into_iter().flatten());
    }

    /// The moving fields.
    pub fn paths(&self) -> &[Path] {
        &self.paths
    }

    /// Whether `wanted` is to be written over `stored`. Moving fields count only after a `real` change of the inputs.
    pub fn calls_for_write(&self, stored: &Value, wanted: &Value, real: bool) -> bool {
        !json::same(stored, wanted) && (real || !self.explains(stored, wanted))
    }

    /// Whether `stored` and `wanted` differ in moving fields alone. A field that every run gives, with whatever
    /// value, must be there: its absence is no movement.
    pub fn explains(&self, stored: &Value, wanted: &Value) -> bool {
        json::differences(stored, wanted).iter().all(|path| {
            let missing = path.get(stored).is_none() && self.reruns.iter().all(|rerun| path.get(rerun).is_some());
            !missing && self.paths.iter().any(|moving| moving.covers(path))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moving_field_explains_only_itself() {
        let wanted = json!({"sum": 4, "ready": 1});
        let moving = Moving::between(&wanted, vec![json!({"sum": 6, "ready": 1})]);
        assert!(moving.explains(&json!({"sum": 2, "ready": 1}), &wanted));
        assert!(!moving.explains(&json!({"sum": 2, "ready": 0}), &wanted));
        assert!(!moving.explains(&json!({"ready": 1}), &wanted), "the sum was never written");
    }

    #[test]
    fn a_field_that_comes_and_goes_may_be_absent() {
        let wanted = json!({"observedGeneration": 6});
        assert!(Moving::between(&wanted, vec![json!({})]).explains(&json!({}), &wanted));
    }

    #[test]
    fn an_echo_is_advanced_and_undone_without_touching_other_fields() {
        let items = |generation: i64, ready: i64| {
            let status =
                json!({"resourceTemplateGeneration": generation, "seen": generation.to_string(), "ready": ready});
            vec![StatusItem { status: Some(status), ..StatusItem::default() }]
        };
        let echo = Echo::new(json::differences(&json!({"seen": "1"}), &json!({"seen": "2"})));
        assert_eq!(echo.caught_up(&items(2, 2), 3), items(3, 2));
        assert_eq!(echo.undone(&items(3, 3), &items(2, 2)), items(2, 3));
    }
}
