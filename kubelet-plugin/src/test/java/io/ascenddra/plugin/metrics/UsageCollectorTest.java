package io.ascenddra.plugin.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.api.usage.Use;
import io.ascenddra.hdk.Sensors;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Loan;
import io.ascenddra.plugin.ledger.Reservation;
import io.ascenddra.plugin.shares.Account;
import io.ascenddra.plugin.shares.ShareFiles;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageCollectorTest {
    @TempDir
    Path folder;

    private TestNode node;
    private UsageCollector collector;
    private Instant now = Instant.now();

    @BeforeEach
    void start() throws IOException {
        node = new TestNode(folder, "3x310P3");
        collector = new UsageCollector(
                node.ledger,
                node.hardware::chips,
                chip -> 100,
                new ChipSampler(node.hardware.hdk().sensors(), () -> now, node.progress::incrementAndGet),
                ShareSampler.of(node.state, node.ledger, node.events::add, () -> now));
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    @Test
    void eachDeviceReportsUsageUntilItsClaimIsUnprepared() {
        node.prepare(TestClaim.of("card", "card-0"));
        node.prepare(TestClaim.of("vnpu", "vnpu-1-vir02-0"));
        node.prepare(TestClaim.of("watch", "card-0, adminAccess: true"));
        collector.sampleChips();
        assertThat(collector.collect().tenants())
                .map(device -> List.of(
                                device.claim(),
                                device.pod(),
                                device.purchase().cores(),
                                device.use().cores())
                        .toString())
                .containsExactly("[card, p, 100, 0.0]", "[vnpu, p, 25, 0.0]");

        node.unprepare("vnpu");
        assertThat(collector.collect().tenants()).extracting("claim").containsExactly("card");
    }

    @Test
    void aVnpuOnAChipThatIsMissingDoesNotStopSampling() throws IOException {
        node.prepare(TestClaim.of("vnpu", "vnpu-1-vir02-0"));
        Entry entry = node.ledger.find("vnpu").orElseThrow();
        node.ledger.put(entry.withItems(List.of(entry.items().get(0).with(new Grant.Partition(7, "vir02", 212)))));
        node.progress.set(0);

        collector.sampleChips();

        assertThat(collector.collect().chips()).extracting("celsius").containsExactly(40, 40, 40);
        assertThat(node.progress).hasValue(3);
    }

    @Test
    void collectingUsageNeverCallsTheHdk() {
        node.prepare(TestClaim.of("card", "card-0"));
        node.host.run("fail --call dcmi_get_device_temperature --code -8006");

        assertThat(collector.collect().tenants()).hasSize(1);

        assertThat(node.hardware.hdk().sensors().read(0).celsius())
                .as("the injected failure, which no earlier call consumed")
                .isNull();
    }

    @ParameterizedTest
    @CsvSource({"card-0, 5", "share-0, 5", "vnpu-0-vir02-0, 4"})
    void aChipThatThePluginHasNeverSeenIdleUsesAtLeastWhatItsTenantsHold(String device, long expectedGib) {
        long gib = 1L << 30;
        long sold = node.hardware.chips().get(0).memory().count();
        Sensors sensors = mock(Sensors.class);
        // Of the 4Gi that are not sold, the chip takes only 1Gi for itself.
        when(sensors.read(anyInt()))
                .thenReturn(new Sensors.Readings(0, new Sensors.Memory(sold + 4 * gib, 6 * gib), null, null));
        when(sensors.readProcesses(0))
                .thenReturn(Optional.of(
                        List.of(new Sensors.ProcessMemory(7, 2 * gib), new Sensors.ProcessMemory(8, 3 * gib))));
        when(sensors.readVnpu(anyInt(), anyInt())).thenReturn(Optional.of(new Sensors.VnpuLoad(0, 4 * gib)));
        ChipSampler sampler = new ChipSampler(sensors, () -> now, () -> {});
        node.prepare(
                device.startsWith("share")
                        ? TestClaim.share("tenant", 0, "memory: 8Gi")
                        : TestClaim.of("tenant", device));

        sampler.sample(
                node.hardware.chips(), Reservation.of(node.ledger.find("tenant").orElseThrow()));

        assertThat(sampler.loadOf(node.hardware.chips().get(0)).use().memory()).isEqualTo(expectedGib * gib);
    }

    @Test
    void readingsExpireWithoutNewSamples() {
        collector.sampleChips();
        assertThat(collector.collect().chips()).extracting("celsius").containsOnly(40);

        now = now.plusSeconds(31);
        assertThat(collector.collect().chips()).hasSize(3).extracting("celsius").containsOnlyNulls();
    }

    @Test
    void aShareReportsItsCountersButNotTheMemoryOfExitedProcesses() throws IOException {
        byte[] account = account();
        ByteBuffer.wrap(account)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(16, 1L << 30)
                .putLong(528, 3)
                .putLong(536, 1_000_000_000L)
                .putLong(544, 250_000_000L)
                .putLong(552, 500_000_000L);

        DeviceUsage device = sampleWith(account);

        assertThat(device.tally()).isEqualTo(new DeviceUsage.Tally(1.5, 0.25, 3));
        assertThat(device.use().memory()).isZero();
    }

    @Test
    void aCorruptAccountFileGivesBoundedValuesAndFailsNoScrape() throws IOException {
        Random random = new Random(7);
        for (int round = 0; round < 50; round++) {
            byte[] noise = new byte[random.nextInt(2000)];
            random.nextBytes(noise);
            System.arraycopy(account(), 0, noise, 0, Math.min(noise.length, round % 5 * 4));

            DeviceUsage device = sampleWith(noise);

            assertThat(requireNonNullElse(device.use().cores(), 0.0)).isBetween(0.0, 100.0);
            assertThat(new NodeMetrics("node-1", collector::collect, List::of, Map::of, List::of)
                            .collect().stream()
                                    .filter(family ->
                                            family.getMetadata().getName().startsWith("ascend_dra_claim_throttled"))
                                    .flatMap(family -> family.getDataPoints().stream()))
                    .hasSize(1);
        }
    }

    @Test
    void coresUsedComeFromTheTimeHeldAndALockedAccountKeepsItsLastMemoryValue() {
        ShareSampler.Sample first = ShareSampler.next(null, new Account(7L, new DeviceUsage.Tally(10, 0, 0)), 0);

        assertThat(ShareSampler.next(first, new Account(null, new DeviceUsage.Tally(11, 0, 0)), 4_000_000_000L)
                        .use())
                .isEqualTo(new Use(25.0, 7L));
    }

    @Test
    void aBorrowerIsLentAndUsedButNeverBoughtUntilItsLoanEnds() throws IOException {
        sampleWith(account());
        Entry owner = node.ledger.find("s").orElseThrow();
        Grant loan =
                Grant.Share.borrowed(2, new ShareSize(0, Bytes.parse("8Gi"))).inSlot(1);
        Entry borrower = Entry.intent("b", "ml/b", List.of(new Entry.Item("npu", "pool", "spare-2", null, loan)))
                .withUsage(owner.usage())
                .withLoan(Loan.forPriority(0))
                .prepared();
        node.ledger.put(borrower);
        Files.createDirectories(ShareFiles.accountOf(node.state, "b", 0).getParent());
        Files.write(ShareFiles.accountOf(node.state, "b", 0), account());
        collector.sampleShares();

        assertThat(gauges(".*(spare|bought|borrowed|claim_memory_used).*"))
                .containsExactlyInAnyOrder(
                        "chip_spare_offered_bytes 1 = 20Gi",
                        "chip_spare_lent_bytes 1 = 0Gi",
                        "chip_spare_offered_bytes 2 = 0Gi",
                        "chip_spare_lent_bytes 2 = 8Gi",
                        "claim_cores_bought share-2 = 30",
                        "claim_memory_bought_bytes share-2 = 8Gi",
                        "claim_memory_used_bytes share-2 = 0Gi",
                        "claim_memory_borrowed_bytes spare-2 = 8Gi",
                        "claim_memory_used_bytes spare-2 = 0Gi");

        node.ledger.put(borrower.withLoan(borrower.loan().with(new Loan.Recall(0, Loan.Cause.CARD, true))));

        assertThat(gauges(".*(lent|borrowed).*")).containsExactly("chip_spare_lent_bytes 1 = 0Gi");
    }

    /** Each with its device or chip, while chip 1 offers 20Gi. */
    private List<String> gauges(String names) {
        List<SpareOffer> offers = List.of(new SpareOffer(1, Bytes.parse("20Gi"), 20, 40, null));
        List<String> lines = new ArrayList<>();
        for (MetricSnapshot family :
                new NodeMetrics("node-1", collector::collect, List::of, Map::of, () -> offers).collect()) {
            String name = family.getMetadata().getName().replace("ascend_dra_", "");
            if (name.matches(names) && family instanceof GaugeSnapshot gauge) {
                gauge.getDataPoints()
                        .forEach(point -> lines.add("%s %s = %s"
                                .formatted(
                                        name,
                                        point.getLabels().get(name.startsWith("chip") ? "chip" : "device"),
                                        name.endsWith("bytes")
                                                ? ((long) point.getValue() >> 30) + "Gi"
                                                : (long) point.getValue())));
            }
        }
        return lines;
    }

    private DeviceUsage sampleWith(byte[] account) throws IOException {
        if (node.ledger.find("s").isEmpty()) {
            node.prepare(TestClaim.share("s", 2, "cores: 30, memory: 8Gi"));
        }
        Files.write(ShareFiles.accountOf(node.state, "s", 0), account);
        collector.sampleShares();
        return collector.collect().tenants().get(0);
    }

    private static byte[] account() {
        return Arrays.copyOf("ADRAACCT\1\0\0\0@".getBytes(UTF_8), 1560);
    }
}
