//! A test's id is `class#method`, with the class's binary name. Where the class is known, it is the method alone.

pub fn method(id: &str) -> &str {
    id.rsplit('#').next().unwrap_or(id)
}

/// An id without a method is that of a class.
pub fn class(id: &str) -> &str {
    id.split('#').next().unwrap_or(id)
}
