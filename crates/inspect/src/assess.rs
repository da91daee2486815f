//! From bindings to explanations with verdicts: by a preview, or from what is stored if that is all that may be read.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use http::StatusCode;
use jiff::Timestamp;
use serde_json::Value;
use vitals_controller::Error;
use vitals_core::{Binding, Kind, Name, Operation};
use vitals_interpreter::{Call, Interpreter, Judging, Registry};

use super::{
    Assessed, Cause, Explanation, Finding, Session,
    advice::{shortfalls, unmaintained},
    configuration::Configuration,
    diagnosis::Diagnosis,
    forecast::{Forecast, Question, Questions},
    groups::Group,
    stored::Stored,
    templates::Templates,
    unreadable,
    upkeep::{Source, Upkeep},
    verdicts,
};

/// The rules in force, as far as the user may see them.
pub(super) struct InForce {
    pub(super) registry: Registry,
    /// The kinds of rule that the user may not list.
    hidden: Vec<&'static str>,
}

/// All that was found of one binding.
pub(super) struct Case<'a> {
    pub(super) binding: &'a Binding,
    /// Null if it is gone or cannot be read.
    pub(super) template: Arc<Value>,
    pub(super) assessed: Assessed<Explanation>,
    pub(super) forecast: Option<&'a Forecast<'a>>,
}

impl InForce {
    fn hides_only_policies(&self) -> bool {
        self.hidden == [vitals_interpreter::Policy::KIND]
    }
}

