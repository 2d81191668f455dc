//! What every Rust contestant shares, so that all run the same task bodies.

pub mod health;
pub mod hold;
pub mod jobs;
pub mod protocol;
