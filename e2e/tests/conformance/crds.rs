//! The real CRDs of third-party kinds.

use std::{fs, sync::LazyLock};

use serde_json::Value;
use vitals_core::{Kind, schema::Schema};
use vitals_e2e::documents;

use crate::shared;

/// One served version of one kind.
pub(crate) struct Served {
    pub(crate) kind: Kind,
    pub(crate) schema: Schema,
    /// The whole definition, its other versions included.
    pub(crate) crd: Value,
}

/// Every served version in `crds/`, in the order of the files' names.
pub(crate) fn served() -> &'static [Served] {
    static SERVED: LazyLock<Vec<Served>> = LazyLock::new(|| {
        let folder = shared("crds");
        let entries = fs::read_dir(&folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
        let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        assert!(!files.is_empty(), "{} is empty", folder.display());
        files.sort();
        files.iter().flat_map(|file| documents(&fs::read_to_string(file).unwrap())).flat_map(|crd| of(&crd)).collect()
    });
    &SERVED
}

fn of(crd: &Value) -> Vec<Served> {
    let [group, kind] = [&crd["spec"]["group"], &crd["spec"]["names"]["kind"]].map(|name| name.as_str().unwrap());
    let versions = crd["spec"]["versions"].as_array().unwrap().iter().filter(|version| version["served"] == true);
    let served = |version| Served {
        kind: Kind::new(&format!("{group}/{version}"), kind),
        schema: Schema::of(crd, version).unwrap(),
        crd: crd.clone(),
    };
    versions.map(|version| version["name"].as_str().unwrap()).map(served).collect()
}
