//! Making an inventory from a dump of a member, whose objects come in any order.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Inventory, inventory::Owner};
use crate::Kind;

/// Makes an [`Inventory`] of objects that come one at a time, in any order.
#[derive(Default)]
pub struct Intake {
    inventory: Inventory,
    /// Every other object, by the name of its kind. Which of them own a pod is known only at the end.
    possible_owners: BTreeMap<String, Vec<Owner>>,
}

impl Intake {
    /// Keeps the little of an object that can explain another's verdict.
    pub fn add(&mut self, object: &Value) {
        let Some(kind) = Kind::of(object) else { return };
        match (kind.group(), kind.name()) {
            ("", "Pod") => self.inventory.add_pod(object),
            ("batch", "Job") => self.inventory.add_job(object),
            ("" | "events.k8s.io", "Event") => self.inventory.add_event(object),
            (_, name) => {
                if let Some(owner) = self.inventory.read_owner(&kind, object) {
                    self.possible_owners.entry(name.to_owned()).or_default().push(owner);
                }
            }
        }
    }

    /// Links the pods and Jobs to their owners, one level at a time.
    pub fn finish(self) -> Inventory {
        let mut inventory = self.inventory;
        for _ in 0..Inventory::MOST_LEVELS {
            let missing = inventory.missing_kinds();
            let names: BTreeSet<_> = missing.iter().map(Kind::name).collect();
            for owner in names.into_iter().filter_map(|name| self.possible_owners.get(name)).flatten() {
                inventory.link(owner);
            }
        }
        inventory
    }
}
