//! The `vitals` command.

fn main() {}
