# The 106 classes of testhumanizer-defects4j.yaml that lie in Cli, Codec, Compress, Csv, Gson, Jsoup and Lang.
# Four are interfaces, with nothing to test.
name: Defects4J
subjects:
  - dataset: cctr-defects4j.yaml
  - { defects4j: Codec-6, classes: [org.apache.commons.codec.binary.Base64InputStream] }
  - { defects4j: Codec-8, classes: [org.apache.commons.codec.binary.Base64InputStream] }
  - { defects4j: Codec-14, classes: [org.apache.commons.codec.language.bm.Lang] }
