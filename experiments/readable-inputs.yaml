# Table VI of the C3 paper on sixteen classes: EvoSuiteC3 beside EvoSuite, each before and after `readable_inputs`.
# The judge is the patterns and CoreNLP (a 500 MB download), neither of which knows the seeds. It needs no model.
subjects:
  - dataset: ../datasets/readable-inputs.yaml
generators:
  evosuite: { algorithm: MOSA, budget: 30s }
  evosuite-c3: { algorithm: MOSA, budget: 30s, c3: true }
approaches:
  - rules: { name: readable-inputs, readable_inputs: true }
measures: [coverage, mutation, inputs]
inputs: { ner: corenlp, labels: ../datasets/readable-inputs.csv }
