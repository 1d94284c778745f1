package io.ascenddra.plugin.metering;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Billing;
import io.ascenddra.api.usage.ReservedResources;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.Loan;
import io.ascenddra.plugin.ledger.UsageRecord;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A node with a ledger, a meter, a clock, and an API server in memory. Each claim is a share of 30 cores and 8Gi. */
final class MeteredNode implements NodeRecords, AutoCloseable {
    static final long START = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();

    final Map<String, NodeUsage> stored = new TreeMap<>();
    final Map<String, NodeView.Consumers> pods = new HashMap<>();
    final List<Long> writes = new ArrayList<>();
    long now = START;
    Billing billing = Fixtures.DEFAULTS.billing();
    String pluginPod = "plugin-a";
    List<Chip> chips = Fixtures.chips(1, "910B4");
    int pluginRestarts;
    long bootedAt;
    long readySince;
    Long downSince;
    boolean apiDown;
    boolean cordoned;
    Ledger ledger;
    Meter meter;

    private final Path state;
    private RecordUploader uploader;

    MeteredNode(Path state) throws IOException {
        this.state = state;
        start();
    }

    private void start() throws IOException {
        ledger = Ledger.lock(state);
        ledger.load();
        InstantSource clock = () -> Instant.ofEpochMilli(now);
        NodeViewCache views = new NodeViewCache(this::view, Runnable::run, clock);
        meter = new Meter(new Meter.Subject("node-1", pluginPod, ledger, () -> chips), billing, state, views, clock);
        uploader = new RecordUploader("node-1", billing, meter.store(), this, clock);
        tick();
    }

    void crash(long downMillis) throws IOException {
        close();
        now += downMillis;
        pluginRestarts++;
        start();
    }

    /** The plugin's loops run every {@code step} milliseconds meanwhile. */
    void run(long millis, long step) {
        for (long end = now + millis; now < end; ) {
            now = Math.min(end, now + step);
            tick();
        }
    }

    void run(long millis) {
        run(millis, 1000);
    }

    private void tick() {
        meter.count();
        try {
            uploader.uploadIfDue(cordoned);
        } catch (KubernetesClientException e) {
            assertThat(apiDown).isTrue();
        }
    }

    void prepare(String uid) throws IOException {
        pods.put("ml/" + uid, new NodeView.Consumers(Map.of(), now, null));
        ledger.put(share(uid, now).prepared());
    }

    /** 8Gi of spare memory, through a class that also has shares. */
    void borrow(String uid) throws IOException {
        ShareSize size = new ShareSize(0, Bytes.parse("8Gi"));
        ReservedResources reserved = new ReservedResources("any", "910B4", "spare", 0, size.memory(), List.of());
        Entry.Item item = new Entry.Item(
                "npu", "pool", "spare-0", null, Grant.Share.borrowed(0, size).inSlot(0));
        pods.put("ml/" + uid, new NodeView.Consumers(Map.of(), now, null));
        ledger.put(Entry.intent(uid, "ml/" + uid, List.of(item))
                .withUsage(new UsageRecord(now, "p", "p", List.of(reserved)))
                .withLoan(Loan.forPriority(0))
                .prepared());
    }

    Entry endLoan(String uid) throws IOException {
        Entry entry = ledger.find(uid).orElseThrow();
        Entry ended = entry.withLoan(entry.loan().with(new Loan.Recall(now, Loan.Cause.CARD, true)));
        ledger.put(ended);
        return ended;
    }

    void loseEntry(String uid) throws IOException {
        ledger.holdUnrecovered(share(uid, null).prepared().withUsage(UsageRecord.NONE), "a chip does not respond");
    }

    void endPod(String uid, long at) {
        pods.put("ml/" + uid, new NodeView.Consumers(Map.of(), null, at));
    }

    void release(String uid) throws IOException {
        ledger.announceRelease(ledger.find(uid).orElseThrow());
        ledger.remove(uid);
    }

    /** What the cluster has after an orderly stop of the plugin. */
    List<Interval> intervals() {
        meter.countAndSave();
        uploader.uploadIfDue(false);
        uploader.uploadIfDue(false);
        uploader.uploadAll();
        return stored.values().stream()
                .flatMap(usage -> usage.intervals().stream())
                .toList();
    }

    long billedMillis() {
        return intervals().stream()
                .filter(interval -> !interval.key().broken())
                .mapToLong(interval -> interval.to() - interval.from())
                .sum();
    }

    List<Gap> gaps() {
        intervals();
        return stored.values().stream().flatMap(usage -> usage.gaps().stream()).toList();
    }

    static Entry share(String uid, Long since) {
        ShareSize size = new ShareSize(30, Bytes.parse("8Gi"));
        ReservedResources reserved =
                new ReservedResources("ascend-share", "910B4", "elastic", size.cores(), size.memory(), List.of());
        Entry.Item item =
                new Entry.Item("npu", "pool", "share-0", null, new Grant.Share(0, size, Policy.ELASTIC, false, 0));
        return Entry.intent(uid, "ml/" + uid, List.of(item))
                .withUsage(new UsageRecord(since, "p", "p", List.of(reserved)));
    }

    private NodeView view() {
        requireApi();
        return new NodeView(now, bootedAt, readySince, downSince, cordoned, pluginRestarts, Map.copyOf(pods));
    }

    @Override
    public List<NodeUsage> open() {
        requireApi();
        return stored.values().stream().filter(NodeUsage::open).toList();
    }

    @Override
    public void put(NodeUsage usage) {
        requireApi();
        writes.add(now);
        stored.put(usage.name(), BillingFormat.read(BillingFormat.write(usage, null), NodeUsage.class));
    }

    private void requireApi() {
        if (apiDown) {
            throw new KubernetesClientException("the API server is down");
        }
    }

    @Override
    public void close() throws IOException {
        ledger.close();
    }
}
