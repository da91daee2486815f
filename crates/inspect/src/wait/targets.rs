//! Which templates a wait is for.

use http::StatusCode;
use vitals_core::{Name, Reference};

use crate::{Selection, Session, explain::Located, unreadable};
use vitals_client::{Resource, Scope};
use vitals_controller::Error;

impl Session<'_> {
    /// There is one at least. Labels are matched on the templates, so that one with no binding yet is among them.
    pub(super) async fn targets(
        &self,
        named: &[(String, Name)],
        selection: &Selection,
    ) -> Result<Vec<(Resource, Name)>, Error> {
        let namespace = selection.namespace.as_deref().unwrap_or(self.client.namespace());
        let mut targets = Vec::new();
        for (kind, name) in named {
            let name = Name::new(if name.namespace.is_empty() { namespace } else { &name.namespace }, &name.name);
            let Reference { kind, name } = match self.locate(kind, &name).await? {
                Located::Bound(binding) => binding.template,
                Located::Unbound(template) => template,
            };
            targets.push((self.client.discover(&kind).await.map_err(|error| unreadable(&self.client, &error))?, name));
        }
        if !selection.labels.is_empty() {
            let resources = match &selection.kind {
                Some(kind) => self.resolve(kind).await?,
                None => self.template_resources().await?,
            };
            for resource in resources {
                let (namespace, labels) = (namespace.into(), selection.labels.clone());
                let scope = Scope { namespace, labels, metadata_only: true, ..Scope::default() };
                match self.client.list(&resource, &scope, |seen| targets.push((resource.clone(), seen.name))).await {
                    Err(error) if selection.kind.is_none() && error.is(StatusCode::FORBIDDEN) => {
                        self.warn("the kinds that you may not list are not waited for");
                    }
                    listed => listed.map_err(|error| self.unselectable(&error))?,
                }
            }
        }
        targets.sort_by(|a, b| (&a.1, &a.0.kind).cmp(&(&b.1, &b.0.kind)));
        targets.dedup_by(|a, b| (&a.1, &a.0.kind) == (&b.1, &b.0.kind));
        if targets.is_empty() {
            return Err(Error::new(format!("no template in namespace {namespace} matches {:?}", selection.labels)));
        }
        Ok(targets)
    }
}
