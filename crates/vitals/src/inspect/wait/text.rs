//! What `wait` prints while it waits, and at the end.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    time::Duration,
};

use indexmap::IndexMap;
use vitals_core::{Kind, Name, State};
use vitals_inspect::wait::AwaitedTemplate;

use crate::{
    inspect::{names, page::counted, verdict},
    output,
};

/// How many statements the summary on a terminal has.
const SHOWN_STATEMENTS: usize = 6;

/// What is said of one template, or of its copy in one cluster.
struct Fact<'a> {
    template: &'a AwaitedTemplate,
    cluster: Option<&'a str>,
    state: State,
    text: String,
}

fn facts(template: &AwaitedTemplate) -> Vec<Fact<'_>> {
    let mut facts = Vec::new();
    for copy in &template.assessment.verdicts {
        facts.push(Fact {
            template,
            cluster: Some(&copy.cluster),
            state: copy.verdict.state,
            text: verdict::line(copy),
        });
    }
    let on_template = match (&template.assessment.placement, &template.obstacle) {
        (Some(placement), _) if placement.state == State::Degraded => Some(format!("Degraded: {}", placement.message)),
        (_, Some(obstacle)) => Some(obstacle.clone()),
        (placement, None) => placement.as_ref().map(|placement| placement.message.clone()),
    };
    if let Some(text) = on_template {
        facts.push(Fact { template, cluster: None, state: template.assessment.state(), text });
    }
    facts
}

/// One text, with all that it is said of.
struct Statement<'a> {
    templates: Vec<&'a AwaitedTemplate>,
    clusters: Vec<&'a str>,
    text: &'a str,
}

/// One line for each text, in the order of the `facts`. It has all the templates that it is said of in the same clusters.
fn statements(facts: &[Fact<'_>]) -> Vec<String> {
    let mut of_each_template = IndexMap::new();
    for Fact { template, cluster, text, .. } in facts {
        let about_template = || Statement { templates: vec![template], clusters: Vec::new(), text };
        let statement = of_each_template.entry((&template.kind, &template.name, text)).or_insert_with(about_template);
        statement.clusters.extend(*cluster);
    }

    let mut shared = IndexMap::new();
    for Statement { templates, clusters, text } in of_each_template.into_values() {
        let key = (text, clusters.clone());
        let statement = shared.entry(key).or_insert(Statement { templates: Vec::new(), clusters, text });
        statement.templates.extend(templates);
    }
    let line = |Statement { templates, clusters, text }| {
        let place = if clusters.is_empty() { String::new() } else { format!(" in {}", clusters.join(", ")) };
        format!("{}{place}: {text}", spell_all(&templates))
    };
    shared.into_values().map(line).collect()
}

/// What keeps the templates from being ready, worst first.
fn obstacles(templates: &[AwaitedTemplate]) -> Vec<String> {
    let mut unready: Vec<_> = templates.iter().filter(|template| !template.ready).flat_map(facts).collect();
    unready.retain(|fact| fact.state != State::Healthy);
    unready.sort_by_key(|fact| fact.state);
    statements(&unready)
}

/// For a log: prints what is said of a template or a copy whenever that differs from the last time.
#[derive(Default)]
pub(super) struct ChangeLog {
    last: HashMap<Subject, String>,
}

#[derive(PartialEq, Eq, Hash)]
struct Subject {
    kind: Kind,
    name: Name,
    cluster: Option<String>,
}

impl ChangeLog {
    pub(super) fn print_changes(&mut self, templates: &[AwaitedTemplate]) {
        let earlier = std::mem::take(&mut self.last);
        let mut changed = Vec::new();
        for fact in templates.iter().flat_map(facts) {
            let AwaitedTemplate { kind, name, .. } = fact.template;
            let subject = Subject { kind: kind.clone(), name: name.clone(), cluster: fact.cluster.map(str::to_owned) };
            let is_news = earlier.get(&subject) != Some(&fact.text);
            self.last.insert(subject, fact.text.clone());
            if is_news {
                changed.push(fact);
            }
        }
        for line in statements(&changed) {
            // The exit code is the answer, whether or not anyone reads this.
            let _ = output::line(&line);
        }
    }
}

/// For a terminal: the few lines that say how far the wait is.
pub(super) fn summary(templates: &[AwaitedTemplate]) -> Vec<String> {
    let unready = templates.iter().filter(|template| !template.ready).count();
    let mut lines = vec![format!("Waiting for {unready} of {}", counted(templates.len(), "template"))];
    let obstacles = obstacles(templates);
    lines.extend(obstacles.iter().take(SHOWN_STATEMENTS).map(|line| format!("  {line}")));
    if obstacles.len() > SHOWN_STATEMENTS {
        lines.push(format!("  and {} more", obstacles.len() - SHOWN_STATEMENTS));
    }
    lines
}

/// Each note is told once, with the templates that it is about.
pub(super) fn print_notes(templates: &[AwaitedTemplate]) {
    let mut by_note = BTreeMap::<&str, Vec<&AwaitedTemplate>>::new();
    for template in templates {
        for note in &template.assessment.notes {
            by_note.entry(note).or_default().push(template);
        }
    }
    for (note, templates) in by_note {
        output::note(&format!("note: {}: {note}", spell_all(&templates)));
    }
}

pub(super) fn print_success(templates: &[AwaitedTemplate]) -> anyhow::Result<()> {
    let copies = templates.iter().flat_map(|template| &template.assessment.verdicts);
    let clusters: BTreeSet<_> = copies.map(|copy| &copy.cluster).collect();
    let place = if clusters.is_empty() { String::new() } else { format!(" in {}", counted(clusters.len(), "cluster")) };
    if let [only] = templates {
        let generation = only.generation.map(|number| format!(" at generation {number}")).unwrap_or_default();
        return output::line(&format!("{} is {}{place}{generation}", spell_all(&[only]), only.assessment.state()));
    }
    let has_suspended = templates.iter().any(|template| template.assessment.state() == State::Suspended);
    let states = if has_suspended { "Healthy, or Suspended as asked," } else { "Healthy" };
    output::line(&format!("{} templates are {states}{place}", templates.len()))
}

/// Says why the wait is over, and what keeps each template from being ready.
pub(super) fn print_failure(templates: &[AwaitedTemplate], timeout: Duration) {
    match templates.iter().find(|template| template.failed) {
        Some(failed) => output::note(&format!("error: {} is Degraded", spell_all(&[failed]))),
        None => output::note(&format!("error: timed out after {timeout:?}")),
    }
    for line in obstacles(templates) {
        output::note(&format!("  {line}"));
    }
}

/// The arguments with which `explain` finds each template. Those of one namespace share their `-n`.
fn spell_all(templates: &[&AwaitedTemplate]) -> String {
    let mut by_namespace = BTreeMap::<&str, Vec<String>>::new();
    for template in templates {
        by_namespace.entry(&template.name.namespace).or_default().push(names::spell(&template.kind, &template.name));
    }
    let spell = |(namespace, spelt): (&str, Vec<String>)| match namespace {
        "" => spelt.join(", "),
        namespace => format!("{} -n {namespace}", spelt.join(", ")),
    };
    by_namespace.into_iter().map(spell).collect::<Vec<_>>().join("; ")
}
