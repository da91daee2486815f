//! Reading the controller's record of kinds.

use std::{collections::HashSet, sync::Arc};

use vitals_controller::rollout::record;
use vitals_core::{
    Kind, Settings,
    record::{KindRecord, Record, SWEEPING, config_map_name},
};

use super::connection::Connection;

/// What the controller has stored about itself. With no controller, it is empty and has the default flags.
pub struct OnRecord {
    /// For each kind, the rules that have been swept, and any hold.
    pub kinds: Record,
    /// The leader's flags.
    pub settings: Arc<Settings>,
}

/// The kinds whose stored verdicts a change of rule has yet to reach. A record that cannot be read names none.
pub(crate) async fn kinds_being_swept(connection: &Connection<'_>) -> HashSet<Kind> {
    let name = config_map_name(&connection.inspection.lease);
    let Ok(Ok(stored)) = record::read(&connection.client, &name).await else { return HashSet::new() };
    let is_being_swept = |entry: &KindRecord| entry.rules.values().any(|digest| **digest == *SWEEPING);
    stored.record.into_iter().filter(|(_, entry)| is_being_swept(entry)).map(|(kind, _)| kind).collect()
}

/// A record that cannot be read counts as empty, with a warning.
pub(crate) async fn read(connection: &Connection<'_>) -> OnRecord {
    let name = config_map_name(&connection.inspection.lease);
    let stored = match record::read(&connection.client, &name).await {
        Ok(decoded) => decoded.map_err(|error| error.to_string()),
        Err(error) => Err(error.to_string()),
    };
    if let Err(cause) = &stored {
        connection.warn(&format!("holds and sweeps are not shown, since the ConfigMap {name} cannot be read: {cause}"));
    }
    let stored = stored.unwrap_or_default();
    let settings = Settings { record: name, ..stored.notes.leader.unwrap_or_default() };
    OnRecord { kinds: stored.record, settings: Arc::new(settings) }
}
