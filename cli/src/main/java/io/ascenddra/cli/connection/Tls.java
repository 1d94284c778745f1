package io.ascenddra.cli.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.api.RefusedException;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.OkHttpClient;
import okhttp3.internal.tls.OkHostnameVerifier;

/** Whom a connection trusts, and the certificate that it presents. */
record Tls(Section cluster, Credential credential) {
    private static final Pattern PKCS8 = Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)");

    void applyTo(OkHttpClient.Builder http) {
        boolean insecure = cluster.isTrue("insecure-skip-tls-verify");
        Optional<String> serverName = cluster.text("tls-server-name");
        TrustManager[] trust = trust(insecure);
        SSLSocketFactory sockets = SSLUtils.sslContext(keys(), trust).getSocketFactory();
        http.sslSocketFactory(
                        serverName.isPresent() ? new ServerNameSockets(sockets, serverName.get()) : sockets,
                        (X509TrustManager) trust[0])
                .hostnameVerifier((host, session) ->
                        insecure || OkHostnameVerifier.INSTANCE.verify(serverName.orElse(host), session));
    }

    /** A cluster that has a certificate authority trusts no other. */
    private TrustManager[] trust(boolean insecure) {
        try {
            Optional<String> authority = insecure ? Optional.empty() : cluster.pem("certificate-authority");
            if (authority.isEmpty()) {
                return SSLUtils.trustManagers(null, null, insecure, null, null);
            }
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate one : CertificateFactory.getInstance("X.509").generateCertificates(in(authority.get()))) {
                store.setCertificateEntry("authority-" + store.size(), one);
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(store);
            return factory.getTrustManagers();
        } catch (GeneralSecurityException | IOException e) {
            throw new RefusedException("the cluster's certificate authority cannot be used (%s); give it as PEM"
                    .formatted(e.getMessage()));
        }
    }

    private KeyManager[] keys() {
        if (credential.certificate().isEmpty()) {
            return new KeyManager[0];
        }
        String key = credential
                .key()
                .orElseThrow(() -> new RefusedException("the client certificate has no key; give --client-key"));
        try {
            Certificate[] chain = CertificateFactory.getInstance("X.509")
                    .generateCertificates(in(credential.certificate().get()))
                    .toArray(Certificate[]::new);
            if (chain.length == 0) {
                throw new CertificateException("it is empty");
            }
            Matcher pkcs8 = PKCS8.matcher(key);
            return pkcs8.find()
                    ? keys(chain, Base64.getMimeDecoder().decode(pkcs8.group(1)))
                    : SSLUtils.keyManagers(
                            in(credential.certificate().get()),
                            in(key),
                            chain[0].getPublicKey().getAlgorithm(),
                            "",
                            null,
                            "");
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new RefusedException(
                    "the client certificate cannot be used (%s); give it as PEM, with an RSA or EC key"
                            .formatted(e.getMessage()));
        }
    }

    /** fabric8 reads an EC key only in the older form, {@code EC PRIVATE KEY}. */
    private static KeyManager[] keys(Certificate[] chain, byte[] pkcs8) throws GeneralSecurityException, IOException {
        PrivateKey key = KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
                .generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        store.setKeyEntry("user", key, new char[0], chain);
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, new char[0]);
        return factory.getKeyManagers();
    }

    private static InputStream in(String pem) {
        return new ByteArrayInputStream(pem.strip().getBytes(UTF_8));
    }
}
