//! The pieces on offer for one test, and the features about them that hold at every step.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{
    outline::{Outline, simple},
    weights::{Feature, feature},
};
use crate::{
    analysis::asserts::tokens::{self, Kind, PLACEHOLDER},
    java::words,
};

pub struct Neighbour {
    pub similarity: f32,
    pub original: String,
    pub adapted: String,
}

pub struct Piece<'a> {
    pub text: &'a str,
    pub kind: Kind,
    /// What it is, without the names that differ from test to test.
    pub role: Feature,
    /// Its places in the input.
    pub places: Vec<usize>,
    pub declared: Option<(&'a str, bool)>,
    /// A variable that nothing has used yet.
    pub is_idle: bool,
    /// The first `traits` of them also describe a later step.
    pub features: Vec<Feature>,
    pub traits: usize,
}

/// A neighbour's assertion, as pieces.
pub struct Precedent {
    pub rank: usize,
    /// The similarity, in steps.
    pub nearness: usize,
    pub pieces: Vec<usize>,
    pub is_adapted: bool,
}

pub struct TestContext<'a> {
    pub outline: Outline<'a>,
    pub pieces: Vec<Piece<'a>>,
    /// The piece at each place of the input.
    pub sequence: Vec<usize>,
    pub precedents: Vec<Precedent>,
    /// About the test as a whole.
    pub features: Vec<Feature>,
    pub focal_is_called: bool,
    by_text: IndexMap<&'a str, Vec<usize>, FxBuildHasher>,
}

/// An assertion's pieces. The first is all up to its opening bracket.
pub fn pieces_of(target: &str) -> Vec<&str> {
    match target.find(" ( ") {
        Some(at) => [vec![&target[..at + 2]], tokens::units(&target[at + 3..])].concat(),
        None => Vec::new(),
    }
}

impl Piece<'_> {
    pub fn is_head(&self) -> bool {
        self.text.ends_with(" (")
    }
}

impl<'a> TestContext<'a> {
    pub fn new(input: &'a str, neighbours: &'a [Neighbour], common: &'a [String]) -> Self {
        let outline = Outline::of(input);
        let mut by_text = IndexMap::<_, Vec<usize>, _>::default();
        let mut intern = |text: &'a str, place: Option<usize>| {
            let entry = by_text.entry(text);
            let id = entry.index();
            entry.or_default().extend(place);
            id
        };
        common.iter().for_each(|text| _ = intern(text, None));
        let sequence = outline
            .units
            .iter()
            .enumerate()
            .map(|(at, unit)| intern(unit, Some(at)))
            .collect();
        let mut precedents = Vec::new();
        for (
            rank,
            Neighbour {
                similarity,
                original,
                adapted,
            },
        ) in neighbours.iter().enumerate()
        {
            for target in [adapted]
                .into_iter()
                .chain((adapted != original).then_some(original))
            {
                let pieces = pieces_of(target)
                    .into_iter()
                    .map(|text| intern(text, None))
                    .collect();
                precedents.push(Precedent {
                    rank,
                    nearness: (similarity * 8.0) as usize,
                    pieces,
                    is_adapted: target == adapted,
                });
            }
        }
        let focal_is_called = outline.units[..outline.hole]
            .iter()
            .skip(1)
            .any(|unit| *unit == outline.focal);
        let mut test_context = Self {
            outline,
            pieces: vec![],
            sequence,
            precedents,
            features: vec![],
            focal_is_called,
            by_text,
        };
        let describer = Describer::new(&test_context);
        let pieces = test_context
            .by_text
            .iter()
            .enumerate()
            .map(|(id, (text, places))| describer.piece(id, text, places))
            .collect();
        test_context.features = describer.whole();
        test_context.pieces = pieces;
        test_context
    }

    /// As far as they are on offer.
    pub fn ids_of(&self, target: &str) -> Vec<usize> {
        pieces_of(target)
            .into_iter()
            .map_while(|text| self.by_text.get_index_of(text))
            .collect()
    }

    pub fn text(&self, ids: &[usize]) -> String {
        ids.iter()
            .map(|&id| self.pieces[id].text)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Whether the first bracket has closed.
    pub fn is_whole(&self, ids: &[usize]) -> bool {
        let count = |bracket| {
            ids.iter()
                .filter(|&&id| self.pieces[id].text == bracket)
                .count()
        };
        count(")") > count("(")
    }
}

