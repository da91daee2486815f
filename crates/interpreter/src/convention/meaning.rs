//! What one condition says, by the words in its type, reason and message.

use vitals_core::{State, condition::ConditionView};

use super::{
    condition_type,
    signal::{
        Meaning, Says,
        Weight::{self, Detail, Hint, Summary},
    },
};
use crate::status::words::{self, Sense};

/// What a condition says; `None` if nothing.
pub(super) fn of(condition: ConditionView) -> Option<Meaning> {
    let is_true = condition.truth() == Some(true);
    let Some(sense) = condition_type::sense(condition.r#type) else { return of_unfamiliar_type(condition) };
    match sense {
        _ if sense.is_positive() && is_true => of_met(condition, sense),
        _ if sense.is_positive() => of_unmet(condition, sense),
        // `Outdated=True` is read as `UpToDate=False` is.
        Sense::Lacking if is_true => Some(why_unmet(condition, Sense::Good)?.weighing(Summary)),
        Sense::Bad => of_trouble(condition),
        Sense::Paused if is_true && words::is_about_an_edit(condition.r#type) => Some(Says::Pause.weighing(Summary)),
        Sense::Paused if is_true => Some(Says::Pause.weighing(scope(condition))),
        Sense::Busy => of_work(condition),
        _ => None,
    }
}

/// Whether a condition says that something is not as it should be.
pub(crate) fn is_adverse(condition: ConditionView) -> bool {
    of(condition).is_some_and(|meaning| meaning.says != Says::Well)
}

/// Whether a condition is True, and that is good news.
pub(crate) fn is_good_news(condition: ConditionView) -> bool {
    condition.truth() == Some(true)
        && (condition_type::sense(condition.r#type).is_some_and(Sense::is_positive)
            || of(condition).is_some_and(|meaning| meaning.says == Says::Well))
}

/// Whether a condition's type or reason is about putting a spec in force. A reason of more than two words has a subject
/// of its own: `UpdateFailed` tells of an edit, and `CreateSnapshotFailed` does not.
pub(super) fn tells_of_an_edit(condition: ConditionView) -> bool {
    let reason = short_reason(condition);
    words::is_about_an_edit(condition.r#type) || (words::split(reason).count() <= 2 && words::is_about_an_edit(reason))
}

/// A condition's reason, unless that is a sentence.
pub(crate) fn short_reason(condition: ConditionView<'_>) -> &str {
    if condition.reason().contains(' ') { "" } else { condition.reason() }
}

/// The weight of a condition by its subject: the whole object, or one side of it.
fn scope(condition: ConditionView) -> Weight {
    if condition_type::is_about_whole(condition.r#type) { Summary } else { Detail }
}

/// Whether the controller itself marks a condition as one that does not decide.
fn is_minor(condition: ConditionView) -> bool {
    words::is_any(condition.text("severity"), &["Info", "Warning"])
}

/// Whether a type with this sense is a check that time does not mend, such as `Valid` or `Succeeded`.
fn is_check(sense: Sense) -> bool {
    matches!(sense, Sense::Approved | Sense::Succeeded)
}

/// A positive condition that is True. That is said outright, so its reason counts only if it names a failure.
fn of_met(condition: ConditionView, sense: Sense) -> Option<Meaning> {
    if reason_belies_success(condition) {
        Some(Says::Failure.weighing(scope(condition)))
    } else if condition.r#type.eq_ignore_ascii_case("Ready") || condition_type::is_ending(condition.r#type) {
        Some(Says::Well.weighing(Summary))
    } else if sense.is_success() || words::sense_of_phrase(condition.reason()).is_some_and(Sense::is_success) {
        Some(Says::Well.weighing(Detail))
    } else {
        // A mere step, such as `Scheduled`, says nothing of the end.
        None
    }
}

fn reason_belies_success(condition: ConditionView) -> bool {
    let reason = condition.reason();
    if words::split(reason).next() == Some("No") {
        return false;
    }
    let speaks_for_whole = condition_type::is_readiness(condition.r#type) || condition.r#type == "Accepted";
    let names_a_failure = words::sense_of_name(reason) == Some(Sense::Bad) && words::names_a_failure(reason);
    words::ends_in_failure(reason) || (speaks_for_whole && names_a_failure)
}

/// A positive condition that is False or Unknown.
fn of_unmet(condition: ConditionView, sense: Sense) -> Option<Meaning> {
    let says = why_unmet(condition, sense)?;
    let weight = if is_minor(condition) && !condition_type::is_headline(condition.r#type) {
        Hint
    } else if condition_type::is_readiness(condition.r#type) || is_check(sense) || says.state() != State::Progressing {
        scope(condition)
    } else {
        // A step that is merely not taken yet, such as `Active=False`, does not overrule `Ready`.
        Detail
    };
    Some(says.weighing(weight))
}

/// Why something good, whose type has this `sense`, is not so. It has failed only if the condition says so, or is a check:
/// a failure can start a failover.
fn why_unmet(condition: ConditionView, sense: Sense) -> Option<Says> {
    let reason = words::sense_of_phrase(condition.reason());
    let was_not_asked_for = reason == Some(Sense::Needless) && !condition_type::is_readiness(condition.r#type);
    let is_finished_step = sense == Sense::Step && reason.is_some_and(Sense::is_ending);
    if was_not_asked_for || is_finished_step {
        return None;
    }

    let cause = match reason {
        Some(Sense::Bad | Sense::Paused | Sense::Busy) => reason,
        _ => cause_in_message(condition).or(reason),
    };
    let is_undecided = condition.truth().is_none() || words::has_any(short_reason(condition), &["yet"]);
    let reason_names_work = reason == Some(Sense::Busy) && words::sense_of_name(condition.reason()).is_some();
    Some(match cause {
        Some(Sense::Paused) => Says::Pause,
        _ if is_undecided => Says::NotYet,
        _ if condition.text("severity") == "Error" => Says::Failure,
        Some(Sense::Bad) if words::names_a_failure(condition.reason()) => Says::Failure,
        Some(Sense::Bad) => Says::Denial,
        Some(Sense::Busy) if reason_names_work => Says::Work,
        Some(Sense::Busy | Sense::Lacking) => Says::NotYet,
        _ if is_check(sense) => Says::Denial,
        _ => Says::NotYet,
    })
}

/// The first word of a condition's message that tells of trouble or of work.
fn cause_in_message(condition: ConditionView) -> Option<Sense> {
    words::senses(condition.message()).into_iter().find(|sense| matches!(sense, Sense::Bad | Sense::Busy))
}

/// A condition that is named for a trouble, such as `Stalled`.
fn of_trouble(condition: ConditionView) -> Option<Meaning> {
    let is_true = condition.truth() == Some(true);
    // A side of the object is also missing while it is being made.
    if is_true && scope(condition) == Detail && words::ends_with_any(condition.r#type, &["missing"]) {
        return Some(Says::NotYet.weighing(Detail));
    }
    // Some lists hold only what is the case, and give no status.
    if is_true || condition.fields["status"].is_null() {
        return Some(Says::Failure.weighing(if is_minor(condition) { Hint } else { Summary }));
    }
    None
}

/// A condition that is named for work, such as `Reconciling`.
fn of_work(condition: ConditionView) -> Option<Meaning> {
    let reason = words::sense_of_phrase(condition.reason());
    let scope = scope(condition);
    if reason == Some(Sense::Paused) && (condition.truth() != Some(false) || scope == Summary) {
        return Some(Says::Pause.weighing(scope));
    }
    match condition.truth() {
        // A Deployment's `Progressing` stays True when the rollout is over.
        Some(true) if reason.is_some_and(Sense::is_success) => Some(Says::Well.weighing(Hint)),
        // A retry follows a failure, and does not explain it.
        Some(true) if short_reason(condition).contains("Retry") => Some(Says::NotYet.weighing(Summary)),
        Some(true) if condition_type::is_change(condition.r#type) => Some(Says::Work.weighing(Summary)),
        Some(true) => Some(Says::Work.weighing(scope)),
        Some(false) if reason == Some(Sense::Bad) => Some(Says::Failure.weighing(scope)),
        None if condition.status() == "Unknown" && condition.r#type == "Progressing" => {
            Some(Says::NotYet.weighing(Detail))
        }
        _ => None,
    }
}

/// A condition whose type has no word of the vocabulary. By Kubernetes' conventions, a past participle names an
/// achievement.
fn of_unfamiliar_type(condition: ConditionView) -> Option<Meaning> {
    let reason = condition.reason();
    let Some(is_true) = condition.truth() else {
        return (words::sense_of_name(reason) == Some(Sense::Busy)).then(|| Says::NotYet.weighing(Hint));
    };
    let is_achievement = condition.r#type.ends_with("ed") || condition.r#type.ends_with("able");
    let has_failed = words::ends_in_failure(reason);
    // A reason is also Busy if it only ends in -ing. That counts where it repeats the type of a True condition.
    let names_work = words::sense_of_name(reason).is_some() || (is_true && reason == condition.r#type);
    match words::sense_of_phrase(reason) {
        Some(Sense::Bad) if has_failed && (is_true || is_achievement || tells_of_an_edit(condition)) => {
            Some(Says::Failure.weighing(Detail))
        }
        // An achievement is False, or something else is True, for a bad reason.
        Some(Sense::Bad) if is_true != is_achievement => Some(Says::Denial.weighing(Detail)),
        Some(Sense::Bad) if has_failed => Some(Says::Denial.weighing(Hint)),
        Some(Sense::Busy) if names_work => Some(Says::Work.weighing(Detail)),
        Some(sense) if is_true && sense.is_success() => Some(Says::Well.weighing(Detail)),
        _ if is_achievement && is_true => Some(Says::Well.weighing(Hint)),
        _ if is_achievement => Some(Says::NotYet.weighing(Hint)),
        _ => None,
    }
}
