//! `vitals diff`: what an edit of the rules would do to the fleet.

use std::{collections::BTreeMap, process::ExitCode};

use anyhow::{Context, ensure};
use clap::builder::styling::AnsiColor;
use serde::Serialize;
use serde_json::Value;
use vitals_core::State;
use vitals_inspect::{Change, Delta, Effect, Held, KindPrediction, Problem, RuleChange, Transition, VerdictChange};
use vitals_interpreter::{Customization, Interpreter, Policy, Webhook};

use super::{FleetFlags, OutputFlag, Page, counted, explain::status_diff, kind_and_name};
use crate::{
    flags::HoldFlags,
    input::{self, Document, RuleFiles},
    output,
};

const EXAMPLES: &str =
    "Exit codes: 0 if nothing would change, 1 if something would, 2 after an error or if a rule would fail.

Examples:
  vitals diff -f customization.yaml
  vitals diff --delete statuspolicy/certificates
  kustomize build . | vitals diff -f - -o json";

const ERROR: u8 = 2;

/// Show what applying or deleting policies and customizations would change in the live fleet, and write nothing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("filename", |files| files.required_unless_present("delete")))]
pub(crate) struct Args {
    #[command(flatten)]
    files: RuleFiles,
    /// A policy, customization or webhook configuration to show the deletion of. May be repeated
    #[arg(long, value_name = "KIND/NAME")]
    delete: Vec<String>,
    /// How many verdicts, status diffs and possible failovers of each kind to show; -o has them all
    #[arg(long, value_name = "COUNT", default_value = "3")]
    sample: usize,
    #[command(flatten)]
    output: OutputFlag,
    #[command(flatten)]
    fleet: FleetFlags,
    #[command(flatten)]
    hold: HoldFlags,
}

#[derive(Serialize)]
struct Prediction {
    kinds: Vec<Effect>,
}

impl Args {
    pub(crate) fn run(self) -> ExitCode {
        match self.predict() {
            Ok(prediction) if prediction.kinds.iter().any(|kind| kind.prediction.has_errors()) => ERROR.into(),
            Ok(prediction) => output::exit_code(prediction.kinds.iter().all(|kind| kind.prediction.changes.is_empty())),
            Err(error) => {
                output::report(&error);
                ERROR.into()
            }
        }
    }

    fn predict(&self) -> anyhow::Result<Prediction> {
        let objects = self.objects()?;
        let deleted = self.delete.iter().map(|object| kind_and_name(object)).collect::<anyhow::Result<Vec<_>>>()?;
        self.fleet.answer(
            &self.output,
            |fleet| Ok(Prediction { kinds: fleet.effects(&objects, &deleted, self.hold.threshold())? }),
            |prediction| self.text(prediction),
        )
    }

    /// The objects in the files. One that Karmada would refuse is an error.
    fn objects(&self) -> anyhow::Result<Vec<Value>> {
        let interpreter = Interpreter::new(self.fleet.limits.limits());
        let check = |object: &Value| {
            ensure!(
                object["metadata"]["name"].as_str().is_some_and(|name| !name.is_empty()),
                "it has no metadata.name"
            );
            if object["kind"] == Webhook::KIND {
                Webhook::parse_all(object)?;
            } else if object["kind"] != Policy::KIND {
                Customization::parse(object)?.scripts.iter().try_for_each(|script| interpreter.compile(script))?;
            }
            Ok(())
        };
        let checked = |document: Document| {
            check(&document.value).with_context(|| document.place())?;
            if document.is(Policy::KIND) {
                input::policy(&document)?;
            }
            Ok(document.value)
        };
        self.files.rules()?.into_iter().map(checked).collect()
    }

    fn text(&self, prediction: &Prediction) -> String {
        let mut page = Page::default();
        for Effect { prediction: kind, verdicts, .. } in &prediction.kinds {
            summary(&mut page, kind, verdicts);
            self.verdicts(&mut page, verdicts);
            self.failovers(&mut page, kind);
            self.statuses(&mut page, &kind.changes);
            if !kind.problems.is_empty() {
                page.heading("Problems");
            }
            for Problem { finding, objects, example } in &kind.problems {
                let others = if *objects > 1 { format!(" and {} more", objects - 1) } else { String::new() };
                page.finding(finding, &format!(", on {example}{others}"));
            }
        }
        page.0
    }

