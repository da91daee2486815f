//! One copy over time, with a clock that the test moves. Its history goes through its stored form at every step, so
//! each test also shows that a restart changes nothing.

mod jobs;
mod others;
mod properties;
mod schedules;
mod workloads;

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;
use crate::{Kind, State, Verdict};

const START: i64 = 1_800_000_000;

struct Scene {
    object: Value,
    /// What the kind's rule says.
    ruled: Verdict,
    /// The pods, Jobs, Events and owners in its namespace.
    around: Vec<Value>,
    unread: Option<Unread>,
    /// Whether the member's own times count, as for a command that looks once.
    believes_member: bool,
    reads_are_late: bool,
    waits: Waits,
    history: String,
    unsound_since: Option<Timestamp>,
    elapsed: i64,
    reads: usize,
    next_deadline: Option<Duration>,
}

/// A time so many seconds after the start of the test.
fn at(seconds: i64) -> Timestamp {
    Timestamp::from_second(START + seconds).unwrap()
}

fn object(api_version: &str, kind: &str, name: &str, owner: Option<(&str, &str)>) -> Value {
    let owners: Vec<_> = owner.iter().map(|(kind, name)| json!({"kind": kind, "name": name, "uid": name})).collect();
    let metadata =
        json!({"namespace": "shop", "name": name, "uid": name, "ownerReferences": owners, "creationTimestamp": at(0)});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata})
}

/// A pod that is not Ready, whose container is in this `state`.
fn pod(name: &str, owner: (&str, &str), state: Value) -> Value {
    let mut pod = object("v1", "Pod", name, Some(owner));
    pod["spec"] =
        json!({"containers": [{"name": "app", "image": "web:2", "resources": {"limits": {"memory": "64Mi"}}}]});
    pod["status"] = json!({
        "phase": "Running",
        "startTime": at(0),
        "conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": at(0)}],
        "containerStatuses": [{"name": "app"}],
    });
    pod["status"]["containerStatuses"][0]["state"] = state;
    pod
}

fn waiting(reason: &str, message: &str) -> Value {
    json!({"waiting": {"reason": reason, "message": message}})
}

fn pulling() -> Value {
    waiting("ErrImagePull", "failed to pull and unpack image \"web:2\": not found")
}

/// The pod after so many `restarts`, the last for this `reason`.
fn restarted(mut pod: Value, restarts: i64, reason: &str) -> Value {
    let end = json!({"reason": reason, "exitCode": 1, "message": "password=hunter2", "startedAt": at(0), "finishedAt": at(1)});
    pod["status"]["containerStatuses"][0]["restartCount"] = restarts.into();
    pod["status"]["containerStatuses"][0]["lastState"] = json!({"terminated": end});
    pod
}

fn crashing(name: &str, owner: (&str, &str), restarts: i64) -> Value {
    restarted(pod(name, owner, waiting("CrashLoopBackOff", "back-off 40s")), restarts, "Error")
}

/// A pod that is Ready again, since `since`.
fn recovered(name: &str, owner: (&str, &str), restarts: i64, since: i64) -> Value {
    let mut pod = restarted(pod(name, owner, json!({"running": {"startedAt": at(since)}})), restarts, "Error");
    pod["status"]["conditions"][0]["status"] = "True".into();
    pod
}

fn warning(about: &Value, reason: &str, message: &str, when: i64) -> Value {
    let metadata = &about["metadata"];
    let involved =
        json!({"kind": about["kind"], "namespace": "shop", "name": metadata["name"], "uid": metadata["uid"]});
    json!({"apiVersion": "v1", "kind": "Event", "type": "Warning", "reason": reason, "message": message, "involvedObject": involved, "lastTimestamp": at(when)})
}

impl Scene {
    fn new(object: Value, state: State) -> Self {
        Self {
            object,
            ruled: Verdict::new(state, "", ""),
            around: Vec::new(),
            unread: None,
            believes_member: false,
            reads_are_late: false,
            waits: Waits::default(),
            history: String::new(),
            unsound_since: None,
            elapsed: 0,
            reads: 0,
            next_deadline: None,
        }
    }

