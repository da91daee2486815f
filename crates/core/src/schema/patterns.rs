//! The regular expressions of one schema.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use regex::Regex;

/// A schema's patterns, each compiled when it is first needed.
#[derive(Clone, Debug, Default)]
pub(super) struct Patterns(Arc<Mutex<HashMap<String, Option<Regex>>>>);

impl Patterns {
    /// Whether `text` matches `pattern`. A pattern that only Go can read refuses nothing.
    pub(super) fn allow(&self, pattern: &str, text: &str) -> bool {
        let mut compiled = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let regex = compiled.entry(pattern.to_owned()).or_insert_with(|| Regex::new(pattern).ok());
        regex.as_ref().is_none_or(|regex| regex.is_match(text))
    }
}

/// What has been compiled so far is no part of a schema's meaning.
impl PartialEq for Patterns {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
