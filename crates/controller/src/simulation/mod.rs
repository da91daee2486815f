//! A seeded simulation of the controller with no server: members change, rules are edited, watches lag, writes
//! conflict or lose their replies, another writer interferes, and the process restarts. `VITALS_SIMULATION_SEED` runs
//! one seed again.

mod model;
mod process;
mod servers;

use std::{
    ops::Range,
    sync::LazyLock,
    time::{Duration, Instant},
};

use model::Scripts;
use process::Process;
use serde_json::{Value, json};
use servers::{APPS, CLUSTERS, HUB, Servers, binding, customization, member, template, widget, work};
use vitals_core::{Binding, Work, decide::Settings, record::Threshold};
use vitals_interpreter::{CONFIRM_ANNOTATION, Customization, Limits, Registry};

use crate::{
    client::Seen,
    evaluate::Local,
    inspect::{Given, KindPrediction, predict},
};

static RULES: LazyLock<Local> = LazyLock::new(|| Local::new(Limits::default()));
const HOLD: Threshold = Threshold { placements: 3, fraction: 0.0 };

struct Run {
    random: fastrand::Rng,
    now: Instant,
    settings: Settings,
    servers: Servers,
    scripts: Scripts,
    process: Process,
}

impl Run {
    fn new(seed: u64) -> Self {
        let (mut random, now, mut servers) = (fastrand::Rng::with_seed(seed), Instant::now(), Servers::new());
        let (mut settings, scripts, replaces) = (Settings::default(), Scripts::default(), random.u8(..3) > 0);
        (settings.work_status, settings.binding_status) = (replaces, replaces);
        (settings.grace, settings.threshold) = (Duration::from_secs(3), Some(HOLD));
        for (app, cluster) in placements() {
            scripts.play_karmada(&mut servers, app, cluster);
        }
        let process = Process::start(settings.clone(), &Default::default(), &servers, now);
        Self { random, now, settings, servers, scripts, process }
    }

    fn steps(&mut self, most: usize) {
        for _ in 0..self.random.usize(..most) {
            self.process.step(&mut self.servers, &mut self.random, self.now);
        }
        self.now += Duration::from_millis(self.random.u64(..2000));
    }

    /// Runs until nothing is left to do. A dispute lasts ten minutes, and a member that is down is tried for ever.
    fn quiesce(&mut self) {
        let end = self.now + Duration::from_secs(if self.servers.down.is_empty() { 3600 } else { 10 });
        for _ in 0..5000 {
            if !self.process.step(&mut self.servers, &mut self.random, self.now) {
                match self.process.timer.filter(|due| *due < end) {
                    Some(due) => self.now = due,
                    None => return self.assert_no_unknown(),
                }
            }
        }
        panic!("the controller does not come to rest");
    }

    fn assert_no_unknown(&mut self) {
        for (place, status) in &self.process.written {
            assert!(!status.to_string().contains("Unknown"), "a passing Unknown on {place:?}: {status}");
        }
    }

    fn restart(&mut self) {
        self.assert_no_unknown();
        self.process = Process::start(self.settings.clone(), &self.process.record(), &self.servers, self.now);
    }

    fn confirm(&mut self) {
        if let Some(generation) = self.servers.get(&customization())["metadata"]["generation"].as_i64() {
            let annotations = json!({CONFIRM_ANNOTATION: generation.to_string()});
            self.servers.update(&customization(), |object| object["metadata"]["annotations"] = annotations);
        }
    }

    /// Something that changes no result: a conflict, an outage or its end, lost replies, or a restart.
    fn disturb(&mut self) {
        let (app, cluster) = self.random.choice(placements()).unwrap();
        match self.random.u8(..7) {
            0 => self.servers.update(&work(app, cluster), |_| {}),
            1 => self.servers.update(&binding(app), |_| {}),
            2 => self.servers.update(&template(app), |_| {}),
            3 if !self.servers.down.contains(&cluster) => self.servers.down.push(cluster),
            3 | 4 => drop(self.servers.down.pop()),
            5 => self.servers.loses_replies ^= true,
            _ => self.restart(),
        }
    }

