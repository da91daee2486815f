//! What the words in condition types, reasons and phases mean.

use std::{collections::HashMap, iter, sync::LazyLock};

/// What a word says of its object. Of two words in one phrase, the earlier variant decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sense {
    /// Something is wrong.
    Bad,
    /// Someone has stopped it.
    Paused,
    /// Work is under way.
    Busy,
    /// Something good is not so, and may yet be.
    Lacking,
    /// It was not asked for.
    Needless,
    /// It has ended well. The opposite is a failure.
    Succeeded,
    /// It has ended. The opposite is a matter of time.
    Done,
    /// It has passed a check. The opposite is a failure.
    Approved,
    /// It is in order. The opposite is a matter of time.
    Good,
    /// A step is behind it, which need not be the last.
    Step,
}

impl Sense {
    /// Whether one would wait for it to become true.
    pub(crate) fn is_positive(self) -> bool {
        self >= Self::Succeeded
    }

    /// Whether it says that all is well, which a step does not.
    pub(crate) fn is_success(self) -> bool {
        self.is_positive() && self != Self::Step
    }

    /// Whether it says that the object has come to a good end.
    pub(crate) fn is_ending(self) -> bool {
        matches!(self, Self::Succeeded | Self::Done)
    }

    fn negated(self) -> Self {
        match self {
            Self::Succeeded | Self::Approved => Self::Bad,
            Self::Done | Self::Good | Self::Step => Self::Lacking,
            Self::Bad | Self::Paused | Self::Busy | Self::Lacking | Self::Needless => Self::Step,
        }
    }
}

const VOCABULARY: &[(Sense, &str)] = &[
    (
        Sense::Bad,
        "fail fails failed failing failure failures error errors errored err degraded stalled stuck invalid terminal \
         fatal critical red broken bad faulted faulty crash crashed crashing backoff exceeded exhausted timeout timed \
         timedout aborted cancelled canceled killed evicted lost expired revoked denied rejected refused forbidden \
         unauthorized unable cannot conflict conflicted conflicting conflicts violation violations violated missing \
         notfound unreachable unrecoverable exception misconfigured malformed incompatible insufficient corrupt \
         corrupted abnormal pressure problem problems issues noncompliant fallback",
    ),
    (Sense::Paused, "paused pause suspended hibernated hibernating hibernation stopped halted sleeping unmanaged"),
    (
        Sense::Busy,
        "progressing progress inprogress pending waiting awaiting queued submitted reconciling processing creating \
         provisioning initializing initialising starting restarting installing deploying updating upgrading applying \
         configuring syncing issuing building preparing scaling resizing rolling migrating restoring recovering \
         rebalancing promoting retrying ongoing bootstrapping pausing suspending resuming stopping draining disrupting \
         deleting terminating finalizing",
    ),
    (Sense::Lacking, "yellow partial partially incomplete inactive offline disconnected outdated stale blocked warn"),
    (Sense::Needless, "disabled skipped ignored"),
    (Sense::Succeeded, "succeeded succeed success successful successfully passed"),
    (Sense::Done, "complete completed finished done"),
    (
        Sense::Approved,
        "healthy valid validated verified accepted admitted approved allowed permitted authorized supported compliant \
         resolved found synced synchronized",
    ),
    (
        Sense::Good,
        "ready available established programmed reconciled deployed installed provisioned applied released promoted \
         published issued bound active online serving operational connected reachable stable steady normal ok green \
         sync date uptodate latest met satisfied enforced effective protected succeeding passing working subscribed",
    ),
    (
        Sense::Step,
        "running started created initialized initialised configured updated generated registered launched scheduled \
         schedulable bootstrapped attached allocated assigned stored exists imported",
    ),
];
/// Negated, these say that something was not asked for.
const WISHES: &[&str] = &["required", "needed", "requested", "enabled", "applicable"];
/// These negate the next telling word, as "out of" does.
const NEGATIONS: &[&str] = &["not", "no", "non", "never", "without"];
/// These say that something is not well or not there, as is also the case while it is being made.
const DENIALS: &[&str] = &["red", "unhealthy", "unsynced", "missing", "notfound"];
/// So do these, when they are negated.
const PLAIN_CHECKS: &[&str] = &["healthy", "synced", "synchronized", "found", "verified"];
/// A reason that ends in one of these leaves no doubt.
const FAILED: &[&str] = &["failed", "failure", "error", "degraded"];
/// Words for putting a spec in force.
const EDITS: &str = "apply applied create update updated upgrade install installed deploy deployed reconcile reconciled reconciliation rollout change operation";
/// Alone, or first in a phase, these name a stage before the end.
const STAGES: &[&str] = &["new", "init", "bootstrap", "upgrade", "recovery"];
/// How many words a negation reaches over, as in `NoPodsFound`.
const REACH: u8 = 2;
const LONGEST_WORD: usize = 16;
const MOST_WORDS: usize = 40;

