package suitelab.tools;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** A request is CoreNLP's class path and a text. The reply is each word, a tab, and its kind of entity. */
final class Entities implements Serve.Tool {
    private Object pipeline;

    @Override
    public List<String> answer(String[] request) throws Exception {
        if (pipeline == null) {
            pipeline = start(request[0]);
        }
        Object document = pipeline.getClass()
                .getMethod("processToCoreDocument", String.class)
                .invoke(pipeline, request[1]);
        List<String> reply = new ArrayList<>();
        for (Object token : (List<?>) get(document, "tokens")) {
            reply.add(get(token, "originalText") + "\t" + get(token, "ner"));
        }
        return reply;
    }

    private static Object start(String classPath) throws Exception {
        List<URL> jars = new ArrayList<>();
        for (String jar : classPath.split(File.pathSeparator)) {
            jars.add(new File(jar).toURI().toURL());
        }
        ClassLoader loader = new URLClassLoader(jars.toArray(new URL[0]));
        Thread.currentThread().setContextClassLoader(loader);
        Properties settings = new Properties();
        settings.setProperty("annotators", "tokenize,pos,lemma,ner");
        return loader.loadClass("edu.stanford.nlp.pipeline.StanfordCoreNLP")
                .getConstructor(Properties.class)
                .newInstance(settings);
    }

    private static Object get(Object owner, String method) throws Exception {
        return owner.getClass().getMethod(method).invoke(owner);
    }
}
