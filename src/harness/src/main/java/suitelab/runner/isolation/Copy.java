package suitelab.runner.isolation;

import java.lang.reflect.Array;
import java.util.Objects;

/** What one object held when it was last saved. */
abstract class Copy {
    private static final Object[] NOTHING = {};

    final Object original;
    /** The copies of the objects that it held. */
    Copy[] children;
    /** The last walk that came by. */
    int visit;

    Copy(Object original) {
        this.original = original;
    }

    abstract void save();

    /** The objects that it held. */
    abstract Object[] held();

    abstract boolean canChange();

    abstract boolean hasChanged();

    /** Returns false if that cannot be done safely. */
    abstract boolean restore();

    /** Of an object's fields, or of a class's static ones. */
    static class OfFields extends Copy {
        private final Layout layout;
        private final Object[] references;
        private final long[] numbers;

        /** Until it is saved, every field is null or zero. */
        OfFields(Object original, Layout layout) {
            super(original);
            this.layout = layout;
            references = new Object[layout.references.length];
            numbers = new long[layout.numbers.length];
        }

        @Override
        void save() {
            for (int index = 0; index < references.length; index++) {
                references[index] = Memory.getReference(original, layout.references[index]);
            }
            for (int index = 0; index < numbers.length; index++) {
                numbers[index] = Memory.getBits(original, layout.numbers[index], layout.sizes[index]);
            }
        }

        @Override
        Object[] held() {
            return references;
        }

        @Override
        boolean canChange() {
            return layout.canChange();
        }

        @Override
        boolean hasChanged() {
            for (int index = 0; index < layout.mutableReferences; index++) {
                if (references[index] != Memory.getReference(original, layout.references[index])) {
                    return true;
                }
            }
            for (int index = 0; index < numbers.length; index++) {
                if (numbers[index] != Memory.getBits(original, layout.numbers[index], layout.sizes[index])) {
                    return true;
                }
            }
            return false;
        }

        @Override
        boolean restore() {
            if (!layout.isRestorable) {
                return false;
            }
            for (int index = 0; index < layout.mutableReferences; index++) {
                Memory.putReference(original, layout.references[index], references[index]);
            }
            for (int index = 0; index < numbers.length; index++) {
                Memory.putBits(original, layout.numbers[index], layout.sizes[index], numbers[index]);
            }
            return true;
        }
    }

    static final class OfArray extends Copy {
        private final int length;
        private final Object items;

        OfArray(Object original) {
            super(original);
            length = Array.getLength(original);
            items = Array.newInstance(original.getClass().getComponentType(), length);
        }

        @Override
        void save() {
            System.arraycopy(original, 0, items, 0, length);
        }

        @Override
        Object[] held() {
            return items instanceof Object[] ? (Object[]) items : NOTHING;
        }

        @Override
        boolean canChange() {
            return length > 0;
        }

        @Override
        boolean hasChanged() {
            if (!(items instanceof Object[])) {
                return !Objects.deepEquals(items, original);
            }
            Object[] before = (Object[]) items;
            Object[] now = (Object[]) original;
            for (int index = 0; index < length; index++) {
                if (before[index] != now[index]) {
                    return true;
                }
            }
            return false;
        }

        @Override
        boolean restore() {
            System.arraycopy(items, 0, original, 0, length);
            return true;
        }
    }

    /** Of a thread-local variable's value in the thread that runs the tests, which loses them all after each run. */
    static final class OfThreadLocal extends Copy {
        private final Object[] value = {Memory.ABSENT};

        OfThreadLocal(Object original) {
            super(original);
        }

        @Override
        void save() {
            value[0] = Memory.valueOf((ThreadLocal<?>) original);
        }

        @Override
        Object[] held() {
            return value;
        }

        @Override
        boolean canChange() {
            return true;
        }

        @Override
        boolean hasChanged() {
            return value[0] != Memory.valueOf((ThreadLocal<?>) original);
        }

        @Override
        boolean restore() {
            return true;
        }

        @SuppressWarnings("unchecked")
        void setAgain() {
            if (value[0] != Memory.ABSENT) {
                ((ThreadLocal<Object>) original).set(value[0]);
            }
        }
    }
}