    fn change(&mut self) {
        let ((app, cluster), replaces) = (self.random.choice(placements()).unwrap(), self.settings.work_status);
        match self.random.u8(..8) {
            0..3 => {
                self.servers.set_ready(app, cluster, self.random.i64(0..4));
                if !replaces {
                    self.scripts.play_karmada(&mut self.servers, app, cluster);
                }
            }
            3 | 4 => {
                let mut number = || Some(self.random.i64(0..4)).filter(|number| *number > 0);
                self.scripts = Scripts { least: number(), offset: number(), edition: 0 };
                self.scripts.apply(&mut self.servers);
                // Karmada may use a script that is gone before Vitals hears of it, and then only a restart mends that.
                if !replaces {
                    self.quiesce();
                }
            }
            5 if replaces => self.servers.delete(&member(app, cluster)),
            6 if replaces => model::store(&mut self.servers, app, cluster, ("Healthy".into(), json!({"ready": 9}))),
            _ => self.servers.update(&template(app), |template| template["status"] = json!({"ready": 99})),
        }
    }

    /// With every member back and any hold confirmed, all equals the model, and stays so across a restart.
    fn assert_converges(&mut self) {
        self.servers.down.clear();
        self.confirm();
        self.quiesce();
        for app in APPS {
            self.scripts.assert_stored(&self.servers, app);
        }
    }

    fn assert_at_rest(&mut self) {
        self.restart();
        self.quiesce();
        assert_eq!(self.process.written, [], "writes after a restart");
    }

    /// What `vitals diff` says of putting `scripts` in force, and whether it cannot tell about the hold.
    fn predict(&self, scripts: Scripts) -> (KindPrediction, bool) {
        let (servers, kind) = (&self.servers, &widget());
        let registry = |object: &Value| Registry::new(Customization::parse(object), []);
        let of = |server| servers.list(server, kind).map(|(_, text)| Seen::parse(text).unwrap()).collect();
        let given = Given {
            kind,
            bindings: servers.list(HUB, &Binding::kind(false)).map(|(_, text)| Binding::parse(text).unwrap()).collect(),
            works: servers.list(HUB, &Work::kind()).map(|(_, text)| Work::parse(text).unwrap()).collect(),
            templates: of(HUB),
            members: CLUSTERS.map(|name| (name.into(), (!servers.down.contains(&name)).then(|| of(name)))).into(),
            schema: None,
            rules: &RULES,
            pods: &crate::pods::Listed::default(),
        };
        let registries = [&registry(servers.get(&customization())), &registry(&scripts.object(servers))];
        predict(&given, registries, &self.process.record(), Some(HOLD))
    }

    fn healths(&self) -> Vec<Value> {
        let health =
            |(app, cluster)| self.servers.get(&work(app, cluster))["status"]["manifestStatuses"][0]["health"].clone();
        placements().into_iter().map(health).collect()
    }

    fn is_held(&self) -> bool {
        self.process.record().0.get(&widget()).is_some_and(|entry| entry.hold.is_some())
    }

    /// A health script that nobody has seen, and perhaps another aggregation.
    fn new_scripts(&mut self) -> Scripts {
        Scripts { least: Some(self.random.i64(0..5)), offset: Some(self.random.i64(1..3)), edition: 1 }
    }
}

fn placements() -> Vec<(&'static str, &'static str)> {
    APPS.into_iter().flat_map(|app| CLUSTERS.map(|cluster| (app, cluster))).collect()
}

fn turned(before: &[Value], after: &[Value]) -> usize {
    before.iter().zip(after).filter(|(before, after)| *before == "Healthy" && *after == "Unhealthy").count()
}

/// Runs each seed, on every core, and names the first that fails.
fn for_each_seed(seeds: Range<u64>, test: fn(&mut Run)) {
    let only = std::env::var("VITALS_SIMULATION_SEED").ok().map(|seed| seed.parse::<u64>().unwrap());
    let (seeds, cores) =
        (only.map_or(seeds, |seed| seed..seed + 1), std::thread::available_parallelism().unwrap().get());
    std::thread::scope(|scope| {
        for core in 0..cores {
            let seeds = seeds.clone().skip(core).step_by(cores);
            scope.spawn(move || {
                for seed in seeds {
                    let passed = std::panic::catch_unwind(|| test(&mut Run::new(seed))).is_ok();
                    assert!(passed, "to repeat this, set VITALS_SIMULATION_SEED={seed}");
                }
            });
        }
    });
}

