//! What `wait` prints while it waits, and at the end.

use std::{collections::HashMap, time::Duration};

use vitals_core::State;
use vitals_inspect::wait::AwaitedTemplate;

use crate::{
    inspect::{names, page::counted, verdict},
    output,
};

/// Prints a line about a template, or about one of its copies, whenever that differs from the last such line.
#[derive(Default)]
pub(super) struct ChangeLog {
    last_by_subject: HashMap<String, String>,
}

impl ChangeLog {
    pub(super) fn print_changes(&mut self, templates: &[AwaitedTemplate]) {
        for template in templates {
            let name = name(template);
            if let Some(obstacle) = obstacle(template) {
                self.print_if_changed(name.clone(), obstacle);
            }
            for copy in &template.assessment.verdicts {
                self.print_if_changed(format!("{name} in {}", copy.cluster), verdict::line(copy));
            }
        }
    }

    fn print_if_changed(&mut self, subject: String, line: String) {
        if self.last_by_subject.get(&subject) == Some(&line) {
            return;
        }
        // The exit code is the answer, whether or not anyone reads this.
        let _ = output::line(&format!("{subject}: {line}"));
        self.last_by_subject.insert(subject, line);
    }
}

pub(super) fn print_notes(templates: &[AwaitedTemplate]) {
    for template in templates {
        for note in &template.assessment.notes {
            output::note(&format!("note: {}: {note}", name(template)));
        }
    }
}

pub(super) fn print_success(templates: &[AwaitedTemplate]) -> anyhow::Result<()> {
    for template in templates {
        let clusters = counted(template.assessment.verdicts.len(), "cluster");
        let generation = template.generation.map(|number| format!(" at generation {number}")).unwrap_or_default();
        output::line(&format!("{} is Healthy in {clusters}{generation}", name(template)))?;
    }
    Ok(())
}

/// Says why the wait is over, and what keeps each template from being ready.
pub(super) fn print_failure(templates: &[AwaitedTemplate], timeout: Duration) {
    match templates.iter().find(|template| template.failed) {
        Some(failed) => output::note(&format!("error: {} is Degraded", name(failed))),
        None => output::note(&format!("error: timed out after {timeout:?}")),
    }
    for template in templates.iter().filter(|template| !template.ready) {
        let name = name(template);
        if let Some(obstacle) = obstacle(template) {
            output::note(&format!("  {name}: {obstacle}"));
        }
        for copy in template.assessment.unhealthy_copies() {
            output::note(&format!("  {name} in {}: {}", copy.cluster, verdict::line(copy)));
        }
    }
}

/// The arguments with which `explain` finds the template.
fn name(template: &AwaitedTemplate) -> String {
    let spelt = names::spell(&template.kind, &template.name);
    match &*template.name.namespace {
        "" => spelt,
        namespace => format!("{spelt} -n {namespace}"),
    }
}

/// What a template waits for, other than its copies.
fn obstacle(template: &AwaitedTemplate) -> Option<String> {
    match &template.assessment.placement {
        Some(placement) if placement.state == State::Degraded => Some(format!("Degraded: {}", placement.message)),
        _ => template.obstacle.clone(),
    }
}
