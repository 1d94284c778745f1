package io.ascenddra.controller.webhook.tls;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the renewals of an {@link IssuedCertificate}. A renewal can bring a new authority, which every API server has to
 * trust before its certificate is served.
 */
final class IssuedCertificates {
    private static final Logger LOG = LoggerFactory.getLogger(IssuedCertificates.class);
    private static final Duration HAND_OVER = Duration.ofSeconds(5);

    /** For every other replica to hand over too. */
    private static final Duration GRACE = Duration.ofMinutes(1);

    private Optional<IssuedCertificate> previous = Optional.empty();
    private Optional<IssuedCertificate> newest = Optional.empty();

    /** When the newest was first known to be trusted. */
    private Optional<Instant> trustedSince = Optional.empty();

    synchronized void offer(IssuedCertificate found) {
        if (!newest.equals(Optional.of(found))) {
            LOG.info(
                    "the webhooks have a new certificate, valid until {}",
                    found.serving().expiry());
            previous = trustedSince.isPresent() ? newest : previous;
            newest = Optional.of(found);
            trustedSince = Optional.empty();
        }
    }

    /** The webhook configurations have the {@link #authorities}. */
    synchronized void trustedAt(Instant now) {
        trustedSince = trustedSince.or(() -> Optional.of(now));
    }

    synchronized Stream<String> authorities(Instant now) {
        return Stream.of(previous.filter(old -> !isTrustedFor(GRACE, now)), newest)
                .flatMap(Optional::stream)
                .map(IssuedCertificate::authority)
                .distinct();
    }

    /** Empty until the first is trusted, and once it has expired. */
    synchronized Optional<ServingCertificate> serving(Instant now) {
        return (isTrustedFor(HAND_OVER, now) ? newest : previous)
                .filter(issued -> issued.isValidAt(now))
                .map(IssuedCertificate::serving);
    }

    private boolean isTrustedFor(Duration time, Instant now) {
        return trustedSince.filter(since -> !now.isBefore(since.plus(time))).isPresent();
    }
}
