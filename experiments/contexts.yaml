# The TestHumanizer paper's comparison: a model rewrites each suite with three contexts, or writes one from the class.
# Beside it stand `restore` after each rewrite, and `guided`, in which the same model only supplies wording.
#
# The classes were chosen before any model saw them. Of the suites of defects4j.yaml and sf110.yaml that have five tests
# or more, these are the eight with the fewest characters, counting one revision of each class.
#
# It differs from the paper's design, which is testhumanizer.yaml, in these ways:
# - The model has 3 billion parameters and runs on the processor, where the paper asks GPT-4o and Mistral Large.
# - A search takes 1 minute and runs once, where the paper's takes 3 minutes and runs 15 times. The search is MOSA.
# - Of the paper's three gates it has CTSES alone, and asks again once, where the paper asks again three times.
subjects:
  - dataset: ../datasets/shortest-defects4j.yaml
    revision: fixed
  - dataset: ../datasets/shortest-sf110.yaml
generators:
  evosuite: { budget: 1m, algorithm: MOSA }
models:
  # The weights are those that `provider: local` installs. The server of ik_llama.cpp ran them, because it is quicker
  # than Ollama on a processor. Its attention cache had 16 bits for the first 15 answers, and 8 bits for the others.
  # Ollama gave the answers of `guided`.
  # `--replay` needs no server, and `make reproduce-llm` asks the local model afresh.
  SmolLM3-3B: { url: "http://localhost:8080/v1", temperature: 0.1, max_tokens: 3000, context_window: 12288, timeout: 1h }
limits: { model_calls: 2 }
approaches:
  - rewrite:
      context: [tests-only, code-centric, summary-based]
      gates: &gates { ctses: 0.5, retries: 1 }
  - chain: [{ rewrite: { context: tests-only, gates: *gates } }, restore]
  - chain: [{ rewrite: { context: code-centric, gates: *gates } }, restore]
  - chain: [{ rewrite: { context: summary-based, gates: *gates } }, restore]
  - direct
  - rules
  - guided
measures: [coverage, mutation, similarity, complexity, readability, smells, names]
