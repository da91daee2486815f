//! What many policies add to a start.

use std::{fs, path::PathBuf};

use clap::Args;
use serde_json::{Value, json};

use super::{
    run::{Mode, Run},
    setup::{Setup, count},
    stage::Stage,
};
use crate::generator::{Content, Family, POLICY};

const BINDINGS: usize = 10;

#[derive(Args)]
pub(crate) struct Size {
    /// Policies.
    #[arg(long, default_value_t = 250, value_parser = count(10_000))]
    policies: usize,
    /// The output of `vitals import`, whose rules are repeated until there are enough. Without it they are made up.
    #[arg(long)]
    from: Option<PathBuf>,
}

/// A rule of 1.5 kB, as long as Argo CD's tend to be.
fn made_up() -> Value {
    let test = |number| {
        format!(
            "if c.type == 'Stage{number}' and c.status == 'False' then return {{status = 'Degraded', message = c.message}} end"
        )
    };
    let tests: Vec<_> = (0..14).map(test).collect();
    let lua = format!(
        "for _, c in ipairs(obj.status.conditions) do\n{}\nend\nreturn {{status = 'Healthy'}}",
        tests.join("\n")
    );
    json!({"spec": {"health": {"argoCD": {"lua": lua}}}})
}

pub(crate) fn run(Size { policies, from }: &Size, setup: &Setup) {
    let family = Family::widgets(Content::Varied, BINDINGS, setup.placements);
    let stage = Stage::new(setup.plan(vec![family]));
    let start = |title: &str| {
        let run = Run::start(title, &stage, setup, Mode::ReplacingBoth);
        run.finish(&stage, BINDINGS);
        run.stop();
    };
    start("Start-up");

    let read = |path| serde_saphyr::from_multiple(&fs::read_to_string(path).expect("a file")).expect("policies");
    let models: Vec<Value> = from.as_ref().map_or_else(|| vec![made_up()], read);
    for (number, model) in models.iter().cycle().take(*policies).enumerate() {
        let mut policy = POLICY.named(&format!("policy-{number}"));
        let targets = json!([{"group": format!("group-{number}.example.com"), "kind": "*"}]);
        policy["spec"] = json!({"targets": targets, "health": model["spec"]["health"]});
        stage.api.generator.apply(policy);
    }
    start(&format!("Start-up with {policies} more policies"));
}
