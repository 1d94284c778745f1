package io.ascenddra.controller.webhook.tls;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/**
 * A certificate and its key. The controller's own are self-signed, and clients trust the certificate itself, so there is
 * no authority to guard.
 *
 * @param issuers the rest of its chain
 */
public record ServingCertificate(X509Certificate certificate, PrivateKey key, List<X509Certificate> issuers) {
    private static final SecureRandom RANDOM = new SecureRandom();

    static ServingCertificate issue(String host, Instant from, Instant until) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            KeyPair keys = generator.generateKeyPair();
            BigInteger serial = new BigInteger(120, RANDOM).add(BigInteger.ONE);
            X500Name name = new X500Name("CN=ascend-dra " + serial.toString(16));
            byte[] certificate = new JcaX509v3CertificateBuilder(
                            name, serial, Date.from(from), Date.from(until), name, keys.getPublic())
                    .addExtension(
                            Extension.subjectAlternativeName,
                            false,
                            new GeneralNames(new GeneralName(GeneralName.dNSName, host)))
                    .addExtension(
                            Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
                    .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()))
                    .getEncoded();
            return decode(certificate, keys.getPrivate().getEncoded());
        } catch (GeneralSecurityException | OperatorCreationException | IOException e) {
            throw new IllegalStateException("cannot make a certificate", e);
        }
    }

    /** Reads what {@link #pem} wrote for any number of them: each certificate, followed by its key. */
    static List<ServingCertificate> parseAll(String text) throws GeneralSecurityException, IOException {
        List<ServingCertificate> all = new ArrayList<>();
        try (PEMParser parser = new PEMParser(new StringReader(text))) {
            while (parser.readObject() instanceof X509CertificateHolder certificate
                    && parser.readObject() instanceof PrivateKeyInfo key) {
                all.add(decode(certificate.getEncoded(), key.getEncoded()));
            }
        }
        return all;
    }

    Instant expiry() {
        return certificate.getNotAfter().toInstant();
    }

    String certificatePem() {
        return pemOf(certificate);
    }

    static String pemOf(X509Certificate certificate) {
        try {
            return block("CERTIFICATE", certificate.getEncoded());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("cannot encode a certificate that was decoded", e);
        }
    }

    String pem() {
        return certificatePem() + keyPem();
    }

    String keyPem() {
        return block("PRIVATE KEY", key.getEncoded());
    }

    KeyStore.PrivateKeyEntry entry() {
        return new KeyStore.PrivateKeyEntry(
                key, Stream.concat(Stream.of(certificate), issuers.stream()).toArray(X509Certificate[]::new));
    }

    private static ServingCertificate decode(byte[] certificate, byte[] key) throws GeneralSecurityException {
        return new ServingCertificate(
                (X509Certificate) CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(certificate)),
                KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(key)),
                List.of());
    }

    private static String block(String label, byte[] content) {
        StringWriter text = new StringWriter();
        try (PemWriter writer = new PemWriter(text)) {
            writer.writeObject(new PemObject(label, content));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
