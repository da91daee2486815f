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
    /// One line for a person.
    pub message: Box<str>,
}

/// The reason of a copy that has made no progress for too long. It is also a Deployment's own word for that.
pub(super) const DEADLINE_EXCEEDED: &str = "ProgressDeadlineExceeded";
const CANNOT_PULL: &str = "ImagePullBackOff";

/// A part of Kubernetes' messages that moves by itself, and would have the Work written each time that it does.
struct MovingPart {
    pattern: &'static str,
    stand_in: &'static str,
}

const MOVING_PARTS: &[MovingPart] = &[
    MovingPart { pattern: r#"\bpods? "[^"]*""#, stand_in: "a pod" },
    MovingPart { pattern: r"\b[Pp]od [a-z0-9.-]+-[a-z0-9]+\b", stand_in: "a pod" },
    MovingPart { pattern: r#"\bjobs\.batch "[^"]*""#, stand_in: "a Job" },
    MovingPart { pattern: r", used: \S+,", stand_in: "," },
    MovingPart { pattern: r"\s*(no new claims to deallocate, )?preemption: .*", stand_in: "" },
    MovingPart { pattern: r"^0/\d+ nodes are available", stand_in: "no node is available" },
    MovingPart { pattern: r"([:,]) \d+ (node\(s\)|Insufficient|Too many)", stand_in: "$1 $2" },
    MovingPart { pattern: r#"\bsandbox "[0-9a-f]{12,}""#, stand_in: "its sandbox" },
];

/// One reason for which a runtime cannot pull an image. Its own error is never quoted, since that can hold addresses
/// and tokens.
struct PullError {
    /// Any of these in the runtime's error shows this reason.
    words: &'static [&'static str],
    meaning: &'static str,
}

const LIMITED: &str = "the registry limits pulls";
const UNREACHABLE: &str = "the registry cannot be reached";

/// The first that fits an error counts.
const PULL_ERRORS: &[PullError] = &[
    PullError { words: &["toomanyrequests", "too many requests", "qps exceeded"], meaning: LIMITED },
    PullError {
        words: &["unauthorized", "denied", "forbidden", "authorization failed", "no basic auth"],
        meaning: "the registry denies access, or has no such repository",
    },
    PullError {
        words: &["no match for platform", "no matching manifest"],
        meaning: "it is not built for the node's platform",
    },
    PullError { words: &["not found", "notfound", "manifest unknown"], meaning: "not found" },
    PullError { words: &["x509", "certificate"], meaning: "the registry's certificate is not trusted" },
    PullError {
        words: &["no such host", "timeout", "connection re", "unreachable", "unavailable", "gateway", "eof"],
        meaning: UNREACHABLE,
    },
    PullError { words: &["no space left"], meaning: "the node's disk is full" },
];

impl OutageCause {
    /// A cause in Vitals' own words, which are bounded as a verdict's are.
    pub(super) fn new(reason: &str, message: &str) -> Self {
        let bounded = Verdict::new(State::Unknown, reason, message);
        Self { reason: bounded.reason.into(), message: bounded.message.into() }
    }

    /// A cause in Kubernetes' own words, without the parts that move by themselves.
    pub(super) fn quoting(reason: &str, message: &str) -> Self {
        static PATTERNS: LazyLock<Vec<Option<Regex>>> =
            LazyLock::new(|| MOVING_PARTS.iter().map(|part| Regex::new(part.pattern).ok()).collect());
        let mut message = message.to_owned();
        for (pattern, part) in PATTERNS.iter().zip(MOVING_PARTS) {
            if let Some(pattern) = pattern {
                message = pattern.replace_all(&message, part.stand_in).into_owned();
            }
        }
        Self::new(reason, &message)
    }

    /// Why a container is stuck, from the `reason` and `message` of its waiting state. `None` if it is on its way, or
    /// waits after a crash. `container` is what the cause calls it, such as `container app`.
    pub fn of_waiting(container: &str, image: &str, reason: &str, message: &str) -> Option<Self> {
        Some(match reason {
            // A kubelet alternates between `ErrImagePull` and `ImagePullBackOff`, so they give one cause.
            "ErrImagePull" | "ImagePullBackOff" | "RegistryUnavailable" => {
                Self::new(CANNOT_PULL, &format!("{container} cannot pull the image {image}")).with_pull_error(message)
            }
            "InvalidImageName" => Self::new(reason, &format!("{container} has the invalid image name {image}")),
            "ErrImageNeverPull" | "ImageInspectError" | "SignatureValidationFailed" => {
                Self::new(reason, &format!("{container} cannot use the image {image}"))
            }
            "CreateContainerConfigError" => {
                let detail = message.split(" (pod: ").next().unwrap_or_default();
                Self::quoting(reason, &format!("{container} cannot be configured: {detail}"))
            }
            // The runtime's error is left out, since it can quote the container's environment.
            "CreateContainerError" => Self::new(reason, &format!("the runtime cannot create {container}")),
            _ => return None,
        })
    }

    /// This cause, with what a runtime's `error` says of why an image cannot be pulled.
    pub(super) fn with_pull_error(self, error: &str) -> Self {
        // What is in quotes is left out, since an image's name may hold any of the words.
        let unquoted = error.split('"').step_by(2).collect::<String>().to_lowercase();
        let known = PULL_ERRORS.iter().find(|known| known.words.iter().any(|word| unquoted.contains(word)));
        match known {
            Some(known) if self.explanation().is_none() => self.followed_by(&format!(": {}", known.meaning)),
            _ => self,
        }
    }

    /// This cause, with more at the end of its message.
    pub(super) fn followed_by(&self, more: &str) -> Self {
        Self::new(&self.reason, &format!("{}{more}", self.message))
    }

    /// What the message says after its first colon, such as why an image cannot be pulled.
    pub(super) fn explanation(&self) -> Option<&str> {
        let (_, explanation) = self.message.split_once(": ")?;
        Some(explanation)
    }

    /// Whether an image cannot be pulled, and the message does not say why.
    pub(super) fn is_unexplained_pull(&self) -> bool {
        &*self.reason == CANNOT_PULL && self.explanation().is_none()
    }

    /// Whether this is trouble at a registry, which a retry is likely to cure. A pod goes on showing that error for as
    /// long as the retry is downloading.
    pub(super) fn is_transient(&self) -> bool {
        self.message.ends_with(LIMITED) || self.message.ends_with(UNREACHABLE)
    }

    /// Whether this cause says all that `other` says, with or without more detail.
    pub(super) fn includes(&self, other: &Self) -> bool {
        self.message.starts_with(&*other.message)
    }

    /// Takes a `newer` cause, unless that only says less of the same thing.
    pub(super) fn update(&mut self, newer: &Self) {
        if !self.includes(newer) {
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
