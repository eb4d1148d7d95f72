# EvoSuite, `rules`, `strengthen` and `grow` on the TestHumanizer paper's Defects4J classes.
#
# It differs from the paper's design, which is testhumanizer.yaml, in these ways:
# - It has the 106 classes of seven projects, where the paper has 147.
# - A search takes 1 minute and runs once, where the paper's takes 3 minutes and runs 15 times.
# - The search is MOSA in EvoSuite 1.0.6, the nearest that this version has to the paper's DynaMOSA.
#   Suites are minimised, as by the authors' tool.
# - No hosted model rewrites the suites. The approaches are suitelab's own, which need no model.
#
# The repositories are cloned on first use. docs/datasets.md says how to name clones that you have.
subjects:
  - dataset: ../datasets/testhumanizer-defects4j-upstream.yaml
    revision: fixed
generators:
  evosuite: { budget: 1m, algorithm: MOSA }
approaches:
  - rules
  - strengthen
  - chain: [strengthen, grow]
measures: [coverage, mutation, bug-detection, similarity, complexity, readability, smells, names]
