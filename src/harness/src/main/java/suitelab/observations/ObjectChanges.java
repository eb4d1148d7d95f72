package suitelab.observations;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.Reader;
import java.io.StringReader;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;

/** Changes of any other object: an equal copy, and a copy that differs in one field. */
final class ObjectChanges {
    private static final int MOST_FIELDS = 16;
    private static final int PATIENCE_MILLIS = 200;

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
        } else if (value.getClass() == StringReader.class) {
            String rest =
                    new BufferedReader((Reader) Forgery.copy(value)).lines().collect(Collectors.joining("\n"));
            changes.addPart("the reader", rest, String.class, true, text -> new StringReader((String) text));
        } else if (value instanceof Future && Forgery.isFromJdk(value.getClass())) {
            addResultOf((Future<?>) value, changes);
        } else if (value instanceof AtomicReference) {
            changes.addPart(
                    "the reference", ((AtomicReference<?>) value).get(), Object.class, true, AtomicReference::new);
        } else if (value instanceof AtomicInteger) {
            changes.addPart(
                    "the counter",
                    ((AtomicInteger) value).get(),
                    int.class,
                    true,
                    it -> new AtomicInteger((Integer) it));
        } else if (value instanceof AtomicLong) {
            changes.addPart(
                    "the counter", ((AtomicLong) value).get(), long.class, true, it -> new AtomicLong((Long) it));
        } else if (value instanceof BitSet) {
            changes.addPart(
                    "the bits",
                    ((BitSet) value).toByteArray(),
                    byte[].class,
                    true,
                    bytes -> BitSet.valueOf((byte[]) bytes));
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

    /** A future that the test has yet to complete, or that fails, is left as it is. */
    private static void addResultOf(Future<?> future, Changes changes) {
        try {
            changes.addPart(
                    "the future",
                    future.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS),
                    Object.class,
                    true,
                    CompletableFuture::completedFuture);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException noResult) {
            // It has no content to change.
        }
    }

    private static void addFields(Object value, Changes changes) {
        List<String> names = new ArrayList<>();
        for (Field field : Forgery.fieldsOf(value.getClass())) {
            boolean isOwn = !Forgery.isFromJdk(field.getDeclaringClass()) && !field.isSynthetic();
            if (isOwn && names.size() < MOST_FIELDS && !names.contains(field.getName())) {
                names.add(field.getName());
                Change coarsest = changes.addPart(
                        "field " + field.getName(),
                        Forgery.get(field, value),
                        field.getType(),
                        true,
                        other -> Forgery.copyWith(value, field, other));
                if (coarsest != null) {
                    coarsest.refining(Changes.NULL);
                }
            }
        }
    }
}
