//! Holds each layer to those below it. It is built with the unit tests, so that `make check` runs
//! it.

use std::{fs, path::Path};

use regex::Regex;

use crate::base::store::files;

/// From the top down.
const LAYERS: [&str; 9] = [
    "cli", "engine", "report", "methods", "analysis", "subjects", "services", "java", "base",
];

/// The top-level modules that a file names, as in `crate::a::x` and `crate::{a::{x, y}, b}`.
fn layers_named_in(code: &str) -> Vec<String> {
    let token = Regex::new(r"\w+|[{},]").unwrap();
    let mut named = Vec::new();
    for path in code.split("crate::").skip(1) {
        let mut depth = 0;
        let mut starts_a_path = true;
        for token in token.find_iter(path).map(|token| token.as_str()) {
            match token {
                "{" => depth += 1,
                "}" => depth -= 1,
                "," => starts_a_path = depth == 1,
                word if starts_a_path => {
                    named.push(word.to_owned());
                    starts_a_path = false;
                }
                _ => {}
            }
            if depth == 0 {
                break;
            }
        }
    }
    named
}

#[test]
fn every_form_of_import_is_seen() {
    let code = "use crate::{base::{a, b::{c, d}}, java, report::e}; fn f() { crate::cli::g(h, i) }";
    assert_eq!(layers_named_in(code), ["base", "java", "report", "cli"]);
}

#[test]
fn no_import_points_upward() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let top_level = fs::read_dir(&src).unwrap().count();
    assert_eq!(
        top_level,
        LAYERS.len() + 3,
        "src holds the layers, the harness, lib.rs and main.rs, and nothing else"
    );

    let mut upward = Vec::new();
    for (rank, layer) in LAYERS.iter().enumerate() {
        for file in files::list(&src.join(layer)).unwrap() {
            if file.extension() != Some("rs".as_ref()) {
                continue;
            }
            for named in layers_named_in(&fs::read_to_string(&file).unwrap()) {
                if LAYERS[..rank].contains(&named.as_str()) {
                    upward.push(format!("{} uses {named}", file.display()));
                }
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}
