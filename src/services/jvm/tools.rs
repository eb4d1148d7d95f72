//! The Java tools that read or write class files and sources: javac, JaCoCo, PIT and our own.
//! None of them runs a test.

pub mod corenlp;
pub mod fingerprint;
pub mod jacoco;
pub mod javac;
pub mod mutators;
pub mod pit;
pub mod rsm;
pub mod tap;
pub mod toolbox;
