//! Small, medium and large classes.

/// The size classes of the TestHumanizer paper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum SizeBin {
    Small,
    Medium,
    Large,
}

impl SizeBin {
    pub fn of(lines: u64) -> Self {
        match lines {
            ..80 => Self::Small,
            80..180 => Self::Medium,
            _ => Self::Large,
        }
    }
}
