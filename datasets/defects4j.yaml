# Every active bug of Defects4J 3.0.1, with the classes that its fix changed. Chart needs an installed Defects4J.
name: Defects4J
subjects:
  - defects4j:
      [Chart, Cli, Closure, Codec, Collections, Compress, Csv, Gson, JacksonCore, JacksonDatabind, JacksonXml, Jsoup,
       JxPath, Lang, Math, Mockito, Time]
