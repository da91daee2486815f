//! Names this release by the code that its verdicts come from, so that no change of a built-in rule can pass for the
//! rule that was accepted before.

use std::{fs, io, path::Path};

use sha2::{Digest, Sha256};

/// The source of every crate that has a say in a verdict.
const FOLDERS: [&str; 3] = ["../core/src", "../interpreter/src", "../lua/src"];

fn main() -> io::Result<()> {
    let mut digest = Sha256::new();
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        add(Path::new(folder), &mut digest)?;
    }
    let release: String = hex::encode(digest.finalize()).chars().take(12).collect();
    println!("cargo::rustc-env=VITALS_RELEASE={release}");
    Ok(())
}

/// Adds a file to the digest, or every file under a folder in the order of their paths.
fn add(path: &Path, digest: &mut Sha256) -> io::Result<()> {
    if !path.is_dir() {
        digest.update(fs::read(path)?);
        return Ok(());
    }
    let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in &paths {
        add(path, digest)?;
    }
    Ok(())
}
