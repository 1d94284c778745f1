package io.ascenddra.controller.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.controller.MockCluster;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotBuilderTest {
    @AutoClose
    private final MockCluster cluster = new MockCluster();

    @ParameterizedTest
    @CsvSource({"share-0, false", "spare-0, true"})
    void aLoanDoesNotShowThatTheSchedulerIsBusy(String device, boolean loan) {
        cluster.client
                .resource(TestClaims.allocated(TestClaims.claim("c", "deviceClassName: any"), "node-1", device))
                .create();

        ClusterSnapshot snapshot = new SnapshotBuilder(
                        cluster.client, cluster.cache(TestNode.V1_37), cluster.skipped, () -> {})
                .snapshot();

        assertThat(snapshot.lastAllocation().isAfter(Instant.EPOCH)).isEqualTo(!loan);
        assertThat(snapshot.lastLoan().isAfter(Instant.EPOCH)).isEqualTo(loan);
    }
}
