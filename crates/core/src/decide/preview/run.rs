//! The order of a preview's stages.

use std::{sync::Arc, time::Instant};

use futures::{StreamExt, stream};
use jiff::Timestamp;

use super::{
    prediction::{Judged, Prediction, Problem},
    template::{DryRun, TemplatePreview},
    work::WorkPreview,
};
use crate::{
    Settings, StatusItem,
    decide::{
        binding::{Collection, Edits, Evidence, HoldReview, Placing, TemplateCheckMemo, collect},
        context::{Context, Trigger},
        pass::Pass,
        snapshot::{Presence, Snapshot, WatchedBinding},
        work::{JudgedWork, WORKS_AT_ONCE},
    },
};

/// All that one preview starts from.
pub struct Preview {
    /// What was read. Its plans say which results to compute: see [`Plan::running`](crate::decide::Plan::running).
    pub snapshot: Snapshot,
    /// The controller's flags.
    pub settings: Arc<Settings>,
    /// Whether the rules are an edit of the ones in force. Those are then asked what the template's status was before.
    pub is_edit: bool,
    /// When the snapshot was taken.
    pub now: Instant,
    /// The time that the rules see.
    pub clock: Timestamp,
}

impl Preview {
    /// Finds what the controller would store.
    pub async fn run(&self, io: &impl DryRun) -> Prediction {
        let cx = Context {
            settings: self.settings.clone(),
            trigger: Trigger::default(),
            now: self.now,
            clock: self.clock,
            fails_over: self.snapshot.fails_over(),
            failures: 0,
            jitter: 0.0,
            has_written: false,
        };
        let mut prediction = Prediction::default();
        let works = self.preview_works(&cx, io, &mut prediction).await;
        if let Some(watched) = &self.snapshot.binding {
            self.preview_binding(&cx, io, watched, &works, &mut prediction).await;
        }
        prediction
    }

    async fn preview_works(&self, cx: &Context, io: &impl DryRun, prediction: &mut Prediction) -> Vec<JudgedWork> {
        let all_watched = &self.snapshot.works;
        let mut previews: Vec<_> =
            all_watched.iter().map(|watched| WorkPreview::new(Pass::new(cx, io), watched)).collect();
        stream::iter(&mut previews).for_each_concurrent(WORKS_AT_ONCE, WorkPreview::run).await;

        let mut works = Vec::new();
        for (preview, watched) in previews.into_iter().zip(all_watched) {
            if let Some(first) = watched.manifests.first() {
                for notice in preview.pass.notices {
                    let cluster = Some(watched.work.cluster.clone());
                    prediction.problems.push(Problem { notice, kind: first.object.kind.clone(), cluster });
                }
            }
            prediction.judged.extend(preview.objects);
            works.push(preview.work);
        }
        prediction.judged.sort_by(|a, b| a.cluster.cmp(&b.cluster));
        works
    }

    async fn preview_binding(
        &self,
        cx: &Context,
        io: &impl DryRun,
        watched: &WatchedBinding,
        works: &[JudgedWork],
        prediction: &mut Prediction,
    ) {
        let WatchedBinding { binding, plan, .. } = watched;
        let mut check = TemplateCheckMemo::default();
        let mut template = None;
        if plan.judges && matches!(watched.template, Presence::Present { .. }) {
            template = check.check(io, watched, &self.snapshot.works, Edits::AreLookedFor).await.ok();
        }

        let mut hold = HoldReview::default();
        prediction.markers = check.markers(binding, works);
        let markers = &prediction.markers.clone();
        let evidence = Evidence { binding, plan, template: check.found, markers, works, judges_later: false };
        let impacts = hold.review(&cx.settings, evidence);
        if plan.held_change().is_some() {
            prediction.impacts = impacts;
        }

        let placing = Placing::new(binding, works, plan.rules().waits(), cx.clock).unrecorded();
        let Some(collection) = collect(cx, evidence, &HoldReview::default(), placing) else { return };
        let is_health_on_binding = cx.settings.replaces_binding_status && plan.owned().verdict.is_some();
        for judged in &mut prediction.judged {
            judged.held = hold.held.contains(&judged.cluster);
            judged.fails_with_all = fails_with_all(&collection, judged);
            if is_health_on_binding {
                take_health_from_binding(&collection, judged);
            }
        }

        let works = &self.snapshot.works;
        let mut preview =
            TemplatePreview { pass: Pass::new(cx, io), watched, works, collection: &collection, is_edit: self.is_edit };
        prediction.aggregated = preview.run(template).await;
        for notice in preview.pass.notices {
            prediction.problems.push(Problem { notice, kind: binding.template.kind.clone(), cluster: None });
        }
        prediction.verdicts = collection.verdicts_to_report();
        prediction.revisions = collection.revisions;
        prediction.staying_copies = collection.staying_copies;
        prediction.collected = Some(collection.collected);
    }
}

fn fails_with_all(collection: &Collection, judged: &Judged) -> bool {
    collection.staying_copies.iter().any(|copy| copy.cluster == judged.cluster && copy.why.depends_on_others())
}

fn take_health_from_binding(collection: &Collection, judged: &mut Judged) {
    let health_among = |items: &[StatusItem]| items.iter().find(|item| *item.cluster_name == *judged.cluster)?.health;
    judged.health_before = health_among(&collection.collected.stored);
    judged.health_after = health_among(&collection.collected.items);
}
