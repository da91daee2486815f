//! `vitals lint`: finds what will not work in a customization or a policy before it is applied.
//!
//! ```text
//! document --structure--> scripts --source, survey--> names     (reading)
//!                                 \--status--> CRD, objects     (running)
//! document --policy--> rule --> variables, objects
//! ```

mod dialect;
mod fields;
mod finding;
mod names;
mod policy;
mod sample;
mod source;
mod status;
mod structure;
mod survey;
mod tables;
mod variables;

use std::{collections::HashSet, path::PathBuf, process::ExitCode, thread};

use anyhow::{Context, anyhow, ensure};
use vitals_interpreter::{Customization, Interpreter, Policy, Registry};

pub(crate) use self::policy::EMPTY_ALL;
use self::{
    finding::{Check, Findings},
    source::Source,
    status::{Evidence, Pipeline},
};
use crate::{
    flags::ScriptLimits,
    input::{self, Document, RuleFiles},
    output::{self, Format},
};

/// `full_moon` and the survey recurse. `source` bounds how deep, and this holds that depth in a debug build.
const STACK: usize = 256 << 20;

const EXAMPLES: &str = "Examples:
  vitals lint -f customization.yaml
  vitals lint -f customization.yaml --crd crd.yaml --observed-file object.yaml";

/// Find mistakes in customizations and status policies before they are applied
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("filename", |files| files.required(true)))]
pub(crate) struct Args {
    #[command(flatten)]
    files: RuleFiles,
    /// A file or folder with the CRD as the control plane has it. May be repeated
    #[arg(long, value_name = "FILE")]
    crd: Vec<PathBuf>,
    /// A file or folder with member objects to run the status scripts on. May be repeated
    #[arg(long, value_name = "FILE")]
    observed_file: Vec<PathBuf>,
    /// Checks to leave out, separated by commas
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    allow: Vec<Check>,
    /// The format of the findings [default: one a line]
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
    #[command(flatten)]
    limits: ScriptLimits,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let findings = thread::scope(|scope| {
            let thread = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || self.lint());
            thread.context("cannot start the linter")?.join().map_err(|_| anyhow!("the linter crashed"))?
        })?;
        let findings = findings.without(&self.allow);
        match self.output {
            Some(format) => format.print(&findings)?,
            None => findings.iter().try_for_each(|finding| output::line(&finding.to_string()))?,
        }
        Ok(output::exit_code(findings.is_empty()))
    }

    fn lint(&self) -> anyhow::Result<Findings> {
        let interpreter = Interpreter::new(self.limits.limits());
        let documents = self.files.documents(&[Customization::KIND, Policy::KIND])?;
        let (policies, documents): (Vec<_>, Vec<_>) =
            documents.into_iter().partition(|document| document.is(Policy::KIND));
        let evidence = Evidence { crds: objects(&self.crd)?, objects: objects(&self.observed_file)? };
        let mut findings = Findings::default();

        let mut read = structure::check(&documents, &mut findings);
        let mut sources = Vec::new();
        for (document, customization) in &mut read {
            for script in &mut customization.scripts {
                let source = Source::check(document, script, &interpreter, &mut findings);
                script.clone_from(&source.script);
                sources.push(source);
            }
        }
        let registry = Registry::new(read.iter().map(|(_, customization)| customization.clone()), []);
        let (mut targets, mut has_crd, mut has_object) = (HashSet::new(), false, false);
        for (document, Customization { target, .. }) in &read {
            if targets.insert(target) {
                has_crd |= evidence.crd(target).is_some();
                has_object |= evidence.objects(target).next().is_some();
                let pipeline =
                    Pipeline { kind: target, interpreter: &interpreter, registry: &registry, sources: &sources };
                pipeline.check(document, &evidence, &mut findings);
            }
        }
        let policies = policy::check(&policies, &mut findings);
        for (document, policy) in &policies {
            variables::check(document, policy, &evidence, &mut findings);
        }
        for policy in &policies {
            has_object |= policy::try_objects(policy, &evidence.objects, &interpreter, &mut findings);
        }
        // Evidence that fits nothing would pass for a clean result.
        if let Some((_, Customization { target, .. })) = read.first() {
            ensure!(has_crd || self.crd.is_empty(), "--crd holds no CustomResourceDefinition for {target}");
            ensure!(has_object || self.observed_file.is_empty(), "--observed-file holds no {target}");
        } else if !policies.is_empty() {
            ensure!(
                has_object || self.observed_file.is_empty(),
                "--observed-file holds no object that a policy covers"
            );
        }
        Ok(findings)
    }
}

fn objects(paths: &[PathBuf]) -> anyhow::Result<Vec<Document>> {
    let read = paths.iter().map(|path| input::objects(path)).collect::<Result<Vec<_>, _>>()?;
    Ok(read.into_iter().flatten().collect())
}
