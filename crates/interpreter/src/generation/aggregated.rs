//! A template's generations under a built-in aggregation.
//!
//! They advance once every member that stays has caught up, and no failover may be ahead. Until then they are as stored.

use serde_json::Value;
use vitals_core::{
    PlacementState, StatusItem,
    condition::{self, ConditionView, Conditions},
    generation::RENDERED_FROM,
};

use super::{
    reflected::Tracking,
    reported::{OBSERVED, OWN},
};
use crate::status::{
    members::{Members, error_in, is_silent, is_staying, status_of},
    read,
};

/// How far the members have caught up with one template.
#[derive(Clone, Copy)]
pub(crate) struct CatchUp<'a> {
    tracking: Tracking,
    template: &'a Value,
    members: Members<'a>,
    placement_state: &'a PlacementState,
}

impl<'a> CatchUp<'a> {
    pub(crate) fn new(
        tracking: Tracking,
        template: &'a Value,
        items: &'a [StatusItem],
        placement_state: &'a PlacementState,
    ) -> Self {
        Self { tracking, template, members: Members { items }, placement_state }
    }

    /// The template's `observedGeneration`.
    pub(crate) fn observed_generation(self) -> Result<i64, String> {
        self.observed_generation_by(stated_by)
    }

    /// The template's `observedGeneration`, where `observed_in` finds the generation that a member's status is about.
    pub(crate) fn observed_generation_by(
        self,
        observed_in: impl Fn(&Value) -> Result<Option<i64>, String>,
    ) -> Result<i64, String> {
        if self.is_complete(observed_in)? {
            self.template_generation()
        } else {
            read::count(&self.template["status"], OBSERVED)
        }
    }

    /// Puts the generations of conditions, which come from members, in the template's numbering.
    pub(crate) fn renumber_conditions(self, conditions: &mut [Value]) -> Result<(), String> {
        for condition in conditions.iter_mut().filter(|condition| !condition[OBSERVED].is_null()) {
            condition[OBSERVED] = self.generation_of_condition(ConditionView::new(condition).r#type)?.into();
        }
        Ok(())
    }

    /// A status that was copied from members, with its generations in the template's numbering.
    ///
    /// Karmada's own reflection of such kinds does not say what a member was rendered from. The copied
    /// `observedGeneration` then stands, once every member has reported.
    pub(crate) fn renumber_status(self, mut status: Value) -> Result<Value, String> {
        if self.members.items.is_empty() {
            return Ok(status);
        }
        let Some(fields) = status.as_object_mut() else { return Ok(status) };
        fields.remove(OWN);
        fields.remove(RENDERED_FROM);
        if !self.is_complete(stated_by)? {
            fields.remove(OBSERVED);
            fields.extend(read::pick(&self.template["status"], &[OBSERVED]));
        } else if self.members.any_reports(RENDERED_FROM) {
            fields.insert(OBSERVED.to_owned(), self.template_generation()?.into());
        }
        if let Some(conditions) = condition::list_mut(&mut status) {
            self.renumber_conditions(conditions)?;
        }
        Ok(if read::is_empty(&status) { Value::Null } else { status })
    }

    fn generation_of_condition(self, r#type: &str) -> Result<i64, String> {
        let stored = match Conditions::of(&self.template["status"]).find(r#type) {
            Some(stored) => read::count(stored.fields, OBSERVED)?,
            None => 0,
        };
        let current = self.template_generation()?;
        let is_complete = self.is_complete(|status| stated_for_condition(status, r#type))?;
        Ok(if is_complete { current } else { stored.min(current) })
    }

    fn template_generation(self) -> Result<i64, String> {
        read::count(&self.template["metadata"], OWN)
    }

    fn is_complete(self, observed_in: impl Fn(&Value) -> Result<Option<i64>, String>) -> Result<bool, String> {
        let template_generation = self.template_generation()?;
        let required = self.tracking.requires_rendered_from(self.members).then_some(template_generation);
        let staying: Vec<_> = self.members.items.iter().filter(|item| is_staying(item, self.placement_state)).collect();
        let awaits_a_cluster = staying.is_empty() && !self.members.items.is_empty();

        // Every member is read, so that a malformed status is reported whether or not another member is behind.
        let mut all_caught_up = true;
        for item in staying {
            let has_caught_up = observed_in(status_of(item))
                .and_then(|observed| self.tracking.has_caught_up(item, observed, required))
                .map_err(|error| error_in(item, &error))?;
            all_caught_up &= has_caught_up && !is_silent(item);
        }
        Ok(all_caught_up && !awaits_a_cluster && !self.placement_state.may_move)
    }
}

/// The `observedGeneration` of a status or a condition.
fn stated_by(part: &Value) -> Result<Option<i64>, String> {
    read::number(part, OBSERVED)
}

/// The generation that a member's condition of this type is about: its own, or else that of `Ready` or of the status.
fn stated_for_condition(status: &Value, r#type: &str) -> Result<Option<i64>, String> {
    let mut conditions = [r#type, "Ready"].into_iter().filter_map(|r#type| Conditions::of(status).find(r#type));
    let stating = conditions.find(|condition| !condition.fields[OBSERVED].is_null());
    stated_by(stating.map_or(status, |condition| condition.fields))
}
