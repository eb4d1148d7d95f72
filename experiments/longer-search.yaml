# EvoSuite with the minute more that `grow` may take in defects4j.yaml, on a seeded sample of that experiment's classes.
subjects:
  - dataset: ../datasets/testhumanizer-defects4j-upstream.yaml
    revision: fixed
    sample: { size: 12, seed: 1 }
generators:
  evosuite: { budget: 2m, algorithm: MOSA }
approaches: [strengthen]
measures: [coverage, mutation, bug-detection]
