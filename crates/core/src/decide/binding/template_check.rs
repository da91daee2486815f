//! Whether Karmada has carried a template, as it is now, to its Works.

use std::sync::Arc;

use serde_json::Value;

use crate::{
    Binding, TemplateVerdicts, Work, currency,
    decide::{
        io::{Object, Reader},
        snapshot::{Presence, Snapshot, WatchedBinding, WatchedWork},
        step::Stop,
        work::JudgedWork,
    },
    generation,
    json::digest_of,
    markers::Markers,
};

/// What is known of a template.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::decide) enum TemplateCheck {
    /// It is not watched, so the Works are taken at their word.
    #[default]
    Unwatched,
    /// It may have been edited, and cannot be read yet. Only the binding's stored verdicts can tell.
    Unread,
    Read {
        generation: Option<i64>,
        replicas: Option<i64>,
        /// Whether the Works were rendered from it, as far as the newest generation that one of them names goes.
        is_rendered: bool,
    },
}

/// Whether a template may have had an edit that raised no generation, such as one of its labels.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::decide) enum Edits {
    /// Such an edit reaches the binding first, so the binding's stored verdicts rule it out while they are current.
    ShowInBinding,
    /// The template is compared whatever the binding says.
    AreLookedFor,
}

/// What generations alone say of whether the Works were rendered from the template.
enum ByGenerations {
    Rendered,
    NotRendered,
    InDoubt(Doubt),
}

/// How much of a Work has to be compared with the template.
#[derive(Clone, Copy, PartialEq)]
enum Doubt {
    Content,
    /// The generation that the Work names vouches for the rest.
    Metadata,
}

#[derive(Clone, Default)]
pub(in crate::decide) struct TemplateCheckMemo {
    pub(in crate::decide) found: TemplateCheck,
    /// The markers of the template that was read.
    markers: Markers,
    /// A digest of what that was found from.
    inputs: u64,
    /// The binding's generation at that time.
    binding_generation: i64,
    /// While some Works are behind, those that are not, so that they are not read again. Each is a digest of the Work's
    /// generation and the template's version.
    up_to_date: Box<[u64]>,
}

impl TemplateCheck {
    /// The template's replicas, if it was read and has any.
    pub(super) fn replicas(self) -> Option<i64> {
        match self {
            Self::Read { replicas, .. } => replicas,
            Self::Unwatched | Self::Unread => None,
        }
    }

    /// Whether the Works may not be the template's yet.
    pub(super) fn is_in_doubt(self) -> bool {
        matches!(self, Self::Unread | Self::Read { is_rendered: false, .. })
    }
}

impl TemplateCheckMemo {
    /// The template's markers, from the best source that there is.
    pub(in crate::decide) fn markers(&self, binding: &Binding, works: &[JudgedWork]) -> Markers {
        if matches!(self.found, TemplateCheck::Read { .. }) {
            return self.markers.clone();
        }
        let is_scheduled = |work: &&Work| binding.owns(work) && binding.is_scheduled_to(&work.cluster);
        let stored = binding.stored_markers();
        let Some(work) = works.iter().map(|judged| &*judged.work).find(is_scheduled) else { return stored };
        // An override may have changed a Work's, and a restart must not write those while it lists the templates. But
        // an opt-out counts at once, since a failover cannot be taken back.
        if matches!(self.found, TemplateCheck::Unread) && binding.has_verdicts() {
            return Markers { is_ignored: stored.is_ignored || work.markers.is_ignored, ..stored };
        }
        work.markers.clone()
    }

    /// Checks the template if it, the binding or a Work has changed. Returns the template, if it was read.
    pub(in crate::decide) async fn refresh(
        &mut self,
        io: &impl Reader,
        snapshot: &Snapshot,
    ) -> Result<Option<Object>, Stop> {
        let Snapshot { binding: Some(watched), works } = snapshot else {
            *self = Self::default();
            return Ok(None);
        };
        let binding = &watched.binding;
        let version = match &watched.template {
            // With no status subresource, each of Vitals' own writes gives the template a new generation.
            Presence::Present { version, served, .. } if watched.plan.judges && served.has_status => version,
            Presence::Listing(_) | Presence::Unreachable(_) => {
                // What was last found stands until the binding changes, which may be for an edit of the template.
                if self.binding_generation != binding.generation {
                    self.found = TemplateCheck::Unread;
                }
                return Ok(None);
            }
            _ => {
                *self = Self::default();
                return Ok(None);
            }
        };
        let generations: Vec<_> = scheduled_works(binding, works).map(|work| (&work.uid, work.generation)).collect();
        let inputs = digest_of(&(version, binding.generation, generations));
        if self.inputs == inputs {
            return Ok(None);
        }
        let template = self.check(io, watched, works, Edits::ShowInBinding).await?;
        if binding.schedules(&template.value) {
            self.inputs = inputs;
            self.binding_generation = binding.generation;
        }
        Ok(Some(template))
    }

