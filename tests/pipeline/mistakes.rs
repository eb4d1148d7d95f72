//! Each mistake is reported before the run, with its place and its remedy.

use crate::project::*;

#[track_caller]
fn assert_refused(project: &Project, expected: &[&str]) {
    let error = project.suitelab("run e.yaml").expect(2).err;
    assert!(
        expected.iter().all(|text| error.contains(text)) && error.contains("hint: "),
        "{error}"
    );
    assert!(
        !project.path("results/e/records.jsonl").exists(),
        "the run began: {error}"
    );
}

#[test]
fn mistakes_in_the_file() {
    for (rest, expected) in [
        (
            "aproaches: [direct]",
            &["e.yaml:2:1", "did you mean `approaches`?"][..],
        ),
        (
            "generators:\n  evosuite: {budgit: 1m}",
            &["e.yaml:3:", "did you mean `budget`?"],
        ),
        (
            "approaches:\n- rewrite: {context: [test-only]}",
            &["e.yaml:3:", "did you mean `tests-only`?"],
        ),
        (
            "approaches: [direct]",
            &["e.yaml:2", "direct needs a model"],
        ),
        (
            "approaches: [direct]\nmodels: {gpt-4o: {provider: openai}}",
            &["e.yaml:3", "OPENAI_API_KEY is not set"],
        ),
        (
            "budget: {cost: 5}\nmodels: {gpt-4o: {provider: openai}}",
            &["e.yaml:3", "has no price"],
        ),
        (
            "generators: {evosuite: {algorithm: DynaMOSA}}",
            &["e.yaml:2", "has no DynaMOSA", "version: 1.2.0"],
        ),
        (
            "generators: {evosuite: {options: {minimise: false}}}",
            &["e.yaml:2", "minimise"],
        ),
        (
            "generators: {evosuite: {algorithm: bogus}}",
            &["e.yaml:2", "BOGUS"],
        ),
        (
            "generators: {evosuite: {flags: -bogus}}",
            &["e.yaml:2", "-bogus"],
        ),
        (
            "generators: {mine: {folder: nowhere}}",
            &["e.yaml:2", "there is nothing at"],
        ),
        ("jdk: shop", &["e.yaml:2", "there is no bin/javac"]),
    ] {
        assert_refused(&Project::new(&format!("{TILL}{rest}")), expected);
    }
}

#[test]
fn every_unknown_class_is_named_at_once() {
    let project =
        Project::new("subjects:\n- sources: shop/src\n  classes:\n  - shop.Til\n  - Clock\n");
    assert_refused(
        &project,
        &[
            "e.yaml:4: there is no class shop.Til",
            "did you mean shop.Till?",
            "e.yaml:5",
            "did you mean shop.Clock?",
        ],
    );
}

#[test]
fn class_files_too_new_for_the_jdk() {
    let project = Project::new("subjects:\n- classpath: classes\n  classes: [Modern]\n");
    project.write(
        "classes/Modern.class",
        [0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, 70],
    );
    assert_refused(&project, &["e.yaml:3", "compiled for Java 26", "`jdk`"]);
}

#[test]
fn a_slice_that_matches_nothing_lists_what_there_is() {
    let error = Project::new(TILL)
        .suitelab("run e.yaml --only class=Tin")
        .expect(2)
        .err;
    assert!(
        error.contains("class=Tin matches no cell") && error.contains("shop.Till"),
        "{error}"
    );
}
