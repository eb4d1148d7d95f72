//! Test-assert pairs from Java sources, by the rules of the ATLAS paper.

use std::collections::HashSet;

use anyhow::Result;
use rayon::prelude::*;

use super::{
    Pair,
    abstraction::{self, Abstraction, Idioms},
    corpus::{self, MAX_TOKENS},
    focal::Focals,
    spelling::{Speller, Treatment},
    tokens::PLACEHOLDER,
};
use crate::{
    base::{
        iter::only,
        store::{Output, OutputFile},
    },
    java::{Call, Method, Node, Source, Suite},
};

const LONGEST_TEST: usize = 1000;
const PARTS: [&str; 3] = ["train", "validation", "test"];

/// One project's pairs, and how many tests each rule has set aside.
#[derive(Default)]
pub struct Mined {
    pub pairs: Vec<Pair>,
    pub tests: usize,
    pub not_one_assertion: usize,
    pub too_long: usize,
    pub unknown_tokens: usize,
    pub duplicates: usize,
}

pub struct PartSize {
    pub name: &'static str,
    pub pairs: usize,
    /// Without those that repeat another once they are abstracted.
    pub abstract_pairs: usize,
}

pub struct Split {
    /// Of train, validation and test.
    pub shares: [u32; 3],
    pub by_project: bool,
    pub seed: u64,
}

pub fn mine(sources: &[Source]) -> Mined {
    let focals = Focals::of(sources);
    let of_file = |source: &Source| {
        let suite = Suite::of(source);
        let speller = Speller::new(source, &focals.classes);
        let pair = |&test: &Method| {
            let assertion = only_assertion(test)?;
            let treat = |node: Node| {
                if node == assertion {
                    Treatment::Placeholder
                } else {
                    Treatment::Kept
                }
            };
            let own = speller.method(test, &treat);
            let focal = focals.tokens(&suite, test, assertion.range().end);
            let target = speller.expression(assertion);
            let is_too_long = own.len() > LONGEST_TEST
                || (own.len() + focal.len()).max(target.split(' ').count()) > MAX_TOKENS;
            Some((
                Pair {
                    input: [own, focal].concat().join(" "),
                    target,
                },
                is_too_long,
            ))
        };
        suite.tests.iter().map(pair).collect::<Vec<_>>()
    };
    let mut mined = Mined::default();
    for found in sources
        .par_iter()
        .flat_map_iter(of_file)
        .collect::<Vec<_>>()
    {
        mined.tests += 1;
        match found {
            None => mined.not_one_assertion += 1,
            Some((_, true)) => mined.too_long += 1,
            Some((pair, false)) => mined.pairs.push(pair),
        }
    }
    mined
}

