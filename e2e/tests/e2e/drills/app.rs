//! A propagated template, its pods, and all that Vitals has said of it.

use std::{ops::Deref, thread};

use super::*;

pub(super) struct App {
    workload: Workload,
    members: Vec<Server>,
    binding_history: History,
}

impl App {
    pub(super) fn new(fleet: &Fleet, workload: Workload) -> Self {
        let binding_history = workload.binding.history();
        Self { workload, members: fleet.members().to_vec(), binding_history }
    }

    pub(super) fn name(&self) -> &str {
        self.template.name()
    }

    pub(super) fn set_tag(&self, tag: &str) {
        self.edit(|spec| spec["template"]["spec"]["containers"][0]["image"] = json!(image(tag)));
    }

    pub(super) fn scale(&self, replicas: i64) {
        self.duplicate(replicas);
        self.edit(|spec| spec["replicas"] = json!(replicas));
    }

    pub(super) fn pods(&self, cluster: &str) -> Vec<Value> {
        let member = self.members.iter().find(|member| member.name() == cluster).unwrap();
        let mut pods = member.list(Kind::new("v1", "Pod"));
        pods.retain(|pod| name_of(pod).starts_with(&format!("{}-", self.name())));
        pods
    }

    /// The most restarts that any of its pods has had.
    pub(super) fn restarts(&self, cluster: &str) -> u64 {
        let restarts = |pod: &Value| pod["status"]["containerStatuses"][0]["restartCount"].as_u64();
        self.pods(cluster).iter().filter_map(restarts).max().unwrap_or_default()
    }

    pub(super) fn verdict(&self, cluster: &str) -> Verdict {
        Verdict::of(&self.binding.get(), cluster)
    }

    /// Every verdict that a copy has had since `first`, without repeats in a row.
    pub(super) fn verdicts_from(&self, first: &Verdict, cluster: &str) -> Vec<Verdict> {
        let mut verdicts = eventually_some("the history to catch up", || {
            let versions = self.binding_history.versions();
            let all: Vec<_> = versions.iter().map(|binding| Verdict::of(binding, cluster)).collect();
            let start = all.iter().position(|verdict| verdict == first)?;
            Some(all[start..].to_vec())
        });
        verdicts.dedup();
        verdicts
    }

    /// Also checks that the message holds neither a pod's name nor a termination message.
    #[track_caller]
    pub(super) fn wait_for(&self, cluster: &str, expected: Expected) -> Verdict {
        let mut verdict = self.verdict(cluster);
        let observe = || {
            verdict = self.verdict(cluster);
            verdict.clone()
        };
        eventually_eq(observe, expected);
        assert!(!verdict.message.contains(TERMINATION_MESSAGE), "{verdict:?}");
        for pod in self.members.iter().flat_map(|member| self.pods(member.name())) {
            assert!(!verdict.message.contains(&name_of(&pod)), "a pod is named in {verdict:?}");
        }
        verdict
    }

    /// Waits until the binding has this state for the template's current generation.
    #[track_caller]
    pub(super) fn wait_for_state(&self, state: &str) {
        let generation = self.template.at("/metadata/generation");
        eventually(&format!("{} to be {state}", self.name()), || {
            let healthy = self.binding.condition(HEALTHY);
            let is_current =
                generation.is_null() || text(&healthy["message"]).contains(&format!("generation {generation}"));
            healthy["reason"] == state && is_current
        });
    }

    #[track_caller]
    pub(super) fn wait_until_healthy(&self) {
        self.wait_for_state(HEALTHY);
        eventually_eq(|| self.health(), vec![HEALTHY; self.placements().len()]);
    }

    /// Waits until it is Progressing, and checks that it stays so for `period`.
    #[track_caller]
    pub(super) fn stays_progressing(&self, period: Duration) {
        self.wait_for_state(PROGRESSING);
        thread::sleep(period);
        assert_eq!(self.binding.condition(HEALTHY)["reason"], PROGRESSING, "{}", self.name());
    }

    /// Starts the history afresh, from the binding as it is.
    pub(super) fn forget_history(&mut self) {
        self.binding_history = self.binding.history();
    }

    /// Waits until it is Healthy, and checks that no version of the binding could have paged anyone or moved it.
    #[track_caller]
    pub(super) fn assert_ends_well_with_no_alarm(&self) {
        self.wait_until_healthy();
        for binding in self.binding_history.versions() {
            let healthy = condition(&binding, HEALTHY);
            assert!(healthy["reason"] != DEGRADED && healthy["reason"] != "Missing", "{}: {healthy}", self.name());
            for placement in self.placements() {
                assert_ne!(Verdict::of(&binding, &placement.cluster).health, UNHEALTHY, "{}: {healthy}", self.name());
            }
        }
    }
}

impl Deref for App {
    type Target = Workload;

    fn deref(&self) -> &Workload {
        &self.workload
    }
}

/// A failing scenario prints what the binding went through.
impl Drop for App {
    fn drop(&mut self) {
        if thread::panicking() {
            let line = |binding: &Value| {
                let healthy = condition(binding, HEALTHY);
                let health = Verdict::of(binding, MEMBER1).health;
                format!("{}: {} ({health} in {MEMBER1})", text(&healthy["reason"]), text(&healthy["message"]))
            };
            let mut lines: Vec<_> = self.binding_history.versions().iter().map(line).collect();
            lines.dedup();
            eprintln!("the binding of {} said:\n  {}", self.name(), lines.join("\n  "));
        }
    }
}

pub(super) fn name_of(object: &Value) -> String {
    text(&object["metadata"]["name"])
}
