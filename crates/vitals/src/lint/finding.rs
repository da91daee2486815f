//! What the linter reports.

use std::{collections::BTreeSet, fmt};

use clap::ValueEnum;
use serde::Serialize;

use crate::input::Document;

/// A kind of mistake.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Check {
    Malformed,
    UnknownKey,
    DuplicateScript,
    FoldedComment,
    Syntax,
    MissingFunction,
    UndefinedGlobal,
    LeakedGlobal,
    RefusedFunction,
    UnservedVersion,
    NoStatusSubresource,
    PrunedField,
    ScriptError,
    DoesNotSettle,
    RefusedStatus,
    NoItems,
    EmptyAll,
    UnknownVariable,
}

/// One mistake, and where it is.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Finding {
    file: String,
    line: usize,
    check: Check,
    /// The name of the customization or policy.
    customization: String,
    message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let check = self.check.to_possible_value().ok_or(fmt::Error)?;
        write!(f, "{}:{}: {}: {}", self.file, self.line, check.get_name(), self.message)
    }
}

/// The findings so far, in the order of their files and lines.
#[derive(Default)]
pub(super) struct Findings(BTreeSet<Finding>);

impl Findings {
    pub(super) fn add(&mut self, document: &Document, line: usize, check: Check, message: String) {
        let customization = document.name().unwrap_or_default().to_owned();
        self.0.insert(Finding { file: document.file().to_owned(), line, check, customization, message });
    }

    /// Adds a finding on the line of the last key of `path` that the document has.
    pub(super) fn add_at_key(&mut self, document: &Document, path: &[&str], check: Check, message: String) {
        self.add(document, document.line(path), check, message);
    }

    pub(super) fn without(self, allowed: &[Check]) -> Vec<Finding> {
        self.0.into_iter().filter(|finding| !allowed.contains(&finding.check)).collect()
    }
}

/// What is wrong at a byte of a script. It becomes a finding once that byte's line in the file is looked up.
pub(super) struct Mistake {
    pub(super) offset: usize,
    pub(super) check: Check,
    pub(super) message: String,
}
