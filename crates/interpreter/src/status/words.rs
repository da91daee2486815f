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

/// The words that have each sense, in lower case.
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

/// Negated, these say that something was not asked for, as in `NotRequired`.
const WISHES: &[&str] = &["required", "needed", "requested", "enabled", "applicable"];
/// These negate the next word that has a sense, as "out of" does.
const NEGATIONS: &[&str] = &["not", "no", "non", "never", "without"];
/// These say that something is not well or not there, which is also the case while it is being made.
const DENIALS: &[&str] = &["red", "unhealthy", "unsynced", "missing", "notfound"];
/// Negated, these say no more than the [`DENIALS`] do.
const PLAIN_CHECKS: &[&str] = &["healthy", "synced", "synchronized", "found", "verified"];
/// A reason that ends in one of these leaves no doubt that something has failed.
const PLAIN_FAILURES: &[&str] = &["failed", "failure", "error", "degraded"];
/// Words for putting a spec in force.
const EDITS: &str = "apply applied create update updated upgrade install installed deploy deployed reconcile reconciled \
                     reconciliation rollout change operation";
/// Alone, or first in a phase, these name a stage before the end.
const EARLY_STAGES: &[&str] = &["new", "init", "bootstrap", "upgrade", "recovery"];
/// What is "ready to" do one of these, or "ready for" one, is ready in full.
const SERVING: &[&str] = &["use", "serve", "accept", "traffic", "connections", "requests"];
/// How many words a negation reaches over, as in `NoPodsFound`.
const NEGATION_REACH: u8 = 2;
/// A longer word is not looked up.
const LONGEST_WORD: usize = 16;
/// Only this many words of a text are read.
const MOST_WORDS: usize = 40;

