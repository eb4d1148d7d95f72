//! suitelab runs experiments on the quality of Java unit tests.
//!
//! The product is the command line, so [`main`] is the whole public API. Each module is a layer,
//! and `docs/architecture.md` gives their order.

mod analysis;
mod base;
mod cli;
mod engine;
mod java;
mod methods;
mod report;
mod services;
mod subjects;

pub use cli::main;

#[cfg(test)]
#[path = "../tests/layers/imports.rs"]
mod layers;
