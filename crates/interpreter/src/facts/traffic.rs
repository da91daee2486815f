//! Kinds that route traffic.

use super::{
    route,
    row::{Facts, GenerationMoves, degraded_if, healthy_if, progressing_if},
    sign::Sign::{Found, Has, Is, Reason},
};

const GATEWAY_API: &[&str] = &["gateway.networking.k8s.io"];

pub(super) const KINDS: &[Facts] = &[
    // With CRDs of another version, the controller still does its best.
    Facts { groups: GATEWAY_API, kinds: &["GatewayClass"], misleading: &["SupportedVersion"], ..Facts::NONE },
    Facts {
        groups: GATEWAY_API,
        kinds: &["Gateway"],
        states: &[degraded_if(&[Reason("Programmed", &["AddressNotUsable"]), Has("Programmed", "False")])],
        ..Facts::NONE
    },
    Facts {
        groups: GATEWAY_API,
        kinds: &["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"],
        unless_failed_or_paused: &[progressing_if(&[Found(route::unanswered_parent)])],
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
        states: &[degraded_if(&[Is("status.validationMessages.*.level", &["ERROR"])])],
        generation: GenerationMoves::Independently,
        is_well_if_silent: true,
        ..Facts::NONE
    },
    // Each installation has a state, as a word or a number. A warning means that a part is invalid. Pending is 0, or left out.
    Facts {
        groups: &["gloo.solo.io", "gateway.solo.io"],
        kinds: &["Gateway", "Proxy", "RouteTable", "Upstream", "UpstreamGroup", "VirtualService"],
        states: &[
            degraded_if(&[Is("status.statuses.*.state", GLOO_FAILED)]),
            degraded_if(&[Is("status.state", GLOO_FAILED)]),
            progressing_if(&[Is("status.statuses.*.state", &["Pending", "0", "null"])]),
            healthy_if(&[Is("status.statuses.*.state", GLOO_ACCEPTED)]),
            healthy_if(&[Is("status.state", GLOO_ACCEPTED)]),
        ],
        ..Facts::NONE
    },
];

const GLOO_ACCEPTED: &[&str] = &["Accepted", "1"];
const GLOO_FAILED: &[&str] = &["Rejected", "2", "Warning", "3"];
