# The whole design of the C3 paper's comparison (section 5.2): 30 rounds of two minutes. It needs OPENAI_API_KEY.
# The paper does not name its 30 classes, so these are ours. See what it takes with --dry-run first.
subjects:
  - dataset: ../datasets/readable-inputs.yaml
generators:
  evosuite: { version: 1.2.0, budget: 2m }
  evosuite-c3: { version: 1.2.0, budget: 2m, c3: true }
  # The other two baselines are files of yours. With the developers' tests, `suitelab inputs survey` draws section 5.3.
  # randoop: { randoop: randoop-all-4.3.3.jar, budget: 2m }
  # developers: { folder: "tests/{project}" }
repeats: 30

# The paper's model, which OpenAI has retired; name one of today's to run it.
models:
  gpt-4-turbo: { provider: openai, price: { input: 10, output: 30 } }
# The paper's ChatUniTest ran once, on GPT-3.5-Turbo; add `--only repeat=1` for it. It also judged later rounds by that model.
approaches:
  - direct: { name: mended, rounds: 10 }

measures: [coverage, inputs]
inputs: { miner: gpt-4-turbo, judge: gpt-4-turbo, ner: corenlp, tokens: 4096, labels: ../datasets/readable-inputs.csv }
