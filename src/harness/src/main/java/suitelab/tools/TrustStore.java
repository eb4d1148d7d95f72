package suitelab.tools;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Collections;
import java.util.List;

/** Turns a file of DER certificates (the request's first word) into a trust store (its second). */
final class TrustStore implements Serve.Tool {
    @Override
    public List<String> answer(String[] request) throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        CertificateFactory factory = CertificateFactory.getInstance("X.509");
        try (InputStream roots = new ByteArrayInputStream(Files.readAllBytes(Paths.get(request[0])))) {
            for (int index = 0; roots.available() > 0; index++) {
                try {
                    store.setCertificateEntry("root" + index, factory.generateCertificate(roots));
                } catch (CertificateException unsupported) {
                    System.err.println("skipped a root certificate: " + unsupported.getMessage());
                }
            }
        }
        try (OutputStream out = Files.newOutputStream(Paths.get(request[1]))) {
            store.store(out, new char[0]);
        }
        return Collections.emptyList();
    }
}