struct Describer<'s, 'a> {
    test_context: &'s TestContext<'a>,
    outline: &'s Outline<'a>,
    name_words: Vec<String>,
    focal_words: Vec<String>,
    /// The places where the variables in reach are declared, the last first, and those of the idle
    /// ones.
    declared: Vec<usize>,
    idle: Vec<usize>,
    /// Numbers that a size may be: how often the commonest call is made, and the length of the last
    /// list.
    tallies: [usize; 3],
}

impl<'s, 'a> Describer<'s, 'a> {
    fn new(test_context: &'s TestContext<'a>) -> Self {
        let outline = &test_context.outline;
        let mut declared: Vec<_> = outline
            .variables
            .values()
            .filter(|it| !it.is_gone)
            .map(|it| it.at)
            .collect();
        declared.sort_unstable_by(|a, b| b.cmp(a));
        let is_idle =
            |at: &usize| !outline.units[at + 1..outline.hole].contains(&outline.units[*at]);
        let calls = || {
            (1..outline.hole)
                .filter(|&at| outline.is_call(at))
                .map(|at| outline.units[at])
        };
        let additions = calls().filter(|name| {
            ["add", "put", "save", "insert", "push", "create"]
                .iter()
                .any(|it| name.starts_with(it))
        });
        let arguments = outline.passed_to[..outline.hole]
            .iter()
            .flatten()
            .map(|(_, argument)| argument + 1);
        Self {
            name_words: words::lower(outline.name),
            focal_words: words::lower(outline.focal),
            idle: declared.iter().copied().filter(is_idle).collect(),
            tallies: [
                additions.count(),
                tokens::by_frequency(calls())
                    .first()
                    .map_or(0, |(_, count)| *count),
                arguments.max().unwrap_or(0),
            ],
            test_context,
            outline,
            declared,
        }
    }

    fn whole(&self) -> Vec<Feature> {
        let outline = self.outline;
        let called = self.test_context.focal_is_called;
        let type_at = |at: &usize| outline.variables[outline.units[*at]].declared;
        let mut features = vec![
            feature((
                "focal",
                outline.focal.is_empty(),
                called,
                outline.parameters.len().min(3),
                self.idle.len().min(3),
            )),
            feature(("focal name", outline.focal, called)),
            feature(("focal verb", self.focal_words.first(), called)),
            feature(("focal noun", self.focal_words.last(), called)),
            feature((
                "focal in name",
                overlap(&self.focal_words, &self.name_words),
                called,
            )),
            feature(("block", outline.block, outline.unit(outline.hole, 2) == "}")),
            feature((
                "size",
                self.declared.len().min(5),
                outline.distances[0].min(6),
            )),
            feature((
                "last variable",
                self.declared
                    .first()
                    .map(|&at| (self.idle.contains(&at), outline.distances[at].min(2))),
            )),
            feature(("last type", self.declared.first().map(type_at))),
            feature(("idle type", self.idle.first().map(type_at))),
            feature((
                "idle twins",
                self.idle
                    .get(..2)
                    .map(|two| type_at(&two[0]) == type_at(&two[1])),
            )),
        ];
        features.extend(
            self.name_words
                .iter()
                .map(|word| feature(("name word", word))),
        );
        features.extend(
            self.idle
                .iter()
                .take(3)
                .flat_map(|&at| words::lower(outline.units[at]))
                .map(|it| feature(("idle word", it))),
        );
        let last =
            (1..outline.hole).filter(|&at| outline.distances[at] == 0 && outline.is_call(at));
        features.extend(last.take(3).map(|at| {
            feature((
                "last verb",
                verb(outline.units[at]),
                outline.units[at] == outline.focal,
            ))
        }));
        let signs = [
            "null",
            "true",
            "false",
            "==",
            "!=",
            "&&",
            "instanceof",
            "new",
            "throw",
            "return",
            "fail",
            "mock",
        ];
        for (region, units) in [
            &outline.units[..outline.hole],
            &outline.units[outline.focal_at..],
        ]
        .into_iter()
        .enumerate()
        {
            features.extend(
                signs
                    .iter()
                    .filter(|sign| units.contains(sign))
                    .map(|sign| feature(("sign", region, sign))),
            );
        }
        let returned =
            (outline.focal_at..outline.units.len()).rfind(|&at| outline.units[at] == "return");
        features.extend(returned.map(|at| {
            feature((
                "returns",
                shape(outline.unit(at, 1)),
                shape(outline.unit(at, 2)),
            ))
        }));
        let is_library = |unit: &&&str| {
            ["hamcrest", "junit", "mockito"]
                .iter()
                .any(|name| unit.contains(name))
        };
        features.extend(
            outline
                .units
                .iter()
                .filter(is_library)
                .take(1)
                .map(|unit| feature(("library", unit))),
        );
        features
    }