/// The words of `camelCase`, `SNAKE_CASE` or prose.
pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    let next = move || {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        let bytes = rest.as_bytes();
        let capitals = bytes.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
        let small = bytes.iter().skip(capitals).take_while(|byte| byte.is_ascii_lowercase()).count();
        // The last capital of `APIServer` begins the next word.
        let length = if capitals > 1 && small > 0 { capitals - 1 } else { capitals + small };
        let (word, after) = rest.split_at_checked(length)?;
        rest = after;
        (length > 0).then_some(word)
    };
    iter::from_fn(next).take(MOST_WORDS)
}

/// Whether a word is one of these, in any case.
pub(crate) fn is_any(word: &str, options: &[&str]) -> bool {
    options.iter().any(|option| word.eq_ignore_ascii_case(option))
}

fn look_up(word: &str) -> Option<Sense> {
    static SENSES: LazyLock<HashMap<&[u8], Sense>> = LazyLock::new(|| {
        let entries = |(sense, words): &'static (Sense, &str)| words.split(' ').map(|word| (word.as_bytes(), *sense));
        VOCABULARY.iter().flat_map(entries).collect()
    });
    let mut buffer = [0; LONGEST_WORD];
    let small = buffer.get_mut(..word.len())?;
    small.copy_from_slice(word.as_bytes());
    small.make_ascii_lowercase();
    SENSES.get(&*small).copied().or_else(|| Some(SENSES.get(small.strip_prefix(b"un")?)?.negated()))
}

/// The sense of each word that has one, after negation.
pub(super) fn senses(text: &str) -> impl Iterator<Item = Sense> {
    let mut reach = 0_u8;
    let mut previous = "";
    let next_words = split(text).skip(1).chain([""]);
    split(text).zip(next_words).filter_map(move |(word, next)| {
        if next.eq_ignore_ascii_case("over") && is_any(word, &["fail", "failed", "failing"]) {
            return None;
        }
        let negated = reach > 0;
        let is_out_of = previous.eq_ignore_ascii_case("out") && word.eq_ignore_ascii_case("of");
        previous = word;
        reach = if is_any(word, NEGATIONS) || is_out_of { REACH } else { reach.saturating_sub(1) };
        if negated && is_any(word, WISHES) {
            return Some(Sense::Needless);
        }
        let sense = look_up(word)?;
        reach = 0;
        Some(if negated { sense.negated() } else { sense })
    })
}

/// Whether a text names a failure. `NotHealthy`, `NotFound` and `red` only deny that all is well.
pub(super) fn names_a_failure(text: &str) -> bool {
    let has_bad_word = split(text).any(|word| look_up(word) == Some(Sense::Bad) && !is_any(word, DENIALS));
    let is_denial = split(text).any(|word| is_any(word, DENIALS) || is_any(word, PLAIN_CHECKS));
    phrase(text) == Some(Sense::Bad) && (has_bad_word || !is_denial)
}

/// Whether a reason ends in a plain word of failure, as `InstallFailed` does and `NoError` does not.
pub(super) fn ends_in_failure(reason: &str) -> bool {
    head(reason) == Some(Sense::Bad) && split(reason).last().is_some_and(|word| is_any(word, FAILED))
}

/// Whether a name is about putting a spec in force.
pub(super) fn is_about_an_edit(name: &str) -> bool {
    split(name).any(|word| EDITS.split(' ').any(|edit| word.eq_ignore_ascii_case(edit)))
}

/// The sense of a name such as `FailureDomainsReady`, which is that of its last telling word.
pub(crate) fn head(name: &str) -> Option<Sense> {
    senses(name).last()
}

/// The sense of a reason or a phase, which is that of its gravest word.
pub(crate) fn phrase(text: &str) -> Option<Sense> {
    let gravest = senses(text).min();
    let last_word = || split(text).last();
    match gravest {
        // `ProvisioningSucceeded` is over, and `WaitingForJobToComplete` is not.
        Some(Sense::Busy) if split(text).all(|word| !is_any(word, &["for", "to", "until"])) => {
            last_word().and_then(look_up).filter(|last| last.is_ending() && head(text) == Some(*last)).or(gravest)
        }
        // `ReadyToStart` is ready for what is yet to come.
        Some(Sense::Good) if is_ready_to_begin(text) => Some(Sense::Lacking),
        Some(_) => gravest,
        None if split(text).next().is_some_and(|word| is_any(word, STAGES)) && split(text).count() <= 2 => {
            Some(Sense::Lacking)
        }
        None if split(text).any(|word| is_any(word, NEGATIONS)) => None,
        None if is_any(text, &["up", "true", "enabled", "current"]) => Some(Sense::Good),
        None if is_any(text, &["down", "false"]) => Some(Sense::Lacking),
        None => split(text).next().into_iter().chain(last_word()).any(is_gerund).then_some(Sense::Busy),
    }
}

fn is_ready_to_begin(text: &str) -> bool {
    let words: Vec<_> = split(text).collect();
    let is_serving = |word: &str| is_any(word, &["use", "serve", "accept", "traffic", "connections", "requests"]);
    matches!(words[..], [ready, to, what, ..] if is_any(ready, &["ready"]) && is_any(to, &["to", "for"]) && !is_serving(what))
}

fn is_gerund(word: &str) -> bool {
    word.len() > "string".len() && (word.ends_with("ing") || word.ends_with("ING"))
}
