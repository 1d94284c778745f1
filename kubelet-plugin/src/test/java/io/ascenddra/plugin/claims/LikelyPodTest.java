package io.ascenddra.plugin.claims;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LikelyPodTest {
    private final ClaimSource claimSource = mock(ClaimSource.class);

    private static Optional<Pod> pod(String name) {
        return Optional.of(
                new PodBuilder().withNewMetadata().withName(name).endMetadata().build());
    }

    @Test
    void thePodOfAGeneratedClaimIsReadOnceAndBeforeItIsAskedFor() {
        when(claimSource.pod("ml", "serve-0")).thenReturn(pod("serve-0"));

        LikelyPod likely = new LikelyPod(claimSource, "ml", "serve-0-npu-x7k2p");

        verify(claimSource, timeout(60_000)).pod("ml", "serve-0");
        assertThat(likely.orRead("serve-0")).isEqualTo(pod("serve-0"));
        verify(claimSource).pod("ml", "serve-0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"named", "serve-0-my-npu-x7k2p", "team-a-cards"})
    void aWrongGuessOrNoneStillGivesTheRightPod(String claim) {
        when(claimSource.pod(any(), any())).thenAnswer(call -> pod(call.getArgument(1)));

        assertThat(new LikelyPod(claimSource, "ml", claim).orRead("serve-0")).isEqualTo(pod("serve-0"));
    }

    @Test
    void aGuessThatFailsIsReadAgain() {
        when(claimSource.pod("ml", "p")).thenThrow(new IllegalStateException()).thenReturn(pod("p"));

        assertThat(new LikelyPod(claimSource, "ml", "p-npu-x7k2p").orRead("p")).isEqualTo(pod("p"));
    }
}
