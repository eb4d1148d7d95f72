# The suites that bench/checks.py times: the starter's, a large one, and one with mocks.
subjects:
  - dataset: ../datasets/starter.yaml
  - maven: org.apache.commons:commons-csv:1.0
    classes: [org.apache.commons.csv.CSVFormat]
  - maven: commons-collections:commons-collections:3.2.2
    classes: [org.apache.commons.collections.comparators.ComparatorChain]
generators:
  evosuite: { budget: 20s }
  mosa: { budget: 20s, algorithm: MOSA }
