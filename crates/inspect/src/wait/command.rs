//! Looking at the fleet again and again, until there is an answer or the time is up.

use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};
use vitals_controller::Error;

use super::{
    gate::AwaitedTemplate,
    look::{Look, Observation},
    stability::Stability,
    targets::{Target, WaitFor},
    watches::Watches,
};
use crate::{Inspection, read::connection::Connection};

/// How long Karmada gets to try an edit, before a refusal that it had already reported counts.
const TIME_TO_RETRY: Duration = Duration::from_secs(3);
/// The first look gets at least this long, so that a timeout of zero still looks once. So does each look that confirms
/// a stable period.
const LEAST_FOR_A_LOOK: Duration = Duration::from_secs(30);
/// However quiet the fleet is, a look begins this long before the timeout.
const TIME_FOR_LAST_LOOK: Duration = Duration::from_secs(1);

/// How long to wait.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// How long the templates get to turn sound.
    pub timeout: Duration,
    /// How long they must then stay so. That may go on past the timeout.
    pub stable_for: Duration,
}

/// Waits until all templates are ready, one has failed, or the time is up, and gives their last state. `progress` sees
/// each look.
pub fn wait(
    inspection: &Inspection<'_>,
    wait_for: &WaitFor,
    timing: Timing,
    mut progress: impl FnMut(&[AwaitedTemplate]),
) -> Result<Vec<AwaitedTemplate>, Error> {
    Connection::run(inspection, async |connection| {
        let began = Instant::now();
        let first = Box::pin(first_look(connection, wait_for));
        let FirstLook { observation, watches, look } = in_time(timing.timeout, first).await?;
        let waiting = Waiting {
            connection,
            observation,
            watches: &watches,
            stability: Stability::new(timing.stable_for),
            deadline: began + timing.timeout,
            refusals_count_from: began + TIME_TO_RETRY.min(timing.timeout),
            look_began: Instant::now(),
        };
        let watch = async {
            watches.follow(connection).await;
            std::future::pending().await
        };
        // With the wait polled first, one that ends at its first look opens no watch.
        tokio::select! {
            biased;
            ended = Box::pin(waiting.go_on_from(look, &mut progress)) => ended,
            never = watch => never,
        }
    })
}

/// What the first look shows, and what it takes to look again.
struct FirstLook<'a> {
    observation: Observation<'a>,
    watches: Watches,
    look: Look,
}

/// Finds the templates to wait for, and looks at them.
async fn first_look<'a>(connection: &'a Connection<'a>, wait_for: &WaitFor) -> Result<FirstLook<'a>, Error> {
    let stage = wait_for.clusters.stage(connection).await?;
    let targets = wait_for.targets(connection).await?;
    let watches = Watches::new(targets.iter().map(Target::reference));
    let mut observation = Observation::new(connection, targets, stage);
    let look = observation.look(&watches).await?;
    Ok(FirstLook { observation, watches, look })
}

/// Fails if the first look takes too long, since there is then no state to give.
async fn in_time<T>(patience: Duration, first_look: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let limit = patience.max(LEAST_FOR_A_LOOK);
    match timeout(limit, first_look).await {
        Ok(look) => look,
        Err(_) => Err(Error::new(format!("the templates and their copies could not be read within {limit:.0?}"))),
    }
}

/// A wait that has had its first look.
struct Waiting<'a> {
    connection: &'a Connection<'a>,
    observation: Observation<'a>,
    watches: &'a Watches,
    stability: Stability,
    deadline: Instant,
    refusals_count_from: Instant,
    look_began: Instant,
}

impl Waiting<'_> {
    async fn go_on_from(
        mut self,
        mut look: Look,
        progress: &mut impl FnMut(&[AwaitedTemplate]),
    ) -> Result<Vec<AwaitedTemplate>, Error> {
        loop {
            let mut templates = match look {
                Look::Seen(templates) => templates,
                Look::CannotPass(error) => return Err(error),
            };
            if Instant::now() >= self.refusals_count_from {
                for template in &mut templates {
                    template.failed |= template.is_refused;
                }
            }
            self.stability.review(&mut templates, self.look_began);
            progress(&templates);
            if templates.iter().all(|template| template.ready) || templates.iter().any(|template| template.failed) {
                return Ok(templates);
            }
            match self.next_look().await {
                Some(next) => look = next,
                None => return Ok(templates),
            }
        }
    }

    /// The next look that succeeds, unless the time is up first. With a timeout of 1m and `stable_for` 5m, templates that
    /// turned Healthy after 40 s are `stable_at` 5m40s, and the wait goes on until a look has confirmed that.
    async fn next_look(&mut self) -> Option<Look> {
        loop {
            let stable_at = self.stability.ends_at(self.deadline);
            let give_up_at = stable_at.map_or(self.deadline, |end| self.deadline.max(end + LEAST_FOR_A_LOOK));
            // Whether the pause ends or is cut short, a look is due.
            timeout_at(self.latest_for_next_look(stable_at, give_up_at), self.watches.pace.pause(self.look_began))
                .await
                .ok();
            self.look_began = Instant::now();
            if self.look_began >= give_up_at {
                return None;
            }
            match timeout_at(give_up_at, self.observation.look(self.watches)).await.ok()? {
                Ok(look) => return Some(look),
                Err(error) => {
                    self.connection.warn(&format!("{error}. Still trying"));
                    self.stability.note_failed_look();
                }
            }
        }
    }

    /// The first moment since the last look began at which the answer can change by time alone.
    fn latest_for_next_look(&self, stable_at: Option<Instant>, give_up_at: Instant) -> Instant {
        let moments = [Some(self.refusals_count_from), stable_at, self.deadline.checked_sub(TIME_FOR_LAST_LOOK)];
        let ahead = moments.into_iter().flatten().filter(|moment| *moment > self.look_began);
        ahead.fold(give_up_at, Instant::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_first_look_that_never_ends_is_given_up() {
        let minute = Duration::from_mins(1);
        for (patience, expected) in [(minute, minute), (Duration::ZERO, LEAST_FOR_A_LOOK)] {
            let began = Instant::now();
            assert!(in_time::<()>(patience, std::future::pending()).await.is_err());
            assert_eq!(began.elapsed(), expected);
        }
    }
}
