# Every bug of Defects4J, with the first of the ten runs of EvoSuite that the authors of EditAs2 published.
# Those suites were generated on the buggy revisions, so a suite detects its bug if a test fails on the fixed one.
#
# It reads the suites from a clone, and runs them on EvoSuite 1.2.0 (see docs/published-suites.md):
#   git clone https://github.com/Lhy-apple/EditAs2 datasets/EditAs2
subjects:
  - dataset: ../datasets/defects4j.yaml
    revision: buggy
generators:
  evosuite:
    folder: ../datasets/EditAs2/evaluator/TEval-plus/data/evosuite_buggy_regression_all/{repeat}/generated/{bug_project}/evosuite/{bug}/{package_path}/{name}_ESTest.java
    jar: ../datasets/evosuite-1.2.0.jar
quote_suites: false
measures: [coverage, bug-detection, complexity, readability, smells, names]
# These means leave out the bugs with no published suite, which are most of Collections.
report:
  tables:
    - name: projects
      title: Each project of Defects4J
      measure: [compiles, line_coverage, bug_detected]
      by: [bug_project]
  figures:
    - { measure: line_coverage, by: [bug_project], name: projects, title: Lines covered }
