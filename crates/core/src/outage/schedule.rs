//! When a `CronJob`'s next run is due. Its status records only the runs that got a Job.

use std::sync::OnceLock;

use chrono::DateTime;
use chrono_tz::{TZ_VARIANTS, Tz};
use croner::{Cron, parser::CronParser};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::field;
use crate::managed_fields::spec_written_at;

/// The next run of a `CronJob`.
#[derive(Debug)]
pub(super) struct NextRun {
    /// When the run is due in the `CronJob`'s own time zone, or else in UTC.
    pub(super) due: Timestamp,
    /// The time since which no run is known or excused. This run is the first that is due after it.
    pub(super) after: Timestamp,
    /// `None` if `due` is certain.
    unzoned: Option<Unzoned>,
}

/// A schedule that follows the local time of the member's controller manager, which no API tells.
#[derive(Debug)]
struct Unzoned {
    schedule: String,
    after: Timestamp,
    /// Whether `after` is itself a time on this schedule, which rules most zones out.
    follows_a_run: bool,
    /// What [`Self::latest_due`] gave, once it has been asked.
    latest: OnceLock<Option<Timestamp>>,
}

impl NextRun {
    /// `None` if no run is expected: the `CronJob` waits for an active one, is being deleted, or its schedule names no
    /// time.
    pub(super) fn of(cron_job: &Value) -> Option<Self> {
        let metadata = &cron_job["metadata"];
        let spec = &cron_job["spec"];
        let status = &cron_job["status"];
        let forbids_overlap = spec["concurrencyPolicy"] == "Forbid";
        let awaits_active_run = forbids_overlap && !status["active"][0].is_null();
        if awaits_active_run || !metadata["deletionTimestamp"].is_null() {
            return None;
        }
        // Runs may rightly be left out until the spec was last edited or resumed, and until a long run ended.
        let last_start = field::time(&status["lastScheduleTime"]);
        let last_end = if forbids_overlap { field::time(&status["lastSuccessfulTime"]) } else { None };
        let last_edit = field::time(&metadata["creationTimestamp"]).max(spec_written_at(cron_job));
        let after = last_start.max(last_end).max(last_edit)?;

        let Schedule { zone, expression } = Schedule::of(spec);
        if let Some(interval) = expression.strip_prefix("@every ") {
            let due = after.checked_add(interval.parse::<SignedDuration>().ok()?).ok()?;
            return Some(Self { due, after, unzoned: None });
        }
        let due = first_after(&parse(expression)?, after, zone.unwrap_or(Tz::UTC))?;
        let unzoned = zone.is_none().then(|| Unzoned {
            schedule: expression.to_owned(),
            after,
            follows_a_run: Some(after) == last_start,
            latest: OnceLock::new(),
        });
        Some(Self { due, after, unzoned })
    }

    /// When the run is due in every time zone that the member may be in. That takes hundreds of trials, so ask only
    /// once `due` has passed.
    pub(super) fn surely_due(&self) -> Timestamp {
        let Some(unzoned) = &self.unzoned else { return self.due };
        let latest = *unzoned.latest.get_or_init(|| unzoned.latest_due());
        latest.map_or(self.due, |latest| latest.max(self.due))
    }
}

impl Unzoned {
    /// The latest time at which the run is due in any zone that fits the last run.
    fn latest_due(&self) -> Option<Timestamp> {
        let cron = parse(&self.schedule)?;
        let mut zones = TZ_VARIANTS.to_vec();
        if self.follows_a_run {
            let fits = |zone: &Tz| local(self.after, *zone).is_some_and(|run| is_on_schedule(&cron, &run));
            if zones.iter().any(fits) {
                zones.retain(fits);
            }
        }
        zones.into_iter().filter_map(|zone| first_after(&cron, self.after, zone)).max()
    }
}

/// What a `CronJob`'s spec says of its times.
struct Schedule<'a> {
    /// `None` if the spec names no zone, or one that is not known.
    zone: Option<Tz>,
    expression: &'a str,
}

impl<'a> Schedule<'a> {
    /// An older `CronJob` may name its zone in front of its schedule, and that overrides `timeZone`.
    fn of(spec: &'a Value) -> Self {
        let schedule = field::text(&spec["schedule"]);
        let prefixed = schedule.strip_prefix("CRON_TZ=").or(schedule.strip_prefix("TZ="));
        match prefixed.and_then(|prefixed| prefixed.split_once(' ')) {
            Some((zone, expression)) => Self { zone: zone.parse().ok(), expression: expression.trim() },
            None => Self { zone: field::text(&spec["timeZone"]).parse().ok(), expression: schedule },
        }
    }
}

fn parse(schedule: &str) -> Option<Cron> {
    const WEEKDAY: usize = 4;
    let fields = schedule.split_whitespace().enumerate();
    let fields: Vec<_> = fields.map(|(place, field)| in_croners_dialect(field, place == WEEKDAY)).collect();
    CronParser::builder().sloppy_ranges(true).build().parse(&fields.join(" ")).ok()
}

/// One field of a schedule, as croner spells it. Kubernetes has more ways to write `*`, and its week ends on
/// Saturday where croner's has a second Sunday.
fn in_croners_dialect(field: &str, is_weekday: bool) -> String {
    let field = field.replace('?', "*");
    let mut ranges = Vec::new();
    for range in field.split(',') {
        match range.split_once('/') {
            None if range == "*" => return "*".into(),
            Some(("*", "1")) => return "*".into(),
            Some((first, step)) if is_weekday && !first.contains(['*', '-']) => {
                ranges.push(format!("{first}-6/{step}"));
            }
            _ => ranges.push(range.to_owned()),
        }
    }
    ranges.join(",")
}

/// The first run that is later than `after`.
fn first_after(cron: &Cron, after: Timestamp, zone: Tz) -> Option<Timestamp> {
    let mut run = cron.find_next_occurrence(&local(after, zone)?, false).ok()?;
    // When the clocks go forward over a run, croner moves it, and Kubernetes leaves it out.
    if !is_on_schedule(cron, &run) {
        run = cron.find_next_occurrence(&run, false).ok()?;
    }
    Timestamp::from_second(run.timestamp()).ok()
}

fn is_on_schedule(cron: &Cron, time: &DateTime<Tz>) -> bool {
    cron.is_time_matching(time).unwrap_or(false)
}

fn local(time: Timestamp, zone: Tz) -> Option<DateTime<Tz>> {
    Some(DateTime::from_timestamp(time.as_second(), 0)?.with_timezone(&zone))
}
