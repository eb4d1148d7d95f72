# The SF110 classes among the eight with the shortest suites. experiments/contexts.yaml gives the rule.
name: SF110
subjects:
  - maven: com.google.guava:guava:18.0
    classes: [com.google.common.base.Objects]
  - maven: org.scribe:scribe:1.2.1
    classes: [org.scribe.model.OAuthRequest, org.scribe.model.Token]
  - maven: org.apache.commons:commons-math3:3.2
    classes:
      - org.apache.commons.math3.dfp.DfpDec
      - org.apache.commons.math3.optim.univariate.BrentOptimizer
      - org.apache.commons.math3.optimization.linear.SimplexTableau
