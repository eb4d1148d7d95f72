package org.evosuite.runtime;

/** Stands in for EvoSuite's class, which the harness knows by its name. */
public class TooManyResourcesException extends RuntimeException {
    private static final long serialVersionUID = 1;
}
