//! An explanation as text, one function for each section.

use vitals_core::{Health, Operation, json::same, markers::IGNORE_ANNOTATION, rules::Provider};
use vitals_inspect::{Assessment, CopyStatus, Explanation, RuleInForce, StaleResult, TemplateStatus};

use super::{causes, revisions};
use crate::inspect::{
    page::{Page, cells, counted},
    verdict,
};

pub(super) fn title(explanation: &Explanation) -> String {
    format!("{} {} ({})", explanation.kind.name(), explanation.name, explanation.kind.api_version())
}

pub(super) fn of(explanation: &Explanation) -> String {
    let Explanation { apps, findings, assessment, .. } = explanation;
    let mut page = Page::default();
    page.heading(&title(explanation));
    if !apps.is_empty() {
        page.line(&format!("Application: {}", apps.join(", ")));
    }
    if explanation.ignored {
        page.line(&format!(
            "It has {IGNORE_ANNOTATION}, so it counts in no roll-up, alert, gate or failover by verdict."
        ));
    }
    cluster_table(&mut page, explanation);
    causes::write(&mut page, assessment);
    revisions::write(&mut page, &explanation.revisions);
    reflected_statuses(&mut page, explanation);
    template_status(&mut page, explanation);
    notes(&mut page, &assessment.notes);
    if findings.is_empty() {
        page.heading(&conclusion_without_findings(assessment));
    } else {
        page.heading("Findings");
        for finding in findings {
            page.finding(finding, "");
        }
    }
    page.into_text()
}

/// The rule for an operation, unless the user may not see the rules.
fn rule(explanation: &Explanation, operation: Operation) -> Option<&RuleInForce> {
    explanation.rules.get(operation.name())
}

/// The name of that rule, or a blank in its place.
fn rule_name(explanation: &Explanation, operation: Operation) -> &str {
    rule(explanation, operation).map_or("", |rule| &rule.name)
}

fn cluster_table(page: &mut Page, explanation: &Explanation) {
    if explanation.clusters.is_empty() {
        return;
    }
    let header = cells(["CLUSTER", "APPLIED", "STORED", "NOW", "HEALTH RULE", "STATE"]);
    page.table("", header, explanation.clusters.iter().map(|copy| cluster_row(copy, explanation)).collect());
}

fn cluster_row(copy: &CopyStatus, explanation: &Explanation) -> Vec<String> {
    let computed_health = copy.computed.as_ref().and_then(|computed| computed.health);
    let cluster_verdict = explanation.assessment.verdicts.iter().find(|each| each.cluster == copy.cluster);
    cells([
        &copy.cluster,
        if copy.applied { "yes" } else { "no" },
        copy.stored.health.map_or("", Health::name),
        computed_health.map_or("", Health::name),
        rule_name(explanation, Operation::InterpretHealth),
        &cluster_verdict.map(verdict::state).unwrap_or_default(),
    ])
}

/// Only those that differ from the stored ones.
fn reflected_statuses(page: &mut Page, explanation: &Explanation) {
    let rule = rule_name(explanation, Operation::InterpretStatus);
    for CopyStatus { cluster, stored, computed, .. } in &explanation.clusters {
        if let Some(computed) = computed
            && !same(&stored.status, &computed.status)
        {
            page.heading(&format!("Status of {cluster}, by {rule}: - stored, + computed"));
            page.status_diff(&stored.status, &computed.status);
        }
    }
}

fn template_status(page: &mut Page, explanation: &Explanation) {
    let rule = rule(explanation, Operation::AggregateStatus);
    let Some(TemplateStatus { stored, computed }) = &explanation.status else {
        let is_default = rule.is_some_and(|rule| rule.provider == Provider::Default);
        if is_default && explanation.binding.is_some() {
            page.heading("No rule aggregates a status for this kind.");
        }
        return;
    };
    let Some(RuleInForce { name: rule, .. }) = rule else {
        page.heading("Status of the template, as stored");
        page.status(stored);
        return;
    };
    let remark = match computed {
        Some(computed) if explanation.stale.contains(&StaleResult::Template) => {
            page.heading(&format!("Aggregated status, by {rule}: - stored, + computed"));
            page.status_diff(stored, computed);
            return;
        }
        Some(computed) if same(stored, computed) => "up to date",
        Some(_) => "up to date, apart from fields that move by themselves",
        None => "as stored, since the rule fails",
    };
    page.heading(&format!("Aggregated status, by {rule}: {remark}"));
    page.status(stored);
}

fn notes(page: &mut Page, notes: &[String]) {
    if !notes.is_empty() {
        page.heading("Notes");
    }
    for note in notes {
        page.line(&format!("  {note}"));
    }
}

fn conclusion_without_findings(assessment: &Assessment) -> String {
    if let Some((worst, others)) = assessment.unhealthy_copies().split_first() {
        let elsewhere = match others.len() {
            0 => String::new(),
            count => format!(", and not Healthy in {}", counted(count, "other cluster")),
        };
        format!("Nothing is stale, but it is {} in {}{elsewhere}.", worst.verdict.state, worst.cluster)
    } else if let Some(placement) = assessment.unhealthy_placement() {
        format!("Nothing is stale, but it is {}.", placement.state)
    } else if assessment.verdicts.is_empty() {
        "Nothing is stale, but it has no cluster to stay in.".into()
    } else if assessment.notes.is_empty() {
        "Nothing is stale, and nothing is wrong.".into()
    } else {
        "Nothing is stale, and every copy is Healthy.".into()
    }
}
