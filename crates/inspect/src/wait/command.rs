//! Looking at the fleet again and again, until there is an answer or the time is up.

use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout, timeout_at};
use vitals_controller::Error;

use super::{
    gate::AwaitedTemplate,
    look::{Look, Observation},
    targets::WaitFor,
};
use crate::{Inspection, assess::Assessor, read::connection::Connection};

const INTERVAL: Duration = Duration::from_secs(1);
/// How long Karmada gets to try an edit, before a refusal that it had already reported counts.
const TIME_TO_RETRY: Duration = Duration::from_secs(3);
/// The first look gets at least this long, so that a timeout of zero still looks once.
const LEAST_FOR_FIRST_LOOK: Duration = Duration::from_secs(30);

/// Waits until all templates are ready, one has failed, or `patience` is over, and gives their last state. `progress`
/// sees each look.
pub fn wait(
    inspection: &Inspection<'_>,
    wait_for: &WaitFor,
    patience: Duration,
    mut progress: impl FnMut(&[AwaitedTemplate]),
) -> Result<Vec<AwaitedTemplate>, Error> {
    Connection::run(inspection, async |connection| {
        let deadline = Instant::now() + patience;
        let refusals_count_from = Instant::now() + TIME_TO_RETRY.min(patience);
        let first = Box::pin(first_look(connection, wait_for));
        let FirstLook { mut observation, mut look } = in_time(patience, first).await?;
        loop {
            let mut templates = match look {
                Look::Seen(templates) => templates,
                Look::Deleted(template) => return Err(Error::new(format!("{template} was deleted"))),
            };
            if Instant::now() >= refusals_count_from {
                for template in &mut templates {
                    template.failed |= template.is_refused;
                }
            }
            progress(&templates);
            if templates.iter().all(|template| template.ready) || templates.iter().any(|template| template.failed) {
                return Ok(templates);
            }
            match next_look(connection, &mut observation, deadline).await {
                Some(next) => look = next,
                None => return Ok(templates),
            }
        }
    })
}

/// What the first look shows, and what it takes to look again.
struct FirstLook<'a> {
    observation: Observation<'a>,
    look: Look,
}

/// Finds the templates to wait for, and looks at them.
async fn first_look<'a>(connection: &'a Connection<'a>, wait_for: &WaitFor) -> Result<FirstLook<'a>, Error> {
    let assessor = Assessor::with_rules_in_force(connection).await?;
    let mut observation = Observation::new(connection, wait_for.targets(connection).await?);
    let look = observation.look(&assessor).await?;
    Ok(FirstLook { observation, look })
}

/// Fails if the first look takes too long, since there is then no state to give.
async fn in_time<T>(patience: Duration, first_look: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let limit = patience.max(LEAST_FOR_FIRST_LOOK);
    match timeout(limit, first_look).await {
        Ok(look) => look,
        Err(_) => Err(Error::new(format!("the templates and their copies could not be read within {limit:.0?}"))),
    }
}

/// The next look that succeeds, unless the `deadline` comes first. The rules are read again, since they may be edited.
async fn next_look(connection: &Connection<'_>, observation: &mut Observation<'_>, deadline: Instant) -> Option<Look> {
    loop {
        sleep_until(deadline.min(Instant::now() + INTERVAL)).await;
        let look = async {
            let assessor = Assessor::with_rules_in_force(connection).await?;
            observation.look(&assessor).await
        };
        match timeout_at(deadline, look).await.ok()? {
            Ok(look) => return Some(look),
            Err(error) => connection.warn(&format!("{error}. Still trying")),
        }
        if Instant::now() >= deadline {
            return None;
        }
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
