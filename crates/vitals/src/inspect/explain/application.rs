//! An application: a line for each of its templates, why any is not Healthy, and which images run where.

use std::sync::Arc;

use serde::Serialize;
use vitals_core::State;
use vitals_inspect::Explanation;

use super::{causes, revisions, text};
use crate::inspect::{
    names,
    page::{Page, cells, counted},
    verdict,
};

#[derive(Serialize)]
pub(super) struct ApplicationExplanation {
    app: Arc<str>,
    /// The worst state among the templates that are not ignored. Unknown if all are.
    state: State,
    /// The worst templates come first, and the ignored ones last.
    items: Vec<Explanation>,
}

impl ApplicationExplanation {
    pub(super) fn new(name: &Arc<str>, mut items: Vec<Explanation>) -> Self {
        items.sort_by_cached_key(|item| (item.ignored, item.assessment.state()));
        let worst = items.first().filter(|item| !item.ignored);
        Self { app: name.clone(), state: worst.map_or(State::Unknown, |item| item.assessment.state()), items }
    }

    pub(super) fn text(&self) -> String {
        let mut page = Page::default();
        page.heading(&format!("Application {}: {}, {}", self.app, self.state, counted(self.items.len(), "template")));
        page.table("", cells(["TEMPLATE", "STATE", "CLUSTERS"]), self.items.iter().map(row).collect());
        for item in &self.items {
            let has_images = item.revisions.values().any(revisions::has_images);
            if has_images || item.assessment.state() != State::Healthy {
                page.heading(&format!("== {}", text::title(item)));
                if item.binding.is_none() {
                    page.line("  It has no binding, so it is in no cluster: no propagation policy selects it.");
                }
                causes::write(&mut page, &item.assessment);
                revisions::write(&mut page, &item.revisions);
            }
        }
        page.into_text()
    }
}

fn row(item: &Explanation) -> Vec<String> {
    cells([
        &names::spell(&item.kind, &item.name),
        &verdict::state_cell(item.assessment.state(), item.ignored),
        &verdict::unhealthy_clusters(&item.assessment, usize::MAX),
    ])
}
