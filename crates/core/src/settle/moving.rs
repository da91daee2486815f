//! The fields of a result that move by themselves, and whether the rest calls for a write.

use serde_json::Value;

use crate::json::{self, Path};

/// The fields in which a result differs from the results of running its rule again.
#[derive(Clone, Debug, Default)]
pub struct Moving {
    /// The fields, sorted and with no repeats.
    paths: Vec<Path>,
    /// The result of each rerun.
    reruns: Vec<Value>,
}

impl Moving {
    /// Compares `result` with `reruns`.
    pub fn between(result: &Value, reruns: Vec<Value>) -> Self {
        let mut moving = Self::default();
        moving.add_paths(reruns.iter().flat_map(|rerun| json::differences(result, rerun)));
        Self { reruns, ..moving }
    }

    /// Adds the fields that run with the clock. `present` is a rerun's result, `later` has its results at each of
    /// [`later_times`](super::later_times), and `None` is a run that failed.
    ///
    /// A field that passes a deadline once does not move. One that runs with the clock changes twice in a row in the
    /// next minutes, or still changes when every deadline is long past.
    pub fn add_clock_fields(&mut self, present: Option<Value>, later: [Option<Value>; 4]) {
        let [after_one_minute, after_two_minutes, in_a_century, later_still] = &later;
        let in_first_minute = changes(present.as_ref(), after_one_minute.as_ref());
        let in_second_minute = changes(after_one_minute.as_ref(), after_two_minutes.as_ref());
        self.add_paths(in_first_minute.into_iter().filter(|path| in_second_minute.contains(path)));
        self.add_paths(changes(in_a_century.as_ref(), later_still.as_ref()));
        self.reruns.extend(present);
        self.reruns.extend(later.into_iter().flatten());
    }

    fn add_paths(&mut self, paths: impl IntoIterator<Item = Path>) {
        self.paths.extend(paths);
        self.paths.sort();
        self.paths.dedup();
    }

    /// The moving fields.
    pub fn paths(&self) -> &[Path] {
        &self.paths
    }

    /// Whether `wanted` is to be written over `stored`. Moving fields count only after a real change of the inputs.
    pub(crate) fn calls_for_write(&self, stored: &Value, wanted: &Value, is_real_change: bool) -> bool {
        !json::same(stored, wanted) && (is_real_change || !self.explains(stored, wanted))
    }

    /// Whether `stored` and `wanted` differ in moving fields alone. A field that every run gives, with whatever
    /// value, must be there: its absence is no movement.
    pub(crate) fn explains(&self, stored: &Value, wanted: &Value) -> bool {
        json::differences(stored, wanted).iter().all(|path| {
            let is_missing = path.get(stored).is_none() && self.reruns.iter().all(|rerun| path.get(rerun).is_some());
            !is_missing && self.paths.iter().any(|moving| moving.covers(path))
        })
    }
}

/// Where the results of two runs differ, unless either failed.
fn changes(before: Option<&Value>, after: Option<&Value>) -> Vec<Path> {
    match (before, after) {
        (Some(before), Some(after)) => json::differences(before, after),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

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
}
