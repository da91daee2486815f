//! For commands that a test needs to succeed.

use vitals_e2e::Output;

pub(crate) trait Outcome {
    /// Its standard output. A failure shows all that the command printed.
    fn succeeded(self) -> String;
}

impl Outcome for Output {
    #[track_caller]
    fn succeeded(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }
}
