package io.ascenddra.cli.connection;

import java.time.Instant;
import java.util.Optional;

/** A bearer token, a client certificate with its key in PEM, both or neither. */
record Credential(Optional<String> token, Optional<String> certificate, Optional<String> key, Instant expiry) {
    static final Credential NONE = new Credential(Optional.empty(), Optional.empty(), Optional.empty(), Instant.MAX);

    /** The kubelet replaces a pod's token well before it expires. */
    private static final int TOKEN_FILE_SECONDS = 60;

    /** As in kubectl, a login plugin runs only for a user who has no token and no certificate. */
    static Credential of(Target target, Environment environment) {
        Section user = target.user();
        Optional<String> fromFile = user.file("tokenFile").map(String::strip);
        Optional<String> token = fromFile.or(() -> user.text("token"))
                .or(() -> user.part("auth-provider").part("config").text("id-token"));
        Optional<String> certificate = user.pem("client-certificate");
        if (token.isEmpty() && certificate.isEmpty() && user.fields().hasNonNull("exec")) {
            return new LoginPlugin(user.part("exec"), target.cluster(), environment).run();
        }
        Instant expiry = fromFile.isPresent() ? Instant.now().plusSeconds(TOKEN_FILE_SECONDS) : Instant.MAX;
        return new Credential(token, certificate, user.pem("client-key"), expiry);
    }

    @Override
    public String toString() {
        return "a credential";
    }
}
