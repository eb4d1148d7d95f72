package suitelab.runner.isolation;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

class RewriterTest implements Opcodes {
    /** So many fit in a short jump, but not with a hook after each. */
    private static final int READS = 4000;

    @Test
    void aJumpMayOutgrowItsInstructionInAClassOfAnyAge() throws ReflectiveOperationException {
        for (int version : new int[] {V1_5, V1_6, V1_8}) {
            byte[] bytes = Rewriter.rewrite(lexer(version), "Lexer"::equals, false).bytes;
            Class<?> lexer = new ClassLoader(getClass().getClassLoader()) {
                Class<?> define() {
                    return defineClass("Lexer", bytes, 0, bytes.length);
                }
            }.define();
            // Reflection has the class verified.
            assertEquals("next", lexer.getDeclaredMethods()[0].getName());
        }
    }

    /** A generated lexer as EvoSuite leaves it: with frames, whatever its version. */
    private static byte[] lexer(int version) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(version, ACC_PUBLIC, "Lexer", null, "java/lang/Object", null);
        writer.visitField(ACC_STATIC, "state", "I", null, null);
        MethodVisitor initialiser = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
        initialiser.visitCode();
        initialiser.visitInsn(RETURN);
        initialiser.visitMaxs(0, 0);

        MethodVisitor next = writer.visitMethod(ACC_STATIC, "next", "(Z)V", null, null);
        Label end = new Label();
        next.visitCode();
        next.visitVarInsn(ILOAD, 0);
        next.visitJumpInsn(IFEQ, end);
        for (int read = 0; read < READS; read++) {
            next.visitFieldInsn(GETSTATIC, "Lexer", "state", "I");
            next.visitInsn(POP);
        }
        next.visitLabel(end);
        next.visitInsn(RETURN);
        next.visitMaxs(0, 0);
        return writer.toByteArray();
    }
}
