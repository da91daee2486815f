//! What a binding says of one copy, and what a scenario expects it to say.

use super::*;

pub(super) const DEGRADED: &str = "Degraded";
pub(super) const PROGRESSING: &str = "Progressing";
pub(super) const SUSPENDED: &str = "Suspended";

/// In place of a cluster's name, for a failure of placement that is no one cluster's.
pub(super) const NO_CLUSTER: &str = "";

/// The fields are empty where the binding has no such condition, as for a copy that is Healthy.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Verdict {
    pub(super) state: String,
    pub(super) reason: String,
    pub(super) message: String,
    pub(super) serving: Option<bool>,
    pub(super) since: Option<Timestamp>,
    /// What Karmada is told.
    pub(super) health: String,
}

impl Verdict {
    pub(super) fn of(binding: &Value, cluster: &str) -> Self {
        let prefix = if cluster == NO_CLUSTER { "vitals.dev/".to_owned() } else { format!("{cluster}.vitals.dev/") };
        let serving = condition(binding, &format!("{prefix}Serving"));
        let states = [DEGRADED, "Missing", PROGRESSING, UNKNOWN, SUSPENDED];
        let state =
            states.into_iter().find(|state| condition(binding, &format!("{prefix}{state}"))["status"] == "True");
        let state = state.unwrap_or_default();
        let cause = condition(binding, &format!("{prefix}{state}"));
        let item = entry(&binding["status"]["aggregatedStatus"], "clusterName", cluster);
        Self {
            state: state.to_owned(),
            reason: text(&cause["reason"]),
            message: text(&cause["message"]),
            serving: serving["status"].as_str().map(|status| status == "True"),
            since: cause["lastTransitionTime"].as_str().map(|time| time.parse().unwrap()),
            health: text(&item["health"]),
        }
    }

    /// Checks that the copy entered this state no sooner than `wait` after `start`.
    #[track_caller]
    pub(super) fn assert_waited(&self, start: Timestamp, wait: Duration) {
        // Stored times are cut to whole seconds.
        let earliest = start + wait - Duration::from_secs(1);
        assert!(self.since.unwrap() >= earliest, "less than {wait:?} after {start}: {self:?}");
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Expected<'a> {
    pub(super) state: &'a str,
    pub(super) reason: &'a str,
    /// Parts of the message.
    pub(super) words: &'a [&'a str],
    pub(super) serving: bool,
    pub(super) health: &'a str,
}

impl<'a> Expected<'a> {
    /// Degraded and not serving, so Karmada moves it.
    pub(super) const fn down(reason: &'a str, words: &'a [&'a str]) -> Self {
        Self { state: DEGRADED, reason, words, serving: false, health: UNHEALTHY }
    }

    /// Degraded and serving, so Karmada leaves it.
    pub(super) const fn still_serving(reason: &'a str, words: &'a [&'a str]) -> Self {
        Self { state: DEGRADED, reason, words, serving: true, health: UNKNOWN }
    }

    /// The same cause before its wait is over.
    pub(super) const fn while_waiting(self) -> Self {
        Self { state: PROGRESSING, health: UNKNOWN, ..self }
    }
}

pub(super) const CRASHED: Expected = Expected::down("CrashLoopBackOff", &[CONTAINER, "code 1"]);
pub(super) const NO_IMAGE: Expected = Expected::down("ImagePullBackOff", &["registry.example.com/shop:missing"]);

impl PartialEq<Expected<'_>> for Verdict {
    fn eq(&self, expected: &Expected) -> bool {
        self.state == expected.state
            && self.reason == expected.reason
            && expected.words.iter().all(|word| self.message.contains(word))
            && self.serving == Some(expected.serving)
            && self.health == expected.health
    }
}

/// The condition of this type, or `Null`.
pub(super) fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    entry(&object["status"]["conditions"], "type", name)
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The element of a list that has this value at `key`, or `Null`.
pub(super) fn entry<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    list.as_array().into_iter().flatten().find(|entry| entry[key] == value).unwrap_or(&Value::Null)
}
