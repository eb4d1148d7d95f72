# Four small classes from three libraries that Defects4J also covers.
subjects:
  - maven: org.apache.commons:commons-csv:1.0
    classes: [org.apache.commons.csv.CSVRecord]
  - maven: commons-cli:commons-cli:1.2
    classes: [org.apache.commons.cli.Option, org.apache.commons.cli.OptionGroup]
  - maven: commons-codec:commons-codec:1.10
    classes: [org.apache.commons.codec.language.Soundex]
