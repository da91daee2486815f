//! The conditions on a binding: a summary of all its clusters, and the details of each that is not Healthy.
//!
//! The summary's message reads like this:
//!
//! ```text
//! generation 4 | east: Degraded (earlier generation): the disk is full | west: Progressing
//! ```

use super::{
    details::{self, NO_CLUSTER},
    summary,
};
use crate::{
    CopyVerdict, State, TemplateVerdicts, Verdict,
    condition::{self, Condition, HEALTHY},
    text::shortened,
};

const SEPARATOR: &str = " | ";
const GENERATION: &str = "generation ";
const EARLIER: &str = " (earlier generation)";
/// The API server allows 32 kB in a condition's message.
pub(super) const LONGEST_MESSAGE: usize = 32_000;
/// How much of that the clusters' own messages share.
const ROOM_FOR_MESSAGES: usize = 16_000;

/// The conditions of a binding at `generation`.
pub(crate) fn conditions(verdicts: &TemplateVerdicts, generation: i64) -> Vec<Condition> {
    let unwell = unwell_copies(verdicts);
    let message = summary_message(verdicts, &unwell);
    let mut conditions = vec![summary::condition(worst_state(verdicts, &unwell), &message, generation)];
    if let Some(placement) = &verdicts.placement {
        conditions.extend(details::conditions(NO_CLUSTER, placement, generation));
    }
    for copy in &unwell {
        let observed_generation = if copy.current { generation } else { 0 };
        conditions.extend(details::conditions(&copy.cluster, &copy.verdict, observed_generation));
    }
    conditions
}

/// The copies that are not shown as Healthy, worst first. Each message is cut to its share of the room.
fn unwell_copies(verdicts: &TemplateVerdicts) -> Vec<CopyVerdict> {
    let shown = verdicts.copies.iter().map(CopyVerdict::shown);
    let mut unwell: Vec<_> = shown.filter(|copy| copy.verdict.state != State::Healthy).collect();
    unwell.sort_by_key(|copy| copy.verdict.state);
    let room = ROOM_FOR_MESSAGES / unwell.len().max(1);
    for copy in &mut unwell {
        copy.verdict.message = shortened(&copy.verdict.message, room).into_owned();
    }
    unwell
}

/// A template that is in no cluster is Progressing, unless the verdict on its placement says otherwise.
fn worst_state(verdicts: &TemplateVerdicts, unwell: &[CopyVerdict]) -> State {
    let counted = unwell.iter().map(|copy| &copy.verdict).chain(&verdicts.placement);
    let with_nothing_wrong = if verdicts.copies.is_empty() { State::Progressing } else { State::Healthy };
    counted.map(|verdict| verdict.state).min().unwrap_or(with_nothing_wrong)
}

fn summary_message(verdicts: &TemplateVerdicts, unwell: &[CopyVerdict]) -> String {
    let mut parts = Vec::new();
    if let Some(generation) = verdicts.template_generation {
        parts.push(format!("{GENERATION}{generation}"));
    }
    if let Some(placement) = verdicts.placement.as_ref().filter(|placement| placement.state != State::Healthy) {
        parts.push(format!("(placement): {}: {}", placement.state, without_separator(&placement.message)));
    } else if verdicts.copies.is_empty() {
        parts.push("not scheduled to any cluster".to_owned());
    }
    for copy in unwell {
        let age = if copy.is_about_earlier_generation() { EARLIER } else { "" };
        let message = without_separator(&copy.verdict.message);
        let part = format!("{}: {}{age}: {message}", copy.cluster, copy.verdict.state);
        parts.push(part.trim_end_matches([':', ' ']).to_owned());
    }
    shortened(&parts.join(SEPARATOR), LONGEST_MESSAGE).into_owned()
}

/// A member's words must not be able to pose as another cluster's part of the message.
fn without_separator(message: &str) -> String {
    message.replace('|', "¦")
}

/// What the conditions of a binding at `generation` say of these `clusters`. `None` if they hold no verdict.
pub(crate) fn read(conditions: &[Condition], clusters: &[&str], generation: i64) -> Option<TemplateVerdicts> {
    let healthy = condition::find(conditions, HEALTHY)?;
    let state = summary::read(healthy);
    let is_summary_current = state.is_some() && healthy.observed_generation == generation;

    let mut copies = Vec::with_capacity(clusters.len());
    for cluster in clusters {
        let mut copy = if state == Some(State::Healthy) {
            healthy_copy(cluster)
        } else if let Some(stored) = details::read(conditions, cluster) {
            let current = stored.generation == generation;
            CopyVerdict { cluster: cluster.to_string(), verdict: stored.verdict, current }
        } else if conditions.len() == 1 {
            read_from_message(&healthy.message, cluster)
        } else {
            healthy_copy(cluster)
        };
        copy.current &= is_summary_current;
        copies.push(copy);
    }

    let placement = if state == Some(State::Healthy) {
        // A binding is Healthy in no cluster only because its placement is: it wants no replica.
        (clusters.is_empty() && is_summary_current).then(|| Verdict::new(State::Healthy, "", ""))
    } else {
        details::read(conditions, NO_CLUSTER).map(|stored| stored.verdict)
    };
    Some(TemplateVerdicts { copies, placement, template_generation: read_template_generation(&healthy.message) })
}

fn healthy_copy(cluster: &str) -> CopyVerdict {
    CopyVerdict { cluster: cluster.into(), verdict: Verdict::new(State::Healthy, "", ""), current: true }
}

fn read_template_generation(message: &str) -> Option<i64> {
    let first_part = message.split(SEPARATOR).next()?;
    first_part.strip_prefix(GENERATION)?.parse().ok()
}

/// The verdict in `cluster` by the summary's message alone. Earlier releases stored no details, and users still have
/// such bindings.
fn read_from_message(message: &str, cluster: &str) -> CopyVerdict {
    let part = message.split(SEPARATOR).find_map(|part| part.strip_prefix(cluster)?.strip_prefix(": "));
    let Some(part) = part else {
        // A cluster that is not named is Healthy, unless its part may have been cut off.
        let was_cut = message.len() + '…'.len_utf8() >= LONGEST_MESSAGE;
        let state = if was_cut { State::Unknown } else { State::Healthy };
        return CopyVerdict { cluster: cluster.into(), verdict: Verdict::new(state, "", ""), current: true };
    };
    let (state_and_age, cause) = part.split_once(": ").unwrap_or((part, ""));
    let state = State::parse(state_and_age.trim_end_matches(EARLIER)).unwrap_or(State::Unknown);
    let current = !state_and_age.ends_with(EARLIER);
    CopyVerdict { cluster: cluster.into(), verdict: Verdict::new(state, "", cause), current }
}
