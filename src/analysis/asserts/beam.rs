//! Beam search, for any model that writes an assertion one choice at a time.

use anyhow::Result;

#[derive(Clone, Default)]
pub struct Hypothesis {
    pub choices: Vec<usize>,
    pub log_probability: f32,
    /// The place, in the step before, of the hypothesis that it extends.
    pub parent: usize,
}

/// The best finished hypotheses, best first. `next` gives each open one's choices with their
/// log-probabilities.
pub fn search(
    width: usize,
    longest: usize,
    mut next: impl FnMut(&[Hypothesis]) -> Result<Vec<Vec<(usize, f32)>>>,
    is_finished: impl Fn(&[usize]) -> bool,
) -> Result<Vec<Hypothesis>> {
    let mut open = vec![Hypothesis::default()];
    let mut finished = Vec::<Hypothesis>::new();
    for _ in 0..longest {
        let mut extensions = Vec::new();
        for (parent, choices) in next(&open)?.into_iter().enumerate() {
            let so_far = open[parent].log_probability;
            extensions.extend(
                best(choices, width)
                    .into_iter()
                    .map(|(choice, own)| ((parent, choice), so_far + own)),
            );
        }
        let extend = |((parent, choice), log_probability): ((usize, usize), f32)| Hypothesis {
            choices: [&open[parent].choices[..], &[choice]].concat(),
            log_probability,
            parent,
        };
        open = best(extensions, width).into_iter().map(extend).collect();
        finished.extend(open.extract_if(.., |one| is_finished(&one.choices)));
        finished.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
        finished.truncate(width);
        // A hypothesis only loses probability as it grows.
        open.retain(|one| {
            finished
                .get(width - 1)
                .is_none_or(|last| one.log_probability > last.log_probability)
        });
        if open.is_empty() {
            break;
        }
    }
    Ok(finished)
}

/// The highest scores first, and among equals the lowest item.
pub fn best<T: Ord>(mut scored: Vec<(T, f32)>, count: usize) -> Vec<(T, f32)> {
    let order = |a: &(T, f32), b: &(T, f32)| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0));
    if count < scored.len() {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
    }
    scored.sort_unstable_by(order);
    scored
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wider_beam_finds_what_the_greedy_choice_misses() {
        let odds = |one: &Hypothesis| match one.choices[..] {
            [] => vec![(0, 0.6_f32.ln()), (1, 0.4_f32.ln())],
            [0] => vec![(0, 0.5_f32.ln()), (1, 0.5_f32.ln())],
            _ => vec![(0, 0.0)],
        };
        let found = |width| {
            let all = search(
                width,
                9,
                |open| Ok(open.iter().map(odds).collect()),
                |choices| choices.len() == 2,
            );
            all.unwrap()
                .into_iter()
                .map(|one| one.choices)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            (found(1), found(2)),
            (vec![vec![0, 0]], vec![vec![1, 0], vec![0, 0]])
        );
    }
}
