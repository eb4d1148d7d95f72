//! The tables of the four papers, as each paper lays them out. They count, and write no file.

pub mod assertions;
pub mod input_tables;
pub mod miner_tables;
pub mod paper_tables;
pub mod study;
pub mod success_rates;
