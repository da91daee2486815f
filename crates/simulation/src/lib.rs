//! A seeded simulation of the controller with no server.
//!
//! ```text
//! scenarios    what users and faults do: at random, or by a script
//!     |
//! world        makes one move at a time, and has each checked by the invariants
//!     |
//! process      Vitals' real index, queue, rollouts and decisions, behind its watches and the network
//! io           the requests of each reconcile, which stay open until `process` picks one to answer
//! karmada      the detector, the scheduler, the binding controller, execution, and the status controllers
//! members      each copy's own controller
//! rules        the customization and the policies
//!     |
//! servers      every version of every object
//! ```
//!
//! `process` runs the controller's code, and `scenarios::diff` runs that of `vitals diff` beside it. The invariants and
//! the model of Karmada work out what is right without Vitals' decisions.

#![cfg(test)]

mod clock;
mod invariants;
mod io;
mod karmada;
mod members;
mod network;
mod objects;
mod process;
mod rules;
mod scenarios;
mod servers;
mod setup;
mod watch;
mod world;
