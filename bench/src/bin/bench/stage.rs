//! A fleet of a chosen size, and the changes whose effects are timed.

use std::{
    thread,
    time::{Duration, Instant},
};

use fastrand::Rng;
use serde_json::{Value, json};
use vitals_bench::Delays;
use vitals_e2e::{Customization, Fleet, Propagation, RunVitals, Vitals, WIDGET};

use crate::outcome::{Outcome, health_of, wait_for};

const BETWEEN_CHANGES: Duration = Duration::from_millis(100);

/// A change to a member object.
struct SentChange<'a> {
    name: &'a str,
    /// The `ready` that its template will have once the change has arrived.
    sum: u64,
    sent: Instant,
}

pub(crate) struct Stage {
    /// Every edit turns each health over, and puts its number in each template's status.
    pub(crate) revision: u64,
    /// The `ready` of the last member change. It only grows, so a template's sum tells which changes it has.
    ready: u64,
    names: Vec<String>,
    random: Rng,
    outcome: Outcome,
    pub(crate) fleet: Fleet,
}

impl Stage {
    /// Shares the bindings out among pairs of members, with one of each pair on each member API server.
    pub(crate) fn new(bindings: usize, members: usize) -> Self {
        let fleet = Fleet::lease();
        let pairs = members / 2;
        let mut names = Vec::new();
        for pair in 0..pairs {
            let name = format!("bench{pair}x");
            let mut workload = fleet.propagate(&template(&name), []);
            for (side, server) in fleet.members().iter().enumerate() {
                let cluster = format!("member{}", 2 * pair + side + 1);
                // The recording proxies would take CPU from what is measured.
                fleet.join(&cluster, server).update(|cluster| cluster["spec"]["apiEndpoint"] = json!(server.url()));
                workload.place(&cluster, server, json!({"ready": 1}));
            }
            let copies = (bindings / pairs + usize::from(pair < bindings % pairs)).saturating_sub(1);
            if copies > 0 {
                fleet.copy(&workload, copies);
            }
            names.extend((1..=copies).map(|number| format!("{name}-{number}")));
            names.push(name);
        }
        let outcome = Outcome::watch(fleet.control_plane());
        let mut stage = Self { revision: 0, ready: 1, names, random: Rng::with_seed(1), outcome, fleet };
        stage.edit();
        stage
    }

    pub(crate) fn bindings(&self) -> usize {
        self.names.len()
    }

    /// Starts Vitals in place of both controllers, with the shipped RBAC and otherwise its defaults.
    pub(crate) fn start_vitals(&self) -> Vitals {
        let server = self.fleet.control_plane();
        let kubeconfig = server.kubeconfig(&server.url(), &self.fleet.vitals_account().token());
        self.fleet.vitals().replacing_both().flag(&format!("--kubeconfig={}", kubeconfig.display())).start()
    }

    /// Edits the scripts so that every Work, binding and template must change, and tells when.
    pub(crate) fn edit(&mut self) -> Instant {
        self.revision += 1;
        self.apply_scripts()
    }

    /// Applies the scripts of the present revision, and tells when.
    pub(crate) fn apply_scripts(&self) -> Instant {
        let scripts = Customization::new("widgets", WIDGET)
            .health(&format!("return (object.status.ready > 0) == {}", health_of(self.revision) == "Healthy"))
            .aggregate(&format!(
                "template.status = {{ready = 0, revision = {}}}
                 for _, item in ipairs(items or {{}}) do
                   template.status.ready = template.status.ready + (item.status and item.status.ready or 0)
                 end",
                self.revision
            ));
        let edited = Instant::now();
        self.fleet.customize(scripts);
        edited
    }

    pub(crate) fn is_current(&self) -> bool {
        self.outcome.showing(self.revision).len() == 2 * self.bindings()
    }

    /// Waits until every binding and template shows the last edit, and tells when the last of them did.
    pub(crate) fn wait_until_current(&self) -> Instant {
        wait_for("bindings and templates to show the edit", 2 * self.bindings(), || {
            self.outcome.showing(self.revision).len()
        });
        self.outcome.showing(self.revision).into_iter().max().expect("at least one binding")
    }

    /// A pass ends with its template's aggregation.
    pub(crate) fn wait_for_first_pass(&self, vitals: &Vitals) {
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is a counter")]
        let aggregated = || vitals.metric("vitals_evaluations_total", &[("operation", "AggregateStatus")]) as usize;
        wait_for("templates to be evaluated", self.bindings(), aggregated);
    }

    /// Changes random member objects, ten a second, while `go_on` says so for the number made. Gives the time from
    /// sending each to seeing it on the template.
    pub(crate) fn time_changes(&mut self, go_on: impl Fn(&Self, usize) -> bool) -> Delays {
        let member = &self.fleet.members()[0];
        let collection = member.collection(WIDGET, Some("default"));
        let mut changes = Vec::new();
        while go_on(self, changes.len()) {
            self.ready += 1;
            let name = self.random.choice(&self.names).expect("at least one binding");
            let sent = Instant::now();
            let change = json!({"status": {"ready": self.ready}});
            member.request("PATCH", &format!("{collection}/{name}/status"), &change).expect("a member's status is set");
            // The copy in the other member always adds 1.
            changes.push(SentChange { name, sum: self.ready + 1, sent });
            thread::sleep(BETWEEN_CHANGES.saturating_sub(sent.elapsed()));
        }
        let delays =
            || changes.iter().filter_map(|change| Some(self.outcome.reached(change.name, change.sum)? - change.sent));
        wait_for("member changes to reach their templates", changes.len(), || delays().count());
        delays().collect()
    }
}

/// About 2 kB, like a Deployment with a few settings.
fn template(name: &str) -> Value {
    let setting =
        |number: u32| json!({"name": format!("OPTION_{number:02}"), "value": format!("{:032x}", fastrand::u128(..))});
    let mut template = WIDGET.named(name);
    template["spec"] = json!({"settings": (0..30).map(setting).collect::<Value>()});
    template
}
