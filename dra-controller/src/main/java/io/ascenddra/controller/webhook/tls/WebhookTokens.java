package io.ascenddra.controller.webhook.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The tokens in the webhooks' paths, by which the API server proves who it is. When a call fails, the API server shows
 * the URL to the user. So a token is replaced at each start and every few minutes, and soon stops working after that.
 *
 * <p>A token is a serial number and its MAC under a certificate's key, so a replica accepts another's new token at once.
 */
final class WebhookTokens {
    private static final Duration LIFE = Duration.ofMinutes(5);

    /** For every API server to learn of the successor. */
    private static final Duration GRACE = Duration.ofMinutes(1);

    private static final Pattern TOKEN = Pattern.compile("\\d{1,18}-\\p{XDigit}{32}");
    private static final String MAC = "HmacSHA256";

    private final LongSupplier nanoTime;

    /** By serial number: when this replica first knew that every webhook had it. */
    private final NavigableMap<Long, Long> configuredAt = new ConcurrentSkipListMap<>();

    private volatile List<ServingCertificate> keys = List.of();
    private boolean replacedSinceStart;

    WebhookTokens(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /** Chooses the token that every webhook should have, given those that they have now. */
    String choose(CertificateBundle bundle, List<String> configured, Instant now) {
        keys = bundle.certificates();
        List<String> valid = configured.stream()
                .filter(this::isSigned)
                .sorted(Comparator.comparingLong(WebhookTokens::serial))
                .toList();
        if (configuredAt.isEmpty() && !valid.isEmpty()) {
            configuredAt.put(serial(valid.get(0)), nanoTime.getAsLong() - GRACE.toNanos());
        }
        long last = configuredAt.isEmpty() ? 0 : configuredAt.lastKey();
        if (!valid.isEmpty()) {
            String newest = valid.get(valid.size() - 1);
            if (replacedSinceStart && serial(newest) >= last && !isOlder(configuredAt.get(serial(newest)), LIFE)) {
                return newest;
            }
            last = Math.max(last, serial(newest));
        }
        // The time keeps the numbers rising even where the configurations have lost theirs.
        return sign(Math.max(last + 1, now.getEpochSecond()), bundle.serving(now));
    }

    /** Every webhook has this token now. */
    void configured(String token) {
        replacedSinceStart = true;
        configuredAt.putIfAbsent(serial(token), nanoTime.getAsLong());
        configuredAt.headMap(oldestAccepted()).clear();
    }

    boolean accepts(String token) {
        return isSigned(token) && serial(token) >= oldestAccepted();
    }

    private long oldestAccepted() {
        return configuredAt.entrySet().stream()
                .filter(entry -> isOlder(entry.getValue(), GRACE))
                .mapToLong(Map.Entry::getKey)
                .max()
                .orElse(0);
    }

    private boolean isOlder(@Nullable Long time, Duration age) {
        return time != null && nanoTime.getAsLong() - time >= age.toNanos();
    }

    private boolean isSigned(String token) {
        return TOKEN.matcher(token).matches()
                && keys.stream()
                        .anyMatch(key ->
                                MessageDigest.isEqual(sign(serial(token), key).getBytes(UTF_8), token.getBytes(UTF_8)));
    }

    private static long serial(String token) {
        return Long.parseLong(token.substring(0, token.indexOf('-')));
    }

    private static String sign(long serial, ServingCertificate key) {
        try {
            Mac mac = Mac.getInstance(MAC);
            mac.init(new SecretKeySpec(key.key().getEncoded(), MAC));
            return serial + "-"
                    + HexFormat.of().formatHex(mac.doFinal(("webhook token " + serial).getBytes(UTF_8)), 0, 16);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every Java platform has " + MAC, e);
        }
    }
}
