package suitelab.search;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import suitelab.protocol.Outgoing;

/** A program as the lines of a test, with variables as EvoSuite names them, so that the humanizer renames them. */
final class Printer {
    private final Program program;
    private final Names names;
    private final Map<Expression, String> written = new IdentityHashMap<>();
    private final Map<String, Integer> variables = new HashMap<>();
    private final List<Outgoing> lines = new ArrayList<>();

    private Printer(Program program, Names names) {
        this.program = program;
        this.names = names;
    }

    /** Only the steps that have a form in the outcome are asserted. */
    static Outgoing proposal(Program program, Outcome outcome, Names names) {
        Printer printer = new Printer(program, names);
        for (int step = 0; step < program.steps.size(); step++) {
            printer.print(program.steps.get(step), outcome.forms[step]);
        }
        String thrown =
                outcome.thrown == null ? null : names.of(names.nearestVisible(new JavaType(outcome.thrown.getClass())));
        return Outgoing.of("proposed")
                .with("lines", printer.lines)
                .with("thrown", thrown)
                .with("imports", names.takeImports());
    }

    private void print(Expression step, String form) {
        List<String> parts = new ArrayList<>();
        Arrays.stream(step.parts).forEach(part -> parts.add(written.get(part)));
        String code = step.operation.write(names, step.parts, parts);
        boolean isAsserted = form != null && !Outcome.THROWN.equals(form);
        long uses = program.usesOf(step);
        boolean isItself = Outcome.ITSELF.equals(form);
        if (isItself || needsVariable(step, uses, isAsserted)) {
            String variable = variableFor(step.type().raw);
            add(names.of(step.type()) + " " + variable + " = " + code + ";", null);
            code = variable;
        } else if (uses == 0 && !isAsserted && step.operation.isCall()) {
            add(code + ";", null);
        }
        if (isItself) {
            add(code, parts.get(0).endsWith(")") ? Outcome.OBJECT : "same " + parts.get(0));
        } else if (isAsserted) {
            Class<?> type = step.type().raw;
            add(code, type.isEnum() ? form.replace(type.getCanonicalName(), names.of(type)) : form);
        }
        written.put(step, code);
    }

    private boolean needsVariable(Expression step, long uses, boolean isAsserted) {
        if (step.parts.length == 0 && !step.operation.isCall()) {
            boolean isConstant = step.isLiteral() || step.access() != null;
            return !isConstant && (uses > 1 || isReceiver(step));
        } else if (uses == 0) {
            return isAsserted && !step.isQuery();
        } else if (!step.operation.isCall()) {
            return uses > 1 || isReceiver(step) && !step.isQuery();
        }
        // A chain of queries reads best in one piece, and nothing can come between its calls.
        int place = program.steps.indexOf(step);
        Expression next = program.steps.get(place + 1);
        boolean goesOn = next.isQuery() && next.parts[0] == step;
        return isAsserted || uses > 1 || !(step.isQuery() && goesOn);
    }

    private boolean isReceiver(Expression step) {
        return program.steps.stream()
                .filter(it -> it.operation instanceof Look || it.access() != null && it.access().hasReceiver)
                .anyMatch(it -> it.parts[0] == step);
    }

    private String variableFor(Class<?> type) {
        String simple = type.getSimpleName().replace("[]", "Array");
        String stem = Character.toLowerCase(simple.charAt(0)) + simple.substring(1);
        stem += Character.isDigit(stem.charAt(stem.length() - 1)) ? "_" : "";
        return stem + (variables.merge(stem, 1, Integer::sum) - 1);
    }

    private void add(String code, String form) {
        lines.add(new Outgoing().with("code", code).with("observed", form));
    }
}
