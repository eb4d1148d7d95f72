# The 127 Defects4J classes of the TestHumanizer paper that its authors' published files name; the paper counts 147.
# Five are interfaces, with nothing to test.
name: Defects4J
subjects:
  - dataset: testhumanizer-defects4j-upstream.yaml
  - { defects4j: Closure-131, classes: [com.google.javascript.rhino.TokenStream] }
  - { defects4j: Collections-26, classes: [org.apache.commons.collections4.keyvalue.MultiKey] }
  - { defects4j: JacksonCore-1, classes: [com.fasterxml.jackson.core.io.NumberInput] }
  - { defects4j: JacksonCore-5, classes: [com.fasterxml.jackson.core.JsonPointer] }
  - { defects4j: JacksonCore-6, classes: [com.fasterxml.jackson.core.JsonPointer] }
  - { defects4j: JacksonDatabind-6, classes: [com.fasterxml.jackson.databind.util.StdDateFormat] }
  - { defects4j: JxPath-7, classes: [org.apache.commons.jxpath.ri.compiler.CoreOperationRelationalExpression] }
  - { defects4j: Math-89, classes: [org.apache.commons.math.stat.Frequency] }
  - { defects4j: Math-90, classes: [org.apache.commons.math.stat.Frequency] }
  - { defects4j: Mockito-2, classes: [org.mockito.internal.util.Timer] }
  - { defects4j: Mockito-12, classes: [org.mockito.internal.util.reflection.GenericMaster] }
  - defects4j: Mockito-19
    classes:
      - org.mockito.internal.configuration.injection.filter.FinalMockCandidateFilter
      - org.mockito.internal.configuration.injection.filter.MockCandidateFilter
      - org.mockito.internal.configuration.injection.filter.NameBasedCandidateFilter
      - org.mockito.internal.configuration.injection.filter.TypeBasedCandidateFilter
  - { defects4j: Mockito-21, classes: [org.mockito.internal.creation.instance.ConstructorInstantiator] }
  - { defects4j: Mockito-22, classes: [org.mockito.internal.matchers.Equality] }
  - { defects4j: Mockito-26, classes: [org.mockito.internal.util.Primitives] }
  - { defects4j: Time-1, classes: [org.joda.time.field.UnsupportedDurationField] }
  - { defects4j: Time-2, classes: [org.joda.time.field.UnsupportedDurationField] }
  - { defects4j: Time-26, classes: [org.joda.time.field.LenientDateTimeField] }
