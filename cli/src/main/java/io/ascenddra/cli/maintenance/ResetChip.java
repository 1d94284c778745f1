package io.ascenddra.cli.maintenance;

import static java.net.HttpURLConnection.HTTP_CONFLICT;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.node.Reset;
import io.ascenddra.api.node.ResetRequest;
import io.ascenddra.api.node.Resets;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.cluster.Response;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "reset", description = "Resets an idle chip, with every chip that goes down with it.")
public final class ResetChip implements Runnable {
    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(2);
    private static final int TRIES = 5;

    @Mixin
    private final TargetNode node;

    @Option(
            names = "--chip",
            required = true,
            paramLabel = "N",
            description = "The chip's number, as kubectl npu top shows it.")
    private List<Integer> chips;

    @Option(names = "--timeout", paramLabel = "DURATION", description = "When to stop waiting (default: 15m).")
    private String timeout = "15m";

    public ResetChip(Cluster cluster) {
        node = new TargetNode(cluster);
    }

    @Override
    public void run() {
        Polling polling = new Polling(KubectlFlags.duration("--timeout", timeout), LONGEST_INTERVAL);
        if (chips.size() != 1) {
            throw new RefusedException("a reset takes one --chip; run it for each");
        }
        ResetRequest request = submit(chips.get(0));
        if (node.isDryRun()) {
            return;
        }
        try {
            if (!polling.until(() -> hasEnded(request))) {
                throw new RefusedException(
                        "no result after %s. A reset that has begun continues; see kubectl get npunode %s -o yaml"
                                .formatted(timeout, node.name()));
            }
        } finally {
            withdraw(request);
        }
    }

    /** The Node's version guards the write, so that two operators do not overwrite each other's request. */
    private ResetRequest submit(int chip) {
        for (int tries = 1; ; tries++) {
            Node object = node.read();
            ResetRequest request = requestFor(chip, object);
            Response response = annotate(object, request.annotationValue());
            if (response.status() != HTTP_CONFLICT || tries == TRIES) {
                response.orRefuse();
                return request;
            }
        }
    }

    private ResetRequest requestFor(int chip, Node object) {
        node.requireChips(List.of(chip));
        NodeReport report = node.report();
        if (report.phase() != NodeReport.Phase.SERVING) {
            throw new RefusedException("the plugin of %s is not serving (%s); see kubectl npu doctor"
                    .formatted(node.name(), report.message()));
        }
        Resets resets = report.resets();
        if (resets == null) {
            throw new RefusedException(
                    "the plugin of %s is too old to reset chips; upgrade the chart".formatted(node.name()));
        }
        boolean requested = ResetRequest.in(object.getMetadata().getAnnotations())
                .filter(other -> other.token().equals(resets.token()))
                .isPresent();
        if (requested || resets.underWay().isPresent()) {
            throw new RefusedException("another reset is under way on %s; wait for it to end".formatted(node.name()));
        }
        List<Integer> group = resets.groupOf(chip)
                .orElseThrow(() ->
                        new RefusedException("the plugin of %s is still starting; try again".formatted(node.name())));
        node.say("a reset of chip %d takes down chips %s of node/%s".formatted(chip, group, node.name()));
        report.vnpus().stream()
                .filter(vnpu -> vnpu.foreign() && group.contains(vnpu.chip()))
                .forEach(vnpu -> node.say("it destroys vNPU %d (%s) of chip %d, which another program created"
                        .formatted(vnpu.id(), vnpu.template(), vnpu.chip())));
        report.prepared().stream()
                .filter(prepared -> DeviceName.parse(prepared.device()).orElse(null) instanceof DeviceName.Spare spare
                        && group.contains(spare.chip()))
                .map(PreparedDevice::claim)
                .distinct()
                .forEach(claim ->
                        node.say("it evicts the pods of claim %s, which borrows spare capacity".formatted(claim)));
        return new ResetRequest(resets.token(), chip, group);
    }

    private boolean hasEnded(ResetRequest request) {
        Resets resets = node.report().resets();
        if (resets == null) {
            node.say("waiting for the plugin to restart");
            return false;
        }
        Optional<Reset> reset = resets.recent().stream()
                .filter(recent -> recent.id().equals(request.token()))
                .findFirst();
        if (reset.isEmpty() && !resets.token().equals(request.token())) {
            throw new RefusedException("the plugin restarted before it took the request, which is now void; try again");
        }
        reset.ifPresent(this::show);
        return reset.filter(found -> found.phase().isFinal()).isPresent();
    }

    private void show(Reset reset) {
        node.say(
                switch (reset.phase()) {
                    case PREPARING, RESETTING -> "resetting";
                    case BOOTING -> "waiting for the chips to boot";
                    case SUCCEEDED -> "node/%s chips %s reset".formatted(node.name(), reset.chips());
                    case REFUSED -> throw new RefusedException("no chip was reset: " + reset.message());
                    case FAILED -> throw new RefusedException("the reset failed: " + reset.message());
                });
    }

    /** A request that the plugin has taken has no further effect. One that it has not must not run later, unexpected. */
    private void withdraw(ResetRequest request) {
        try {
            for (int tries = 1; ; tries++) {
                Node object = node.read();
                if (!ResetRequest.in(object.getMetadata().getAnnotations()).equals(Optional.of(request))) {
                    return;
                }
                Response response = annotate(object, null);
                if (response.status() != HTTP_CONFLICT || tries == TRIES) {
                    response.orRefuse();
                    return;
                }
            }
        } catch (RefusedException e) {
            node.warn("cannot remove the request (%s); run kubectl annotate node %s %s-"
                    .formatted(e.getMessage(), node.name(), ResetRequest.ANNOTATION));
        }
    }

    private Response annotate(Node object, @Nullable String value) {
        return node.patch(Map.of(
                "resourceVersion", object.getMetadata().getResourceVersion(),
                "annotations", Collections.singletonMap(ResetRequest.ANNOTATION, value)));
    }
}
