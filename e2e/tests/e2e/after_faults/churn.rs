//! The changes that go on during a fault. A server may be down, and then a change is simply not made.

use fastrand::Rng;
use serde_json::{Value, json};
use vitals_e2e::*;

use super::model::{self, POLICY_NAME, READY_LIMIT, Script};

/// Beacons are left out, so that a fault can change their scripts and know that no later edit covers for a miss.
const EDITED: [Kind; 2] = [WIDGET, VIRTUAL_SERVICE];

/// A member's status. Only the default rule reflects `note`.
pub(super) fn member_status(random: &mut Rng) -> Value {
    json!({"ready": random.u64(..READY_LIMIT), "note": random.u32(..)})
}

/// Changes the status of a random object in each member, ten times a second.
pub(super) fn change_members(fleet: &Fleet, workloads: &[(Kind, Workload)], mut random: Rng) -> Background {
    let paths = |member: &Server| {
        let path = |(kind, workload): &(Kind, Workload)| {
            let subresource = if *kind == VIRTUAL_SERVICE { "" } else { "/status" };
            format!("{}{subresource}", workload.member(member.name()).path())
        };
        (member.clone(), workloads.iter().map(path).collect::<Vec<_>>())
    };
    let members: Vec<_> = fleet.members().iter().map(paths).collect();
    keep_doing(move || {
        for (member, paths) in &members {
            let change = json!({"status": member_status(&mut random)});
            member.request("PATCH", random.choice(paths).unwrap(), &change).ok();
        }
    })
}

/// Creates, edits or deletes a customization about twice a second, and the policy about once.
pub(super) fn edit_rules(fleet: &Fleet, mut random: Rng) -> Background {
    let server = fleet.control_plane().clone();
    let [customizations, policies] = [CUSTOMIZATION, POLICY].map(|kind| server.collection(kind, None));
    keep_doing(move || {
        let parameter = random.u64(..READY_LIMIT);
        let (collection, name, edited, may_go) = match random.u8(..10) {
            0 => (&policies, POLICY_NAME.to_owned(), model::policy(parameter).0, true),
            1 | 2 => {
                let (kind, script) = (random.choice(EDITED).unwrap(), random.choice(Script::ALL).unwrap());
                // With no aggregation a template keeps its last status, which no evaluation could tell.
                let may_go = script != Script::Aggregate;
                (&customizations, script.name(kind), script.customization(kind, parameter).0, may_go)
            }
            _ => return,
        };
        let path = format!("{collection}/{name}");
        if may_go && random.u8(..4) == 0 {
            server.request("DELETE", &path, &Value::Null).ok();
        } else if server.request("PATCH", &path, &edited).is_err() {
            server.request("POST", collection, &edited).ok();
        }
    })
}
