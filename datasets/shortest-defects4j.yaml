# The Defects4J classes among the eight with the shortest suites. experiments/contexts.yaml gives the rule.
name: Defects4J
subjects:
  - { defects4j: Cli-5, classes: [org.apache.commons.cli.Util] }
  - { defects4j: Cli-12, classes: [org.apache.commons.cli.GnuParser] }
