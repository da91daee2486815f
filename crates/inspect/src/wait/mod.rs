//! Waiting until templates are Healthy in every cluster, at their current generation.
//!
//! ```text
//! targets: which templates --> each second: assess --> gate
//! ```

mod gate;
mod noted;
mod targets;

use std::time::Duration;

pub use gate::Awaited;
use serde_json::Value;
use tokio::time::{Instant, sleep_until, timeout, timeout_at};
use vitals_core::{Name, Reference};

use super::{Assessed, Inspection, Selection, Session, assess::InForce, pods::Histories, unreadable};
use vitals_client::{self as client, Resource};
use vitals_controller::Error;

const INTERVAL: Duration = Duration::from_secs(1);
/// How long Karmada gets to try an edit, before a refusal that it had already reported counts.
const RETRY: Duration = Duration::from_secs(3);
/// The first look gets at least this long, so that a timeout of zero still looks once.
const LEAST_FOR_FIRST_LOOK: Duration = Duration::from_secs(30);

/// What one look at the fleet shows.
enum Look {
    Seen(Vec<Assessed<Awaited>>),
    Deleted(Reference),
}

impl Inspection<'_> {
    /// Waits until all templates are ready, one has failed, or `patience` is over, and gives their last state. They
    /// are those `named` by kind and name, and those that the `selection` has labels for. `progress` sees each look.
    pub fn wait(
        &self,
        named: &[(String, Name)],
        selection: &Selection,
        patience: Duration,
        mut progress: impl FnMut(&[Assessed<Awaited>]),
    ) -> Result<Vec<Assessed<Awaited>>, Error> {
        self.run(async |session| {
            let deadline = Instant::now() + patience;
            let retried = Instant::now() + RETRY.min(patience);
            session.histories.replace(Some(Histories::default()));
            let first_look = Box::pin(async {
                let rules = session.in_force().await?;
                let targets = session.targets(named, selection).await?;
                let look = session.look(&targets, &rules).await?;
                Ok((targets, Some(look)))
            });
            let (targets, mut look) = in_time(patience, first_look).await?;
            let mut last = Vec::new();
            loop {
                match look {
                    Some(Look::Deleted(template)) => return Err(Error::new(format!("{template} was deleted"))),
                    Some(Look::Seen(mut seen)) => {
                        for Assessed { subject, .. } in &mut seen {
                            subject.failed |= subject.refused && Instant::now() >= retried;
                        }
                        progress(&seen);
                        last = seen;
                    }
                    None => {}
                }
                if last.iter().all(|each| each.subject.ready) || last.iter().any(|each| each.subject.failed) {
                    return Ok(last);
                }
                sleep_until(deadline.min(Instant::now() + INTERVAL)).await;
                let again = async { session.look(&targets, &session.in_force().await?).await };
                let Ok(looked) = timeout_at(deadline, again).await else { return Ok(last) };
                look = looked.inspect_err(|error| session.warn(&format!("{error}. Still trying"))).ok();
                if look.is_none() && Instant::now() >= deadline {
                    return Ok(last);
                }
            }
        })
    }
}

/// Fails if the first look takes too long, since there is then no state to give.
async fn in_time<T>(patience: Duration, first_look: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let limit = patience.max(LEAST_FOR_FIRST_LOOK);
    let too_slow = |_| Error::new(format!("the templates and their copies could not be read within {limit:.0?}"));
    timeout(limit, first_look).await.map_err(too_slow)?
}

impl Session<'_> {
    async fn look(&self, targets: &[(Resource, Name)], rules: &InForce) -> Result<Look, Error> {
        let (mut seen, mut bindings) = (Vec::new(), Vec::new());
        let failed = |error: client::Error| unreadable(&self.client, &error);
        for (resource, name) in targets {
            let reference = Reference { kind: resource.kind.clone(), name: name.clone() };
            let template = self.client.find::<Value>(&resource.object_path(name)).await.map_err(failed)?;
            let Some(template) = template.filter(|it| it["metadata"]["deletionTimestamp"].is_null()) else {
                return Ok(Look::Deleted(reference));
            };
            match self.binding_of(&reference).await?.filter(|binding| binding.schedules(&template)) {
                Some(binding) => bindings.push(binding),
                None => seen.push(gate::unbound(&reference, &template)),
            }
        }
        let mut cases = Vec::new();
        self.assess(bindings, rules, |case| {
            cases.push((case.forecast.is_some(), case.binding.clone(), case.template, case.assessed));
        })
        .await?;
        for (has_works, binding, template, mut assessed) in cases {
            let stored =
                self.client.find::<Value>(&Resource::known(binding.reference().kind).object_path(&binding.name)).await;
            let stored = stored.map_err(failed)?.unwrap_or_default();
            if !has_works {
                noted::check(self, (&binding, &stored), &template, &mut assessed).await.map_err(failed)?;
            }
            seen.push(gate::decide((&binding, &stored), &template, assessed));
        }
        if let Some(histories) = self.histories.borrow_mut().as_mut() {
            histories.has_looked = true;
        }
        seen.sort_by(|a, b| (&a.subject.name, &a.subject.kind).cmp(&(&b.subject.name, &b.subject.kind)));
        Ok(Look::Seen(seen))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_first_look_that_never_ends_is_given_up() {
        let minute = Duration::from_mins(1);
        for (patience, expected) in [(minute, minute), (Duration::ZERO, LEAST_FOR_FIRST_LOOK)] {
            let began = Instant::now();
            assert!(in_time::<()>(patience, std::future::pending()).await.is_err());
            assert_eq!(began.elapsed(), expected);
        }
    }
}
