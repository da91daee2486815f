//! The Work stage: from each member object to its Work's `manifestStatuses` and conditions.
//!
//! ```text
//! member           read the object
//! judge            run its rules: the reflected status, the health, and a first verdict
//! uptake           is the object the one that its Work asks for?
//! second_opinion   while a health rule is held: what does the accepted rule say?
//! examine          pods and time give the verdict its final state and its cause
//! conditions       put that verdict in the Work's conditions
//! update           compare all of it with what the Work has
//! ```
//!
//! `stage` runs these steps for the controller, and adds what takes a memory: the `inputs` that tell what has changed,
//! `patience` with a silent member, `follow_up` on a copy that is not sound, and `store`.

mod conditions;
mod examine;
mod follow_up;
mod inputs;
mod judge;
mod judged_work;
mod member;
mod patience;
mod second_opinion;
mod stage;
mod steps;
mod store;
mod update;
mod uptake;

pub(super) use conditions::NewConditions;
pub(super) use examine::{Examination, Examined};
pub(super) use judge::{Due, Judgement, NewVerdict, worst_verdict};
pub(super) use judged_work::JudgedWork;
pub(super) use second_opinion::{Opinion, SecondOpinion};
pub(super) use stage::{WorkMemo, WorkStage};
pub(super) use steps::{Findings, WORKS_AT_ONCE, judge_present, report_missing, report_rule_problems, report_unserved};
pub(super) use update::WorkUpdate;
pub(super) use uptake::UptakeMemo;
