//! The tools, JVMs, models and repositories that the layers above ask for.
//!
//! A service never trusts an exit code alone.

pub mod checkout;
pub mod encoder;
pub mod jvm;
pub mod llm;
pub mod session;
pub mod slurm;
pub mod tools;
pub mod work_tree;
