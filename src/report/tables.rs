//! Our own tables and figures, and those that a user lays out. They count, and write no file.

pub mod comparisons;
pub mod custom;
pub mod figures;
mod gates;
pub mod own_tables;
pub mod ranking;
mod repeats;
pub mod rows;
pub mod searches;
