package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.test.cluster.Burn;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@OnCluster
class SharesIT {
    @Test
    void twentySharesRunOnOneChipAndTheTwentyFirstGoesToAnother(Cluster cluster, Namespace test) {
        String[] pods = IntStream.rangeClosed(1, 21).mapToObj(i -> "share-" + i).toArray(String[]::new);
        String hold = "exec npu-burn --alloc 512Mi --seconds 0 --hold";
        test.apply(Claim.share("cores: 1, memory: 1Gi").withIdlePods(pods).replace(Pods.IDLE, hold));
        test.awaitRunning(pods);

        for (String pod : pods) {
            test.awaitAllocation(pod);
        }
        assertThat(test.podsIn("Running")).hasSize(21);
        eventually()
                .untilAsserted(() -> assertThat(cluster.report().prepared().stream()
                                .collect(groupingBy(PreparedDevice::device, Collectors.counting()))
                                .values())
                        .containsExactlyInAnyOrder(20L, 1L));
    }

    @Test
    void aShareSeesItsMemoryAndGetsNoMore(Namespace test) {
        test.start("eight", Claim.share("cores: 30, memory: 8Gi"));

        assertThat(test.burn("eight", "--alloc 7800Mi"))
                .extracting("devices", "totalBytes", "error")
                .containsExactly(1, 8L << 30, 0);
        assertThat(test.burn("eight", "--alloc 8193Mi").error()).isEqualTo(Burn.OUT_OF_MEMORY);
    }

    @Test
    void aContainerThatRestartsAfterAKillGetsItsWholeQuota(Namespace test) {
        test.apply(Claim.share("cores: 30, memory: 8Gi")
                .withIdlePods("again")
                .replace("restartPolicy: Never", "restartPolicy: Always")
                .replace(Pods.IDLE, "trap exit TERM; npu-burn --alloc 7800Mi --seconds 0 --hold & wait $!"));
        test.awaitRunning("again");
        test.awaitAllocation("again");
        assertThat(test.burn("again", "--alloc 1Gi").error()).isEqualTo(Burn.OUT_OF_MEMORY);

        test.sh("again", "killall -KILL npu-burn");
        String restarts = "--output=jsonpath={.status.containerStatuses[0].restartCount}";
        eventually().until(() -> test.kubectl("get", "pod", "again", restarts), "1"::equals);
        test.awaitAllocation("again");
    }

    @Test
    void oneNodeServesEightCardsThenSharesThenEightCardsAgain(Cluster cluster, Namespace test) {
        test.start("before", Claim.cards(8));
        test.apply(Claim.share("memory: 4Gi").withIdlePods("one", "two"));
        test.awaitEvent("one", "cannot allocate all claims");
        assertThat(test.burn("before", "").devices()).isEqualTo(8);

        test.delete("before");
        test.awaitRunning("one", "two");
        test.apply(Claim.cards(8).withIdlePods("after"));
        test.awaitEvent("after", "0/1 nodes are available");
        assertThat(test.burn("one", "").totalBytes()).isEqualTo(4L << 30);

        test.delete("one", "two");
        test.awaitRunning("after");
        assertThat(test.burn("after", "--alloc 27Gi"))
                .extracting("devices", "error")
                .containsExactly(8, 0);
        assertThat(test.kubectl("get", "events")).doesNotContain("FailedPrepareDynamicResources");
    }

    @Test
    void neighboursThatStartAllTheProcessesTheyCanDoNotLockAShareOut(Namespace test) {
        String[] neighbours = {"a", "b", "c", "d"};
        test.apply(Claim.share("memory: 3Gi").withIdlePods(neighbours));
        test.awaitRunning(neighbours);
        String started = Stream.of(neighbours)
                .map(pod -> test.sh(
                                pod,
                                "for i in $(seq 16); do (npu-burn --seconds 0 --hold 2>/dev/null &) | head -n 1; done")
                        .succeeded())
                .collect(joining());
        test.start("paid", Claim.share("cores: 50, memory: 8Gi").configured("kind: ShareConfig, policy: fixed-share"));

        assertThat(started.lines())
                .hasSize(64)
                .filteredOn(line -> line.contains("\"error\":0"))
                .hasSizeBetween(16, 62);
        assertThat(test.devicesOf("paid")).isEqualTo(test.devicesOf("d"));
        assertThat(test.burn("paid", "").error()).isZero();
    }
}
