//! What a walk over one script finds.

use super::tables::StatusWrite;

pub(super) struct Survey {
    /// The uses of globals and of libraries' members, in the order of the walk.
    pub(super) uses: Vec<NameUse>,
    pub(super) top_level_locals: Vec<LocalName>,
    /// The places that the entry function may set in the `status` of its result.
    pub(super) status_writes: Vec<StatusWrite>,
}

/// A use of a global, such as `x`, or of a library's member, such as `string.rep`.
pub(super) struct NameUse {
    pub(super) name: String,
    /// The byte of the script at which the name stands.
    pub(super) offset: usize,
    pub(super) access: Access,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    /// Read on the left of `or`, by someone who knows that it may be nil.
    ReadWithFallback,
    /// Set by the script's top level, which runs before every call.
    SetAtTopLevel,
    SetInFunction,
    /// Set from its own value, as in `n = n + 1`, which does not define it.
    Updated,
    /// Not a variable, but the name of a module given to `require`.
    Required,
}

/// The declaration of a local.
pub(super) struct LocalName {
    pub(super) name: String,
    pub(super) offset: usize,
}