    /// The copies that would get a verdict other than Healthy, worst first.
    fn verdicts(&self, page: &mut Page, verdicts: &[VerdictChange]) {
        let unwell =
            verdicts.iter().filter_map(|change| Some((change.state.to.filter(|to| *to != State::Healthy)?, change)));
        let mut unwell: Vec<_> = unwell.collect();
        unwell.sort_by_key(|(state, _)| *state);
        if !unwell.is_empty() {
            page.heading(&format!("{} would not be Healthy", counted(unwell.len(), "new verdict")));
        }
        for (state, VerdictChange { name, cluster, message, .. }) in unwell.iter().take(self.sample) {
            page.line(format!("  {name} in {cluster}: {state}: {message}").trim_end_matches([':', ' ']));
        }
        if unwell.len() > self.sample {
            page.line(&format!("  and {} more", unwell.len() - self.sample));
        }
    }

    fn failovers(&self, page: &mut Page, kind: &KindPrediction) {
        let copies = kind.changes.iter().flat_map(|change| change.clusters.iter().map(move |copy| (change, copy)));
        let failing: Vec<_> = copies.filter(|(_, copy)| copy.could_fail_over).collect();
        if failing.is_empty() {
            return;
        }
        page.heading(&format!("{} could start an application failover", counted(failing.len(), "change")));
        for (change, copy) in failing.iter().take(self.sample) {
            page.line(&format!("  {} in {}", change.name, copy.cluster));
        }
        if failing.len() > self.sample {
            page.line(&format!("  and {} more", failing.len() - self.sample));
        }
        if let Some(Held { count, confirmation }) = &kind.held {
            let (turning, healthy) = (count.turning, count.healthy);
            let held = output::paint(AnsiColor::Yellow, "Vitals would hold this edit");
            page.styled(&format!("\n{held}: {turning} of {healthy} Healthy placements with failover turn Unhealthy"));
            page.line("  Those changes are written only after:");
            page.line(&format!("  {confirmation}"));
        }
    }

    /// Templates come first, since those are what users look at.
    fn statuses(&self, page: &mut Page, changes: &[Change]) {
        let templates = changes.iter().filter_map(|change| Some((change.name.to_string(), change.status.as_ref()?)));
        let copies = changes.iter().flat_map(|Change { name, clusters, .. }| {
            clusters.iter().filter_map(move |copy| Some((format!("{name} in {}", copy.cluster), copy.status.as_ref()?)))
        });
        let mut statuses = templates.chain(copies);
        for (subject, Delta { from, to }) in statuses.by_ref().take(self.sample) {
            page.heading(&format!("Status of {subject}"));
            page.block("  ", &status_diff(from, to));
        }
        if let rest @ 1.. = statuses.count() {
            page.heading(&format!("{} not shown; raise --sample, or use -o yaml", counted(rest, "status diff")));
        }
    }
}

fn summary(
    page: &mut Page,
    KindPrediction { kind, rules, objects, health, changes, .. }: &KindPrediction,
    verdicts: &[VerdictChange],
) {
    let (name, version, objects) = (kind.name(), kind.api_version(), counted(*objects, "object"));
    page.heading(&format!("{name} ({version}): {} of {objects} would change", changes.len()));
    for RuleChange { operation, source: Delta { from, to } } in rules {
        page.line(&if from == to {
            format!("  {operation}: {to}, edited")
        } else {
            format!("  {operation}: {from} → {to}")
        });
    }
    if !changes.is_empty() {
        page.line("");
    }
    let mut states = BTreeMap::<_, usize>::new();
    for change in verdicts {
        *states.entry(change.state).or_default() += 1;
    }
    for (Delta { from, to }, count) in states {
        let ([before, after], count) =
            ([from, to].map(|state| state.map_or("none", State::name)), counted(count, "verdict"));
        page.line(&if from == to {
            format!("  {count} still {after}, with a new message")
        } else {
            format!("  {count} {before} → {after}")
        });
    }
    for Transition { health: Delta { from, to }, count } in health {
        page.line(&format!("  {count} {} → {}", from.name(), to.name()));
    }
    let reflected = changes.iter().flat_map(|change| &change.clusters).filter(|copy| copy.status.is_some()).count();
    let aggregated = changes.iter().filter(|change| change.status.is_some()).count();
    for (count, holder) in [(reflected, "placement"), (aggregated, "template")] {
        if count > 0 {
            page.line(&format!("  {} with a new status", counted(count, holder)));
        }
    }
}
