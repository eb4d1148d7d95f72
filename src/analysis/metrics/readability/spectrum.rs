//! Dorn's features: how fast a method changes from line to line, by Fourier transform.

use std::{cell::RefCell, f64::consts::TAU, sync::Arc};

use rustfft::{Fft, FftPlanner, num_complex::Complex64};

use super::text::{Kind, MethodText};

/// Below this, an amplitude or a difference is rounding noise.
const NOISE: f64 = 1e-9;
const COLUMNS_AT_ONCE: usize = 64;

pub fn dft(series: &[f64]) -> f64 {
    let mut spectrum: Vec<_> = series.iter().map(Complex64::from).collect();
    transform(series.len()).process(&mut spectrum);
    let amplitudes: Vec<_> = spectrum
        .iter()
        .map(|value| value.norm_sqr().sqrt())
        .collect();
    let threshold = threshold(&amplitudes);
    1.0 + amplitudes
        .iter()
        .rposition(|&amplitude| amplitude > threshold)
        .unwrap_or(0) as f64
}

/// Of a picture that is 1 under each token of a kind: the mean bandwidth of its spectrum's columns.
///
/// The picture is never drawn. A run of ones transforms to the difference of two roots of unity,
/// times a factor that is the same down a column and so leaves its bandwidth alone.
pub fn visual_y(text: &MethodText, kind: Kind) -> f64 {
    let height = text.lines.len();
    let width = text.width;
    // For each token: its line, its two edges, and those edges times the column's frequency.
    let mut runs: Vec<_> = text
        .of_kind(kind)
        .map(|token| (token.line, [token.columns.start, token.columns.end], [0, 0]))
        .collect();
    if runs.is_empty() {
        return 0.0;
    }
    let step = Complex64::cis(-TAU / width as f64);
    let roots: Vec<_> = std::iter::successors(Some(Complex64::ONE), |root| Some(root * step))
        .take(width)
        .collect();
    let fft = transform(height);
    let mut columns = Vec::new();
    let mut amplitudes = Vec::new();
    let mut total = 0;
    // Without a branch: whether a phase wraps is as good as random.
    let wrapped = |phase: usize| phase.min(phase.wrapping_sub(width));
    for first in (0..=width / 2).step_by(COLUMNS_AT_ONCE) {
        columns.clear();
        columns.resize(
            height * COLUMNS_AT_ONCE.min(width / 2 + 1 - first),
            Complex64::ZERO,
        );
        for (line, edges, phases) in &mut runs {
            let [mut start, mut end] = *phases;
            for column in columns.chunks_exact_mut(height) {
                column[*line] += roots[start] - roots[end];
                start = wrapped(start + edges[0]);
                end = wrapped(end + edges[1]);
            }
            *phases = [start, end];
            // At frequency zero the roots cancel, and a run counts its length.
            if first == 0 {
                columns[*line] += (edges[1] - edges[0]) as f64;
            }
        }
        fft.process(&mut columns);
        amplitudes.clear();
        amplitudes.extend(columns.iter().map(|value| value.norm_sqr().sqrt()));
        for (frequency, column) in (first..).zip(amplitudes.chunks_exact(height)) {
            let threshold = threshold(column);
            total += column
                .iter()
                .rposition(|&amplitude| amplitude > threshold)
                .unwrap_or(0);
            // A real picture's spectrum is symmetric: this column's twin has its rows, reversed
            // after the first.
            if frequency != 0 && 2 * frequency != width {
                total += (1..height)
                    .find(|&row| column[row] > threshold)
                    .map_or(0, |row| height - row);
            }
        }
    }
    total as f64 / width as f64
}

/// A bandwidth is the last index whose amplitude exceeds this: the sample standard deviation.
fn threshold(amplitudes: &[f64]) -> f64 {
    let mean = crate::base::stats::mean(amplitudes).unwrap_or(0.0);
    let squares: f64 = amplitudes
        .iter()
        .map(|amplitude| (amplitude - mean).powi(2))
        .sum();
    (squares / (amplitudes.len() - 1).max(1) as f64).sqrt() + NOISE
}

fn transform(length: usize) -> Arc<dyn Fft<f64>> {
    thread_local! {
        static PLANNER: RefCell<FftPlanner<f64>> = RefCell::new(FftPlanner::new());
    }
    PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(length))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::Source;

    #[test]
    fn the_shortcut_equals_the_transform_of_the_drawn_picture() {
        let source = Source::parse(
            "class A { void sums(int first) {\n  int total = first;\n\n  for (int each : all)\n    total += each;\n} }",
        )
        .unwrap();
        let text = MethodText::of(&source, source.methods().next().unwrap());
        let height = text.lines.len();
        let width = text.width;
        let ones: Vec<_> = text
            .of_kind(Kind::Identifier)
            .flat_map(|token| token.columns.clone().map(|x| (x, token.line)))
            .collect();
        let bandwidth = |across: usize| {
            let wave = |down: usize, &(x, y): &(usize, usize)| {
                Complex64::cis(
                    -TAU * ((across * x) as f64 / width as f64 + (down * y) as f64 / height as f64),
                )
            };
            let amplitudes: Vec<_> = (0..height)
                .map(|down| {
                    ones.iter()
                        .map(|one| wave(down, one))
                        .sum::<Complex64>()
                        .norm()
                })
                .collect();
            amplitudes
                .iter()
                .rposition(|&amplitude| amplitude > threshold(&amplitudes))
                .unwrap_or(0)
        };
        assert_eq!(
            visual_y(&text, Kind::Identifier),
            (0..width).map(bandwidth).sum::<usize>() as f64 / width as f64
        );
    }
}
