# The TestHumanizer paper's Defects4J classes with ten runs of EvoSuite each, where the paper has 15, and then `rules`.
# The runs are those that the authors of EditAs2 published, which were generated on the buggy revisions.
#
# It reads the suites from a clone, and runs them on EvoSuite 1.2.0 (see docs/published-suites.md):
#   git clone https://github.com/Lhy-apple/EditAs2 datasets/EditAs2
subjects:
  - dataset: ../datasets/testhumanizer-defects4j.yaml
    revision: buggy
generators:
  evosuite:
    folder: ../datasets/EditAs2/evaluator/TEval-plus/data/evosuite_buggy_regression_all/{repeat}/generated/{bug_project}/evosuite/{bug}/{package_path}/{name}_ESTest.java
    jar: ../datasets/evosuite-1.2.0.jar
repeats: 10
approaches: [rules]
quote_suites: false
# As in the paper's Table 6.
smell_rules: tsdetect
measures: [coverage, mutation, similarity, complexity, readability, smells, names]
