//! Surveying the selected bindings once, or again whenever they change.

use std::ops::ControlFlow;

use tokio::time::Instant;
use vitals_controller::Error;

use super::{
    selection::{Filter, Selection},
    summary::StatusReport,
    survey::Survey,
    watched::WatchedBindings,
};
use crate::{
    Inspection,
    pace::Pace,
    read::{bindings, connection::Connection},
};

/// How the selected templates fare. Whatever could not be checked is a warning.
pub fn status(inspection: &Inspection<'_>, selection: &Selection) -> Result<StatusReport, Error> {
    Connection::run(inspection, async |connection| {
        let filter = Filter::new(connection, selection).await?;
        look(connection, &filter, &WatchedBindings::default()).await
    })
}

/// Hands `show` the result of one look after another, until it has had enough. Only the first look can fail the command.
pub fn watch(
    inspection: &Inspection<'_>,
    selection: &Selection,
    mut show: impl FnMut(Result<StatusReport, Error>) -> ControlFlow<()>,
) -> Result<(), Error> {
    Connection::run(inspection, async |connection| {
        let filter = Filter::new(connection, selection).await?;
        let watched = WatchedBindings::default();
        let pace = Pace::new();
        let mut began = Instant::now();
        let mut flow = show(Ok(look(connection, &filter, &watched).await?));
        let keep_looking = async {
            while flow.is_continue() {
                pace.pause(began).await;
                began = Instant::now();
                flow = show(look(connection, &filter, &watched).await);
            }
        };
        tokio::select! {
            () = keep_looking => {}
            () = watched.follow(connection, &filter.sources, &pace) => {}
        }
        Ok(())
    })
}

/// The bindings are listed unless the watches have them as they are now.
async fn look(
    connection: &Connection<'_>,
    filter: &Filter<'_>,
    watched: &WatchedBindings,
) -> Result<StatusReport, Error> {
    let mut survey = Survey::begin(connection, filter).await;
    if watched.are_current() {
        watched.for_each(|binding| survey.add(binding));
    } else {
        bindings::each(connection, &filter.sources, |binding| survey.add(&binding)).await?;
    }
    Box::pin(survey.finish()).await
}
