# yaml-language-server: $schema=experiment.schema.json
subjects:
{{subjects}}
generators:
  evosuite: { budget: 20s }
repeats: 1
approaches:
  - rules        # readable names and structure
  # - rules: { name: plain, plain: junit4 }   # or junit5: the same without EvoSuite's runner, to keep in src/test/java
  - strengthen   # more assertions
  # These need `models`:
  # - guided
  # - rewrite: { context: tests-only }
# models:
#   gpt-5.4-mini: { provider: openai }   # reads OPENAI_API_KEY
#   small: { provider: local }           # no key, and a 3.4 GB download
measures: [coverage, mutation, readability, smells]
