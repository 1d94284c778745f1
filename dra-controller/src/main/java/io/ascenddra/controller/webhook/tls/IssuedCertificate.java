package io.ascenddra.controller.webhook.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.ascenddra.api.RefusedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.util.encoders.DecoderException;

/**
 * A certificate from a Secret of the type kubernetes.io/tls, such as cert-manager writes.
 *
 * @param authority what a client has to trust, as PEM: {@code ca.crt}, or else the end of the chain
 */
record IssuedCertificate(ServingCertificate serving, String authority) {
    private static final Map<String, String> SIGNATURES = Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA");

    /** Takes the Secret's data, in Base64. */
    static IssuedCertificate parse(Map<String, String> data) {
        try {
            List<X509Certificate> chain = certificates(data, "tls.crt");
            if (chain.isEmpty()) {
                throw new RefusedException("has no tls.crt; check that it exists, and that its certificate was issued");
            }
            List<X509Certificate> roots = certificates(data, "ca.crt");
            PrivateKey key = keyOf(chain.get(0), CertificateSecret.text(data.getOrDefault("tls.key", "")));
            return new IssuedCertificate(
                    new ServingCertificate(chain.get(0), key, chain.subList(1, chain.size())),
                    (roots.isEmpty() ? List.of(chain.get(chain.size() - 1)) : roots)
                            .stream().map(ServingCertificate::pemOf).collect(joining()));
        } catch (GeneralSecurityException | IOException | DecoderException | IllegalArgumentException e) {
            throw new RefusedException(
                    "cannot be read (%s); write tls.crt, its tls.key and ca.crt as PEM".formatted(e.getMessage()));
        }
    }

    /** Refuses a certificate that the API server would reject, which would fail every call of a webhook. */
    IssuedCertificate acceptedFor(String host, Instant now) {
        if (!isValidAt(now)) {
            throw new RefusedException("has a tls.crt that is valid only from %s until %s; renew it"
                    .formatted(serving.certificate().getNotBefore().toInstant(), serving.expiry()));
        }
        try {
            if (!names(host)) {
                throw new RefusedException(
                        "has a tls.crt without the DNS name %s; issue it for that name".formatted(host));
            }
            checkChain();
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new RefusedException(
                    "has a tls.crt that its ca.crt does not verify for a server (%s); put the whole chain into tls.crt"
                            .formatted(e.getMessage()));
        }
        return this;
    }

    boolean isValidAt(Instant now) {
        return !now.isBefore(serving.certificate().getNotBefore().toInstant()) && now.isBefore(serving.expiry());
    }

    private boolean names(String host) throws GeneralSecurityException {
        String wildcard = host.replaceFirst("[^.]*", "*");
        return Stream.ofNullable(serving.certificate().getSubjectAlternativeNames())
                .flatMap(Collection::stream)
                .filter(name -> name.get(0).equals(GeneralName.dNSName))
                .map(name -> name.get(1).toString())
                .anyMatch(name -> name.equalsIgnoreCase(host) || name.equalsIgnoreCase(wildcard));
    }

    private void checkChain() throws GeneralSecurityException, IOException {
        KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
        roots.load(null, null);
        for (X509Certificate root : certificates(authority)) {
            roots.setCertificateEntry(Integer.toString(roots.size()), root);
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(roots);
        // UNKNOWN is the key exchange of TLS 1.3.
        ((X509TrustManager) trust.getTrustManagers()[0])
                .checkServerTrusted((X509Certificate[]) serving.entry().getCertificateChain(), "UNKNOWN");
    }

    private static List<X509Certificate> certificates(Map<String, String> data, String key)
            throws GeneralSecurityException {
        return certificates(CertificateSecret.text(data.getOrDefault(key, "")));
    }

    private static List<X509Certificate> certificates(String pem) throws GeneralSecurityException {
        return CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
                .stream()
                .map(X509Certificate.class::cast)
                .toList();
    }

    private static PrivateKey keyOf(X509Certificate certificate, String pem)
            throws GeneralSecurityException, IOException {
        String algorithm = certificate.getPublicKey().getAlgorithm();
        String signing = SIGNATURES.get(algorithm);
        if (signing == null) {
            throw new RefusedException("has a key of the type %s; issue one with RSA or ECDSA".formatted(algorithm));
        }
        PrivateKey key = KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(pkcs8(pem)));
        // With another certificate's key, every handshake would fail.
        Signature signature = Signature.getInstance(signing);
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(certificate.getPublicKey());
        if (!signature.verify(signed)) {
            throw new RefusedException("has a tls.key that does not belong to its tls.crt; write both together");
        }
        return key;
    }

    private static byte[] pkcs8(String pem) throws IOException {
        try (PEMParser parser = new PEMParser(new StringReader(pem))) {
            for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
                if ((block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block)
                        instanceof PrivateKeyInfo key) {
                    return key.getEncoded();
                }
            }
        }
        throw new RefusedException("has no tls.key that is not encrypted; add the certificate's key");
    }
}
