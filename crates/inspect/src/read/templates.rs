//! Reading templates from the control plane.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde_json::Value;
use vitals_client::{self as client, Client};
use vitals_core::{Binding, Kind, Name};

use super::objects::{self, KindObjects, Wanted};

/// By kind, the templates that were asked for, or why that kind cannot be read.
pub(crate) type Templates = BTreeMap<Kind, Result<KindObjects, client::Error>>;

/// Reads the `wanted` templates, with one list for each kind. No kind's failure stops the others.
pub(crate) async fn read(control_plane: &Client, wanted: Wanted) -> Templates {
    let mut templates = Templates::new();
    for (kind, names) in wanted.0 {
        let objects = read_kind(control_plane, &kind, &names).await;
        templates.insert(kind, objects);
    }
    templates
}

async fn read_kind(control_plane: &Client, kind: &Kind, names: &BTreeSet<Name>) -> Result<KindObjects, client::Error> {
    let resource = control_plane.discover(kind).await?;
    objects::read(control_plane, &resource, names, "").await
}

/// The template that `binding` schedules. It is null if it was not read, is gone, or was created anew since.
pub(crate) fn scheduled_by(binding: &Binding, templates: &Templates) -> Arc<Value> {
    let kind = &binding.template.kind;
    let Some(Ok(objects)) = templates.get(kind) else { return Arc::default() };
    match objects.get(&binding.template.name).and_then(|cached| cached.parse(kind)) {
        Some(template) if binding.schedules(&template.value) => template.value,
        _ => Arc::default(),
    }
}
