//! Names this release by the code that its verdicts come from, so that no change of a built-in rule can pass for the
//! rule that was accepted before.

use std::{fs, io, path::Path};

use sha2::{Digest, Sha256};

fn main() -> io::Result<()> {
    let mut digest = Sha256::new();
    for folder in ["../core/src", "../interpreter/src"] {
        println!("cargo::rerun-if-changed={folder}");
        add(Path::new(folder), &mut digest)?;
    }
    let release: String = hex::encode(digest.finalize()).chars().take(12).collect();
    println!("cargo::rustc-env=VITALS_RELEASE={release}");
    Ok(())
}

fn add(path: &Path, digest: &mut Sha256) -> io::Result<()> {
    if !path.is_dir() {
        digest.update(fs::read(path)?);
        return Ok(());
    }
    let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| add(path, digest))
}
