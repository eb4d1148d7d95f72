# The 77 classes of UTGen's published suites that lie in the libraries of testhumanizer-sf110-maven.yaml. Both studies
# took them from the DynaMOSA benchmark.
name: SF110
subjects:
  - maven: com.puppycrawl.tools:checkstyle:6.19
    classes:
      - com.puppycrawl.tools.checkstyle.api.AbstractLoader
      - com.puppycrawl.tools.checkstyle.api.AutomaticBean
      - com.puppycrawl.tools.checkstyle.api.FileContents
      - com.puppycrawl.tools.checkstyle.api.FileText
      - com.puppycrawl.tools.checkstyle.utils.AnnotationUtility
      - com.puppycrawl.tools.checkstyle.utils.ScopeUtils
  - maven: commons-cli:commons-cli:1.2
    classes:
      - org.apache.commons.cli.HelpFormatter
      - org.apache.commons.cli.Option
  - maven: commons-primitives:commons-primitives:1.0
    classes:
      - org.apache.commons.collections.primitives.ArrayByteList
  - maven: org.apache.commons:commons-collections4:4.0
    classes:
      - org.apache.commons.collections4.list.TreeList
      - org.apache.commons.collections4.sequence.SequencesComparator
  - maven: org.apache.commons:commons-lang3:3.3.2
    classes:
      - org.apache.commons.lang3.ArrayUtils
      - org.apache.commons.lang3.ClassUtils
      - org.apache.commons.lang3.Conversion
      - org.apache.commons.lang3.LocaleUtils
      - org.apache.commons.lang3.builder.CompareToBuilder
      - org.apache.commons.lang3.builder.HashCodeBuilder
      - org.apache.commons.lang3.text.ExtendedMessageFormat
      - org.apache.commons.lang3.text.StrBuilder
      - org.apache.commons.lang3.time.DateUtils
      - org.apache.commons.lang3.time.DurationFormatUtils
      - org.apache.commons.lang3.time.FastDateFormat
  - maven: org.apache.commons:commons-math3:3.2
    classes:
      - org.apache.commons.math3.analysis.FunctionUtils
      - org.apache.commons.math3.analysis.interpolation.TricubicSplineInterpolatingFunction
      - org.apache.commons.math3.dfp.DfpDec
      - org.apache.commons.math3.distribution.HypergeometricDistribution
      - org.apache.commons.math3.distribution.fitting.MultivariateNormalMixtureExpectationMaximization
      - org.apache.commons.math3.fraction.Fraction
      - org.apache.commons.math3.geometry.euclidean.oned.IntervalsSet
      - org.apache.commons.math3.linear.MatrixUtils
      - org.apache.commons.math3.linear.RectangularCholeskyDecomposition
      - org.apache.commons.math3.linear.SchurTransformer
      - org.apache.commons.math3.optim.nonlinear.scalar.noderiv.AbstractSimplex
      - org.apache.commons.math3.optim.univariate.BrentOptimizer
      - org.apache.commons.math3.optimization.linear.SimplexTableau
      - org.apache.commons.math3.util.MathUtils
      - org.apache.commons.math3.util.MultidimensionalCounter
  - maven: com.google.guava:guava:18.0
    classes:
      - com.google.common.base.CharMatcher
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
      - org.jdom2.Verifier
      - org.jdom2.output.SAXOutputter
      - org.jdom2.transform.JDOMResult
      - org.jdom2.util.NamespaceStack
  - maven: joda-time:joda-time:2.3
    dependencies: org.joda:joda-convert:1.2
    classes:
      - org.joda.time.DateTimeZone
      - org.joda.time.Partial
      - org.joda.time.base.BasePeriod
      - org.joda.time.base.BaseSingleFieldPeriod
      - org.joda.time.chrono.BasicMonthOfYearDateTimeField
      - org.joda.time.chrono.LimitChronology
      - org.joda.time.format.DateTimeFormatter
      - org.joda.time.format.DateTimeFormatterBuilder
      - org.joda.time.format.PeriodFormatterBuilder
      - org.joda.time.tz.ZoneInfoCompiler
  - maven: org.scribe:scribe:1.2.1
    classes:
      - org.scribe.model.OAuthConfig
      - org.scribe.model.OAuthRequest
      - org.scribe.model.Request
      - org.scribe.model.Response
      - org.scribe.model.Token
      - org.scribe.model.Verifier
  - maven: net.sf.trove4j:trove4j:3.0.3
    classes:
      - gnu.trove.decorator.TDoubleShortMapDecorator
      - gnu.trove.decorator.TShortByteMapDecorator
  - maven: org.twitter4j:twitter4j-core:4.0.5
    classes:
      - twitter4j.ExceptionDiagnosis
      - twitter4j.GeoQuery
      - twitter4j.OEmbedRequest
      - twitter4j.Paging
      - twitter4j.TwitterImpl
  - maven: xmlenc:xmlenc:0.52
    classes:
      - org.znerd.xmlenc.XMLChecker
      - org.znerd.xmlenc.XMLEncoder
