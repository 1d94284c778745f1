package io.ascenddra.controller.billing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.BillingRecord;
import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.api.billing.Total;
import io.ascenddra.api.billing.UsageKey;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BillingReconcilerTest {
    private static final LocalDate DAY = LocalDate.parse("2026-03-01");
    private static final long MIDNIGHT = Instant.parse("2026-03-01T00:00:00Z").toEpochMilli();

    private final MemoryStore store = new MemoryStore();

    @Test
    void onlyClosedRecordsThatAreOverTwoDaysOldAreMerged() {
        store.put(usage("a", DAY, "ml", 1000).closed());
        store.put(usage("b", DAY, "ml", 500).closed());
        store.put(usage("dead", DAY, "ml", 7));
        store.put(usage("a", DAY.plusDays(1), "ml", 9).closed());

        reconcile("", 3);

        assertThat(store.objects).containsOnlyKeys("2026-03-01-daily-0", "2026-03-01-node-dead", "2026-03-02-node-a");
        assertThat(store.daily().flatMap(daily -> daily.totals().stream()))
                .extracting(Total::coreMillis, Total::mibMillis)
                .containsExactly(tuple(150_000L, 1500L));
    }

    @Test
    void aCrashAtAnyWriteAndARecordThatIsSentAgainLoseNothingAndCountNothingTwice() {
        boolean crashed = true;
        int writes = 0;
        for (; crashed; writes++) {
            store.objects.clear();
            Stream.of("a", "b", "c")
                    .forEach(node -> store.put(usage(node, DAY, "ml", 1000).closed()));
            store.writesLeft = writes;
            crashed = catchThrowable(() -> reconcile("", 3)) != null;
            store.writesLeft = Integer.MAX_VALUE;
            store.put(usage("a", DAY, "ml", 1000).closed());
            reconcile("", 3);

            assertThat(store.objects).containsOnlyKeys("2026-03-01-daily-0");
            assertThat(store.coreMillis()).isEqualTo(300_000);
        }
        assertThat(writes).isEqualTo(5);
    }

    @Test
    void aDayWithManyLabelsIsStoredInPartsThatEtcdAccepts() {
        Random random = new Random(1);
        for (int node = 0; node < 60; node++) {
            List<Interval> intervals = Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()).toString())
                    .limit(1000)
                    .map(namespace -> interval(namespace, 1))
                    .toList();
            store.put(usage("n" + node, DAY, "", 0).with(intervals, List.of()).closed());
        }
        NpuUsage first = store.objects.values().iterator().next();
        reconcile("", 3);
        store.objects.put(first.getMetadata().getName(), first);
        reconcile("", 3);

        assertThat(store.coreMillis()).isEqualTo(60 * 1000 * 100);
        assertThat(store.objects.values())
                .hasSizeGreaterThan(2)
                .allSatisfy(
                        object -> assertThat(object.getSpec().data().length()).isLessThan(1 << 20));
    }

    @Test
    void aDayHasSeparateTotalsBeforeAndAfterAChangeOfPrices() {
        store.put(usage("a", DAY, "ml", 86_400_000).closed());
        String prices = "prices: [{deviceClass: ascend-npu, from: 2026-01-01, perChipHour: 2}]";
        new BillingReconciler(store, () -> Fixtures.settings(prices), node -> true)
                .reconcile(Instant.parse("2026-03-01T06:00:00Z"));
        reconcile(prices, 3);

        assertThat(store.daily().flatMap(daily -> daily.totals().stream()))
                .extracting(total -> total.mibMillis() / 3_600_000)
                .containsExactly(6L, 18L);
    }

    @Test
    void expiredDaysBecomeAGapAndALowerRetentionDeletesNothingEarly() {
        store.put(usage("a", DAY, "ml", 1).closed());
        store.put(usage("dead", DAY.plusDays(1), "ml", 1));
        reconcile("billing: {retentionDays: 7}", 400);
        assertThat(store.objects).hasSize(2);

        reconcile("billing: {retentionDays: 500}", 402);
        assertThat(store.objects).hasSize(2);

        reconcile("", 401);
        reconcile("", 402);
        reconcile("", 900);
        assertThat(store.objects).hasSize(1);
        assertThat(store.daily().flatMap(daily -> daily.gaps().stream()))
                .containsExactly(new Gap(Gap.Cause.EXPIRED, "", "", MIDNIGHT, MIDNIGHT + 2 * 86_400_000));
    }

    @Test
    void aLateNodesRecordGetsGapsForTheTimesThatItWasSeenAlive() {
        store.put(usage("late", DAY, "ml", 1000).countedTo(MIDNIGHT + 1000));
        store.put(usage("dead", DAY, "ml", 1000).countedTo(MIDNIGHT + 1000));
        store.put(usage("idle", DAY, "ml", 1000));

        BillingReconciler reconciler =
                new BillingReconciler(store, () -> Fixtures.DEFAULTS, node -> !node.equals("dead"));
        Stream.of(4, 10, 20, 100)
                .forEach(minute -> reconciler.reconcile(Instant.ofEpochMilli(MIDNIGHT + minute * 60_000)));

        assertThat(store.objects.values())
                .flatMap(object -> BillingFormat.read(object, NodeUsage.class).gaps())
                .containsExactly(
                        new Gap(Gap.Cause.NOT_REPORTED, "late", "", MIDNIGHT + 1000, MIDNIGHT + 20 * 60_000),
                        new Gap(Gap.Cause.NOT_REPORTED, "late", "", MIDNIGHT + 85 * 60_000, MIDNIGHT + 100 * 60_000));
    }

    private void reconcile(String settings, int daysLater) {
        new BillingReconciler(store, () -> Fixtures.settings(settings), node -> true)
                .reconcile(Instant.ofEpochMilli(MIDNIGHT).plus(Duration.ofDays(daysLater)));
    }

    private static NodeUsage usage(String node, LocalDate day, String namespace, long millis) {
        return new NodeUsage(
                day + "-node-" + node, day, 400, node, true, null, List.of(interval(namespace, millis)), List.of());
    }

    private static Interval interval(String namespace, long millis) {
        return new Interval(
                new UsageKey(namespace, "ascend-npu", "910B4", "", Map.of(), false),
                100,
                1,
                MIDNIGHT,
                MIDNIGHT + millis);
    }

    /** fabric8's mock server cannot compare labels with numbers. */
    private static final class MemoryStore implements UsageStore {
        final Map<String, NpuUsage> objects = new TreeMap<>();
        int writesLeft = Integer.MAX_VALUE;

        void put(BillingRecord record) {
            objects.put(record.name(), BillingFormat.write(record, "1"));
        }

        Stream<DailyUsage> daily() {
            return objects.values().stream()
                    .map(object -> BillingFormat.read(object, BillingRecord.class))
                    .filter(DailyUsage.class::isInstance)
                    .map(DailyUsage.class::cast);
        }

        long coreMillis() {
            return daily().flatMap(daily -> daily.totals().stream())
                    .mapToLong(Total::coreMillis)
                    .sum();
        }

        @Override
        public <T extends BillingRecord> Optional<Stored<T>> find(Class<T> type, T initial) {
            return Optional.of(
                    objects.containsKey(initial.name())
                            ? read(objects.get(initial.name()), type)
                            : Stored.absent(initial));
        }

        @Override
        public <T extends BillingRecord> void forEach(
                Class<T> type, List<String> selectors, Consumer<Stored<T>> action) {
            List.copyOf(objects.values()).stream()
                    .filter(object -> Fixtures.selects(String.join(",", selectors), object))
                    .forEach(object -> action.accept(read(object, type)));
        }

        @Override
        public <T extends BillingRecord> Stored<T> write(Stored<T> read, T replacement) {
            crashIfDue();
            assertThat(objects.containsKey(replacement.name())).isEqualTo(read.version() != null);
            put(replacement);
            return new Stored<>(replacement, "1", 0);
        }

        @Override
        public void delete(String name) {
            crashIfDue();
            objects.remove(name);
        }

        private void crashIfDue() {
            if (writesLeft-- == 0) {
                throw new KubernetesClientException("the leader has died");
            }
        }

        private static <T extends BillingRecord> Stored<T> read(NpuUsage object, Class<T> type) {
            return new Stored<>(
                    BillingFormat.read(object, type),
                    "1",
                    object.getSpec().data().length());
        }
    }
}
