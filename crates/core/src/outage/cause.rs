//! Causes, worded so that they can be stored: nothing in one moves by itself, or quotes a container's output.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::{State, Verdict};

/// Why a copy is not sound.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OutageCause {
    /// A fixed word, such as `OOMKilled`.
    pub reason: Box<str>,
    /// One line.
    pub message: Box<str>,
}

/// What moves by itself in Kubernetes' messages, and what stands in its place.
const MOVING: &[(&str, &str)] = &[
    (r#"\bpods? "[^"]*""#, "a pod"),
    (r"\b[Pp]od [a-z0-9.-]+-[a-z0-9]+\b", "a pod"),
    (r#"\bjobs\.batch "[^"]*""#, "a Job"),
    (r", used: \S+,", ","),
    (r"\s*(no new claims to deallocate, )?preemption: .*", ""),
    (r"^0/\d+ nodes are available", "no node is available"),
    (r"([:,]) \d+ (node\(s\)|Insufficient|Too many)", "$1 $2"),
    (r#"\bsandbox "[0-9a-f]{12,}""#, "its sandbox"),
];

const LIMITED: &str = "the registry limits pulls";
const UNREACHABLE: &str = "the registry cannot be reached";

/// Words in a runtime's error about an image, and what they mean. The error itself can hold addresses and tokens.
const PULL_ERRORS: &[(&[&str], &str)] = &[
    (&["toomanyrequests", "too many requests", "qps exceeded"], LIMITED),
    (
        &["unauthorized", "denied", "forbidden", "authorization failed", "no basic auth"],
        "the registry denies access, or has no such repository",
    ),
    (&["no match for platform", "no matching manifest"], "it is not built for the node's platform"),
    (&["not found", "notfound", "manifest unknown"], "not found"),
    (&["x509", "certificate"], "the registry's certificate is not trusted"),
    (&["no such host", "timeout", "connection re", "unreachable", "unavailable", "gateway", "eof"], UNREACHABLE),
    (&["no space left"], "the node's disk is full"),
];

impl OutageCause {
    pub(super) fn new(reason: &str, message: &str) -> Self {
        let Verdict { reason, message, .. } = Verdict::new(State::Unknown, reason, message);
        Self { reason: reason.into(), message: message.into() }
    }

    /// A cause in Kubernetes' own words.
    pub(super) fn quoting(reason: &str, message: &str) -> Self {
        static PATTERNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
            MOVING.iter().filter_map(|(pattern, stand_in)| Some((Regex::new(pattern).ok()?, *stand_in))).collect()
        });
        let mut message = message.to_owned();
        for (pattern, stand_in) in PATTERNS.iter() {
            message = pattern.replace_all(&message, *stand_in).into_owned();
        }
        Self::new(reason, &message)
    }

    /// Why a container is stuck, from the `reason` and `message` of its waiting state, unless it is on its way or
    /// crashes. `who` names the container.
    pub fn of_waiting(who: &str, image: &str, reason: &str, message: &str) -> Option<Self> {
        Some(match reason {
            // A kubelet alternates between the first two.
            "ErrImagePull" | "ImagePullBackOff" | "RegistryUnavailable" => {
                Self::new("ImagePullBackOff", &format!("{who} cannot pull the image {image}")).with_pull_error(message)
            }
            "InvalidImageName" => Self::new(reason, &format!("{who} has the invalid image name {image}")),
            "ErrImageNeverPull" | "ImageInspectError" | "SignatureValidationFailed" => {
                Self::new(reason, &format!("{who} cannot use the image {image}"))
            }
            "CreateContainerConfigError" => {
                let detail = message.split(" (pod: ").next().unwrap_or_default();
                Self::quoting(reason, &format!("{who} cannot be configured: {detail}"))
            }
            // A runtime's error can quote the container's environment.
            "CreateContainerError" => Self::new(reason, &format!("the runtime cannot create {who}")),
            _ => return None,
        })
    }

    /// Whether it is trouble at a registry, which a retry is likely to cure. A pod goes on showing that error for as
    /// long as the retry is downloading.
    pub(super) fn is_passing(&self) -> bool {
        self.message.ends_with(LIMITED) || self.message.ends_with(UNREACHABLE)
    }

    /// This cause, with what a runtime's `error` says of why an image cannot be pulled.
    pub(super) fn with_pull_error(self, error: &str) -> Self {
        // An image's name may hold any of the words.
        let unquoted = error.split('"').step_by(2).collect::<String>().to_lowercase();
        let known = PULL_ERRORS.iter().find(|(words, _)| words.iter().any(|word| unquoted.contains(word)));
        match known {
            Some((_, meaning)) if !self.message.contains(": ") => {
                Self::new(&self.reason, &format!("{}: {meaning}", self.message))
            }
            _ => self,
        }
    }

    /// Takes a `newer` cause, unless that only says less of the same thing.
    pub(super) fn update(&mut self, newer: &Self) {
        if !self.message.starts_with(&*newer.message) {
            self.clone_from(newer);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_moves_by_itself_is_quoted() {
        for (said, stored) in [
            (
                r#"pods "web-7d9c-x2x9f" is forbidden: exceeded quota: q, requested: pods=1, used: pods=2, limited: pods=2"#,
                "a pod is forbidden: exceeded quota: q, requested: pods=1, limited: pods=2",
            ),
            (
                r#"create Pod db-0 in StatefulSet db failed error: pods "db-0" is forbidden"#,
                "create a pod in StatefulSet db failed error: a pod is forbidden",
            ),
            (
                "0/12 nodes are available: 9 Insufficient cpu, 3 node(s) had untolerated taint {a: b}. no new claims \
                 to deallocate, preemption: 0/12 nodes are available: 12 No preemption victims found.",
                "no node is available: Insufficient cpu, node(s) had untolerated taint {a: b}.",
            ),
            (
                r#"failed to setup network for sandbox "0a1b2c3d4e5f6a7b": no IP"#,
                "failed to setup network for its sandbox: no IP",
            ),
        ] {
            assert_eq!(&*OutageCause::quoting("", said).message, stored);
        }
    }

    #[test]
    fn a_pull_error_is_named_and_never_quoted() {
        let worded = |error| OutageCause::new("", "cannot pull").with_pull_error(error).message;
        let signed = r#"Get "https://cdn.example.com/blob?token=s3cret": dial tcp 10.0.0.7:443: i/o timeout"#;
        assert_eq!(&*worded(signed), "cannot pull: the registry cannot be reached");
        assert_eq!(&*worded(r#"Back-off pulling image "certificate-denied:1""#), "cannot pull");
    }
}
