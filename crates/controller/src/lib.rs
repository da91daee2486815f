//! The controller: watches, member clusters, reconcilers, writes, Events, metrics and leadership.
