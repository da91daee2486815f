//! A folder to write files in and to run `vitals` from.

use std::{
    fs,
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_vitals");
pub(crate) const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/examples");

/// An object of the kind that [`customization`] is for.
pub(crate) const WIDGET: &str = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, generation: 3}\n";

/// A customization whose rules, given as YAML, start on line 7.
pub(crate) fn customization(name: &str, rules: &str) -> String {
    format!(
        "apiVersion: config.karmada.io/v1alpha1\nkind: ResourceInterpreterCustomization\nmetadata: {{name: {name}}}\n\
         spec:\n  target: {{apiVersion: example.com/v1, kind: Widget}}\n  customizations:\n{}",
        indented(rules, 4)
    )
}

/// A rule for [`customization`]. As the first, its Lua starts on line 9.
pub(crate) fn rule(key: &str, lua: &str) -> String {
    format!("{key}:\n  luaScript: |\n{}", indented(lua, 4))
}

pub(crate) fn indented(text: &str, spaces: usize) -> String {
    let margin = " ".repeat(spaces);
    text.lines().flat_map(|line| [&margin, line, "\n"]).collect()
}

pub(crate) struct Desk(TempDir);

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Desk {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Runs `vitals` with these words as its arguments. The word `EXAMPLES` stands for the project's examples.
    pub(crate) fn run(&self, words: &str) -> Ran {
        self.pipe("", words)
    }

    pub(crate) fn pipe(&self, stdin: &str, words: &str) -> Ran {
        let mut command = Command::new(BINARY);
        command.args(words.split(' ').map(|word| if word == "EXAMPLES" { EXAMPLES } else { word }));
        let command = command.current_dir(self.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    /// What a run that exited 0 printed.
    #[track_caller]
    pub(crate) fn success(&self) -> &str {
        assert_eq!(self.code, Some(0), "{self:#?}");
        &self.stdout
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(self.success()).unwrap()
    }

    /// Checks for exit code 1, nothing on stdout, and one line on stderr that holds `message`.
    #[track_caller]
    pub(crate) fn refused(&self, message: &str) {
        assert_eq!((self.code, self.stdout.as_str(), self.stderr.lines().count()), (Some(1), "", 1), "{self:#?}");
        assert!(self.stderr.contains(message), "{self:#?}");
    }
}
