//! The features that depend on what has been written so far.

use super::{
    test_context::{self, Piece, TestContext},
    weights::{Feature, Step, feature},
};
use crate::analysis::asserts::tokens::{Kind, PLACEHOLDER};

const LONGEST_MATCH: usize = 5;

/// Where an unfinished assertion stands.
struct Position<'s, 'a> {
    /// For each open bracket, the piece before it and the commas since.
    open: Vec<(&'s Piece<'a>, usize)>,
    /// The pieces of the assertion's first argument, once it has ended.
    first_argument: &'s [usize],
}

impl<'a> TestContext<'a> {
    pub fn step(&self, written: &[usize]) -> Step {
        let last = written.last().map(|&id| &self.pieces[id]);
        let offered: Vec<_> = (0..self.pieces.len())
            .filter(|&id| may_follow(last, &self.pieces[id]))
            .collect();
        let position = self.position(written);
        let mut features = self.features.clone();
        let mut hints = Vec::new();
        let mut hint = |id: usize, feature: Feature| {
            hints.extend(offered.binary_search(&id).ok().map(|at| (at, feature)))
        };
        self.describe(written, &position, &mut features);
        self.follow_input(written, &mut hint);
        self.follow_precedents(written, &mut features, &mut hint);
        self.match_types(written, &position, &mut hint);
        Step {
            offered,
            features,
            hints,
        }
    }

