# The rules on forty-one classes, beside EvoSuite's own names: numbered, and made from coverage goals. It needs no model.
subjects:
  - dataset: ../datasets/humanizer.yaml
generators:
  evosuite: { budget: 10s }
  coverage-names: { budget: 10s, options: { test_naming_strategy: COVERAGE } }
approaches: [rules]
measures: [coverage, mutation, readability, names]
