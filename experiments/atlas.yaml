# The evaluation of the ATLAS paper, for every model. docs/asserts.md says what datasets/atlas must hold.
study: assertions
train: ../datasets/atlas/train
test: ../datasets/atlas/test
beams: [1, 5]
rate: ranker
