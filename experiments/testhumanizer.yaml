# The whole design of the TestHumanizer paper, as its text gives it, on the 285 classes that can be identified.
# It needs OPENAI_API_KEY, MISTRAL_API_KEY and SIDE's checkpoint. See what it takes with --dry-run first.
#
# For a smaller version, add to a dataset
#   sample: { size: 12, seed: 1 }
# or, for equally many small, medium and large classes,
#   sample: { size: 12, seed: 1, stratify: ../datasets/testhumanizer-sizes.csv }
subjects:
  - dataset: ../datasets/testhumanizer-defects4j.yaml
    # The text says fixed versions. The sources that the authors published are the buggy ones.
    revision: fixed
  - dataset: ../datasets/testhumanizer-sf110.yaml

generators:
  evosuite:
    version: 1.2.0
    algorithm: DYNAMOSA
    budget: 3m
    # The text turns minimisation off. The authors' tool leaves it on, and their suites look minimised.
    options: { minimize: false }
repeats: 15

# The paper uses Mistral for Table 2 alone. Prices are dollars for a million tokens, as listed in 2024.
# These are the paper's models. Mistral has retired mistral-large-2407; name one of today's to run it.
models:
  gpt-4o: { provider: openai, temperature: 0.1, price: { input: 2.5, output: 10 } }
  mistral-large-2407: { provider: mistral, temperature: 0.1, price: { input: 2, output: 6 } }

encoders:
  codebert: { hub: microsoft/codebert-base }
  graphcodebert: { hub: microsoft/graphcodebert-base }
  openai:
    endpoint: { provider: openai, model: text-embedding-3-small, price: { input: 0.02, output: 0 } }
# From the replication package of SIDE (Mastropaolo et al., 2024).
side: { folder: ../checkpoints/side }

approaches:
  - rewrite:
      context: [tests-only, code-centric, summary-based]
      gates: { side: 0.5, summaries: 3, cosine: 0.8, encoder: codebert, ctses: 0.5, retries: 3 }
      # Finding 8 says that the prompts do not ask for smells to go. The published prompts do.
      remove_smells: false
  - direct

# The authors' removal also cuts a line at a // inside a string.
comment_removal: as-published
smell_rules: tsdetect
measures: [coverage, similarity, embeddings, complexity, readability, smells]

# On a cluster, with this folder and SUITELAB_HOME on a shared file system:
# slurm: { partition: compute, time: 2h, cpus: 2, memory: 12G }
