//! What a template asks for, and whether Karmada has carried that to the Works.

use std::sync::Arc;

use super::{
    Object, Plan, Sight, Snapshot,
    attempt::{Attempt, Halt},
};
use crate::{Binding, Work, currency, json::digest_of};

/// What was read of a template.
#[derive(Clone, Copy, Debug)]
pub(super) struct Asked {
    pub(super) generation: Option<i64>,
    pub(super) replicas: Option<i64>,
    /// Whether the Works were rendered from it, as far as the newest of their stamps goes.
    pub(super) is_rendered: bool,
    /// A digest of what that was found from.
    inputs: u64,
}

/// Brings `asked` up to date. It is `None` where the template is not watched. Returns the template if it was read.
pub(super) fn read(
    attempt: &mut Attempt<'_>,
    snapshot: &Snapshot,
    asked: &mut Option<Asked>,
) -> Result<Option<Object>, Halt> {
    let last = asked.take();
    let Some((binding, plan, Sight::Present(version, _, served))) = &snapshot.binding else { return Ok(None) };
    // With no status subresource, each of Vitals' own writes gives the template a new generation.
    if !plan.judges || !(served.has_status || attempt.cx.occasion.preview) {
        return Ok(None);
    }
    let works: Vec<_> = snapshot.works.iter().filter(|work| binding.owns(work)).collect();
    let generations: Vec<_> = works.iter().map(|work| (&work.uid, work.generation)).collect();
    let inputs = digest_of(&(version, binding.generation, generations));
    // If a read fails, what was last found stands until the retry.
    *asked = last;
    if last.is_some_and(|last| last.inputs == inputs) {
        return Ok(None);
    }

    let template = attempt.recall(None, &binding.template)?;
    *asked = if binding.schedules(&template.value) {
        Some(Asked {
            generation: template.value["metadata"]["generation"].as_i64(),
            replicas: template.value["spec"]["replicas"].as_i64(),
            is_rendered: is_rendered(attempt, binding, plan, &works, template)?,
            inputs,
        })
    } else {
        None
    };
    Ok(Some(template.clone()))
}

fn is_rendered(
    attempt: &mut Attempt<'_>,
    binding: &Binding,
    plan: &Plan,
    works: &[&Arc<Work>],
    template: &Object,
) -> Result<bool, Halt> {
    let kind = &binding.template.kind;
    let stored = binding.standings();
    let stamp = works.iter().filter_map(|work| work.rendered()).max();
    if let Some(generation) = template.value["metadata"]["generation"].as_i64() {
        let known = stamp.max(stored.and_then(|stored| stored.rendered));
        if known.unwrap_or(1) >= generation {
            return Ok(true);
        }
        // Karmada's own annotations raise a Deployment's generation, and under a lazy policy it renders nothing for that.
        if stamp.is_some() && (kind.group(), kind.name()) != ("apps", "Deployment") {
            return Ok(false);
        }
    } else if !attempt.cx.occasion.preview && stored.is_some_and(|stored| stored.are_current()) {
        // An edit reaches the binding first, and that is when the controller looks.
        return Ok(true);
    }
    for work in works {
        let whole = attempt.whole(None, &work.reference())?;
        if !currency::is_rendered_from(kind, &template.value, &whole.value, plan.rules().scripts_replicas) {
            return Ok(false);
        }
    }
    Ok(true)
}
