# The study of test methods on one small project, in a few minutes.
study: test-methods
repositories:
  - git: https://github.com/apache/commons-cli.git
    revision: rel/commons-cli-1.9.0
