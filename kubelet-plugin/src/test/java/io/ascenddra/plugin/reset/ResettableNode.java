package io.ascenddra.plugin.reset;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.Reset;
import io.ascenddra.api.node.ResetRequest;
import io.ascenddra.api.node.Resets;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A {@link TestNode} with a Node object and a clock. Its chips boot only when the test lets them. */
final class ResettableNode implements AutoCloseable {
    final TestNode plugin;
    final SimulatedHost host;
    final Node object =
            new NodeBuilder().withNewMetadata().withName("node-1").endMetadata().build();
    Settings.Health health = Fixtures.settings("").health();
    Instant now = Instant.parse("2026-01-01T00:00:00Z");
    ResetReconciler reconciler;

    ResettableNode(Path folder, String chips) throws IOException {
        this(folder, chips, hdk -> hdk);
    }

    ResettableNode(Path folder, String chips, UnaryOperator<Hdk> wrap) throws IOException {
        host = SimulatedHost.install(folder.resolve("host"), chips);
        host.run("mode --boot-ms 3600000");
        plugin = new TestNode(folder, host, "health: {recoverySeconds: 3600}\nspare: {enabled: true}", wrap);
        restart();
        settle();
    }

    /** Takes no step. */
    void restart() throws IOException {
        plugin.restart();
        ResetLog log = ResetLog.open(plugin.state);
        plugin.monitor().ignoreWhileResetting(log::isResetting);
        plugin.preparer().refuseWhileResetting(log::isResetting);
        reconciler = new ResetReconciler(
                log,
                new IdleCheck(
                        "node-1", plugin.hardware, plugin.preparer(), plugin.lender(), plugin, () -> plugin.conflict),
                new ResetReconciler.NodeHooks(
                        () -> Optional.of(object), () -> health, plugin.monitor()::chips, () -> {}, plugin.events::add),
                () -> now);
    }

    void request(int chip, Integer... chips) {
        String value = new ResetRequest(status().token(), chip, List.of(chips)).annotationValue();
        object.getMetadata().getAnnotations().put(ResetRequest.ANNOTATION, value);
    }

    /** Takes steps until it would wait. */
    void settle() {
        try {
            for (int steps = 0; reconciler.reconcile().isZero(); steps++) {
                assertThat(steps).isLessThan(10);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void boot() {
        host.run("mode --boot-ms 0");
        settle();
    }

    NodeReport report() {
        return reconciler.addStatusTo(plugin.report());
    }

    Resets status() {
        return reconciler.addStatusTo(NodeReport.unavailable("", "")).resets();
    }

    Reset last() {
        return status().recent().get(status().recent().size() - 1);
    }

    /** How often the simulator has reset each chip. */
    List<Integer> resetCounts() {
        return JsonMapper.shared().readTree(host.run("status")).findValues("resets").stream()
                .map(JsonNode::asInt)
                .toList();
    }

    List<String> eventReasons() {
        return plugin.events.stream()
                .map(EventSpec::reason)
                .filter(reason -> reason.startsWith("NpuReset"))
                .toList();
    }

    @Override
    public void close() throws IOException {
        plugin.close();
    }
}
