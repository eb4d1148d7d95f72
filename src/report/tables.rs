//! Our own tables and figures, and those that a user lays out. They count, and write no file.

pub mod comparisons;
pub mod custom;
pub mod figures;
pub mod own_tables;
pub mod ranking;
pub mod rows;
pub mod searches;
