package io.ascenddra.controller.webhook.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class WebhookTokensTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");

    private final CertificateBundle bundle = newBundle();
    private final AtomicLong clock = new AtomicLong();
    private final WebhookTokens replica = new WebhookTokens(clock::get);

    @Test
    void onlyATokenOfTheClustersKeyIsAccepted() {
        String token = reconcile(replica, "");
        String foreign = new WebhookTokens(clock::get).choose(newBundle(), List.of(), NOW);

        assertThat(replica.accepts(token)).isTrue();
        assertThat(List.of("", "-", "quotas", foreign, "9" + token, "0" + token, token + "0", "9".repeat(30) + token))
                .noneMatch(replica::accepts);
    }

    @Test
    void aTokenIsReplacedAfterFiveMinutesAndWorksForOneMore() {
        String first = reconcile(replica, "");
        pass(4);
        assertThat(reconcile(replica, first)).isEqualTo(first);

        pass(1);
        String second = reconcile(replica, first);
        assertThat(List.of(first, second)).doesNotHaveDuplicates().allMatch(replica::accepts);

        pass(1);
        assertThat(List.of(first, second)).filteredOn(replica::accepts).containsExactly(second);
    }

    @Test
    void aStartReplacesTheTokenThatFailedCallsHaveShownAndOtherReplicasFollow() {
        String ancient = reconcile(replica, "");
        pass(5);
        String shown = reconcile(replica, ancient);
        WebhookTokens started = new WebhookTokens(clock::get);

        String fresh = reconcile(started, shown);

        assertThat(List.of(ancient, shown, fresh)).filteredOn(started::accepts).containsExactly(shown, fresh);
        assertThat(replica.accepts(fresh)).isTrue();
        assertThat(reconcile(replica, fresh)).isEqualTo(fresh);
        pass(1);
        assertThat(List.of(replica, started)).noneMatch(each -> each.accepts(shown));
    }

    @Test
    void aTokenKeepsWorkingWhileItsSuccessorCannotBeWritten() {
        String first = reconcile(replica, "");
        pass(5);
        replica.choose(bundle, List.of(first), NOW);
        pass(600);

        assertThat(replica.accepts(first)).isTrue();
    }

    @Test
    void aRetiredTokenThatIsRestoredFromABackupIsReplaced() {
        String first = reconcile(replica, "");
        pass(5);
        reconcile(replica, first);
        pass(1);

        assertThat(reconcile(replica, first)).isNotEqualTo(first).matches(replica::accepts);
    }

    private String reconcile(WebhookTokens tokens, String configured) {
        String token = tokens.choose(bundle, List.of(configured), NOW);
        tokens.configured(token);
        return token;
    }

    private void pass(int minutes) {
        clock.addAndGet(Duration.ofMinutes(minutes).toNanos());
    }

    private static CertificateBundle newBundle() {
        return CertificateBundle.parse("").renewed("host", NOW);
    }
}
