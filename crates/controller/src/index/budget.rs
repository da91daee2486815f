//! The limits on the memory that the index spends to save time.

/// How much the index keeps at hand. No result depends on it, so the simulation tries very small budgets.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// How many bytes of whole member objects and templates are kept. Any other is read again when it is needed.
    pub body_bytes: usize,
    /// How many bindings and Works stay unpacked, so that a reconcile's own writes do not each pack its group again.
    pub unpacked_objects: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { body_bytes: 8 << 20, unpacked_objects: 512 }
    }
}
