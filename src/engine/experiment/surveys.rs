//! Draws what people are asked to rate from an experiment's suites. It reads no answer.

pub mod input_survey;
pub mod rating_study;
