package suitelab.observations;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Map;

/** Changes of what a request to Spring's MockMvc gives. Each is made in place, since every run has its own result. */
final class ResponseChanges {
    private final Object actions;
    private final Changes changes;

    private ResponseChanges(Object actions, Changes changes) {
        this.actions = actions;
        this.changes = changes;
    }

    /** Returns false if the value is no such result. */
    static boolean add(Object value, Changes changes) {
        if (!value.getClass().getName().startsWith("org.springframework.test.web.servlet.MockMvc$")) {
            return false;
        }
        try {
            new ResponseChanges(value, changes).addAll(call(value, "andReturn"));
        } catch (ReflectiveOperationException otherVersion) {
            // The changes that were found so far stand.
        }
        return true;
    }

    private void addAll(Object result) throws ReflectiveOperationException {
        Object response = call(result, "getResponse");
        int status = (Integer) call(response, "getStatus");
        changes.add("a status of another class", () -> withStatus(response, status < 500 ? status + 300 : 200));
        changes.add("another status", () -> withStatus(response, status + 1));
        for (Object name : new ArrayList<>((Collection<?>) call(response, "getHeaderNames"))) {
            Object header = call(response, "getHeader", name);
            addPart("the header " + name, header, other -> call(response, "setHeader", name, other));
        }
        addBody((ByteArrayOutputStream) Forgery.get(Forgery.field(response.getClass(), "content"), response));
        addAttributes("the flash attribute ", call(result, "getFlashMap"));
        Object page = call(result, "getModelAndView");
        if (page != null) {
            addPart("the view's name", call(page, "getViewName"), other -> call(page, "setViewName", other));
            addAttributes("the model's ", call(page, "getModel"));
        }
    }

    private Object withStatus(Object response, int status) {
        // Its setter does nothing once the response is sent.
        Forgery.set(Forgery.field(response.getClass(), "status"), response, status);
        return actions;
    }

    private void addBody(ByteArrayOutputStream body) {
        addPart("the body", new String(body.toByteArray(), StandardCharsets.ISO_8859_1), other -> {
            body.reset();
            body.write(String.valueOf(other).getBytes(StandardCharsets.ISO_8859_1));
            return body;
        });
    }

    @SuppressWarnings("unchecked")
    private void addAttributes(String where, Object all) {
        Map<Object, Object> attributes = (Map<Object, Object>) all;
        for (Object name :
                attributes == null ? new Object[0] : attributes.keySet().toArray()) {
            addPart(where + name, attributes.get(name), other -> attributes.put(name, other));
        }
    }

    private void addPart(String where, Object part, Changes.Rebuilder setter) {
        changes.addWhole(where, part, other -> {
            setter.around(other);
            return actions;
        });
    }

    private static Object call(Object receiver, String name, Object... arguments) throws ReflectiveOperationException {
        for (Method method : receiver.getClass().getMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
                method.setAccessible(true);
                return method.invoke(receiver, arguments);
            }
        }
        throw new NoSuchMethodException(name);
    }
}
