package suitelab.agents;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/**
 * An agent that sets the JVM's clock to another date, given in milliseconds, so that a value which depends on
 * today's date shows. It lies on the boot class path, and points every class's calls of the clock at itself.
 */
public final class ClockShift implements ClassFileTransformer {
    private static final String SELF = "suitelab/agents/ClockShift";
    /** The bytes after the tag of each kind of constant, by tag. Text has a length of its own. */
    private static final int[] CONSTANT_BYTES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private static final int TEXT = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int METHOD = 10;
    private static final int COUNT_OFFSET = 8;

    private static long shift;

    public static void premain(String millis, Instrumentation instrumentation) throws Exception {
        shift = Long.parseLong(millis) - System.currentTimeMillis();
        ClockShift transformer = new ClockShift();
        // What the transformer itself needs must be loaded before it is asked about any class.
        redirect(new byte[] {0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, true);
        instrumentation.addTransformer(transformer, true);
        for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
            if (tellsDates(loaded.getName().replace('.', '/')) && instrumentation.isModifiableClass(loaded)) {
                instrumentation.retransformClasses(loaded);
            }
        }
    }

    public static long currentTimeMillis() {
        return System.currentTimeMillis() + shift;
    }

    /** What java.time asks from Java 9 on: the nanoseconds since a second. */
    public static long getNanoTimeAdjustment(long second) {
        return (currentTimeMillis() - second * 1000) * 1_000_000;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        boolean isWanted = name != null && (loader == null ? tellsDates(name) : !name.startsWith("suitelab/"));
        try {
            return isWanted ? redirect(bytes, false) : null;
        } catch (IOException cannotHappenInMemory) {
            return null;
        }
    }

    /** Of the JDK's classes. The others use the clock to wait, and must agree with the system's. */
    private static boolean tellsDates(String name) {
        return name.startsWith("java/time/")
                || name.startsWith("java/text/")
                || name.startsWith("sun/util/")
                || name.startsWith("java/util/") && (name.contains("Date") || name.contains("Calendar"));
    }

    /** Adds this class to the constant pool, and makes it the owner of the clock's methods. Null if there are none. */
    private static byte[] redirect(byte[] original, boolean isTrial) throws IOException {
        ByteBuffer file = ByteBuffer.wrap(original.clone());
        int count = unsigned(file, COUNT_OFFSET);
        int[] starts = new int[count];
        int end = COUNT_OFFSET + 2;
        for (int index = 1; index < count; index++) {
            int tag = file.get(end);
            starts[index] = end;
            end += 1 + (tag == TEXT ? 2 + unsigned(file, end + 1) : CONSTANT_BYTES[tag]);
            index += tag == LONG || tag == DOUBLE ? 1 : 0;
        }
        boolean callsTheClock = false;
        for (int start : starts) {
            if (start > 0 && file.get(start) == METHOD && isClock(file, starts, start)) {
                file.putShort(start + 1, (short) (count + 1));
                callsTheClock = true;
            }
        }
        if (!callsTheClock && !isTrial) {
            return null;
        }
        file.putShort(COUNT_OFFSET, (short) (count + 2));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.write(file.array(), 0, end);
        out.writeByte(TEXT);
        out.writeUTF(SELF);
        out.writeByte(CLASS);
        out.writeShort(count);
        out.write(original, end, original.length - end);
        return bytes.toByteArray();
    }

    private static boolean isClock(ByteBuffer file, int[] starts, int method) {
        int ownerIndex = unsigned(file, method + 1);
        String owner = text(file, starts[unsigned(file, starts[ownerIndex] + 1)]);
        String name = text(file, starts[unsigned(file, starts[unsigned(file, method + 3)] + 1)]);
        return owner.equals("java/lang/System") && name.equals("currentTimeMillis")
                || owner.equals("jdk/internal/misc/VM") && name.equals("getNanoTimeAdjustment");
    }

    private static String text(ByteBuffer file, int start) {
        return new String(file.array(), start + 3, unsigned(file, start + 1), StandardCharsets.ISO_8859_1);
    }

    private static int unsigned(ByteBuffer file, int offset) {
        return file.getShort(offset) & 0xFFFF;
    }
}
