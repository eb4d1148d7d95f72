//! What several commands print alike. It decides nothing.

pub mod batch;
pub mod results;
pub mod review;
