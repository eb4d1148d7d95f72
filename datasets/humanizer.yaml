# Forty-one small classes from ten libraries, none of which was used while the humanizer's rules were written.
subjects:
  - maven: org.apache.commons:commons-lang3:3.12.0
    classes:
      - org.apache.commons.lang3.BitField
      - org.apache.commons.lang3.CharSetUtils
      - org.apache.commons.lang3.mutable.MutableBoolean
      - org.apache.commons.lang3.math.IEEE754rUtils
  - maven: commons-codec:commons-codec:1.15
    classes:
      - org.apache.commons.codec.binary.BinaryCodec
      - org.apache.commons.codec.language.RefinedSoundex
      - org.apache.commons.codec.net.PercentCodec
      - org.apache.commons.codec.binary.CharSequenceUtils
  - maven: commons-io:commons-io:2.11.0
    classes:
      - org.apache.commons.io.ByteOrderMark
      - org.apache.commons.io.input.BoundedReader
      - org.apache.commons.io.output.StringBuilderWriter
      - org.apache.commons.io.filefilter.SuffixFileFilter
  - maven: org.apache.commons:commons-collections4:4.4
    classes:
      - org.apache.commons.collections4.comparators.BooleanComparator
      - org.apache.commons.collections4.iterators.ArrayIterator
      - org.apache.commons.collections4.keyvalue.DefaultKeyValue
      - org.apache.commons.collections4.iterators.SingletonListIterator
  - maven: org.apache.commons:commons-text:1.9
    classes:
      - org.apache.commons.text.CaseUtils
      - org.apache.commons.text.similarity.HammingDistance
      - org.apache.commons.text.similarity.FuzzyScore
      - org.apache.commons.text.similarity.LevenshteinResults
  - maven: org.apache.commons:commons-math3:3.6.1
    classes:
      - org.apache.commons.math3.primes.Primes
      - org.apache.commons.math3.util.MultidimensionalCounter
      - org.apache.commons.math3.stat.descriptive.rank.Max
      - org.apache.commons.math3.geometry.euclidean.oned.Interval
  - maven: org.apache.commons:commons-compress:1.20
    classes:
      - org.apache.commons.compress.archivers.zip.ZipShort
      - org.apache.commons.compress.archivers.ar.ArArchiveEntry
      - org.apache.commons.compress.compressors.gzip.GzipParameters
      - org.apache.commons.compress.utils.CountingOutputStream
  - maven: com.google.code.gson:gson:2.8.6
    classes:
      - com.google.gson.JsonObject
      - com.google.gson.internal.LazilyParsedNumber
      - com.google.gson.internal.JavaVersion
      - com.google.gson.JsonStreamParser
  - maven: org.jsoup:jsoup:1.13.1
    classes:
      - org.jsoup.parser.ParseSettings
      - org.jsoup.nodes.DataNode
      - org.jsoup.parser.ParseError
      - org.jsoup.internal.Normalizer
      - org.jsoup.parser.ParseErrorList
  - maven: org.json:json:20180813
    classes:
      - org.json.Cookie
      - org.json.HTTPTokener
      - org.json.Property
      - org.json.CookieList
