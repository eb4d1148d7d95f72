# The raw answers of GPT-4o and Mistral Large that TestHumanizer's authors published with their CCTR study, beside our
# EvoSuite suites, on every class of theirs that can be built here. They are not the runs behind TestHumanizer's Table 10.
#
# It reads the answers from a clone:
#   git clone https://github.com/Cwendkuuni/CCTR datasets/CCTR
#
# All 15 repeats are compiled, run and measured. The first also gets `prune`, mutants and bug detection.
# EvoSuite's settings are those of defects4j.yaml and sf110.yaml, so their recorded suites serve here too.
subjects:
  - dataset: ../datasets/cctr-defects4j.yaml
    revision: fixed
  - dataset: ../datasets/testhumanizer-sf110-maven.yaml
generators:
  evosuite: { budget: 1m, algorithm: MOSA, repeats: 1 }
  gpt-4o:
    folder: ../datasets/CCTR/LLM-Generated-Test-Suite/Generated-Test-Suite-Raw/GPT/{dataset}/{bug_project}/{name}/{bug}/Iteration_{repeat}/*.txt
  mistral-large:
    folder: ../datasets/CCTR/LLM-Generated-Test-Suite/Generated-Test-Suite-Raw/MISTRAL/{dataset}/{bug_project}/{name}/{bug}/Iteration_{repeat}/*.txt
repeats: 15
full_repeats: 1
test_dependencies: [org.mockito:mockito-core:4.11.0]
# Some of the models' tests never end, and each of those is waited for twice.
limits: { test_timeout: 10s }
approaches: [prune]
verify: false
quote_suites: false
measures: [coverage, mutation, bug-detection, complexity]
# The README's table and figure. `make figures` pools this experiment with defects4j.yaml and sf110.yaml, which add our approaches.
report:
  tables:
    - name: mutants-killed
      title: Mutants killed, where a suite that does not run kills none
      measure: mutation_score_of_all
      by: [dataset]
      columns: [generator, approach]
      leave_out: [evosuite/prune]
      labels: &labels
        evosuite/original: EvoSuite
        evosuite/rules: after rules
        evosuite/strengthen: after strengthen
        evosuite/strengthen+grow: then grow
        gpt-4o/original: GPT-4o
        gpt-4o/prune: after prune
        mistral-large/original: Mistral Large
        mistral-large/prune: after prune
      bold: highest
      significance: true
  figures:
    - name: mutants-killed
      title: mutants killed
      measure: mutation_score_of_all
      by: [generator, approach]
      panels: dataset
      leave_out: [evosuite/prune]
      labels: *labels