#[test]
fn whatever_happens_all_converges_the_hold_is_kept_and_writes_stop() {
    for_each_seed(0..1000, |run| {
        for _ in 0..8 {
            if run.random.u8(..3) == 0 {
                run.disturb();
            } else {
                run.change();
            }
            run.steps(25);
        }
        run.assert_converges();

        let before = run.healths();
        run.disturb();
        run.scripts = run.new_scripts();
        run.scripts.apply(&mut run.servers);
        for _ in 0..4 {
            run.disturb();
            run.steps(25);
        }
        run.servers.down.clear();
        run.quiesce();
        assert!(turned(&before, &run.healths()) < HOLD.placements as usize, "a mass failover was not held");
        run.assert_converges();
        run.assert_at_rest();
    });
}

#[test]
fn diff_predicts_what_the_controller_then_does() {
    for_each_seed(0..150, |run| {
        (0..5).for_each(|_| run.change());
        run.assert_converges();
        run.servers.down.extend(CLUSTERS.into_iter().filter(|_| run.random.u8(..6) == 0));
        run.quiesce();

        let (scripts, before) = (run.new_scripts(), run.healths());
        let stored = APPS.map(|app| run.servers.get(&template(app))["status"].clone());
        let (prediction, unsure) = run.predict(scripts);
        scripts.apply(&mut run.servers);
        run.quiesce();
        assert!(unsure || prediction.held.is_some() == run.is_held(), "{:?}", prediction.held);
        assert!(!unsure || !run.servers.down.is_empty(), "it can tell when every member answers");
        run.confirm();
        run.quiesce();

        let change = |app: &str| prediction.changes.iter().find(|change| *change.name.name == *app);
        for (((app, cluster), before), after) in placements().into_iter().zip(before).zip(run.healths()) {
            let copy = change(app).and_then(|change| change.clusters.iter().find(|copy| copy.cluster == cluster));
            assert_eq!(
                copy.and_then(|copy| copy.health).map_or(before, |health| json!(health.to)),
                after,
                "{app} in {cluster}"
            );
        }
        for (app, stored) in APPS.into_iter().zip(stored) {
            let predicted = change(app).and_then(|change| change.status.as_ref()).map_or(&stored, |status| &status.to);
            assert_eq!(predicted["ready"], run.servers.get(&template(app))["status"]["ready"], "template {app}");
        }
    });
}

#[test]
fn the_hold_adds_up_as_members_come_back_one_at_a_time_and_across_restarts() {
    for_each_seed(0..4, |run| {
        run.servers.down = CLUSTERS.into();
        Scripts { least: Some(5), ..Scripts::default() }.apply(&mut run.servers);
        let before = run.healths();
        for (turns, held) in [(2, false), (2, true), (2, true)] {
            run.restart();
            run.quiesce();
            run.servers.down.pop();
            run.quiesce();
            assert_eq!((turned(&before, &run.healths()), run.is_held()), (turns, held));
        }
    });
}

#[test]
fn beside_karmada_a_deleted_script_leaves_vitals_only_what_is_unswept() {
    let mut run = Run::new(0);
    (run.settings.work_status, run.settings.binding_status) = (false, false);
    Scripts { least: Some(1), ..Scripts::default() }.apply(&mut run.servers);
    run.restart();
    run.quiesce();
    model::store(&mut run.servers, "shop", "west", ("Unhealthy".into(), json!({"ready": 1})));
    run.servers.down.push("west");
    Scripts::default().apply(&mut run.servers);
    run.quiesce();

    // Karmada's own rule for the kind may differ from Vitals'.
    model::store(&mut run.servers, "shop", "east", ("Unhealthy".into(), json!({"ready": 1})));
    run.quiesce();
    run.servers.down.clear();
    run.quiesce();
    assert_eq!(run.healths()[3..], ["Unhealthy", "Healthy", "Healthy"], "east is Karmada's again, and west is swept");
}
