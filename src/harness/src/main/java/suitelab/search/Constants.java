package suitelab.search;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** The numbers, texts and types that some code compares its inputs with. */
final class Constants {
    private static final int LONGEST_TEXT = 40;
    /** A text with more words is a message. */
    private static final int MOST_WORDS = 2;

    final List<Number> numbers = new ArrayList<>();
    final List<String> texts = new ArrayList<>();
    /** By binary name. */
    final List<String> types = new ArrayList<>();
    /** The classes whose methods and fields it uses. */
    final Set<String> used = new LinkedHashSet<>();

    final Map<String, Constants> byMethod = new HashMap<>();

    /** Adds those of a class, if it can be found. */
    void read(String className, ClassLoader loader) throws IOException {
        try (InputStream file = loader.getResourceAsStream(className.replace('.', '/') + ".class")) {
            if (file != null && !className.startsWith("java")) {
                new ClassReader(file).accept(new OfClass(), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            }
        }
    }

    private void add(Object value) {
        if (value instanceof Number) {
            addOnce(numbers, (Number) value);
            int code = value instanceof Integer ? (Integer) value : 0;
            if (code >= ' ' && code <= '~' || code == '\n' || code == '\r' || code == '\t') {
                addOnce(texts, String.valueOf((char) code));
            }
        } else if (value instanceof Type && ((Type) value).getSort() >= Type.ARRAY) {
            addOnce(types, ((Type) value).getInternalName().replace('/', '.'));
        } else if (value instanceof String) {
            String text = (String) value;
            if (text.length() <= LONGEST_TEXT && text.split(" ").length <= MOST_WORDS) {
                addOnce(texts, text);
            }
        }
    }

    private static <T> void addOnce(List<T> list, T item) {
        if (!list.contains(item)) {
            list.add(item);
        }
    }

    private final class OfClass extends ClassVisitor {
        OfClass() {
            super(Opcodes.ASM9);
        }

        @Override
        public FieldVisitor visitField(int access, String name, String descriptor, String signature, Object value) {
            add(value);
            return null;
        }

        @Override
        public MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] thrown) {
            return new OfMethod(byMethod.computeIfAbsent(name, none -> new Constants()));
        }
    }

    private final class OfMethod extends MethodVisitor {
        private final Constants own;

        OfMethod(Constants own) {
            super(Opcodes.ASM9);
            this.own = own;
        }

        @Override
        public void visitLdcInsn(Object value) {
            add(value);
            own.add(value);
        }

        @Override
        public void visitIntInsn(int opcode, int operand) {
            if (opcode != Opcodes.NEWARRAY) {
                visitLdcInsn(operand);
            }
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            if (opcode == Opcodes.INSTANCEOF || opcode == Opcodes.CHECKCAST) {
                visitLdcInsn(Type.getObjectType(type));
            }
        }

        @Override
        public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
            for (int key : keys) {
                visitLdcInsn(key);
            }
        }

        @Override
        public void visitTableSwitchInsn(int least, int most, Label otherwise, Label... labels) {
            for (int index = 0; index < labels.length; index++) {
                if (labels[index] != otherwise) {
                    visitLdcInsn(least + index);
                }
            }
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            used.add(owner.replace('/', '.'));
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            used.add(owner.replace('/', '.'));
        }
    }
}
