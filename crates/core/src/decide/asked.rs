//! What a template asks for, and whether Karmada has carried that to the Works.

use serde_json::Value;

use super::{
    Object, Plan, Presence, Snapshot,
    attempt::{Attempt, Halt},
};
use crate::{Binding, TemplateVerdicts, Work, currency, json::digest_of};

/// What was read of a template.
#[derive(Clone, Copy, Debug)]
pub(super) struct Asked {
    pub(super) generation: Option<i64>,
    pub(super) replicas: Option<i64>,
    /// Whether the Works were rendered from it, as far as the newest of their stamps goes.
    pub(super) is_rendered: bool,
    /// Whether it has yet to be read, so that only the binding's stored verdicts can tell.
    pub(super) is_unread: bool,
}

#[derive(Clone, Default)]
pub(super) struct Memo {
    /// `None` where the template is not watched.
    pub(super) asked: Option<Asked>,
    /// A digest of what that was found from.
    inputs: u64,
    /// The binding's generation at that time.
    binding_generation: i64,
    /// While some Works are behind, those that are not, so that they are not read again. Each is a digest of the Work's
    /// generation and the template's version.
    compared: Box<[u64]>,
}

/// How much of a Work has to be compared with the template.
#[derive(Clone, Copy, PartialEq)]
enum Doubt {
    Content,
    /// Its stamp vouches for the rest.
    Metadata,
}

/// Brings the `memo` up to date, and returns the template if it was read. If it cannot be, what was last found stands
/// until the binding changes.
pub(super) fn read(attempt: &mut Attempt<'_>, snapshot: &Snapshot, memo: &mut Memo) -> Result<Option<Object>, Halt> {
    let (binding, plan, version) = match &snapshot.binding {
        // With no status subresource, each of Vitals' own writes gives the template a new generation.
        Some((binding, plan, Presence::Present(version, _, served)))
            if plan.judges && (served.has_status || attempt.cx.occasion.preview) =>
        {
            (binding, plan, version)
        }
        Some((binding, _, Presence::Listing(_) | Presence::Unreachable(_))) => {
            // A change of the binding may stand for an edit of the template, which nothing has looked at yet.
            if memo.binding_generation != binding.generation && !attempt.cx.occasion.preview {
                memo.asked = Some(Asked { generation: None, replicas: None, is_rendered: false, is_unread: true });
            }
            return Ok(None);
        }
        _ => {
            *memo = Memo::default();
            return Ok(None);
        }
    };
    // Karmada renders nothing more for a cluster that the template is leaving.
    let works = snapshot.works.iter().filter(|work| binding.owns(work) && binding.is_scheduled_to(&work.cluster));
    let works: Vec<&Work> = works.map(AsRef::as_ref).collect();
    let generations: Vec<_> = works.iter().map(|work| (&work.uid, work.generation)).collect();
    let inputs = digest_of(&(version, binding.generation, generations));
    if memo.inputs == inputs {
        return Ok(None);
    }

    let template = attempt.recall(None, &binding.template)?;
    if !binding.schedules(&template.value) {
        *memo = Memo::default();
        return Ok(Some(template.clone()));
    }
    let is_rendered = is_rendered(attempt, binding, plan, &works, &template.value, memo)?;
    let generation = template.value["metadata"]["generation"].as_i64();
    memo.asked = Some(Asked {
        generation,
        replicas: template.value["spec"]["replicas"].as_i64(),
        is_rendered,
        is_unread: false,
    });
    memo.inputs = inputs;
    memo.binding_generation = binding.generation;
    Ok(Some(template.clone()))
}

fn is_rendered(
    attempt: &mut Attempt<'_>,
    binding: &Binding,
    plan: &Plan,
    works: &[&Work],
    template: &Value,
    memo: &mut Memo,
) -> Result<bool, Halt> {
    let kind = &binding.template.kind;
    // The stored generation is trusted only if every copy was current: the one Work that had it may be gone by now.
    let stored = binding.copy_verdicts().filter(TemplateVerdicts::are_current);
    let stamp = works.iter().filter_map(|work| work.rendered()).max();
    let known = stamp.max(stored.as_ref().and_then(|stored| stored.rendered)).unwrap_or(1);
    // An edit that raises no generation reaches the binding first, and that is when the controller looks.
    let may_be_edited = attempt.cx.occasion.preview || stored.is_none();
    // Karmada's own annotations raise a Deployment's generation, and under a lazy policy it renders nothing for that.
    let may_be_lazy = (kind.group(), kind.name()) == ("apps", "Deployment")
        && template["spec"]["replicas"] == binding.scheduling.replicas;
    let doubt = match template["metadata"]["generation"].as_i64() {
        Some(generation) if generation > known && stamp.is_some() && !may_be_lazy => return Ok(false),
        Some(generation) if generation > known => Doubt::Content,
        _ if !may_be_edited => return Ok(true),
        Some(_) => Doubt::Metadata,
        None => Doubt::Content,
    };

    let metadata = currency::users_metadata(&template["metadata"]);
    let in_doubt = works.iter().filter(|work| doubt == Doubt::Content || work.outline.users_metadata != metadata);
    let allowed = currency::Allowed {
        scripted_replicas: plan.rules().scripts_replicas,
        failover_labels: binding.evictions().next().is_some(),
    };
    let mut whole_template = None;
    let mut compared = Vec::new();
    for work in in_doubt {
        let pair = digest_of(&(&template["metadata"]["resourceVersion"].as_str(), &work.uid, work.generation));
        if !memo.compared.contains(&pair) {
            let template = match whole_template {
                Some(template) => template,
                None => *whole_template.insert(&attempt.whole(None, &binding.template)?.value),
            };
            let whole = &attempt.whole(None, &work.reference())?.value;
            let is_rendered = match doubt {
                // It has been rendered again since its verdict was given.
                _ if whole["metadata"]["generation"] != work.generation => false,
                Doubt::Content => currency::is_rendered_from(kind, template, whole, allowed),
                Doubt::Metadata => currency::has_metadata_of(template, whole, allowed),
            };
            if !is_rendered {
                memo.compared = compared.into();
                return Ok(false);
            }
        }
        compared.push(pair);
    }
    memo.compared = Box::default();
    Ok(true)
}
