//! What a watch reports.

use std::{collections::HashSet, sync::Arc};

use vitals_core::Name;

use crate::{error::Error, object::RawObject, resource::Resource};

/// One report of a watch.
///
/// ```text
/// a list:     Served, Listing, Listed..., Synced
/// from then:  Updated or Deleted...
/// an outage:  Failed..., then a list, or else: Served, the Updated and Deleted that were missed, Resumed
/// ```
pub enum Change<'a> {
    /// A list begins, and what is known may be out of date. When a watch has expired, this comes before `Served`.
    Listing,
    /// The server serves the kind like this. It is sent before a list and after each reconnection, since a server
    /// closes its watches when a CRD changes.
    Served(&'a Arc<Resource>),
    /// An object of the list. After a restore of the server, its version may be lower than one seen before.
    Listed(RawObject<'a>),
    /// The list is complete, and any object that is not among these is gone.
    Synced(&'a HashSet<Name>),
    /// An object was created or changed.
    Updated(RawObject<'a>),
    /// An object was deleted, or no longer matches the selectors.
    Deleted(RawObject<'a>),
    /// Nothing is known until the next `Resumed` or `Synced`.
    Failed(&'a Error),
    /// The changes that were missed since `Failed` have all been reported, with no need for a new list.
    Resumed,
}