    /// Reads the template, checks it and returns it.
    pub(in crate::decide) async fn check(
        &mut self,
        io: &impl Reader,
        watched: &WatchedBinding,
        works: &[WatchedWork],
        edits: Edits,
    ) -> Result<Object, Stop> {
        let binding = &watched.binding;
        let template = io.get(None, &binding.template).await?;
        if !binding.schedules(&template.value) {
            *self = Self::default();
            return Ok(template);
        }
        let works: Vec<_> = scheduled_works(binding, works).collect();
        let is_rendered = match by_generations(binding, &works, &template.value, edits) {
            ByGenerations::Rendered => true,
            ByGenerations::NotRendered => false,
            ByGenerations::InDoubt(doubt) => self.compare(io, watched, &works, &template.value, doubt).await?,
        };
        self.markers = Markers::of(&template.value["metadata"]);
        self.found = TemplateCheck::Read {
            generation: generation::of(&template.value),
            replicas: template.value["spec"]["replicas"].as_i64(),
            is_rendered,
        };
        Ok(template)
    }

    /// Whether each of the `works` was rendered from the `template`, by reading those that are in `doubt`.
    async fn compare(
        &mut self,
        io: &impl Reader,
        watched: &WatchedBinding,
        works: &[&Work],
        template: &Value,
        doubt: Doubt,
    ) -> Result<bool, Stop> {
        let binding = &watched.binding;
        let metadata = currency::users_metadata_digest(&template["metadata"]);
        let in_doubt =
            works.iter().filter(|work| doubt == Doubt::Content || work.outline.users_metadata_digest != metadata);
        let allowed = currency::AllowedDifferences {
            scripted_replicas: watched.plan.rules().scripts_replicas,
            failover_labels: binding.evictions().next().is_some(),
        };
        let mut whole_template: Option<Arc<Value>> = None;
        let mut up_to_date = Vec::new();
        for work in in_doubt {
            let pair = digest_of(&(template["metadata"]["resourceVersion"].as_str(), &work.uid, work.generation));
            if self.up_to_date.contains(&pair) {
                up_to_date.push(pair);
                continue;
            }
            let template = match &whole_template {
                Some(template) => template,
                None => whole_template.insert(io.get_whole(None, &binding.template).await?.value),
            };
            let whole_work = io.get_whole(None, &work.reference()).await?.value;
            // If it has been rendered again meanwhile, its verdict is about the earlier manifest.
            let is_unchanged = generation::of(&whole_work) == Some(work.generation);
            let is_rendered = is_unchanged
                && match doubt {
                    Doubt::Content => {
                        currency::is_rendered_from(&binding.template.kind, template, &whole_work, allowed)
                    }
                    Doubt::Metadata => currency::has_metadata_of(template, &whole_work, allowed),
                };
            if !is_rendered {
                self.up_to_date = up_to_date.into();
                return Ok(false);
            }
            up_to_date.push(pair);
        }
        self.up_to_date = Box::default();
        Ok(true)
    }
}

/// The Works of the clusters that the template stays in. Karmada renders nothing more for one that it is leaving.
fn scheduled_works<'a>(binding: &'a Binding, works: &'a [WatchedWork]) -> impl Iterator<Item = &'a Work> {
    let works = works.iter().map(|watched| &*watched.work);
    works.filter(|work| binding.owns(work) && binding.is_scheduled_to(&work.cluster))
}

fn by_generations(binding: &Binding, works: &[&Work], template: &Value, edits: Edits) -> ByGenerations {
    // The stored generation is trusted only if every copy was current: the one Work that had it may be gone by now.
    let stored = binding.stored_verdicts().filter(TemplateVerdicts::are_current);
    let named_by_works = works.iter().filter_map(|work| work.template_generation()).max();
    let rendered = named_by_works.max(stored.as_ref().and_then(|stored| stored.template_generation)).unwrap_or(1);
    let generation = generation::of(template);

    if generation.is_some_and(|generation| generation > rendered) {
        // Karmada's own annotations raise a Deployment's generation, and under a lazy policy it renders nothing for that.
        let kind = &binding.template.kind;
        let may_be_lazy = kind.group() == "apps"
            && kind.name() == "Deployment"
            && template["spec"]["replicas"] == binding.scheduling.replicas;
        let is_certain = named_by_works.is_some() && !may_be_lazy;
        return if is_certain { ByGenerations::NotRendered } else { ByGenerations::InDoubt(Doubt::Content) };
    }
    if edits == Edits::ShowInBinding && stored.is_some() {
        return ByGenerations::Rendered;
    }
    ByGenerations::InDoubt(if generation.is_some() { Doubt::Metadata } else { Doubt::Content })
}