    /// The verdict, so many seconds after the last one.
    fn after(&mut self, seconds: i64) -> Verdict {
        self.elapsed += seconds;
        let subject = Subject::new(&Kind::of(&self.object).unwrap(), &self.object, self.ruled.clone());
        let history = subject.history(History::parse(&self.history));
        let query = subject.query(&history, self.waits);
        self.reads += usize::from(query.is_needed);
        let evidence = match self.unread {
            _ if !query.is_needed && !self.believes_member => PodRead::None,
            Some(why) => PodRead::Failed(why),
            None => {
                let clock = self.believes_member.then(|| at(self.elapsed));
                let mut intake = Intake::default();
                for object in &self.around {
                    intake.add(object);
                }
                let found = intake.finish().surroundings(&query).at(clock).into();
                if self.reads_are_late { PodRead::Late(found) } else { PodRead::Found(found) }
            }
        };
        let since = self.unsound_since.unwrap_or(at(self.elapsed));
        let assessment = subject.assess(history, Some(since), &evidence, self.waits, at(self.elapsed));
        self.history = assessment.history.text().unwrap_or_default();
        self.unsound_since = Some(since).filter(|_| assessment.verdict.state != State::Healthy);
        self.next_deadline = assessment.next_deadline;
        assessment.verdict
    }

    /// Checks that it is Progressing now and until `seconds` have passed, and then gives its verdict.
    #[track_caller]
    fn fails_after(&mut self, seconds: i64) -> Verdict {
        assert_eq!(self.after(0).state, State::Progressing);
        assert_eq!(self.after(seconds - 1).state, State::Progressing);
        let verdict = self.after(1);
        assert_eq!(verdict.state, State::Degraded, "{verdict:?}");
        verdict
    }
}

fn said(verdict: &Verdict) -> (&str, &str, bool) {
    (&verdict.reason, &verdict.message, verdict.serving)
}

/// Released programs have stored this. It must be read in every later release.
#[test]
fn a_stored_history_opens_whole() {
    let wait = json!({"since": "2027-01-15T08:00:00Z", "over": true});
    let cause = json!({"reason": "OOMKilled", "message": "container app crashes"});
    let trouble = json!({"wait": wait, "cause": cause, "pod": "0a1b2c3d4e5f"});
    let calm = json!({"since": "2027-01-15T08:00:00Z", "restarts": 4});
    let stored = json!({
        "object": "aa", "spec": "bb", "wasHealthy": true, "healthyPods": 3,
        "crash": {"wait": wait, "cause": cause, "repeated": true, "calm": calm, "dipped": true, "enoughSince": null},
        "stuck": trouble, "unschedulable": trouble, "uncreated": trouble, "noPod": wait, "stalled": wait, "noMetrics": wait,
        "counts": {"wanted": 4, "updated": 1, "outdated": 2, "available": 3}, "timedOut": "t1", "timedOutBefore": "t0",
        "failedRun": {"cause": cause, "job": "cc"}, "endedPods": 2, "runStarted": "2027-01-15T08:00:00Z",
        "missedRun": {"lastStart": "2027-01-15T07:00:00Z", "refusal": trouble},
        "lastSuccess": "2027-01-15T07:00:00Z", "hint": cause, "unread": "Forbidden",
    });
    let written = History::parse(&stored.to_string()).text().unwrap();
    assert_eq!(serde_json::from_str::<Value>(&written).unwrap(), stored);
    assert_eq!(crate::text::fingerprint("abc"), "ba7816bf8f01");
}

#[test]
fn the_longer_waits_follow_the_shortest() {
    let waits = Waits { degraded_after: Some(Duration::from_secs(30)), progress_deadline: None };
    assert_eq!([waits.for_refusal(), waits.for_start()].map(|wait| wait.as_secs()), [60, 150]);
    assert_eq!((Waits::default().suffix().as_str(), waits.suffix().as_str()), ("", ":30000:0"));
}
