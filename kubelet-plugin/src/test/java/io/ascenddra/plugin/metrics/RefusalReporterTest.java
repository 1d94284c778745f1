package io.ascenddra.plugin.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Reservation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalReporterTest {
    private static final RefusalReporter.Tenant TENANT = new RefusalReporter.Tenant("ml", "p", "s", DeviceType.SHARE);

    private final List<EventSpec> events = new ArrayList<>();
    private Instant now = Instant.ofEpochSecond(1000);
    private TestNode node;
    private ShareSampler sampler;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        node = new TestNode(folder, "2x910B4");
        node.prepare(TestClaim.share("s", 1, "cores: 30, memory: 8Gi"));
        restart();
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    private void restart() {
        sampler = ShareSampler.of(node.state, node.ledger, events::add, () -> now);
    }

    private void sample() {
        sampler.sample(Reservation.of(node.ledger.find("s").orElseThrow()));
    }

    /** Writes through the container's mounts, as the shim does. */
    private void refuse(long count, byte[] details) throws IOException {
        byte[] account = Arrays.copyOf("ADRAACCT\1\0\0\0@".getBytes(UTF_8), 536);
        ByteBuffer.wrap(account).order(ByteOrder.LITTLE_ENDIAN).putLong(528, count);
        Files.write(Path.of(node.mounts("s").get("/run/ascend-dra/shares/1-s-0/account")), account);
        Files.write(Path.of(node.mounts("s").get("/run/ascend-dra/shares/1-s-0/refusal")), details);
    }

    private static byte[] shimsSample() throws IOException {
        return HexFormat.of()
                .parseHex(Files.readString(Path.of("../native/shim/test/samples/refusal-v1"))
                        .replaceAll("#.*|\\s", ""));
    }

    @Test
    void aContainerThatExitsBeforeAnySampleGetsItsEventAndOutlivesItsClaimInTheMetrics() throws IOException {
        refuse(1, shimsSample());
        node.unprepare("s");

        assertThat(events).singleElement().satisfies(event -> {
            assertThat(event.about()).isEqualTo(EventSpec.pod("ml", "p", "p"));
            assertThat(event.message())
                    .contains("chip 1: an allocation of 5Gi was refused, with 4224Mi of the quota of 8Gi in use");
        });
        node.assertNothingIsLeft();
        now = now.plusSeconds(899);
        assertThat(sampler.recentRefusals()).isEqualTo(Map.of(TENANT, Instant.ofEpochSecond(1000)));
        now = now.plusSeconds(2);
        assertThat(sampler.recentRefusals()).isEmpty();
    }

    @Test
    void aBorrowersRefusalHasTheTypeSpare() {
        Grant loan = Grant.Share.borrowed(0, new ShareSize(0, Bytes.GIB));
        Entry borrower = Entry.intent("b", "ml/b", List.of(new Entry.Item("npu", "pool", "spare-0", null, loan)))
                .withUsage(node.ledger.find("s").orElseThrow().usage());
        RefusalReporter reporter = new RefusalReporter(node.state, events::add, () -> now);
        reporter.observe(new Reservation(borrower, 0), 1, true);

        NodeUse idle = new NodeUse(List.of(), List.of(), Map.of());
        assertThat(new NodeMetrics("node-1", () -> idle, List::of, reporter::recent, List::of)
                        .collect().stream()
                                .flatMap(family -> family.getDataPoints().stream())
                                .map(point -> point.getLabels().get("type")))
                .containsExactly("spare");
    }

    @Test
    void furtherRefusalsWaitFiveMinutesOrForTheEndOfTheClaim() throws IOException {
        sample();
        assertThat(sampler.recentRefusals()).isEmpty();
        for (int count = 1; count <= 7; count++) {
            refuse(count, shimsSample());
            sample();
            assertThat(sampler.recentRefusals()).containsEntry(TENANT, now);
            now = now.plusSeconds(60);
        }
        node.unprepare("s");

        assertThat(events)
                .map(event -> event.message().replaceFirst(".*so far: ", ""))
                .containsExactly("1)", "6)", "7)");
    }

    @Test
    void aNewPluginReportsOnlyWhatTheOldOneDidNot() throws IOException {
        refuse(1, shimsSample());
        sample();
        restart();
        sample();
        assertThat(events).hasSize(1);
        assertThat(sampler.recentRefusals()).isEmpty();

        refuse(2, shimsSample());
        restart();
        sample();
        assertThat(events).hasSize(2);
    }

    @Test
    void aShareThatIsSlowToReadHoldsUpNoOtherClaimsRelease() throws IOException {
        node.prepare(TestClaim.share("other", 0, "cores: 30, memory: 8Gi"));
        Runnable release =
                () -> node.ledger.announceRelease(node.ledger.find("other").orElseThrow());
        // The Event is sent in the middle of the read.
        sampler = ShareSampler.of(
                node.state,
                node.ledger,
                event -> {
                    assertThat(CompletableFuture.runAsync(release)).succeedsWithin(Duration.ofSeconds(20));
                    events.add(event);
                },
                () -> now);
        refuse(1, shimsSample());

        sample();

        assertThat(events).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0  | 8  | 1  | the memory quota is 8Gi, and the container's log has the request
            39 | 8  | 1  | the memory quota is 8Gi
            40 | 4  | 2  | the memory quota is 8Gi
            40 | 8  | 9  | the memory quota is 8Gi
            40 | 8  | 2  | a process was refused
            40 | 8  | 3  | none spare on the chip
            40 | 23 | -1 | an allocation of over 1Ei
            """)
    void anOlderShimOrADamagedFileStillGivesAnEvent(int length, int at, byte value, String message) throws IOException {
        byte[] details = shimsSample();
        details[at] = value;
        refuse(1, Arrays.copyOf(details, length));
        sample();

        assertThat(events).map(EventSpec::message).singleElement().asString().contains(message);
    }
}
