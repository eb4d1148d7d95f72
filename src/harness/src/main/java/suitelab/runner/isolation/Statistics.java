package suitelab.runner.isolation;

import java.io.IOException;
import java.io.InputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * EvoSuite's sandbox counts each permission that it grants, and throws and catches an exception to do so. Only a search
 * reads those counts, and they take a fifth of a suite's time.
 */
final class Statistics {
    private static final String CLASS = "org.evosuite.runtime.sandbox.PermissionStatistics";

    private Statistics() {}

    /** Before the sandbox first starts. */
    static void switchOff(SharedLoader loader, Class<?> ofTheRuntime) throws IOException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        try (InputStream file = loader.getResourceAsStream(CLASS.replace('.', '/') + ".class")) {
            new ClassReader(file).accept(new Emptying(writer), 0);
        }
        loader.replace(CLASS, writer.toByteArray(), ofTheRuntime);
    }

    private static final class Emptying extends ClassVisitor {
        Emptying(ClassWriter writer) {
            super(Opcodes.ASM9, writer);
        }

        @Override
        public MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] thrown) {
            MethodVisitor method = super.visitMethod(access, name, descriptor, signature, thrown);
            if (!name.equals("permissionAllowed") || !descriptor.endsWith(")V")) {
                return method;
            }
            method.visitCode();
            method.visitInsn(Opcodes.RETURN);
            method.visitMaxs(0, 0);
            method.visitEnd();
            return null;
        }
    }
}
