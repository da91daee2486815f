//! No test here loads a kubeconfig that has no file, so none reads a service account.

use std::{env::join_paths, fs, path::PathBuf};

use serde_json::json;
use tempfile::TempDir;

use crate::{Kubeconfig, KubeconfigError, kubeconfig::location::Environment};

const HOME_FILE: &str = ".kube/config";

/// A home folder with kubeconfigs in it. Each has one context, named as the file is.
struct Home(TempDir);

impl Home {
    fn with(names: &[&str]) -> Self {
        let home = Self(TempDir::new().unwrap());
        fs::create_dir(home.path(".kube")).unwrap();
        for name in names {
            let config = json!({
                "clusters": [{"name": name, "cluster": {"server": "http://127.0.0.1:1"}}],
                "contexts": [{"name": name, "context": {"cluster": name}}],
                "current-context": name,
            });
            fs::write(home.path(name), config.to_string()).unwrap();
        }
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The environment in which `KUBECONFIG` lists these files.
    fn listing(&self, names: &[&str]) -> Environment {
        let kubeconfig = join_paths(names.iter().map(|name| self.path(name))).unwrap();
        Environment { kubeconfig, home: Some(self.0.path().into()) }
    }

    fn context_of(&self, names: &[&str]) -> Result<String, KubeconfigError> {
        assert!(!names.is_empty());
        let loaded = command().locate(&self.listing(names))?.load(None)?;
        Ok(loaded.context.unwrap())
    }
}

/// As the commands that a person runs have it.
fn command() -> Kubeconfig {
    Kubeconfig { or_home: true, ..Kubeconfig::default() }
}

/// As `vitals run` and `vitals agent` have it.
fn controller() -> Kubeconfig {
    Kubeconfig::default()
}

#[test]
fn a_command_takes_the_flag_then_the_variable_then_the_home_file_and_only_then_the_service_account() {
    let home = Home::with(&["flag", "listed", HOME_FILE]);
    let flagged = Kubeconfig { path: Some(home.path("flag")), ..command() };
    assert_eq!(flagged.paths(&home.listing(&["listed"])), Ok(vec![home.path("flag")]));
    assert_eq!(command().paths(&home.listing(&["listed"])), Ok(vec![home.path("listed")]));
    assert_eq!(command().paths(&home.listing(&[])), Ok(vec![home.path(HOME_FILE)]));
    assert_eq!(command().paths(&Home::with(&[]).listing(&[])), Ok(vec![]));
    assert_eq!(command().paths(&Environment::default()), Ok(vec![]));
}

#[test]
fn a_controller_keeps_to_its_service_account_whatever_its_home_holds() {
    let home = Home::with(&["listed", HOME_FILE]);
    assert_eq!(controller().paths(&home.listing(&[])), Ok(vec![]));
    assert_eq!(controller().paths(&home.listing(&["listed"])), Ok(vec![home.path("listed")]));
}

#[test]
fn a_context_is_never_answered_with_the_service_account() {
    for kubeconfig in [command(), controller()] {
        let kubeconfig = Kubeconfig { context: Some("karmada".into()), ..kubeconfig };
        let home = Home::with(&[HOME_FILE]);
        assert_eq!(kubeconfig.paths(&home.listing(&[])), Ok(vec![home.path(HOME_FILE)]));
        let error = kubeconfig.paths(&Home::with(&[]).listing(&[])).unwrap_err().to_string();
        assert!(error.starts_with(r#"no kubeconfig has the context "karmada""#), "{error}");
    }
}

#[test]
fn a_listed_file_that_is_missing_or_sets_no_context_is_passed_over() {
    let home = Home::with(&["a", "b"]);
    fs::write(home.path("unset"), "current-context: \"\"\n").unwrap();
    assert_eq!(home.context_of(&["absent", "b", "a"]).unwrap(), "b");
    assert_eq!(home.context_of(&["a", "no/such/folder"]).unwrap(), "a");
    assert_eq!(home.context_of(&["unset", "b"]).unwrap(), "b");
}

#[test]
fn files_that_are_all_missing_or_one_that_is_broken_are_named() {
    let home = Home::with(&["a", HOME_FILE]);
    let environment = home.listing(&["absent", "gone"]);
    let expected = format!("no kubeconfig: no file in KUBECONFIG={} exists", environment.kubeconfig.display());
    assert_eq!(command().paths(&environment).unwrap_err().to_string(), expected);

    fs::write(home.path("broken"), "clusters: [").unwrap();
    let error = home.context_of(&["a", "broken"]).unwrap_err().to_string();
    assert!(error.contains(&format!("kubeconfig {}: it does not parse", home.path("broken").display())), "{error}");

    let flagged = Kubeconfig { path: Some(home.path("absent")), ..command() };
    let error = flagged.locate(&home.listing(&["a"])).unwrap().load(None).map(drop).unwrap_err().to_string();
    assert!(error.contains("absent") && error.contains("No such file"), "{error}");
}

#[test]
fn a_file_that_goes_missing_does_not_move_a_running_process_to_the_next() {
    let home = Home::with(&["a", "b"]);
    let located = controller().locate(&home.listing(&["a", "b"])).unwrap();
    fs::remove_file(home.path("a")).unwrap();
    assert!(located.load(Some("a")).is_err());
}
