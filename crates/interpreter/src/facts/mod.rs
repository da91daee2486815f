//! What is known of widely used kinds that the convention cannot read.
//!
//! Each fact is from its project's own API types or controller. Facts give the verdict only: Karmada's `health` does not
//! go by them, unless a policy has `failover`.
//!
//! ```text
//! apply                                      the verdict, from a kind's facts and the convention
//! data, delivery, infrastructure, traffic    the tables of kinds
//!   row                                        what one row of a table can state
//!   sign, route                                what a row can look for in an object
//! ```

mod apply;
mod data;
mod delivery;
mod infrastructure;
mod route;
mod row;
mod sign;
mod traffic;

pub use apply::observed;
pub(crate) use apply::verdict;
