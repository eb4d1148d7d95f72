# The same at the paper's beams, 1 to 50, on a sample: a wide beam is slow.
study: assertions
train: ../datasets/atlas/train
test: ../datasets/atlas/test
models: [ranker, atlas-abstract, atlas-raw, frequency-abstract, adapted]
sample: 300
