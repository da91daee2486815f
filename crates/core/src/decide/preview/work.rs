//! The Work stage, with nothing stored.

use std::sync::Arc;

use super::prediction::Judged;
use crate::{
    Work,
    decide::{
        io::Reader,
        pass::Pass,
        problems::Problems,
        snapshot::{Manifest, Presence, WatchedWork},
        step::Stop,
        work::{
            Due, Examination, Examined, Findings, JudgedWork, Judgement, NewConditions, NewVerdict, SecondOpinion,
            UptakeMemo, WorkUpdate, judge_present, report_missing, report_rule_problems, report_unserved,
            worst_verdict,
        },
    },
    notice::Reason,
    outage::PodRead,
};

/// One Work on its way through a preview.
pub(super) struct WorkPreview<'a, Io> {
    pub(super) pass: Pass<'a, Io>,
    watched: &'a WatchedWork,
    /// The Work as the controller would leave it.
    pub(super) work: JudgedWork,
    /// Each of its objects that the preview has got to.
    pub(super) objects: Vec<Judged>,
}

impl<'a, Io: Reader> WorkPreview<'a, Io> {
    pub(super) fn new(pass: Pass<'a, Io>, watched: &'a WatchedWork) -> Self {
        Self { pass, watched, work: JudgedWork::untouched(watched.work.clone()), objects: Vec::new() }
    }

    pub(super) async fn run(&mut self) {
        if !self.watched.manifests.iter().any(|manifest| manifest.plan.owned().work()) {
            return;
        }
        self.work.is_ours = true;
        self.work.second_opinion = SecondOpinion::needed_for(self.pass.cx, self.watched);
        let updated = self.updated_work().await;
        self.work.is_unjudged = updated.is_err() || !self.watched.is_seen();
        if let Ok(updated) = updated {
            self.work.work = Arc::new(updated);
        }
    }

    async fn updated_work(&mut self) -> Result<Work, Stop> {
        let watched = self.watched;
        let problems = &mut Problems::default();
        report_unserved(&mut self.pass, problems, watched);
        let judgements = self.judge_all().await?;
        let reasons = [Reason::ReflectStatusFailed, Reason::StatusDoesNotSettle, Reason::InterpretHealthFailed];
        report_rule_problems(&mut self.pass, problems, &judgements, &reasons);
        report_missing(&mut self.pass, problems, &judgements);

        let examined = self.examine(&judgements).await;
        let conditions = NewConditions {
            cx: self.pass.cx,
            watched,
            judgements: &judgements,
            examined: examined.as_ref(),
            is_withdrawn: false,
            is_held: self.work.second_opinion.is_some(),
        };
        Ok(WorkUpdate::new(watched, &judgements, conditions.build()).applied())
    }

    async fn judge_all(&mut self) -> Result<Vec<Judgement<'a>>, Stop> {
        let watched = self.watched;
        let mut uptake = UptakeMemo::default();
        let mut judgements = Vec::new();
        for manifest in &watched.manifests {
            let due = Due::all(manifest, manifest.plan.owned());
            let stored = watched.stored(manifest);
            let judgement = match &manifest.presence {
                Presence::Present { served, .. } if due.runs_any_rule() => {
                    let second_opinion = self.work.second_opinion.as_deref_mut();
                    let findings = Findings { uptake: &mut uptake, second_opinion };
                    judge_present(&mut self.pass, watched, manifest, served, due, findings).await?
                }
                Presence::Present { .. } => Judgement::keeping(manifest, stored),
                Presence::Absent => Judgement::of_absence(manifest, stored, due),
                _ => {
                    self.objects.push(self.unjudged(manifest));
                    continue;
                }
            };
            if let Some(second_opinion) = &mut self.work.second_opinion {
                second_opinion.note_judgement(&judgement, stored);
            }
            self.objects.push(self.judged(&judgement));
            judgements.push(judgement);
        }
        Ok(judgements)
    }

    /// Examines the object with the worst verdict. Its pods are always asked for, since the commands show them.
    async fn examine(&mut self, judgements: &[Judgement<'a>]) -> Option<Examined> {
        let work = &self.watched.work;
        let (manifest, verdict) = worst_verdict(judgements)?;
        let mut pods = PodRead::None;
        let examined = if let NewVerdict::Ruled(ruling) = &verdict {
            let examination = Examination::new(work, ruling, manifest.plan.rules().waits());
            pods = self.pass.io.pods(&work.cluster, examination.query()).await;
            examination.conclude(&pods, self.pass.cx.clock)
        } else {
            Examined::without_object(&verdict)
        };
        if let Some(second_opinion) = &mut self.work.second_opinion {
            second_opinion.note_verdict(&manifest.plan, &examined);
        }
        if let Some(judged) = self.objects.iter_mut().find(|judged| judged.object == manifest.object) {
            judged.verdict = Some(examined.verdict.clone());
            judged.history.clone_from(&examined.history);
            if let PodRead::Found(surroundings) = pods {
                judged.surroundings = Some(surroundings);
            }
        }
        Some(examined)
    }

    /// An object of which only what is stored is known.
    fn unjudged(&self, manifest: &Manifest) -> Judged {
        let stored = self.watched.stored(manifest);
        Judged {
            cluster: self.watched.work.cluster.clone(),
            object: manifest.object.clone(),
            stored: stored.clone(),
            computed: None,
            health_before: stored.health,
            health_after: stored.health,
            verdict: None,
            subject: None,
            surroundings: None,
            history: None,
            observed: None,
            missing: manifest.is_absent(),
            health_failed: false,
            fails_with_all: false,
            held: false,
        }
    }

    fn judged(&self, judgement: &Judgement<'_>) -> Judged {
        let subject = match &judgement.verdict {
            Some(NewVerdict::Ruled(ruling)) => Some(ruling.subject.clone()),
            _ => None,
        };
        Judged {
            computed: Some(judgement.wanted.clone()),
            health_after: judgement.wanted.health,
            verdict: judgement.verdict.as_ref().map(|new| new.verdict().clone()),
            subject,
            observed: judgement.has_observed_generation,
            health_failed: judgement.problems.iter().any(|notice| notice.reason == Reason::InterpretHealthFailed),
            ..self.unjudged(judgement.manifest)
        }
    }
}