/// The words of `camelCase`, `SNAKE_CASE` or prose.
pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    let next = move || {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let lowercase = rest.bytes().skip(capitals).take_while(u8::is_ascii_lowercase).count();
        // The last capital of `APIServer` begins the next word.
        let length = if capitals > 1 && lowercase > 0 { capitals - 1 } else { capitals + lowercase };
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

/// Whether any word of a text is one of these.
pub(crate) fn has_any(text: &str, options: &[&str]) -> bool {
    split(text).any(|word| is_any(word, options))
}

/// Whether the first word of a text is one of these.
pub(crate) fn begins_with_any(text: &str, options: &[&str]) -> bool {
    split(text).next().is_some_and(|word| is_any(word, options))
}

/// Whether the last word of a text is one of these.
pub(crate) fn ends_with_any(text: &str, options: &[&str]) -> bool {
    split(text).last().is_some_and(|word| is_any(word, options))
}

/// Whether a text has no more than one word.
pub(crate) fn is_one_word(text: &str) -> bool {
    split(text).nth(1).is_none()
}

/// The sense of one word. "un" before a word of the vocabulary negates it.
fn look_up(word: &str) -> Option<Sense> {
    static SENSES: LazyLock<HashMap<&[u8], Sense>> = LazyLock::new(|| {
        let mut senses = HashMap::new();
        for (sense, words) in VOCABULARY {
            senses.extend(words.split(' ').map(|word| (word.as_bytes(), *sense)));
        }
        senses
    });
    let mut buffer = [0; LONGEST_WORD];
    let lowercase = buffer.get_mut(..word.len())?;
    lowercase.copy_from_slice(word.as_bytes());
    lowercase.make_ascii_lowercase();
    if let Some(sense) = SENSES.get(&*lowercase) {
        return Some(*sense);
    }
    SENSES.get(lowercase.strip_prefix(b"un")?).map(|sense| sense.negated())
}

/// The sense of each word that has one, after negation.
pub(crate) fn senses(text: &str) -> Vec<Sense> {
    let mut senses = Vec::new();
    let mut words = split(text).peekable();
    let mut previous = "";
    let mut words_left_to_negate = 0_u8;
    while let Some(word) = words.next() {
        // To fail over is not to fail.
        if is_any(word, &["fail", "failed", "failing"]) && words.peek().is_some_and(|next| is_any(next, &["over"])) {
            continue;
        }
        let is_negated = words_left_to_negate > 0;
        let is_negation = is_any(word, NEGATIONS) || (is_any(previous, &["out"]) && is_any(word, &["of"]));
        words_left_to_negate = if is_negation { NEGATION_REACH } else { words_left_to_negate.saturating_sub(1) };
        previous = word;

        if is_negated && is_any(word, WISHES) {
            senses.push(Sense::Needless);
        } else if let Some(sense) = look_up(word) {
            senses.push(if is_negated { sense.negated() } else { sense });
            words_left_to_negate = 0;
        }
    }
    senses
}

/// The sense of a name such as `FailureDomainsReady`, which is that of the last word that has one.
pub(crate) fn sense_of_name(name: &str) -> Option<Sense> {
    senses(name).pop()
}

/// The sense of a reason or a phase, which is that of its gravest word.
pub(crate) fn sense_of_phrase(text: &str) -> Option<Sense> {
    match senses(text).into_iter().min() {
        Some(Sense::Busy) => Some(end_of_work(text).unwrap_or(Sense::Busy)),
        Some(Sense::Good) if is_ready_to_begin(text) => Some(Sense::Lacking),
        Some(gravest) => Some(gravest),
        None => guess_sense(text),
    }
}

/// How the work that a phrase names has ended. `ProvisioningSucceeded` is over, and `WaitingForJobToComplete` is not.
fn end_of_work(text: &str) -> Option<Sense> {
    let last = look_up(split(text).last()?)?;
    let is_awaited = has_any(text, &["for", "to", "until"]);
    let is_negated = sense_of_name(text) != Some(last);
    (last.is_ending() && !is_awaited && !is_negated).then_some(last)
}

/// Whether a phrase such as `ReadyToStart` says that the object is ready only for what is yet to come.
fn is_ready_to_begin(text: &str) -> bool {
    let words: Vec<_> = split(text).collect();
    let [ready, to, what, ..] = words[..] else { return false };
    is_any(ready, &["ready"]) && is_any(to, &["to", "for"]) && !is_any(what, SERVING)
}

/// The sense of a phrase that has no word of the vocabulary.
fn guess_sense(text: &str) -> Option<Sense> {
    if begins_with_any(text, EARLY_STAGES) && split(text).count() <= 2 {
        Some(Sense::Lacking)
    } else if has_any(text, NEGATIONS) {
        None
    } else if is_any(text, &["up", "true", "enabled", "current"]) {
        Some(Sense::Good)
    } else if is_any(text, &["down", "false"]) {
        Some(Sense::Lacking)
    } else if split(text).next().is_some_and(is_gerund) || split(text).last().is_some_and(is_gerund) {
        Some(Sense::Busy)
    } else {
        None
    }
}

/// Short words in -ing, such as "string" and "ping", are mostly nouns.
fn is_gerund(word: &str) -> bool {
    word.len() > "string".len() && (word.ends_with("ing") || word.ends_with("ING"))
}

/// Whether a text names a failure. `NotHealthy`, `NotFound` and `red` only deny that all is well.
pub(crate) fn names_a_failure(text: &str) -> bool {
    let has_bad_word = split(text).any(|word| look_up(word) == Some(Sense::Bad) && !is_any(word, DENIALS));
    let is_denial = has_any(text, DENIALS) || has_any(text, PLAIN_CHECKS);
    sense_of_phrase(text) == Some(Sense::Bad) && (has_bad_word || !is_denial)
}

/// Whether a reason ends in a plain word of failure, as `InstallFailed` does and `NoError` does not.
pub(crate) fn ends_in_failure(reason: &str) -> bool {
    sense_of_name(reason) == Some(Sense::Bad) && ends_with_any(reason, PLAIN_FAILURES)
}

/// Whether a name is about putting a spec in force.
pub(crate) fn is_about_an_edit(name: &str) -> bool {
    split(name).any(|word| EDITS.split(' ').any(|edit| word.eq_ignore_ascii_case(edit)))
}
