//! The result of one unit's preview.

use vitals_core::{
    Kind, Reference, StatusItem,
    decide::{Judged, Prediction},
    evaluation::Served,
};

use super::{inputs::Inputs, unit::ReconcileUnit};
use crate::Finding;

/// One unit, with what the controller would make of it.
pub(crate) struct PreviewOutcome<'a> {
    pub(crate) unit: &'a ReconcileUnit,
    /// What was read, for this unit and the others.
    pub(crate) inputs: &'a Inputs<'a>,
    pub(crate) prediction: Prediction,
    /// Why the API server would refuse the template's new status.
    pub(crate) refusal: Option<Finding>,
    /// The prediction's problems, and what could not be read.
    pub(crate) findings: Vec<KindFinding>,
}

/// A finding, with the kind of the object that has it. A Work may hold objects of several kinds.
pub(crate) struct KindFinding {
    pub(crate) kind: Kind,
    pub(crate) finding: Finding,
}

impl PreviewOutcome<'_> {
    pub(crate) fn findings_of<'a>(&'a self, kind: &'a Kind) -> impl Iterator<Item = &'a Finding> {
        self.findings.iter().filter(move |each| each.kind == *kind).map(|each| &each.finding)
    }

    /// What the preview made of one member object.
    pub(crate) fn judged(&self, cluster: &str, object: &Reference) -> Option<&Judged> {
        self.prediction.judged.iter().find(|judged| *judged.cluster == *cluster && judged.object == *object)
    }

    /// The items that the binding has stored.
    pub(crate) fn stored_items(&self) -> &[StatusItem] {
        self.prediction.collected.as_ref().map_or(&[], |collected| &collected.stored)
    }

    /// The items that the binding would get.
    pub(crate) fn due_items(&self) -> &[StatusItem] {
        self.prediction.collected.as_ref().map_or(&[], |collected| &collected.items)
    }

    /// How the template's kind is served, if it was read and has no status subresource.
    pub(crate) fn served_without_subresource(&self) -> Option<&Served> {
        let served = &self.inputs.templates_of(&self.unit.template()?.kind)?.served;
        if served.has_status { None } else { Some(served) }
    }
}
