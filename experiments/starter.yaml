# Live EvoSuite on four real classes, with two of its search algorithms. It needs no model.
subjects:
  - dataset: ../datasets/starter.yaml
generators:
  evosuite: { budget: 20s }
  mosa: { budget: 20s, algorithm: MOSA }
