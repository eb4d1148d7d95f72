# Every quick approach that needs no key, with the local model. small-model.yaml has the slow ones, on a slice.
# The model takes seconds for each test, so these are small classes with few tests. None of them was used to tune
# the question that it is asked. The first is the class of small-model.yaml.
subjects:
  - maven: commons-cli:commons-cli:1.2
    classes: [org.apache.commons.cli.UnrecognizedOptionException]
  - maven: commons-codec:commons-codec:1.15
    classes: [org.apache.commons.codec.binary.CharSequenceUtils]
  - maven: org.apache.commons:commons-collections4:4.4
    classes: [org.apache.commons.collections4.iterators.ArrayIterator]
  - maven: org.apache.commons:commons-text:1.9
    classes: [org.apache.commons.text.similarity.FuzzyScore, org.apache.commons.text.similarity.HammingDistance]
  - maven: com.google.code.gson:gson:2.8.6
    classes: [com.google.gson.JsonStreamParser]
  - maven: org.jsoup:jsoup:1.13.1
    classes: [org.jsoup.parser.ParseError, org.jsoup.parser.ParseErrorList, org.jsoup.parser.ParseSettings]
  - maven: org.json:json:20180813
    classes: [org.json.CookieList, org.json.HTTPTokener, org.json.Property]
generators:
  evosuite: { budget: 10s }
repeats: 2
models:
  small: { provider: local, temperature: 0 }
approaches:
  - rules
  - rules: { name: readable-inputs, readable_inputs: true }
  - guided
  - strengthen
measures: [coverage, mutation, similarity, complexity, readability, smells, names]
