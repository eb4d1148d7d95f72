# The rewrites that UTGen's authors published (Deljouyi et al., ICSE 2025), each beside the EvoSuite suite that it was
# made from: as published, after `restore`, and beside `rules`.
#
# It reads the suites from a clone, and runs them on EvoSuite 1.2.0 (see docs/published-suites.md):
#   git clone https://github.com/amirdeljouyi/UTGen datasets/UTGen
subjects:
  - dataset: ../datasets/utgen.yaml
generators:
  evosuite:
    folder: ../datasets/UTGen/Results/RQ1/subjects/*/evosuite-tests/{package_path}/{name}_Original_ESTest.java
    jar: ../datasets/evosuite-1.2.0.jar
approaches:
  - &published
    folder:
      name: utgen
      path: ../datasets/UTGen/Results/RQ1/subjects/*/evosuite-tests/{package_path}/{name}_ESTest.java
  - chain: [*published, restore]
  - rules
# It is the limit that the tests declare. Some of them never end, since Jupiter ignores the runner that would stop their loops.
limits: { test_timeout: 4s }
quote_suites: false
measures: [coverage, mutation, similarity, readability, smells, names]
