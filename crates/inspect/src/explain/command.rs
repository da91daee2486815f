//! Finding the template that a user names, and explaining it.

use vitals_controller::{Error, evaluate::Rules};
use vitals_core::{Binding, Name, Reference};
use vitals_interpreter::Registry;

use super::last_warning::cite_last_warning;
use crate::{
    Explanation, Finding, Inspection, SpeltName, StaleResult, advice,
    assess::{Assessor, ExplainedBinding},
    read::{
        connection::Connection,
        locate::{Located, locate},
    },
};

/// Explains a template, or the template of a binding.
pub fn explain(inspection: &Inspection<'_>, object: &SpeltName) -> Result<Explanation, Error> {
    Connection::run(inspection, async |connection| {
        let assessor = Assessor::with_rules_in_force(connection).await?;
        let name = Name::new(connection.namespace(object.namespace.as_deref()), &object.name);
        match locate(connection, &object.kind, &name).await? {
            Located::Bound(binding) => {
                let explanation = explain_binding(connection, &assessor, *binding).await?;
                explanation.ok_or_else(|| Error::new(format!("{name} has no binding")))
            }
            Located::Unbound(template) => Ok(explain_unbound(connection, &assessor.registry, &template).await),
        }
    })
}

async fn explain_binding(
    connection: &Connection<'_>,
    assessor: &Assessor<'_>,
    binding: Binding,
) -> Result<Option<Explanation>, Error> {
    let mut explained = None;
    assessor.assess(vec![binding], None, |only| explained = Some(only)).await?;
    let Some(ExplainedBinding { binding, mut explanation, refusal, .. }) = explained else { return Ok(None) };
    if explanation.stale.contains(&StaleResult::Template) {
        cite_last_warning(&connection.client, &binding, refusal.as_ref(), &mut explanation).await;
    }
    Ok(Some(explanation))
}

async fn explain_unbound(connection: &Connection<'_>, registry: &Registry, template: &Reference) -> Explanation {
    // The record of kinds is not read for such a template, so the controller is taken to have its default flags.
    let beside_karmada = true;
    let rules = Rules::new(registry, &template.kind, beside_karmada);
    let mut explanation = Explanation::of_template(template).under(&rules.summary);
    explanation.add(Finding::not_propagated(template));
    for finding in advice::misaimed_customizations(&connection.client, registry, &template.kind).await {
        explanation.add(finding);
    }
    explanation
}
