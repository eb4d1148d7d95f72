# Six libraries of testhumanizer-sf110-maven.yaml whose suites were not read while the humanizer was written.
name: SF110
subjects:
  - maven: com.puppycrawl.tools:checkstyle:6.19
    classes:
      - com.puppycrawl.tools.checkstyle.api.AbstractLoader
      - com.puppycrawl.tools.checkstyle.api.FileText
  - maven: commons-primitives:commons-primitives:1.0
    classes:
      - org.apache.commons.collections.primitives.ArrayByteList
  - maven: org.apache.commons:commons-collections4:4.0
    classes:
      - org.apache.commons.collections4.sequence.SequencesComparator
  - maven: org.apache.commons:commons-math3:3.2
    classes:
      - org.apache.commons.math3.dfp.DfpDec
      - org.apache.commons.math3.distribution.HypergeometricDistribution
      - org.apache.commons.math3.fraction.Fraction
      - org.apache.commons.math3.fraction.ProperFractionFormat
      - org.apache.commons.math3.geometry.euclidean.oned.IntervalsSet
      - org.apache.commons.math3.linear.RectangularCholeskyDecomposition
      - org.apache.commons.math3.linear.SchurTransformer
      - org.apache.commons.math3.ode.AbstractIntegrator
      - org.apache.commons.math3.ode.nonstiff.EmbeddedRungeKuttaIntegrator
      - org.apache.commons.math3.optim.nonlinear.scalar.noderiv.AbstractSimplex
      - org.apache.commons.math3.optim.univariate.BrentOptimizer
      - org.apache.commons.math3.optimization.linear.SimplexTableau
      - org.apache.commons.math3.util.MathUtils
      - org.apache.commons.math3.util.MultidimensionalCounter
  - maven: com.google.guava:guava:18.0
    classes:
      - com.google.common.base.Joiner
      - com.google.common.base.Objects
      - com.google.common.base.Predicates
      - com.google.common.base.SmallCharMatcher
      - com.google.common.base.Splitter
      - com.google.common.base.Suppliers
      - com.google.common.base.Utf8
      - com.google.common.cache.CacheBuilderSpec
      - com.google.common.math.BigIntegerMath
      - com.google.common.util.concurrent.Monitor
  - maven: org.jdom:jdom2:2.0.5
    dependencies: jaxen:jaxen:1.1.6
    classes:
      - org.jdom2.output.SAXOutputter
      - org.jdom2.output.XMLOutputter
      - org.jdom2.transform.JDOMResult
      - org.jdom2.util.NamespaceStack
