//! Kinds that route traffic.

use vitals_core::State::{Degraded, Healthy, Progressing};

use super::{
    Facts, Generation, route,
    sign::Sign::{Found, Has, Is, Reason},
};

const GATEWAY_API: &[&str] = &["gateway.networking.k8s.io"];

pub(super) const KINDS: &[Facts] = &[
    // With CRDs of another version, it still does its best.
    Facts { groups: GATEWAY_API, kinds: &["GatewayClass"], misleading: &["SupportedVersion"], ..Facts::NONE },
    Facts {
        groups: GATEWAY_API,
        kinds: &["Gateway"],
        states: &[(Degraded, &[Reason("Programmed", &["AddressNotUsable"]), Has("Programmed", "False")])],
        ..Facts::NONE
    },
    Facts {
        groups: GATEWAY_API,
        kinds: &["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"],
        unless_failed_or_paused: &[(Progressing, &[Found(route::unanswered_parent)])],
        ..Facts::NONE
    },
    // Only analysis writes a status, and only while it has something to say.
    Facts {
        groups: &["networking.istio.io", "security.istio.io", "telemetry.istio.io", "extensions.istio.io"],
        kinds: &[
            "AuthorizationPolicy",
            "DestinationRule",
            "EnvoyFilter",
            "Gateway",
            "PeerAuthentication",
            "ProxyConfig",
            "RequestAuthentication",
            "ServiceEntry",
            "Sidecar",
            "Telemetry",
            "VirtualService",
            "WasmPlugin",
            "WorkloadEntry",
            "WorkloadGroup",
        ],
        states: &[(Degraded, &[Is("status.validationMessages.*.level", &["ERROR"])])],
        generation: Generation::Unrelated,
        is_well_if_silent: true,
        ..Facts::NONE
    },
    // Each installation has a state, as a word or a number. A warning means that a part is invalid. Pending is 0, or left out.
    Facts {
        groups: &["gloo.solo.io", "gateway.solo.io"],
        kinds: &["Gateway", "Proxy", "RouteTable", "Upstream", "UpstreamGroup", "VirtualService"],
        states: &[
            (Degraded, &[Is("status.statuses.*.state", GLOO_FAILED)]),
            (Degraded, &[Is("status.state", GLOO_FAILED)]),
            (Progressing, &[Is("status.statuses.*.state", &["Pending", "0", "null"])]),
            (Healthy, &[Is("status.statuses.*.state", GLOO_ACCEPTED)]),
            (Healthy, &[Is("status.state", GLOO_ACCEPTED)]),
        ],
        ..Facts::NONE
    },
];

const GLOO_ACCEPTED: &[&str] = &["Accepted", "1"];
const GLOO_FAILED: &[&str] = &["Rejected", "2", "Warning", "3"];
