//! suitelab runs experiments on the quality of Java unit tests.
//!
//! The product is the command line, so [`main`] is the whole public API.
//! `docs/architecture.md` maps the modules; each uses only the layers below its own.

mod approach;
mod asserts;
mod checkout;
mod cli;
mod dataset;
mod diff;
mod embedding;
mod encoder;
mod experiment;
mod fence;
#[cfg(test)]
mod fuzz;
mod generator;
mod history;
mod humanize;
mod inputs;
mod java;
mod jvm;
mod lab;
mod llm;
mod metrics;
mod mutation;
mod process;
mod prune;
mod record;
mod report;
mod sheet;
mod stats;
mod store;
mod strengthen;
mod study;
mod symbols;
mod terminal;
mod text;
mod tokens;
mod tools;
mod verify;
mod yaml;

pub use cli::main;
