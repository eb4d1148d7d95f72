# The local model's wording beside the rules', on a sample of the same classes: it takes seconds for each test.
subjects:
  - dataset: ../datasets/humanizer.yaml
    sample: { size: 5, seed: 1 }
generators:
  evosuite: { budget: 10s }
models:
  small: { provider: local, temperature: 0 }
approaches: [rules, guided]
measures: [coverage, mutation, readability, names]
