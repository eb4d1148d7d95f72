//! Maven and Gradle as processes. What their answers mean for a subject is not decided here.

pub mod build_tool;
pub mod gradle;
pub mod maven;
pub mod resource;