impl Session<'_> {
    pub(super) async fn in_force(&self) -> Result<InForce, Error> {
        let (configuration, refusals) = Configuration::visible(&self.client).await?;
        Ok(InForce { registry: configuration.registry(), hidden: refusals.into_iter().map(|(kind, _)| kind).collect() })
    }

    /// Hands over each binding's case, in the order of their names.
    pub(super) async fn assess(
        &self,
        bindings: Vec<Binding>,
        rules: &InForce,
        mut take: impl FnMut(Case<'_>),
    ) -> Result<(), Error> {
        if bindings.is_empty() {
            return Ok(());
        }
        // A verdict that is computed without the policy that is at work could contradict the stored one.
        let under_policy = || bindings.iter().any(|binding| binding.stored_verdicts().is_some());
        if !rules.hidden.is_empty() && (!rules.hides_only_policies() || under_policy()) {
            let hidden = if rules.hides_only_policies() { "status policies" } else { "the rules in force" };
            self.assess_stored(bindings, hidden, take).await;
            return Ok(());
        }
        let works = match self.works(&bindings, false).await {
            Err(error) if error.is(StatusCode::FORBIDDEN) => {
                self.assess_stored(bindings, "Works", take).await;
                return Ok(());
            }
            works => works.map_err(|error| unreadable(&self.client, &error))?,
        };
        if rules.hides_only_policies() {
            self.warn(super::configuration::NO_POLICIES);
        }

        let (registry, record) = (&rules.registry, self.record().await);
        let (mut questions, mut remarks) = (Questions::new(), BTreeMap::new());
        for kind in bindings.iter().map(|binding| &binding.template.kind).collect::<BTreeSet<_>>() {
            let question = Question::new(registry, kind, &record, &Operation::STATUS).with_verdicts();
            remarks.insert(kind.clone(), (self.misaimed(registry, kind).await, shortfalls(&question)));
            questions.insert(kind.clone(), question);
        }
        let works = match self.histories.borrow_mut().as_mut() {
            Some(histories) => works.into_iter().map(|work| histories.apply(work)).collect(),
            None => works,
        };
        let upkeep = if works.iter().any(|work| work.copy_verdict().is_some()) {
            let cluster_selector = record.1.leader.as_ref().map_or("", |leader| &leader.cluster_selector);
            Upkeep::read(self, Source::Works { cluster_selector }).await
        } else {
            Upkeep::default()
        };
        let groups = Group::all(bindings, works, false);
        let forecast = self.forecast(&groups, &questions, |forecast| {
            let Some(binding) = &forecast.group.binding else { return };
            if let Some(histories) = self.histories.borrow_mut().as_mut() {
                histories.remember(&forecast.group.works, &forecast.outcome.judged);
            }
            let kind = &binding.template.kind;
            let Some((question, (misaimed, notes))) = questions.get(kind).zip(remarks.get(kind)) else { return };
            let (rules, settings, entry) = (&*question.rules.summary, &*question.settings, record.0.get(kind));
            let mut explanation = Diagnosis { binding, forecast, rules, registry, settings, entry }.explanation();
            let template = forecast.template.and_then(|template| template.parse(kind)).map(|template| template.value);
            let template = template.filter(|template| binding.schedules(template)).unwrap_or_default();
            for finding in misaimed.iter().cloned().chain(unmaintained(rules, &template)) {
                explanation.add(finding);
            }
            let verdicts = verdicts::foreseen(binding, forecast, &template);
            let assessed =
                Assessed::new(explanation, verdicts, notes.clone()).placed(forecast.outcome.verdicts.placement.clone());
            let is_unreachable = |cluster: &str| forecast.members.is_unreachable(cluster, &binding.template);
            let assessed = upkeep.review(assessed, is_unreachable, |warning| self.warn(warning));
            take(Case { binding, template, assessed, forecast: Some(forecast) });
        });
        forecast.await;
        Ok(())
    }

    /// The same from the bindings and their templates alone, for someone who may not list what is `hidden`.
    async fn assess_stored(&self, mut bindings: Vec<Binding>, hidden: &str, mut take: impl FnMut(Case<'_>)) {
        let limit =
            format!("you may not list {hidden}, so no member is read, and this is what the bindings have stored");
        self.warn(&limit);
        let unseen =
            Finding::new(Cause::Unreadable, limit, "to check it, use an account that may read the whole fleet");
        bindings.sort_by(|a, b| a.name.cmp(&b.name));
        let mut wanted = BTreeMap::<&Kind, BTreeSet<Name>>::new();
        for template in bindings.iter().map(|binding| &binding.template) {
            wanted.entry(&template.kind).or_default().insert(template.name.clone());
        }
        let mut templates = BTreeMap::new();
        for (kind, names) in wanted {
            templates.insert(kind, Templates::read(self, kind, &names).await);
        }
        let with_verdicts = bindings.iter().any(|binding| binding.stored_verdicts().is_some());
        let upkeep = Upkeep::read(self, Source::Bindings { with_verdicts }).await;
        let (interpreter, builtin) = (Interpreter::new(self.inspection.limits), Registry::default());
        for binding in &bindings {
            let kind = &binding.template.kind;
            let Some(read) = templates.get(kind) else { continue };
            let template = read.as_ref().ok().and_then(|all| all.objects.get(&binding.template.name)?.parse(kind));
            let template = template.map(|it| it.value).filter(|it| binding.schedules(it)).unwrap_or_default();
            let has_status = read.as_ref().is_ok_and(|all| all.served.has_status).then_some(true);
            let judge = &|object: &Value| {
                let judging = Judging { object, declares_status: has_status, check: None, hook_answer: None };
                interpreter.verdict(&judging, &mut Call::at(Timestamp::now()))
            };
            let karmada_judges = builtin.karmada_has_hook(kind, Operation::InterpretHealth);
            let assessed = Stored { binding, template: &template, karmada_judges, judge }.assess();
            let mut assessed = upkeep.review(assessed, |_| false, |warning| self.warn(warning));
            assessed.subject.add(unseen.clone());
            match read {
                Err(error) => assessed.subject.add(Finding::unreadable_template(error)),
                Ok(_) if template.is_null() => assessed.subject.add(Finding::no_template()),
                Ok(_) => {}
            }
            take(Case { binding, template, assessed, forecast: None });
        }
    }
}
