//! A seeded simulation of the controller with no server.
//!
//! ```text
//! scenarios    what users and faults do: at random, or by a script
//!     |
//! world        makes one move at a time, and has each checked by the invariants
//!     |
//! process      Vitals' real index, queue, rollouts and decisions, behind its watches and the network
//! karmada      the detector, the scheduler, the binding controller, execution, and the status controllers
//! members      each copy's own controller
//! rules        the customization and the policies
//!     |
//! servers      every version of every object
//! ```
//!
//! Only `process` runs Vitals' code. The rest works out by itself what is right.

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