    fn piece(&self, id: usize, text: &'a str, places: &[usize]) -> Piece<'a> {
        let outline = self.outline;
        let kind = tokens::kind(text);
        let variable = outline.variables.get(text);
        let role = match kind {
            _ if variable.is_some() => feature("variable"),
            _ if text == outline.focal => feature("focal"),
            Kind::Punctuation | Kind::Keyword => feature(text),
            _ if text.ends_with(" (") => feature(tokens::assertion_name(text)),
            _ if text.contains("hamcrest") => feature("matchers"),
            _ if places.is_empty() || places.iter().any(|&at| outline.is_call(at)) => {
                feature(("call", kind))
            }
            _ => feature(kind),
        };
        let mut piece = Piece {
            text,
            kind,
            role,
            places: places.to_vec(),
            declared: variable.map(|it| it.declared),
            is_idle: variable.is_some_and(|it| self.idle.contains(&it.at)),
            features: vec![feature(("is", text))],
            traits: 1,
        };
        if variable.is_some() {
            self.describe_variable(&mut piece);
        }
        if kind.is_name() && !places.is_empty() {
            piece.features.extend(
                words::lower(simple(text))
                    .iter()
                    .take(4)
                    .map(|word| feature(("word", word, variable.is_some()))),
            );
        }
        piece.traits = piece.features.len();
        piece
            .features
            .push(feature(("role", role, places.is_empty())));
        if !matches!(kind, Kind::Punctuation) && text != PLACEHOLDER && !places.is_empty() {
            self.describe_use(&mut piece);
        }
        if let Ok(number) = text.parse::<usize>() {
            piece.features.push(feature((
                "tally",
                self.tallies.map(|tally| tally == number),
                number.min(2),
            )));
        }
        let holders = || {
            self.test_context
                .precedents
                .iter()
                .filter(|it| it.is_adapted && it.pieces.contains(&id))
        };
        if let Some(first) = holders().next() {
            piece.features.push(feature((
                "in precedents",
                holders().count().min(4),
                first.nearness / 2,
                places.is_empty(),
                kind,
            )));
        }
        piece
    }

    fn describe_variable(&self, piece: &mut Piece) {
        let outline = self.outline;
        let variable = &self.outline.variables[piece.text];
        let rank = |all: &[usize]| {
            all.iter()
                .position(|&at| at == variable.at)
                .map(|rank| rank.min(4))
        };
        let uses = || {
            piece
                .places
                .iter()
                .copied()
                .filter(|&at| at > variable.at && at < outline.hole)
        };
        let value: Vec<_> = outline.rest_of_statement(variable.at + 2).collect();
        let last_call = value
            .iter()
            .copied()
            .rfind(|&at| outline.is_call(at) && outline.passed_to[at].is_none());
        let calls_focal = value.iter().any(|&at| outline.units[at] == outline.focal);
        let type_words = words::lower(variable.declared.0);
        let own = outline.variables.values();
        piece.features.extend([
            feature(("type", variable.declared)),
            feature(("declared", rank(&self.declared), uses().count().min(3))),
            feature(("idle", rank(&self.idle), self.idle.len().min(3))),
            feature((
                "value",
                outline.unit(variable.at, 1),
                shape(outline.unit(variable.at, 2)),
                value.len().min(2),
                calls_focal,
            )),
            feature(("from", last_call.map(|at| verb(outline.units[at])))),
            feature((
                "receiver",
                uses()
                    .filter(|&at| outline.unit(at, 1) == ".")
                    .count()
                    .min(3),
                uses().any(|at| outline.unit(at, 2) == outline.focal),
            )),
            feature((
                "twins",
                own.filter(|other| other.declared == variable.declared)
                    .count()
                    .min(3),
            )),
            feature(("type noun", type_words.last())),
            feature((
                "type in",
                overlap(&type_words, &self.focal_words),
                overlap(&type_words, &self.name_words),
            )),
            feature((
                "type of focal",
                outline.parameters.contains(&variable.declared.0),
                self.test_context.focal_is_called,
            )),
        ]);
    }

    fn describe_use(&self, piece: &mut Piece) {
        let outline = self.outline;
        let role = piece.role;
        let role = if piece.kind == Kind::Keyword {
            feature(piece.kind)
        } else {
            role
        };
        let before: Vec<_> = piece
            .places
            .iter()
            .copied()
            .filter(|&at| at > 0 && at < outline.hole)
            .collect();
        let is_after = piece
            .places
            .iter()
            .any(|at| (outline.hole..outline.focal_at).contains(at));
        let in_focal = piece
            .places
            .iter()
            .copied()
            .rfind(|&at| at >= outline.focal_at);
        let own_words = words::lower(simple(piece.text));
        piece.features.extend([
            feature((
                "found",
                role,
                before.len().min(4),
                is_after,
                in_focal.is_some(),
            )),
            feature((
                "shares",
                role,
                overlap(&own_words, &self.focal_words),
                overlap(&own_words, &self.name_words),
            )),
        ]);
        piece.features.extend(
            in_focal.map(|at| feature(("in focal", piece.kind, shape(outline.unit(at, -1))))),
        );
        let Some(&last) = before.last() else { return };
        let is_rival = |at: &usize| {
            tokens::kind(outline.units[*at]) == piece.kind && outline.units[*at] != piece.text
        };
        piece.features.extend([
            feature(("distance", role, outline.distances[last].min(6))),
            feature((
                "around",
                role,
                shape(outline.unit(last, -1)),
                shape(outline.unit(last, 1)),
            )),
            feature((
                "rivals",
                piece.kind,
                (last..outline.hole).filter(is_rival).count().min(4),
                (1..last).filter(is_rival).count().min(2),
            )),
        ]);
        // Of the calls that it takes part in, the one whose name is most like the focal method's.
        let likeness = |call: usize| {
            overlap(
                &self.focal_words[self.focal_words.len().min(1)..],
                &words::lower(simple(outline.units[call])),
            )
        };
        if let Some((call, argument)) = before
            .iter()
            .filter_map(|&at| outline.passed_to[at])
            .max_by_key(|(call, _)| likeness(*call))
        {
            let name = outline.units[call];
            piece.features.extend([
                feature((
                    "passed",
                    role,
                    likeness(call),
                    name == outline.focal,
                    argument.min(2),
                )),
                feature((
                    "passed to",
                    piece.kind.is_literal(),
                    verb(name),
                    argument.min(1),
                )),
            ]);
        }
        let received = before
            .iter()
            .filter(|&&at| outline.unit(at, 1) == "." && at + 2 < outline.hole);
        if let Some(call) = received.map(|at| at + 2).max_by_key(|&call| likeness(call)) {
            piece.features.extend([
                feature(("receives", role, likeness(call))),
                feature(("receives verb", verb(outline.units[call]))),
            ]);
        }
    }
}

/// How much of the first is in the second: nothing, some, half or all.
pub fn overlap(some: &[String], others: &[String]) -> usize {
    match some.iter().filter(|word| others.contains(word)).count() {
        0 => 0,
        shared if shared == some.len() => 3,
        shared => 1 + usize::from(2 * shared >= some.len()),
    }
}

pub fn verb(name: &str) -> &str {
    if tokens::kind(name) == Kind::Lower {
        words::split(name).first().copied().unwrap_or(name)
    } else {
        "new"
    }
}

fn shape(unit: &str) -> Feature {
    match tokens::kind(unit) {
        Kind::Punctuation | Kind::Keyword => feature(unit),
        kind => feature(kind),
    }
}
