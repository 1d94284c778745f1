package io.ascenddra.controller.webhook.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.ascenddra.api.RefusedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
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

    private static List<X509Certificate> certificates(Map<String, String> data, String key)
            throws GeneralSecurityException {
        byte[] pem = CertificateSecret.text(data.getOrDefault(key, "")).getBytes(UTF_8);
        return CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem)).stream()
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
