package suitelab;

import java.io.ByteArrayInputStream;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Changes of any other object: an equal copy, and a copy that differs in one field. */
final class ObjectChanges {
    private static final int MOST_FIELDS = 16;

    private ObjectChanges() {}

    static void add(Object value, Changes changes) {
        if (value instanceof ByteBuffer) {
            byte[] rest = new byte[((ByteBuffer) value).remaining()];
            ((ByteBuffer) value).duplicate().get(rest);
            changes.addPart("the buffer", rest, byte[].class, true, bytes -> ByteBuffer.wrap((byte[]) bytes));
            changes.madeOnCopy(() -> ByteBuffer.wrap(rest));
        } else if (value.getClass() == ByteArrayInputStream.class) {
            ByteArrayInputStream reader = (ByteArrayInputStream) Forgery.copy(value);
            byte[] rest = new byte[reader.available()];
            reader.read(rest, 0, rest.length);
            changes.addPart("the stream", rest, byte[].class, true, bytes -> new ByteArrayInputStream((byte[]) bytes));
        } else if (value instanceof Throwable) {
            ExceptionChanges.addMessage((Throwable) value, changes);
            changes.madeOnCopy(() -> Forgery.copy(value));
        } else if (Forgery.canCopy(value.getClass()) && !changes.suite.isMock(value)) {
            if (changes.withFields) {
                addFields(value, changes);
            }
            changes.madeOnCopy(() -> Forgery.copy(value));
            // A test that does not even notice a null has no use for the object.
            changes.named(Changes.COPY).refining(Changes.NULL);
        }
    }

    private static void addFields(Object value, Changes changes) {
        List<String> names = new ArrayList<>();
        for (Field field : Forgery.fieldsOf(value.getClass())) {
            boolean isOwn = !Forgery.isFromJdk(field.getDeclaringClass()) && !field.isSynthetic();
            if (isOwn && names.size() < MOST_FIELDS && !names.contains(field.getName())) {
                names.add(field.getName());
                Change coarsest = changes.addPart("field " + field.getName(), Forgery.get(field, value), field.getType(), true,
                        other -> Forgery.copyWith(value, field, other));
                if (coarsest != null) {
                    coarsest.refining(Changes.NULL);
                }
            }
        }
    }
}
