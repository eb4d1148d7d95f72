# The generated suites that bench/checks.py times: a seeded draw from those that results/sf110 has recorded.
subjects:
  - dataset: ../datasets/testhumanizer-sf110-maven.yaml
    sample: { size: 20, seed: 1 }
generators:
  evosuite: { budget: 1m, algorithm: MOSA }
