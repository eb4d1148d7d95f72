# EvoSuite, `rules`, `strengthen` and `grow` on the TestHumanizer paper's SF110 classes.
#
# It differs from the paper's design, which is testhumanizer.yaml, in these ways:
# - It has the 63 classes that Maven supplies and 2 from a public copy of their project, where the paper has 203.
# - A search takes 1 minute and runs once, where the paper's takes 3 minutes and runs 15 times.
# - The search is MOSA in EvoSuite 1.0.6, the nearest that this version has to the paper's DynaMOSA.
# - No hosted model rewrites the suites. The approaches are suitelab's own, which need no model.
subjects:
  - dataset: ../datasets/testhumanizer-sf110-maven.yaml
  - dataset: ../datasets/testhumanizer-sf110-copies.yaml
generators:
  evosuite: { budget: 1m, algorithm: MOSA }
approaches:
  - rules
  - strengthen
  - chain: [strengthen, grow]
measures: [coverage, mutation, similarity, complexity, readability, smells, names]
