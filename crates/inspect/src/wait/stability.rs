//! How long each template has passed without a break.

use std::{collections::HashMap, time::Duration};

use jiff::SignedDuration;
use tokio::time::Instant;
use vitals_core::{Reference, json::digest_of};

use super::gate::{AwaitedTemplate, ThisLook};

pub(super) struct Stability {
    /// How long a period must last.
    length: Duration,
    periods: HashMap<Reference, Period>,
    /// Whether every template passed at the last look.
    do_all_pass: bool,
    /// A timeout of zero is over before that, and the periods that the first look finds still count.
    first_look_ended: Option<Instant>,
}

/// A time in which every look has found that a template passes.
struct Period {
    began: Instant,
    /// A digest of its generation, its clusters and their stored times. Those show a break between two looks.
    evidence: u64,
}

impl Stability {
    pub(super) fn new(length: Duration) -> Self {
        Self { length, periods: HashMap::new(), do_all_pass: false, first_look_ended: None }
    }

    /// Holds back each of the `templates` whose period was not long enough when this look `began`.
    pub(super) fn review(&mut self, templates: &mut [AwaitedTemplate], began: Instant) {
        let mut earlier = std::mem::take(&mut self.periods);
        self.do_all_pass = templates.iter().all(AwaitedTemplate::passes_this_look);
        for template in templates {
            if self.length.is_zero() || template.this_look != ThisLook::Passes {
                continue;
            }
            let reference = template.reference();
            let evidence = evidence_of(template);
            let unbroken = earlier.remove(&reference).filter(|period| period.evidence == evidence);
            let period = unbroken.unwrap_or(Period { began: Instant::now(), evidence });
            if began < period.began + self.length {
                let length = SignedDuration::try_from(self.length).unwrap_or(SignedDuration::MAX);
                template.hold_back(format!("it has yet to stay so for {length:#}"));
            }
            self.periods.insert(reference, period);
        }
        self.first_look_ended.get_or_insert_with(Instant::now);
    }

    /// A look has failed, so nothing is known of that time.
    pub(super) fn note_failed_look(&mut self) {
        self.periods.clear();
        self.do_all_pass = false;
    }

    /// When the last period will be long enough, if every template is in one that began by the `deadline`.
    pub(super) fn ends_at(&self, deadline: Instant) -> Option<Instant> {
        let latest = self.periods.values().map(|period| period.began).max()?;
        let began_in_time = latest <= deadline || Some(latest) <= self.first_look_ended;
        (self.do_all_pass && began_in_time).then(|| latest + self.length)
    }
}

fn evidence_of(template: &AwaitedTemplate) -> u64 {
    let copies: Vec<_> = template.assessment.verdicts.iter().map(|copy| (&copy.cluster, copy.verdict.since)).collect();
    digest_of(&(template.generation, copies))
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tokio::time::advance;
    use vitals_core::{Kind, Name};

    use super::*;
    use crate::wait::gate;

    const MINUTE: Duration = Duration::from_mins(1);

    /// Whether a template passes at each of these looks, which are 30 s apart.
    async fn passes(looks: &[Option<(i64, ThisLook)>]) -> Vec<bool> {
        let mut stability = Stability::new(MINUTE);
        let mut passes = Vec::new();
        for look in looks {
            if let Some((generation, this_look)) = *look {
                let reference = Reference { kind: Kind::new("v1", "Pod"), name: Name::new("a", "b") };
                let unbound = gate::unbound(&reference, &json!({"metadata": {"generation": generation}}));
                let mut templates =
                    [AwaitedTemplate { ready: this_look != ThisLook::DoesNotPass, this_look, ..unbound }];
                stability.review(&mut templates, Instant::now());
                passes.push(templates[0].ready);
            } else {
                stability.note_failed_look();
            }
            advance(MINUTE / 2).await;
        }
        passes
    }

    #[tokio::test(start_paused = true)]
    async fn a_period_begins_again_after_a_bad_look_a_failed_one_or_an_edit() {
        let sound = Some((1, ThisLook::Passes));
        let edited = Some((2, ThisLook::Passes));
        assert_eq!(passes(&[sound, sound, sound]).await, [false, false, true]);
        assert_eq!(passes(&[sound, Some((1, ThisLook::DoesNotPass)), sound, sound]).await, [false; 4]);
        assert_eq!(passes(&[sound, None, sound, sound, sound]).await, [false, false, false, true]);
        assert_eq!(passes(&[sound, edited, edited, edited]).await, [false, false, false, true]);
        assert_eq!(passes(&[Some((1, ThisLook::Finished))]).await, [true]);
    }
}
