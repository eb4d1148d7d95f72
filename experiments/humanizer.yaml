# The humanizer with no model, as a maintainer would use it: in plain JUnit 4, and with readable inputs.
#
# Its rules were written on the suites of Defects4J's Cli, Codec, Csv and Lang, and of SF110's Commons CLI and Lang.
# These are half of the real-size suites, from other projects. The searches are those of defects4j.yaml and sf110.yaml.
subjects:
  - dataset: ../datasets/held-out-defects4j.yaml
    revision: fixed
  - dataset: ../datasets/held-out-sf110.yaml
generators:
  evosuite: { budget: 1m, algorithm: MOSA }
approaches:
  - rules: { plain: junit4, readable_inputs: true }
measures: [coverage, mutation, readability, names, inputs]
