//! What earlier looks have seen of each copy. With it, `vitals wait` times how long a sign of failure has lasted as the
//! controller does, even where no controller stores that.

use std::collections::HashMap;

use vitals_core::{Name, Work, outage::History};

use crate::{preview::PreviewOutcome, read::pods::WaitStart};

#[derive(Default)]
pub(crate) struct Histories {
    by_work: HashMap<Name, Remembered>,
    has_looked: bool,
}

struct Remembered {
    /// What the Work had stored at the last look.
    stored: History,
    /// What the preview would have stored in its place.
    previewed: History,
}

impl Histories {
    /// The Work with the history of the last look, unless a controller has stored another since.
    pub(super) fn restore(&mut self, work: Work) -> Work {
        let stored = work.history();
        if let Some(remembered) = self.by_work.get(&work.name)
            && remembered.stored == stored
        {
            return work.with_history(&remembered.previewed);
        }
        self.by_work.insert(work.name.clone(), Remembered { previewed: stored.clone(), stored });
        work
    }

    pub(super) fn remember(&mut self, outcome: &PreviewOutcome<'_>) {
        for judged in &outcome.prediction.judged {
            if let Some(history) = &judged.history
                && let Some(work) = outcome.unit.works.iter().find(|work| work.cluster == judged.cluster)
                && let Some(remembered) = self.by_work.get_mut(&work.name)
            {
                remembered.previewed = history.clone();
            }
        }
    }

    pub(super) fn wait_start(&self) -> WaitStart {
        if self.has_looked { WaitStart::Now } else { WaitStart::AsReported }
    }

    pub(crate) fn end_look(&mut self) {
        self.has_looked = true;
    }
}
