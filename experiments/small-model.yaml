# TestHumanizer's three contexts and its direct baseline, on a class small enough for a local model.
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