    fn position<'s>(&'s self, written: &'s [usize]) -> Position<'s, 'a> {
        let mut position = Position {
            open: Vec::new(),
            first_argument: &[],
        };
        for (at, piece) in written.iter().map(|&id| &self.pieces[id]).enumerate() {
            match (piece.text, &mut position.open[..]) {
                _ if at == 0 => position.open.push((piece, 0)),
                ("(", _) => position.open.push((&self.pieces[written[at - 1]], 0)),
                (")", _) => drop(position.open.pop()),
                (",", [(_, commas @ 0)]) => {
                    (*commas, position.first_argument) = (1, &written[1..at])
                }
                (",", [.., (_, commas)]) => *commas += 1,
                _ => {}
            }
        }
        position
    }

    fn describe(&self, written: &[usize], position: &Position, features: &mut Vec<Feature>) {
        let roles: Vec<_> = written.iter().map(|&id| self.pieces[id].role).collect();
        let tail = |count: usize| &roles[roles.len().saturating_sub(count)..];
        let has_focal = written
            .iter()
            .any(|&id| self.pieces[id].text == self.outline.focal);
        let owes_focal = !has_focal && !self.focal_is_called && !self.outline.focal.is_empty();
        let idle = self
            .pieces
            .iter()
            .enumerate()
            .filter(|(id, piece)| piece.is_idle && !written.contains(id))
            .count();
        let place = (
            roles.first(),
            position.open.len().min(4),
            position.open.first().map(|(_, commas)| *commas.min(&3)),
        );
        features.extend([
            feature(("so far", &roles)),
            feature(("last", tail(1))),
            feature(("last two", tail(2))),
            feature(("last three", tail(3))),
            feature(("place", place)),
            feature(("place and last", place, tail(1))),
            feature(("owed", owes_focal, has_focal, idle.min(2), tail(1), place.2)),
        ]);
        if let [_, .., (callee, commas)] = position.open[..] {
            let missing = (callee.text == self.outline.focal)
                .then(|| self.outline.parameters.len().saturating_sub(commas).min(3));
            features.extend([
                feature(("inside", callee.role, missing, tail(1))),
                feature(("inside call", callee.text, commas.min(2))),
            ]);
        }
        let operands = || {
            written
                .iter()
                .skip(1)
                .map(|&id| &self.pieces[id])
                .filter(|it| it.kind != Kind::Punctuation)
        };
        if let Some(latest) = operands().next_back() {
            features.extend(
                latest.features[..latest.traits]
                    .iter()
                    .map(|own| feature(("latest", own))),
            );
            features.push(feature(("latest is", latest.text, tail(1))));
        }
        if let Some(first) = position.first_argument.first().map(|&id| &self.pieces[id]) {
            features.extend([
                feature((
                    "first",
                    first.role,
                    first.is_idle,
                    position.first_argument.len().min(2),
                )),
                feature(("first type", first.declared)),
            ]);
        }
    }

    /// What comes next wherever the input has the same pieces as the end of the assertion.
    fn follow_input(&self, written: &[usize], hint: &mut impl FnMut(usize, Feature)) {
        let mut found = Vec::new();
        let outline = &self.outline;
        for &at in written
            .last()
            .into_iter()
            .flat_map(|&id| &self.pieces[id].places)
        {
            let length = common_end(&self.sequence[..=at], written);
            let region = if at >= outline.focal_at {
                2
            } else {
                usize::from(at > outline.hole)
            };
            found.extend(
                self.sequence
                    .get(at + 1)
                    .map(|&next| (next, region, LONGEST_MATCH - length)),
            );
        }
        found.sort_unstable();
        found.dedup_by_key(|(next, region, _)| (*next, *region));
        for (next, region, shortfall) in found {
            hint(
                next,
                feature((
                    "continues",
                    region,
                    shortfall,
                    self.pieces[next].kind == Kind::Punctuation,
                )),
            );
        }
        for (at, &id) in written
            .iter()
            .enumerate()
            .filter(|(at, id)| !written[at + 1..].contains(id))
        {
            hint(
                id,
                feature(("again", self.pieces[id].role, at + 3 >= written.len())),
            );
        }
    }

    fn follow_precedents(
        &self,
        written: &[usize],
        features: &mut Vec<Feature>,
        hint: &mut impl FnMut(usize, Feature),
    ) {
        let mut on_track = 0;
        let mut alike = 0;
        for precedent in &self.precedents {
            let all = &precedent.pieces;
            let standing = (precedent.nearness, precedent.is_adapted);
            let is_alike = all.len() > written.len()
                && all
                    .iter()
                    .zip(written)
                    .all(|(&a, &b)| self.pieces[a].role == self.pieces[b].role);
            let is_on_track = is_alike && all.starts_with(written);
            let nearest = (1..all.len())
                .map(|at| (common_end(&all[..at], written), at))
                .max()
                .filter(|(length, _)| *length > 1);
            let Some((length, at)) = is_alike.then_some((0, written.len())).or(nearest) else {
                continue;
            };
            let next = &self.pieces[all[at]];
            let form = (
                next.kind == Kind::Punctuation,
                next.is_head(),
                next.places.is_empty(),
            );
            hint(
                all[at],
                feature(("vote", is_on_track, length.min(3), standing, form)),
            );
            hint(
                all[at],
                feature((
                    "vote rank",
                    is_on_track,
                    is_alike,
                    precedent.rank.min(3),
                    precedent.is_adapted,
                    form,
                )),
            );
            if is_alike && precedent.is_adapted && alike < 2 {
                features.push(feature(("expected", next.role, precedent.nearness / 2)));
                alike += 1;
            }
            on_track += usize::from(is_on_track && precedent.is_adapted);
        }
        features.push(feature((
            "on track",
            on_track.min(3),
            self.precedents.first().map(|it| it.nearness),
        )));
    }

    fn match_types(
        &self,
        written: &[usize],
        position: &Position,
        hint: &mut impl FnMut(usize, Feature),
    ) {
        let wanted = position
            .open
            .last()
            .filter(|(callee, _)| callee.text == self.outline.focal);
        let wanted = wanted.and_then(|(_, commas)| self.outline.parameters.get(*commas));
        let first = position.first_argument.first().map(|&id| &self.pieces[id]);
        let first_words = first
            .map(|it| crate::java::words::lower(it.text))
            .unwrap_or_default();
        let starts_operand = written
            .last()
            .is_some_and(|&id| matches!(self.pieces[id].text, "(" | ","));
        for (id, piece) in self
            .pieces
            .iter()
            .enumerate()
            .filter(|(_, it)| starts_operand && !it.places.is_empty())
        {
            match (wanted, piece.declared) {
                (Some(wanted), Some((own, _))) => hint(
                    id,
                    feature(("parameter", own == *wanted, own.ends_with(wanted))),
                ),
                (Some(wanted), None) if piece.kind.is_literal() => {
                    hint(id, feature(("literal for", wanted, piece.kind)))
                }
                _ => {}
            }
            if let Some(first) =
                first.filter(|first| piece.declared.is_some() && first.text != piece.text)
            {
                let shared =
                    test_context::overlap(&crate::java::words::lower(piece.text), &first_words);
                let is_together = |at: &usize| {
                    piece.places.iter().any(|own| {
                        *own < self.outline.hole
                            && self.outline.distances[*own] == self.outline.distances[*at]
                    })
                };
                let together = first
                    .places
                    .iter()
                    .filter(|&&at| at < self.outline.hole)
                    .any(is_together);
                hint(
                    id,
                    feature((
                        "beside",
                        first.declared == piece.declared,
                        shared,
                        first.places.first() < piece.places.first(),
                        together,
                    )),
                );
                hint(id, feature(("type beside", first.kind, piece.declared)));
            }
        }
    }
}

/// As much of Java's grammar as halves the offers.
fn may_follow(last: Option<&Piece>, next: &Piece) -> bool {
    let Some(last) = last else {
        return next.is_head();
    };
    let is_operator = next.kind == Kind::Punctuation || next.text == "instanceof";
    match last.text {
        _ if next.is_head() || next.text == PLACEHOLDER || next.text == ";" => false,
        "." => {
            next.kind.is_name() && next.kind != Kind::Qualified
                || matches!(next.text, "class" | "<")
        }
        "new" | "instanceof" => !is_operator,
        ")" | "]" => is_operator,
        _ => last.kind == Kind::Punctuation || last.is_head() || is_operator,
    }
}

fn common_end(a: &[usize], b: &[usize]) -> usize {
    a.iter()
        .rev()
        .zip(b.iter().rev())
        .take(LONGEST_MATCH)
        .take_while(|(a, b)| a == b)
        .count()
}
