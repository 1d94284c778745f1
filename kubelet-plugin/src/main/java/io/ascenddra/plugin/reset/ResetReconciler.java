package io.ascenddra.plugin.reset;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.Reset;
import io.ascenddra.api.node.ResetRequest;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.api.model.Node;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one reset at a time: the one under way, else the Node's request, else an automatic one. */
public final class ResetReconciler {
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Logger LOG = LoggerFactory.getLogger(ResetReconciler.class);

    private final ResetLog log;
    private final IdleCheck idle;
    private final NodeHooks hooks;
    private final InstantSource clock;
    private final ChipGroups groups;
    private final Resetter resetter;
    private final AutoReset autoReset;

    /**
     * The rest of the plugin.
     *
     * @param node empty until it has been read
     * @param chips with their current faults
     */
    public record NodeHooks(
            Supplier<Optional<Node>> node,
            Supplier<Settings.Health> settings,
            Supplier<List<Chip>> chips,
            Runnable onChange,
            Consumer<EventSpec> events) {}

    public ResetReconciler(ResetLog log, IdleCheck idle, NodeHooks hooks, InstantSource clock) {
        this.log = log;
        this.idle = idle;
        this.hooks = hooks;
        this.clock = clock;
        groups = new ChipGroups(idle.hardware().hdk());
        resetter = new Resetter(log, idle, clock, this::announce);
        autoReset = new AutoReset(log, groups, idle, message -> send(true, "NpuResetPostponed", message));
    }

    public NodeReport addStatusTo(NodeReport report) {
        return report.withResets(log.status(groups.all()));
    }

    /**
     * Waits for the driver's reset call, and prevents another. On A3 the library takes the dies off the bus and rescans them
     * in separate steps, so a process that exits in between leaves them off.
     */
    public void stop() {
        resetter.stop();
    }

    /** Takes one step, and returns the delay until the next. */
    public Duration reconcile() throws IOException {
        Node node = hooks.node().get().orElse(null);
        if (node == null) {
            return PERIOD;
        }
        List<Reset> before = log.resets();
        Optional<Reset> underWay = log.underWay();
        if (underWay.isPresent()) {
            resetter.advance(underWay.get());
        } else {
            startNext(node);
        }
        return log.resets().equals(before) ? PERIOD : Duration.ZERO;
    }

    private void startNext(Node node) throws IOException {
        List<List<Integer>> before = groups.all();
        groups.refresh(clock.instant());
        if (!groups.all().equals(before)) {
            hooks.onChange().run();
        }
        Optional<ResetRequest> request = ResetRequest.in(node.getMetadata().getAnnotations())
                .filter(found -> found.token().equals(log.token()));
        if (request.isPresent()) {
            take(request.get());
            return;
        }
        Optional<Reset> automatic = autoReset.next(
                hooks.chips().get(), hooks.settings().get(), node.getMetadata().getLabels(), clock.instant());
        if (automatic.isPresent()) {
            resetter.begin(automatic.get());
        }
    }

    /** Checks before it records the intent, so that a refused request withholds no chip and fails no prepare. */
    private void take(ResetRequest request) {
        Reset intent = Reset.intent(request.token(), request.chip(), request.chips(), false, clock.instant());
        Optional<String> obstacle = wrongChips(request).or(() -> idle.obstacleTo(intent));
        if (obstacle.isPresent()) {
            refuse(intent, obstacle.get());
            return;
        }
        try {
            resetter.begin(intent);
        } catch (IOException e) {
            refuse(intent, "cannot record the reset (%s); check settings.stateDir on the node".formatted(e));
        }
    }

    private Optional<String> wrongChips(ResetRequest request) {
        Optional<List<Integer>> group = groups.of(request.chip());
        if (group.isEmpty()) {
            return Optional.of("the node has no such chip; check --chip");
        }
        return group.filter(chips -> !chips.equals(request.chips()))
                .map("it would take down chips %s, which the request does not name; try again"::formatted);
    }

    private void refuse(Reset intent, String why) {
        Reset refused = intent.in(Reset.Phase.REFUSED, clock.instant(), why);
        log.recordInMemory(refused);
        announce(refused);
    }

    private void announce(Reset reset) {
        hooks.onChange().run();
        String subject =
                "the %s reset of chip %d".formatted(reset.automatic() ? "automatic" : "requested", reset.chip());
        switch (reset.phase()) {
            case RESETTING -> send(false, "NpuResetStarted", subject + " takes down chips " + reset.chips());
            case SUCCEEDED ->
                send(false, "NpuResetSucceeded", "chips " + reset.chips() + " have booted after " + subject);
            case REFUSED -> send(true, "NpuResetRefused", subject + " was refused: " + reset.message());
            case FAILED -> send(true, "NpuResetFailed", subject + " failed: " + reset.message());
            default -> LOG.info("{} is in phase {}", subject, reset.phase());
        }
    }

    private void send(boolean warning, String reason, String message) {
        LOG.info("{}", message);
        hooks.node()
                .get()
                .map(Node::getMetadata)
                .map(node -> new EventSpec(EventSpec.node(node.getName(), node.getUid()), warning, reason, message))
                .ifPresent(hooks.events());
    }
}
