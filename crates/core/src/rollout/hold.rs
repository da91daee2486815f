//! The hold on one kind: a new health rule may not start a mass failover until someone confirms it.
//!
//! ```text
//! the rule differs from the accepted one --> held --confirmed, or too few can turn--> accepted
//! ```
//!
//! A rule is held from its first moment, and [`decide`](crate::decide) lets no placement turn under a held rule. So all
//! that is left to get right here is when to accept one.

use crate::{
    InvolvedObject, Kind, Name, Reference, RuleId, Settings,
    json::digest_of,
    mass_failover::Count,
    notice::{Event, Notice},
    record::{HeldRule, KindRecord},
    rules::RuleSet,
    text::fingerprint,
};

/// The annotation that confirms the change of rule whose token it has.
pub const TOKEN_ANNOTATION: &str = "vitals/confirm";

/// The annotation that does so on the record's `ConfigMap`. That is read only now and then, so each kind has its own.
pub fn annotation_on_record(kind: &Kind) -> String {
    format!("{TOKEN_ANNOTATION}-{}", fingerprint(&kind.to_string()))
}

/// The change from a kind's accepted health rule to the one in force.
#[derive(Clone, Copy)]
pub struct HealthChange<'a> {
    /// What is on record for the kind.
    pub entry: &'a KindRecord,
    /// The rules in force.
    pub rules: &'a RuleSet,
    /// The leader's flags.
    pub settings: &'a Settings,
}

impl HealthChange<'_> {
    /// The entry with the rule in force held, or accepted if it is the accepted one or is confirmed. The tokens are
    /// those that the record's own `ConfigMap` is annotated with.
    pub fn reviewed(self, tokens_on_record: &[String]) -> KindRecord {
        let rule = self.settings.health_rule(self.rules);
        if rule == self.entry.accepted() && !self.may_have_leftovers() {
            return self.accepted();
        }
        let hold = match &self.entry.hold {
            Some(hold) if hold.rule == rule => hold.clone(),
            _ => self.new_hold(rule),
        };
        if self.is_confirmed_by_generation(&hold.spent) || self.is_confirmed_by_token(tokens_on_record) {
            return self.accepted();
        }
        KindRecord { hold: Some(hold), confirmations: self.rules.confirmations.clone(), ..self.entry.clone() }
    }

    /// Others may have put a held rule's results on Works. Those must not reach the bindings once it is withdrawn.
    fn may_have_leftovers(self) -> bool {
        self.entry.hold.is_some() && self.settings.replaces_binding_status
    }

    fn new_hold(self, rule: RuleId) -> HeldRule {
        let is_withdrawn =
            |earlier: &HeldRule| earlier.after_withdrawal || !earlier.rule.is_same_but_for_release(&rule);
        let after_withdrawal = self.may_have_leftovers() && self.entry.hold.as_ref().is_some_and(is_withdrawn);
        HeldRule { rule, count: None, spent: self.earlier_confirmations(), after_withdrawal }
    }

    /// The entry with the rule in force accepted.
    pub fn accepted(self) -> KindRecord {
        let rule = self.settings.health_rule(self.rules);
        // Karmada's own rule is what an entry means when it names none.
        let is_karmadas = rule == RuleId::default();
        KindRecord {
            rules: self.entry.rules.clone(),
            accepted_health: if is_karmadas { None } else { Some(rule) },
            accepted_source: if is_karmadas { None } else { self.rules.health_source.clone() },
            confirmations: self.rules.confirmations.clone(),
            hold: None,
        }
    }

    /// The confirmations that were there before the rule changed. An upgrade comes with none of its own.
    fn earlier_confirmations(self) -> Vec<String> {
        let last_in_force = self.entry.hold.as_ref().map_or_else(|| self.entry.accepted(), |hold| hold.rule.clone());
        if last_in_force.is_of_another_release(&self.settings.release) {
            self.rules.confirmations.clone()
        } else {
            self.entry.confirmations.clone()
        }
    }

    /// Each author must be confirmed, and one of them anew: else an old confirmation would let any change through.
    fn is_confirmed_by_generation(self, spent: &[String]) -> bool {
        let authors = self.rules.health_authors();
        let confirmations: Vec<_> = authors.iter().filter_map(|author| author.confirmation.as_ref()).collect();
        confirmations.len() == authors.len() && confirmations.iter().any(|given| !spent.contains(given))
    }

    fn is_confirmed_by_token(self, on_record: &[String]) -> bool {
        let token = self.token();
        let on_authors = self.rules.health_authors().iter().filter_map(|author| author.token.as_deref());
        on_authors.chain(on_record.iter().map(String::as_str)).any(|given| given == token)
    }

    /// Stands for this change and no other. The generations tell it from the same edit at another time.
    fn token(self) -> String {
        let generations = self.rules.health_author_generations();
        let rule = self.settings.health_rule(self.rules);
        fingerprint(&format!("{} {} {rule} {generations:?}", self.rules.kind, self.entry.accepted()))
    }

    /// The Events that tell of the hold. A rule that has no object of its own has the record.
    pub(super) fn events(self, count: Count) -> Vec<Event> {
        let mut objects: Vec<_> = self.rules.health_authors().iter().map(|author| author.object.clone()).collect();
        if objects.is_empty() {
            let reference = Reference { kind: Kind::new("v1", "ConfigMap"), name: self.settings.record.clone() };
            objects.push(InvolvedObject { reference, uid: "".into() });
        }
        objects.into_iter().map(|object| self.notice(count).about(object, &self.rules.kind)).collect()
    }

    /// The command that confirms the change.
    pub fn confirmation(self) -> String {
        let token = self.token();
        if let Some(author) = self.rules.health_authors().first() {
            let Reference { kind, name } = &author.object.reference;
            let kind = kind.name().to_lowercase();
            return format!("kubectl annotate --overwrite {kind} {} {TOKEN_ANNOTATION}={token}", name.name);
        }
        let Name { namespace, name } = &self.settings.record;
        let key = annotation_on_record(&self.rules.kind);
        format!("kubectl annotate --overwrite --namespace {namespace} configmap {name} {key}={token}")
    }

    /// What to say when it is held with this `count`.
    pub fn notice(self, count: Count) -> Notice {
        let name = match &self.rules.policy {
            Some(policy) if self.rules.failover().is_some() => &policy.rule.name,
            _ => &self.rules.health.name,
        };
        let in_force = self.settings.health_rule(self.rules);
        let rule = if in_force == self.entry.accepted() {
            "what a withdrawn rule has left on Works".to_owned()
        } else if in_force.is_same_but_for_release(&self.entry.accepted()) {
            format!("under this release of Vitals, {name}")
        } else if self.rules.health_authors().is_empty() {
            format!("the {name} health rule")
        } else {
            name.clone()
        };
        let notice = Notice::held(&rule, &self.rules.kind, count, &self.confirmation());
        let is_certain = self.settings.threshold.is_some_and(|threshold| threshold.holds(count));
        Notice { identity: digest_of(&(self.token(), is_certain)), ..notice }
    }
}
