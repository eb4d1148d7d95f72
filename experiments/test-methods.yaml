# The five projects of Veloso and Hora's study of test methods. The paper names no revisions; these are
# the last releases before its data was published, in June 2021.
#
# Three of them use Gradle, which suitelab does not run. Clone each into ../subjects, check out its revision,
# run `./gradlew testClasses`, and copy the jars of its test runtime class path into its `lib` folder.
# Until then they are pending, and the tables pool the other two.
study: test-methods
group_size: 100
repositories:
  - git: https://github.com/apache/commons-lang.git
    revision: rel/commons-lang-3.12.0
  - git: https://github.com/zxing/zxing.git
    revision: zxing-3.4.1
    module: core
  - git: ../subjects/RxJava
    revision: v3.0.13
    classes: ../subjects/RxJava/build/classes/java/main
    test_classes: ../subjects/RxJava/build/classes/java/test
    classpath: ../subjects/RxJava/lib/*
  - git: ../subjects/retrofit
    revision: 2.9.0
    module: retrofit
    classes: ../subjects/retrofit/retrofit/build/classes/java/main
    test_classes: ../subjects/retrofit/retrofit/build/classes/java/test
    classpath: ../subjects/retrofit/lib/*
  - git: ../subjects/okhttp
    revision: parent-4.9.1
    module: okhttp
    classes: ../subjects/okhttp/okhttp/build/classes/kotlin/main
    test_classes: ../subjects/okhttp/okhttp/build/classes/java/test
    classpath: [../subjects/okhttp/okhttp/build/classes/kotlin/test, ../subjects/okhttp/lib/*]
