//! Finding the template or the application that a user names, and explaining it.

use std::sync::Arc;

use vitals_controller::{Error, evaluate::Rules};
use vitals_core::{Binding, Name};
use vitals_interpreter::Registry;

use super::last_warning::cite_last_warning;
use crate::{
    Explanation, Finding, Inspection, SpeltName, StaleResult, advice,
    applications::{ApplicationTemplates, Applications},
    assess::{Assessor, ExplainedBinding},
    read::{
        connection::Connection,
        locate::{Located, locate},
        marked::MarkedTemplate,
    },
};

/// Explains a template, or the template of a binding.
pub fn explain(inspection: &Inspection<'_>, object: &SpeltName) -> Result<Explanation, Error> {
    Connection::run(inspection, async |connection| {
        let assessor = Assessor::with_rules_in_force(connection).await?;
        let name = Name::new(connection.namespace(object.namespace.as_deref()), &object.name);
        match locate(connection, &object.kind, &name).await? {
            Located::Bound(binding) => {
                let mut applications = Applications::default();
                if !binding.required_by.is_empty() {
                    match Applications::read(connection, &name.namespace).await {
                        Ok((all, _)) => applications = all,
                        Err(error) => {
                            connection.warn(&format!("the applications that require it are left out: {error}"));
                        }
                    }
                }
                let explanation = explain_bindings(connection, &assessor, vec![*binding], applications).await?.pop();
                explanation.ok_or_else(|| Error::new(format!("{name} has no binding")))
            }
            Located::Unbound(template) => Ok(explain_unbound(connection, &assessor.registry, template).await),
        }
    })
}

/// Explains each template of an application. There is at least one.
pub fn explain_application(
    inspection: &Inspection<'_>,
    application: &Arc<str>,
    namespace: Option<&str>,
) -> Result<Vec<Explanation>, Error> {
    Connection::run(inspection, async |connection| {
        let namespace = connection.namespace(namespace);
        let ApplicationTemplates { bindings, unbound, applications, .. } =
            ApplicationTemplates::read(connection, application, namespace).await?;
        let assessor = Assessor::with_rules_in_force(connection).await?;
        let mut explanations = explain_bindings(connection, &assessor, bindings, applications).await?;
        for template in unbound {
            explanations.push(explain_unbound(connection, &assessor.registry, template).await);
        }
        Ok(explanations)
    })
}

async fn explain_bindings(
    connection: &Connection<'_>,
    assessor: &Assessor<'_>,
    bindings: Vec<Binding>,
    mut applications: Applications,
) -> Result<Vec<Explanation>, Error> {
    let mut all_explained = Vec::new();
    assessor.assess(bindings, None, |explained| all_explained.push(explained)).await?;
    for explained in &all_explained {
        applications.note(&explained.binding.name, &explained.markers);
    }
    let mut explanations = Vec::new();
    for ExplainedBinding { binding, mut explanation, refusal, .. } in all_explained {
        explanation.apps = applications.of(&binding.name, &binding.required_by);
        if explanation.stale.contains(&StaleResult::Template) {
            cite_last_warning(&connection.client, &binding, refusal.as_ref(), &mut explanation).await;
        }
        explanations.push(explanation);
    }
    Ok(explanations)
}

async fn explain_unbound(connection: &Connection<'_>, registry: &Registry, unbound: MarkedTemplate) -> Explanation {
    let template = &unbound.reference;
    // The record of kinds is not read for such a template, so the controller is taken to have its default flags.
    let beside_karmada = true;
    let rules = Rules::new(registry, &template.kind, beside_karmada);
    let mut explanation = Explanation::of_template(template).under(&rules.summary);
    explanation.apps.extend(unbound.markers.application);
    explanation.ignored = unbound.markers.is_ignored;
    explanation.add(Finding::not_propagated(template));
    for finding in advice::misaimed_customizations(&connection.client, registry, &template.kind).await {
        explanation.add(finding);
    }
    explanation
}
