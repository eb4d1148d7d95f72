package suitelab.agents;

import java.lang.instrument.Instrumentation;

/**
 * Installs EvoSuite's agent at start-up. EvoSuite would attach it later through the machine's /tmp,
 * which confinement denies; it then skips its own check for unstable tests, with only a warning.
 */
public final class Agent {
    public static void premain(String args, Instrumentation instrumentation) throws Exception {
        String main = System.getProperty("sun.java.command");
        // EvoSuite's master gets the same options as its client, but runs no test.
        if (main.startsWith("org.evosuite.ClientProcess") || main.startsWith("suitelab.")) {
            Class.forName("org.evosuite.runtime.agent.InstrumentingAgent")
                    .getMethod("premain", String.class, Instrumentation.class)
                    .invoke(null, args, instrumentation);
            for (String runner : new String[] {"EvoRunner", "EvoRunnerJUnit5"}) {
                try {
                    Class.forName("org.evosuite.runtime." + runner)
                            .getField("useAgent")
                            .setBoolean(null, false);
                } catch (ClassNotFoundException | NoClassDefFoundError withoutJUnit5) {
                    // Then no suite uses that runner.
                }
            }
        }
    }
}
