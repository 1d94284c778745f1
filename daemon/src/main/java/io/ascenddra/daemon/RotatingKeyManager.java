package io.ascenddra.daemon;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpsConfigurator;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore.PrivateKeyEntry;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** Gives each handshake the current certificate. The alias ties its key to its certificate across a renewal. */
public final class RotatingKeyManager extends X509ExtendedKeyManager {
    private final Supplier<Optional<PrivateKeyEntry>> current;
    private final Map<String, PrivateKeyEntry> byAlias = new ConcurrentHashMap<>();

    private RotatingKeyManager(Supplier<Optional<PrivateKeyEntry>> current) {
        this.current = current;
    }

    /** A handshake fails while there is no certificate. */
    public static HttpsConfigurator serving(Supplier<Optional<PrivateKeyEntry>> current)
            throws GeneralSecurityException {
        SSLContext tls = SSLContext.getInstance("TLS");
        // No client is asked for a certificate, and null would load the JDK's trust store.
        tls.init(new KeyManager[] {new RotatingKeyManager(current)}, new TrustManager[0], null);
        return new HttpsConfigurator(tls);
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
        PrivateKeyEntry serving = current.get().orElse(null);
        if (serving == null || !keyType.equals(serving.getPrivateKey().getAlgorithm())) {
            return null;
        }
        String alias =
                ((X509Certificate) serving.getCertificate()).getSerialNumber().toString();
        byAlias.put(alias, serving);
        return alias;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return Stream.of(requireNonNull(byAlias.get(alias)).getCertificateChain())
                .map(X509Certificate.class::cast)
                .toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return requireNonNull(byAlias.get(alias)).getPrivateKey();
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
        return null;
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
        return null;
    }

    @Override
    public String[] getServerAliases(String keyType, Principal[] issuers) {
        return new String[0];
    }

    @Override
    public String[] getClientAliases(String keyType, Principal[] issuers) {
        return new String[0];
    }
}