/// The one assertion of a test, if it is a statement of its own.
fn only_assertion(test: Method<'_>) -> Option<Node<'_>> {
    let all = test
        .node
        .descendants()
        .filter_map(Call::from_node)
        .filter(|call| call.name().starts_with("assert"));
    if test.node.text().contains(PLACEHOLDER) {
        return None;
    }
    let first = only(all)?;
    Some(first.node).filter(|node| {
        node.parent()
            .is_some_and(|parent| parent.kind() == "expression_statement")
    })
}

/// Drops the pairs whose assertion has a token that is neither among the commonest nor in the
/// input, and then twins.
pub fn filter(projects: &mut [Mined], vocabulary: usize) {
    let all: Vec<_> = projects
        .iter()
        .flat_map(|project| project.pairs.clone())
        .collect();
    let known = abstraction::idioms(&all, vocabulary);
    let mut seen = HashSet::new();
    for Mined {
        pairs,
        unknown_tokens,
        duplicates,
        ..
    } in projects
    {
        let can_be_written = |pair: &Pair| {
            pair.target
                .split(' ')
                .all(|token| known.contains(token) || pair.input.split(' ').any(|own| own == token))
        };
        *unknown_tokens = pairs.extract_if(.., |pair| !can_be_written(pair)).count();
        *duplicates = pairs
            .extract_if(.., |pair| !seen.insert(pair.clone()))
            .count();
    }
}

/// Writes each part raw, and abstract beside the tokens that its ids stand for. Returns the parts'
/// sizes.
pub fn write(
    projects: &[Mined],
    split: &Split,
    vocabulary: usize,
    folder: &Output,
) -> Result<Vec<PartSize>> {
    let groups = if split.by_project {
        projects
            .iter()
            .map(|project| project.pairs.clone())
            .collect()
    } else {
        projects
            .iter()
            .flat_map(|project| &project.pairs)
            .map(|pair| vec![pair.clone()])
            .collect()
    };
    let parts = corpus::split(groups, &split.shares, split.seed);
    // From the first part alone, so that the others stay unseen.
    let idioms = abstraction::idioms(&parts[0], vocabulary);
    let mut files = vec![(
        "abstract/idioms.txt".into(),
        idioms
            .iter()
            .flat_map(|it| [it, "\n"])
            .collect::<String>()
            .into(),
    )];
    let mut duplicates = abstraction::Duplicates::new(&idioms);
    let mut sizes = Vec::new();
    for (name, pairs) in PARTS.into_iter().zip(&parts) {
        let mut distinct = pairs.clone();
        distinct.retain(|pair| duplicates.add(pair));
        files.extend(corpus::files_of(name, pairs));
        files.extend(abstract_files(
            &distinct,
            &idioms,
            &format!("abstract/{name}"),
        ));
        sizes.push(PartSize {
            name,
            pairs: pairs.len(),
            abstract_pairs: distinct.len(),
        });
    }
    folder.write(&files)?;
    Ok(sizes)
}

fn abstract_files(pairs: &[Pair], idioms: &Idioms, folder: &str) -> Vec<OutputFile> {
    let hide = |pair| {
        let mut abstraction = Abstraction::new(idioms);
        let hidden = abstraction.hide_pair(pair);
        let ids: Vec<_> = abstraction
            .ids
            .iter()
            .map(|(token, id)| format!("{id} {token}"))
            .collect();
        (hidden, ids.join(" ") + "\n")
    };
    let (hidden, ids): (Vec<_>, String) = pairs.iter().map(hide).unzip();
    corpus::files_of(folder, &hidden)
        .into_iter()
        .chain([(format!("{folder}/ids.txt"), ids.into())])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mined(tests: &str) -> Mined {
        let class = "class A { int f(int n) { return n; } int g() { return 1; } }";
        mine(
            &[class.to_owned(), format!("class ATest {{ {tests} }}")]
                .map(|text| Source::parse_valid(text).unwrap()),
        )
    }

    #[test]
    fn the_focal_method_is_the_last_of_the_project_in_the_assertion_or_before_it() {
        let found = mined(
            "@Test void a() { x.g(); assertEquals(1, x.f(x.g())); } \
             @Test void b() { x.f(1); x.g(); x.f(); assertTrue(y.other()); x.f(2); } \
             @Test void c() { assertTrue(p); assertTrue(q); } @Test void d() { assertThat(p).isTrue(); }",
        );
        assert_eq!(
            found.pairs[0].input,
            format!("a ( ) {{ x . g ( ) ; {PLACEHOLDER} ; }} f ( int ) {{ return n ; }}")
        );
        assert!(found.pairs[1].input.ends_with("} g ( ) { return 1 ; }"));
        assert_eq!(
            (
                found.tests,
                found.not_one_assertion,
                &*found.pairs[1].target
            ),
            (4, 2, "assertTrue ( y . other ( ) )")
        );
    }

    #[test]
    fn each_filter_counts_what_it_drops() {
        let twin = "@Test void a() { assertTrue(x); x(); } ".repeat(3);
        let long = "x();".repeat(300);
        let mut found = [mined(&format!(
            "{twin} @Test void b() {{ assertTrue(rare); }} @Test void c() {{ {long} assertTrue(x); }}"
        ))];
        filter(&mut found, 9);
        let [
            Mined {
                pairs,
                too_long,
                unknown_tokens,
                duplicates,
                ..
            },
        ] = found;
        assert_eq!(
            (pairs.len(), too_long, unknown_tokens, duplicates),
            (1, 1, 1, 2)
        );
    }
}
