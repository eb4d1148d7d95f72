//! Scores a model as the ATLAS paper does. A prediction is perfect if its tokens are those of the
//! developer's assertion.

use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use super::{Pair, Predictor, abstraction, baselines::Memory, tokens};
use crate::{
    analysis::asserts::scores::{Beam, Evaluated, FirstChoice},
    base::terminal,
};

/// Also returns the first prediction for each pair, or an empty one. That comes from the narrowest
/// of the `widths`.
pub fn evaluate(
    name: &str,
    model: &dyn Predictor,
    pairs: &[Pair],
    widths: &[usize],
) -> Result<(Evaluated, Vec<String>)> {
    let bar = terminal::counter(&format!("scoring {name}"), pairs.len() * widths.len());
    let mut beams = vec![];
    let mut firsts = None;
    for &width in widths {
        let predict = |pair: &Pair| {
            let started = Instant::now();
            let found = model.predict(&pair.input, width)?;
            let seconds = started.elapsed().as_secs_f64();
            bar.inc(1);
            Ok((
                (found.contains(&pair.target), seconds),
                found.into_iter().next().unwrap_or_default(),
            ))
        };
        let (outcomes, first): (Vec<_>, Vec<_>) = on_each_core(pairs, predict)?.into_iter().unzip();
        let perfect = outcomes
            .iter()
            .filter(|(is_perfect, _)| *is_perfect)
            .count();
        beams.push(Beam {
            width,
            perfect,
            seconds: Some(outcomes.iter().map(|(_, seconds)| seconds).sum()),
        });
        firsts.get_or_insert(first);
    }
    drop(bar);
    let firsts = firsts.unwrap_or_default();
    let mut evaluated = Evaluated {
        beams,
        ..score(name, &firsts, pairs)
    };
    for (choice, pair) in evaluated.first_choices.iter_mut().zip(pairs) {
        choice.needs_copying = model.needs_copying(&pair.target);
    }
    Ok((evaluated, firsts))
}

/// One prediction for each pair.
pub fn score(name: &str, predictions: &[String], pairs: &[Pair]) -> Evaluated {
    let choice = |(prediction, pair): (&String, &Pair)| {
        let [ours, theirs] = [prediction, &pair.target]
            .map(|line| line.split_ascii_whitespace().collect::<Vec<_>>());
        let edits = strsim::generic_levenshtein(&ours, &theirs);
        FirstChoice {
            edits,
            bleu: (1e4 * bleu4(&ours, &theirs)).round() / 100.0,
            needs_copying: None,
        }
    };
    let first_choices: Vec<_> = predictions.par_iter().zip(pairs).map(choice).collect();
    let beam = Beam {
        width: 1,
        perfect: first_choices.iter().filter(|it| it.edits == 0).count(),
        seconds: None,
    };
    Evaluated {
        model: name.to_owned(),
        plan: String::new(),
        beams: vec![beam],
        first_choices,
    }
}

/// Plain threads: candle hands work to rayon, and a rayon thread that waits for it would start
/// other pairs on this one's clock.
fn on_each_core<T: Send>(
    pairs: &[Pair],
    work: impl Fn(&Pair) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    std::thread::scope(|scope| {
        let shares = pairs.chunks(pairs.len().div_ceil(rayon::current_num_threads()).max(1));
        let threads: Vec<_> = shares
            .map(|share| scope.spawn(|| share.iter().map(&work).collect::<Vec<_>>()))
            .collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().expect("predicting does not panic"))
            .collect()
    })
}

/// Papineni's, for one sentence, without smoothing.
fn bleu4(candidate: &[&str], reference: &[&str]) -> f64 {
    let precision = |n: usize| {
        let mut unmatched: Vec<_> = reference.windows(n).collect();
        let mut is_matched = |gram| {
            unmatched
                .iter()
                .position(|other| *other == gram)
                .map(|at| unmatched.swap_remove(at))
                .is_some()
        };
        candidate
            .windows(n)
            .filter(|gram| is_matched(*gram))
            .count() as f64
            / candidate.windows(n).len().max(1) as f64
    };
    let brevity = (1.0 - reference.len() as f64 / candidate.len().max(1) as f64)
        .exp()
        .min(1.0);
    brevity * (1..=4).map(precision).product::<f64>().powf(0.25)
}

/// The indices of the `pairs` that, once abstracted, repeat a learned pair or an earlier one.
pub fn abstract_duplicates(learned: &[Pair], pairs: &[Pair]) -> Vec<usize> {
    let idioms = abstraction::idioms(learned, abstraction::IDIOMS);
    let mut duplicates = abstraction::Duplicates::new(&idioms);
    for pair in learned {
        duplicates.add(pair);
    }
    let mut found = Vec::new();
    for (index, pair) in pairs.iter().enumerate() {
        if !duplicates.add(pair) {
            found.push(index);
        }
    }
    found
}

/// The indices of the `pairs` whose input shares nearly all its tokens with that of a learned pair.
pub fn near_duplicates(learned: &[Pair], pairs: &[Pair]) -> Vec<usize> {
    const LEAST_JACCARD_SIMILARITY: f32 = 0.8;
    let memory = Memory::new(learned);
    let has_one = |&index: &usize| {
        let nearest = memory.nearest(&pairs[index].input, 1);
        nearest
            .first()
            .is_some_and(|&(_, similarity)| similarity >= LEAST_JACCARD_SIMILARITY)
    };
    (0..pairs.len()).filter(has_one).collect()
}

/// For vocabularies of several sizes: how many assertions need no other token, and how many none
/// but their test's own.
pub fn coverage(learned: &[Pair], pairs: &[Pair]) -> Vec<[usize; 3]> {
    let ranked = tokens::by_frequency(
        learned
            .iter()
            .flat_map(|pair| pair.input.split(' ').chain(pair.target.split(' '))),
    );
    let rarest = |pair: &Pair, own: &[&str]| {
        let foreign = pair.target.split(' ').filter(|token| !own.contains(token));
        foreign
            .map(|token| ranked.get_index_of(token).unwrap_or(usize::MAX))
            .max()
            .unwrap_or(0)
    };
    let needs: Vec<_> = pairs
        .iter()
        .map(|it| {
            [
                rarest(it, &[]),
                rarest(it, &it.input.split(' ').collect::<Vec<_>>()),
            ]
        })
        .collect();
    let covered =
        |size: usize, way: usize| needs.iter().filter(|rarest| rarest[way] < size).count();
    [100, 300, 1000, 3000, 10_000]
        .map(|size| [size, covered(size, 0), covered(size, 1)])
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bleu_and_edits_are_those_computed_by_hand() {
        let pair = Pair {
            input: String::new(),
            target: "a b c d e f".into(),
        };
        let predictions = ["a b c d e f", "a b c d x", "", "a a a a a a"].map(String::from);
        let scored = score("", &predictions, &vec![pair; 4]);
        // exp(1 - 6/5) * (4/5 * 3/4 * 2/3 * 1/2)^(1/4)
        let expected = [(0, 100.0), (2, 54.75), (6, 0.0), (5, 0.0)];
        assert_eq!(
            scored
                .first_choices
                .iter()
                .map(|it| (it.edits, it.bleu))
                .collect::<Vec<_>>(),
            expected
        );
        assert_eq!(scored.beams[0].perfect, 1);
    }
}
