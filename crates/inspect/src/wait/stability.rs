//! How long each template has been sound without a break.

use std::{collections::HashMap, time::Duration};

use jiff::SignedDuration;
use tokio::time::Instant;
use vitals_core::{Reference, json::digest_of};

use super::gate::{AwaitedTemplate, Soundness};

pub(super) struct Stability {
    /// How long a spell must last.
    length: Duration,
    spells: HashMap<Reference, Spell>,
    /// Whether every template was sound at the last look.
    are_all_sound: bool,
    /// A timeout of zero is over before that, and the spells that the first look finds still count.
    first_look_ended: Option<Instant>,
}

/// A time in which every look has found a template sound.
struct Spell {
    began: Instant,
    /// A digest of its generation, its clusters and their stored times. Those show a break between two looks.
    evidence: u64,
}

impl Stability {
    pub(super) fn new(length: Duration) -> Self {
        Self { length, spells: HashMap::new(), are_all_sound: false, first_look_ended: None }
    }

    /// Holds back each of the `templates` whose spell was not long enough when this look `began`.
    pub(super) fn review(&mut self, templates: &mut [AwaitedTemplate], began: Instant) {
        let mut earlier = std::mem::take(&mut self.spells);
        self.are_all_sound = templates.iter().all(AwaitedTemplate::is_sound);
        for template in templates {
            if self.length.is_zero() || template.soundness != Soundness::Sound {
                continue;
            }
            let reference = Reference { kind: template.kind.clone(), name: template.name.clone() };
            let evidence = evidence_of(template);
            let unbroken = earlier.remove(&reference).filter(|spell| spell.evidence == evidence);
            let spell = unbroken.unwrap_or(Spell { began: Instant::now(), evidence });
            if began < spell.began + self.length {
                let length = SignedDuration::try_from(self.length).unwrap_or(SignedDuration::MAX);
                template.hold_back(format!("it has yet to stay so for {length:#}"));
            }
            self.spells.insert(reference, spell);
        }
        self.first_look_ended.get_or_insert_with(Instant::now);
    }

    /// A look has failed, so nothing is known of that time.
    pub(super) fn note_blindness(&mut self) {
        self.spells.clear();
        self.are_all_sound = false;
    }

    /// When the last spell will be long enough, if every template is in one that began by the `deadline`.
    pub(super) fn ends_at(&self, deadline: Instant) -> Option<Instant> {
        let latest = self.spells.values().map(|spell| spell.began).max()?;
        let began_in_time = latest <= deadline || Some(latest) <= self.first_look_ended;
        (self.are_all_sound && began_in_time).then(|| latest + self.length)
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
    async fn passes(looks: &[Option<(i64, Soundness)>]) -> Vec<bool> {
        let mut stability = Stability::new(MINUTE);
        let mut passes = Vec::new();
        for look in looks {
            if let Some((generation, soundness)) = *look {
                let reference = Reference { kind: Kind::new("v1", "Pod"), name: Name::new("a", "b") };
                let unbound = gate::unbound(&reference, &json!({"metadata": {"generation": generation}}));
                let mut templates = [AwaitedTemplate { ready: soundness != Soundness::Unsound, soundness, ..unbound }];
                stability.review(&mut templates, Instant::now());
                passes.push(templates[0].ready);
            } else {
                stability.note_blindness();
            }
            advance(MINUTE / 2).await;
        }
        passes
    }

    #[tokio::test(start_paused = true)]
    async fn a_spell_begins_again_after_a_bad_look_a_failed_one_or_an_edit() {
        let sound = Some((1, Soundness::Sound));
        let edited = Some((2, Soundness::Sound));
        assert_eq!(passes(&[sound, sound, sound]).await, [false, false, true]);
        assert_eq!(passes(&[sound, Some((1, Soundness::Unsound)), sound, sound]).await, [false; 4]);
        assert_eq!(passes(&[sound, None, sound, sound, sound]).await, [false, false, false, true]);
        assert_eq!(passes(&[sound, edited, edited, edited]).await, [false, false, false, true]);
        assert_eq!(passes(&[Some((1, Soundness::Finished))]).await, [true]);
    }
}
