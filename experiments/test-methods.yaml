# The five projects of Veloso and Hora's study of test methods. The paper names no revisions; these are
# the last releases before its data was published, in June 2021. Retrofit's is the last one that builds
# without Android's Gradle plugin.
study: test-methods
group_size: 100
repositories:
  - git: https://github.com/apache/commons-lang.git
    revision: rel/commons-lang-3.12.0
  - git: https://github.com/zxing/zxing.git
    revision: zxing-3.4.1
    module: core
    # Each of these takes seconds on every mutant. The black-box classes decode folders of images, in an inherited method.
    exclude: ["*BlackBox*", "*.Maxicode?TestCase", "*.ReedSolomonTestCase"]
  - git: https://github.com/square/retrofit.git
    revision: parent-2.8.1
    module: retrofit
  - git: https://github.com/ReactiveX/RxJava.git
    revision: v3.0.13
  - git: https://github.com/square/okhttp.git
    revision: parent-4.9.1
    module: okhttp
