# How many of four small suites' kills `strengthen` wins back once their assertions are gone. It needs no model.
subjects:
  - dataset: ../datasets/starter.yaml
generators:
  evosuite: { budget: 20s }
approaches:
  - strengthen
  - strengthen: { name: stripped, strip: true }
  - strengthen: { name: stripped-half, strip: true, rank_on: half }
measures: [coverage, mutation]
