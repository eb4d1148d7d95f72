//! What a model is asked, and what is made of its answers. Nothing that it says is kept unchecked.

pub mod consultation;
pub mod guided;
pub mod repair;
