//! Assessing any other kind. Its pods and Events can give the cause, and decide nothing. Only a policy's deadline can
//! make it Degraded.

use serde_json::Value;

use super::inquiry::Inquiry;
use crate::{
    State, Verdict,
    condition::{ConditionView, Conditions},
    outage::{OutageCause, Surroundings, cause::DEADLINE_EXCEEDED, counts, field, waits::in_words},
};

/// Whether an object says that it is Available or Ready, or that most of its replicas are.
pub(in crate::outage) fn says_it_serves(object: &Value) -> bool {
    let status = &object["status"];
    let is_true = |r#type| Conditions::of(status).find(r#type).is_some_and(ConditionView::is_true);
    let available = status["availableReplicas"].as_i64().or(status["readyReplicas"].as_i64()).unwrap_or(0);
    let wanted = object["spec"]["replicas"].as_i64().unwrap_or(field::count(&status["replicas"]));
    let has_enough_replicas = counts::is_enough(available, wanted, 0);
    is_true("Available") || is_true("Ready") || status["ready"] == true || has_enough_replicas
}

pub(in crate::outage) fn assess(inquiry: &mut Inquiry<'_>, says_it_serves: bool) -> Verdict {
    let ruled = inquiry.ruled;
    if ruled.state.is_sound() {
        inquiry.history.clear();
        return ruled.clone();
    }
    if let Some(surroundings) = inquiry.surroundings {
        inquiry.history.hint = hint(inquiry, surroundings);
    }
    inquiry.history.unread = None;
    let explained = inquiry.ruled_with_cause(inquiry.history.hint.as_ref());
    let verdict = time_deadline(inquiry, &explained).unwrap_or(explained);
    // A failure by a user's rule is taken at its word, whatever else the status says.
    let has_failed_by_users_rule = ruled.by_user_rule && ruled.state.is_failure();
    Verdict { serving: says_it_serves && !has_failed_by_users_rule, ..verdict }
}

/// Times a Progressing copy against the policy's deadline, if that sets one. Once the deadline has passed, returns the
/// failure that replaces `verdict`.
fn time_deadline(inquiry: &mut Inquiry<'_>, verdict: &Verdict) -> Option<Verdict> {
    let known = inquiry.history.stalled.take();
    let deadline = inquiry.waits.progress_deadline?;
    if inquiry.ruled.state != State::Progressing {
        return None;
    }
    let mut wait = known.unwrap_or(inquiry.clock.start(None));
    inquiry.clock.end_after(&mut wait, deadline);
    inquiry.history.stalled = Some(wait);
    if !wait.over {
        return None;
    }
    let reason = if inquiry.history.hint.is_some() { &verdict.reason } else { DEADLINE_EXCEEDED };
    let message = format!("it has been Progressing for over {}: {}", in_words(deadline), verdict.message);
    Some(inquiry.verdict(State::Degraded, &OutageCause::new(reason, message.trim_end_matches(": "))))
}

/// The cause by the copy's pods, or else by its Events.
fn hint(inquiry: &Inquiry<'_>, surroundings: &Surroundings) -> Option<OutageCause> {
    if let Some(cause) = hint_of_pods(inquiry.history.hint.as_ref(), surroundings) {
        return Some(cause);
    }
    // A controller that names a failure in its status knows better than an Event.
    let is_explained = inquiry.ruled.state == State::Degraded && !inquiry.ruled.message.is_empty();
    if is_explained { None } else { inquiry.recent_warning(surroundings) }
}

/// The cause by the copy's pods. The `stored` hint stays while any pod has it, even in a spell between two crashes.
fn hint_of_pods(stored: Option<&OutageCause>, surroundings: &Surroundings) -> Option<OutageCause> {
    let ongoing = surroundings.pods.iter().find_map(|pod| pod.cause());
    let mut signs = surroundings.pods.iter().filter_map(|pod| pod.sign.as_ref());
    let Some(stored) = stored.filter(|stored| signs.any(|sign| stored.includes(sign.cause()))) else {
        return ongoing.cloned();
    };
    let mut hint = stored.clone();
    if let Some(ongoing) = ongoing.filter(|ongoing| ongoing.reason == hint.reason) {
        hint.update(ongoing);
    }
    Some(hint)
}
