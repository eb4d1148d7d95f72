# The slow slice of comparison.yaml: approaches in which the model writes a whole suite, on a class small enough for
# a local one. These are TestHumanizer's three contexts, its direct baseline, and our `repair`.
subjects:
  - maven: commons-cli:commons-cli:1.2
    classes: [org.apache.commons.cli.UnrecognizedOptionException]
generators:
  evosuite: { budget: 20s }
models:
  small: { provider: local, temperature: 0.1, max_tokens: 1500 }
approaches:
  - rewrite: { context: [tests-only, code-centric, summary-based] }
  - direct
  - repair
measures: [coverage, mutation, similarity, complexity, readability, smells, names]
