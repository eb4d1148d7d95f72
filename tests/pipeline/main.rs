//! The built binary, driven as a user drives it, with the real JDK, EvoSuite, JaCoCo and Ollama.

mod asserts;
mod browser;
mod chat_server;
mod checks;
mod cluster;
mod corpora;
mod faults;
mod fuzz;
mod gates;
mod generation;
mod humanize;
mod inputs;
mod metrics;
mod mistakes;
mod models;
mod mutation;
mod own_tools;
mod project;
mod ratings;
mod report;
mod setup;
mod study;
mod verify;
