//! Suites take turns in one JVM, and each must get the result that it gets in a JVM of its own.

use crate::project::*;

/// Runs a suite for each body, one at a time and roughly in this order. Each also adds a price to a till.
fn in_turn(bodies: &[&str]) -> Vec<Row> {
    let repeats = bodies.len();
    let project = Project::new(&format!(
        "{TILL}repeats: {repeats}\ngenerators: {{mine: {{folder: 'turns/{{repeat}}'}}}}\nlimits: {{jvms: 1}}"
    ));
    for (repeat, body) in (1..).zip(bodies) {
        let test = format!(
            "@Test public void turn{repeat}() throws Exception {{ new Till().add(3); {body} }}"
        );
        project.write(format!("turns/{repeat}/TillTest.java"), suite_with(&test));
    }
    project.run()
}

#[test]
fn suites_share_a_jvm_and_each_gets_its_own_classes_and_coverage() {
    // The JVM numbers its threads, which tells the first suite from the others.
    let body =
        "if (new Thread().getName().length() < \"Thread-100\".length()) new Till.Receipt().text();
        for (int i = 0; i < 100; i++) new Thread();";
    let mut lines = column(&in_turn(&[body; 3]), "status lines_covered");
    lines.sort();
    assert_eq!(lines, ["ok 5", "ok 5", "ok 7"]);
}

#[test]
fn no_test_passes_on_what_an_earlier_suite_has_left() {
    let file = "new java.io.File(System.getProperty(\"java.io.tmpdir\"), \"left\")";
    let thread =
        "new Thread(() -> { while (true) System.setProperty(\"ticks\", \"on\"); }).start();";
    let left_and_needed = [
        [
            "System.setProperty(\"left\", \"on\");",
            "assertEquals(\"on\", System.getProperty(\"left\"));",
        ],
        [
            &format!("{file}.createNewFile();"),
            &format!("assertTrue({file}.exists());"),
        ],
        [
            "new java.io.File(\"left\").mkdir();",
            "assertTrue(new java.io.File(\"left\").exists());",
        ],
        [
            "java.security.Security.setProperty(\"left\", \"on\");",
            "assertNotNull(java.security.Security.getProperty(\"left\"));",
        ],
        [
            thread,
            "Thread.sleep(300); assertNotNull(System.getProperty(\"ticks\"));",
        ],
        [
            "new java.util.Timer(true).schedule(new java.util.TimerTask() { public void run() { System.setProperty(\"late\", \"on\"); } }, 50, 5);",
            "Thread.sleep(300); assertNotNull(System.getProperty(\"late\"));",
        ],
        [
            "new java.net.ServerSocket(4711);",
            "new java.net.Socket(\"localhost\", 4711);",
        ],
        [
            "System.setProperty(\"file.encoding\", \"ISO-8859-1\");
            java.lang.reflect.Field cached = java.nio.charset.Charset.class.getDeclaredField(\"defaultCharset\");
            cached.setAccessible(true); cached.set(null, null); \"a\".getBytes();",
            "assertEquals(1, \"\\u00e9\".getBytes().length);",
        ],
        [
            "System.setProperty(\"java.util.concurrent.ForkJoinPool.common.parallelism\", \"77\");
            assertEquals(77, java.util.concurrent.ForkJoinPool.getCommonPoolParallelism());",
            "assertEquals(77, java.util.concurrent.ForkJoinPool.getCommonPoolParallelism());",
        ],
        [
            "java.util.logging.Logger.getGlobal().setUseParentHandlers(false);",
            "assertFalse(java.util.logging.Logger.getGlobal().getUseParentHandlers());",
        ],
        [
            "new java.net.URL(\"file:a\").openConnection().setDefaultUseCaches(false);",
            "assertFalse(new java.net.URL(\"file:a\").openConnection().getUseCaches());",
        ],
        [
            "Thread.currentThread().setUncaughtExceptionHandler((thread, thrown) -> {});",
            "assertFalse(Thread.currentThread().getUncaughtExceptionHandler() instanceof ThreadGroup);",
        ],
        [
            "\"left behind\".length();",
            "String made = \"left \".concat(\"behind\"); assertNotSame(made, made.intern());",
        ],
        [
            "java.util.function.BiConsumer<String, String> set = java.security.Security::setProperty; set.accept(\"by reference\", \"on\");",
            "assertNotNull(java.security.Security.getProperty(\"by reference\"));",
        ],
        [
            "Class.forName(\"java.net.HttpURLConnection\").getMethod(\"setFollowRedirects\", boolean.class).invoke(null, false);",
            "assertFalse(java.net.HttpURLConnection.getFollowRedirects());",
        ],
    ];
    let records = in_turn(left_and_needed.as_flattened());
    assert_eq!(
        column(&records, "cause"),
        ["-", "tests_failed"].repeat(left_and_needed.len())
    );
}

#[test]
fn no_test_fails_for_sharing_a_jvm() {
    let only_once = "java.net.Socket.setSocketImplFactory(() -> null);";
    let records = in_turn(&[
        only_once,
        only_once,
        "assertSame(Till.class, ClassLoader.getSystemClassLoader().loadClass(\"shop.Till\"));",
        "try { ClassLoader.getSystemClassLoader().loadClass(\"shop.Till\"); fail(); } catch (ClassNotFoundException absent) {}",
        "assertNotNull(ClassLoader.getSystemResource(\"shop/Till.class\"));",
    ]);
    assert_eq!(
        column(&records, "cause"),
        ["-", "-", "-", "tests_failed", "-"]
    );
}
