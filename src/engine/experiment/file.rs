//! Reads and checks an experiment's file. It fetches and runs nothing.

pub mod measure_list;
pub mod settings;
pub mod sweeps;
