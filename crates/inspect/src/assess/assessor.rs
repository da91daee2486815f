//! Choosing between a preview and the bindings alone, by what the user may read.

use http::StatusCode;
use vitals_controller::Error;
use vitals_core::Binding;
use vitals_interpreter::Registry;

use super::{binding_alone, explanation::ExplainedBinding, from_preview, history::Histories};
use crate::read::{
    configuration::{self, Hidden, NO_POLICIES},
    connection::Connection,
    works,
};

/// Assesses bindings under the rules that were in force when it was made.
pub(crate) struct Assessor<'a> {
    connection: &'a Connection<'a>,
    /// The rules, as far as the user may see them.
    pub(crate) registry: Registry,
    hidden: Hidden,
}

impl<'a> Assessor<'a> {
    pub(crate) async fn with_rules_in_force(connection: &'a Connection<'a>) -> Result<Self, Error> {
        let visible = configuration::visible(&connection.client).await?;
        Ok(Self { connection, registry: visible.configuration.registry(), hidden: visible.hidden })
    }

    /// Hands each of the `bindings` to `take`, in the order of their names. A command that looks more than once gives
    /// the `histories` of its earlier looks.
    pub(crate) async fn assess(
        &self,
        bindings: Vec<Binding>,
        histories: Option<&mut Histories>,
        take: impl FnMut(ExplainedBinding),
    ) -> Result<(), Error> {
        let connection = self.connection;
        if bindings.is_empty() {
            return Ok(());
        }
        if let Some(hidden) = self.hidden_rules_that_matter(&bindings) {
            binding_alone::assess(connection, bindings, hidden, take).await;
            return Ok(());
        }
        match works::of_bindings(connection, &bindings).await {
            Ok(works) => {
                if matches!(self.hidden, Hidden::Policies) {
                    connection.warn(NO_POLICIES);
                }
                from_preview::assess(connection, &self.registry, bindings, works, histories, take).await;
            }
            Err(error) if error.is(StatusCode::FORBIDDEN) => {
                binding_alone::assess(connection, bindings, "Works", take).await;
            }
            Err(error) => return Err(connection.read_error(&error)),
        }
        Ok(())
    }

    /// What the user may not list, if a preview without it could contradict what is stored.
    fn hidden_rules_that_matter(&self, bindings: &[Binding]) -> Option<&'static str> {
        match self.hidden {
            Hidden::Rules(_) => Some("the rules in force"),
            Hidden::Policies if bindings.iter().any(Binding::has_verdicts) => Some("status policies"),
            Hidden::Policies | Hidden::Nothing => None,
        }
    }
}
