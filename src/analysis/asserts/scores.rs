//! How well one assertion model predicted a set of tests, as records keep it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Evaluated {
    pub model: String,
    /// A hash of its pairs and settings.
    pub plan: String,
    pub beams: Vec<Beam>,
    /// For each test.
    pub first_choices: Vec<FirstChoice>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Beam {
    pub width: usize,
    pub perfect: usize,
    /// For all tests together. Another tool's predictions have none.
    pub seconds: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FirstChoice {
    /// In tokens; none for a perfect prediction.
    pub edits: usize,
    /// From 0 to 100.
    pub bleu: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs_copying: Option<bool>,
}

impl Evaluated {
    pub fn beam(&self, width: usize) -> Option<&Beam> {
        self.beams.iter().find(|beam| beam.width == width)
    }
}
