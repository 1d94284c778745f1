package io.ascenddra.controller.webhook.tls;

import static java.util.Objects.requireNonNull;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** Gives each handshake the current certificate. The alias ties its key to its certificate across a renewal. */
final class RotatingKeyManager extends X509ExtendedKeyManager {
    private final Supplier<ServingCertificate> current;
    private final Map<String, ServingCertificate> byAlias = new ConcurrentHashMap<>();

    RotatingKeyManager(Supplier<ServingCertificate> current) {
        this.current = current;
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
        ServingCertificate serving = current.get();
        String alias = serving.certificate().getSerialNumber().toString();
        byAlias.put(alias, serving);
        return keyType.equals(serving.key().getAlgorithm()) ? alias : null;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return new X509Certificate[] {requireNonNull(byAlias.get(alias)).certificate()};
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return requireNonNull(byAlias.get(alias)).key();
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
