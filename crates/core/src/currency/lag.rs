//! Whether a member object that differs from its Work is behind it.
//!
//! A member's admission may change what Karmada sends, so a difference alone does not show that the copy is old. It is
//! the member's own doing if Karmada has written to the member since it rendered the Work.
//!
//! Those times are whole seconds. A write in the second of the render may have been that of an earlier render, so it
//! counts only if the copy's [`Past`] shows that it came after this one.

use jiff::{SignedDuration, Timestamp};

/// The time that Karmada gets to apply a render, in case the write that seems to follow it came just before it.
const AFTER_A_WRITE: SignedDuration = SignedDuration::from_secs(30);
/// The time after which a write is no longer awaited, for a difference that does not look like an edit. A render that
/// changes nothing in the member is followed by no write, and a member's clock may be behind.
const WITH_NO_WRITE: SignedDuration = SignedDuration::from_mins(10);
/// By how much Vitals' clock may differ from the control plane's.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_secs(5);

/// How a member object differs from its Work.
pub(crate) struct Comparison {
    /// One field that differs, as in `spec.replicas`. `None` if no field does.
    pub(super) field: Option<String>,
    /// Whether any difference is of the sort that a new render makes.
    pub(super) looks_edited: bool,
    /// A digest of those differences; empty if there are none. In a member that has taken the Work up, they are what
    /// its admission mutates.
    pub(crate) mutations: String,
    /// Whether the Work's dispatching is suspended.
    pub(super) is_suspended: bool,
    pub(super) times: WriteTimes,
}

/// When Karmada last did each thing. A time that is not known sorts before every other.
#[derive(Clone, Copy)]
pub(super) struct WriteTimes {
    /// Karmada rendered the Work.
    pub(super) rendered: Option<Timestamp>,
    /// Karmada wrote to the member object.
    pub(super) written: Option<Timestamp>,
    /// Karmada began to dispatch the Work again. It then applies the Work, even if that changes nothing in the member.
    pub(super) resumed: Option<Timestamp>,
}

/// What is known of a copy from before its Work's last render.
#[derive(Clone, Copy, Default)]
pub(crate) struct Past<'a> {
    /// Whether the member has ever been found to have its Work. If not, nothing has been recorded of it.
    pub(crate) was_ever_taken_up: bool,
    /// [`Comparison::mutations`], from when the member last took up its Work.
    pub(crate) mutations: &'a str,
    /// A time by which Karmada had written the previous render to the member.
    pub(crate) previous_written_by: Option<Timestamp>,
}

/// What a member has yet to take up.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Lag {
    /// One field that differs, as in `spec.replicas`.
    pub(crate) field: String,
    /// Whether time alone will have the difference taken for the member's own.
    pub(crate) may_expire: bool,
    /// Whether Karmada has written to the member in the second of the render, or later.
    pub(crate) is_written: bool,
}

/// When a difference is taken for the member's own doing.
enum Excused {
    Now,
    /// This long after the Work was rendered or resumed.
    After(SignedDuration),
    /// Only once Karmada has written to the member again.
    NotYet,
}

impl Comparison {
    /// `None` if the member has taken the Work up.
    pub(crate) fn lag(&self, past: Past<'_>, now: Timestamp) -> Option<Lag> {
        let field = self.field.clone()?;
        let WriteTimes { rendered, written, resumed } = self.times;
        let may_expire = match self.excused(past) {
            Excused::Now => return None,
            Excused::After(wait) => {
                // Karmada says that it dispatches again before it writes to the member, so the wait starts anew then.
                if rendered.max(resumed).is_some_and(|start| now.duration_since(start) >= wait) {
                    return None;
                }
                true
            }
            Excused::NotYet => false,
        };
        Some(Lag { field, may_expire, is_written: written >= rendered })
    }

    fn excused(&self, past: Past<'_>) -> Excused {
        if self.is_suspended {
            return Excused::NotYet;
        }
        let WriteTimes { rendered, written, resumed } = self.times;
        if written == rendered && past.left_nothing_else_to_write(rendered) {
            return Excused::Now;
        }
        let applied = written.max(resumed);
        let is_applied = applied >= rendered;
        if !self.looks_edited {
            return if is_applied { Excused::Now } else { Excused::After(WITH_NO_WRITE) };
        }
        // With no past to go by, the mutations count as the same. Otherwise a mutated copy would never be current.
        let is_mutated_as_before = !past.was_ever_taken_up || past.mutations == self.mutations;
        let is_in_same_second = rendered.is_some() && applied == rendered;
        let may_be_earlier_render = is_in_same_second && !is_mutated_as_before;
        if is_applied && !may_be_earlier_render { Excused::After(AFTER_A_WRITE) } else { Excused::NotYet }
    }
}

impl Past<'_> {
    /// Whether Karmada had written the previous render to the member well before the Work was `rendered` again.
    fn left_nothing_else_to_write(self, rendered: Option<Timestamp>) -> bool {
        let Some(written_by) = self.previous_written_by else { return false };
        rendered.is_some_and(|rendered| rendered.duration_since(written_by) >= CLOCK_SKEW)
    }
}
