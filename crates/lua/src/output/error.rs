//! Why a script's value has no JSON form.

use crate::error::message_of;

pub(crate) enum EncodeError {
    /// A problem with one value. Its path grows by a step as the error leaves each table around that value.
    At { path: String, problem: String },
    /// A problem with the result as a whole, such as its size.
    Whole(String),
}

impl EncodeError {
    /// `problem` continues a sentence that starts with the value's path.
    pub(super) fn here(problem: impl Into<String>) -> Self {
        Self::At { path: String::new(), problem: problem.into() }
    }

    pub(super) fn under_key(self, key: &str) -> Self {
        self.under(&format!(".{key}"))
    }

    pub(super) fn under_index(self, index: usize) -> Self {
        self.under(&format!("[{index}]"))
    }

    /// The message, given a name for the outermost value.
    pub(crate) fn about(self, root: &str) -> String {
        match self {
            Self::At { path, problem } => format!("{root}{path} {problem}"),
            Self::Whole(message) => message,
        }
    }

    fn under(self, step: &str) -> Self {
        match self {
            Self::At { path, problem } => Self::At { path: format!("{step}{path}"), problem },
            Self::Whole(_) => self,
        }
    }
}

impl From<mlua::Error> for EncodeError {
    fn from(error: mlua::Error) -> Self {
        Self::Whole(message_of(&error))
    }
}
