package io.ascenddra.cli.doctor;

import static java.util.Objects.requireNonNull;

import io.ascenddra.allocation.why.Answer;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.PluginState;
import io.ascenddra.cli.cluster.Query;
import io.ascenddra.cli.why.PodDiagnosis;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Runs the pods of a {@link SmokePlan} on one node, once. */
final class Smoke {
    private static final List<DeviceType> TYPES = List.of(DeviceType.CARD, DeviceType.PARTITION, DeviceType.SHARE);
    private static final Set<String> PERMANENT_FAILURES =
            Set.of("ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "CreateContainerError");

    private final Cluster cluster;
    private final String node;
    private final String image;
    private final Duration limit;
    private final String prefix = "npu-smoke-" + UUID.randomUUID().toString().substring(0, 8) + "-";
    private final Instant deadline;
    private final Map<SmokeCase, String> names = new HashMap<>();
    private final Map<SmokeCase, ProbeLog> logs = new LinkedHashMap<>();
    private final List<Finding> notStarted = new ArrayList<>();
    private boolean lending;

    /** {@code report} is null if no pod could be created. */
    record Result(List<Finding> findings, @Nullable SmokeReport report) {
        private static Result refused(String cause, String remedy) {
            return new Result(List.of(Finding.fail("smoke", cause, remedy)), null);
        }
    }

    Smoke(Cluster cluster, String node, String image, Duration limit) {
        this.cluster = cluster;
        this.node = node;
        this.image = image;
        this.limit = limit;
        deadline = Instant.now().plus(limit);
    }

    Result run(Facts facts, Consumer<String> warn) throws InterruptedException {
        Facts.Installed driver = facts.driver();
        NodeReport report = Optional.ofNullable(driver)
                .map(found -> found.plugins().get(node))
                .map(PluginState::report)
                .orElse(null);
        if (driver == null
                || report == null
                || report.chips().isEmpty()
                || report.phase() != NodeReport.Phase.SERVING) {
            return Result.refused(
                    "no plugin serves chips on a node '%s'".formatted(node),
                    "name one that kubectl get npunodes shows as Serving");
        }
        lending = driver.settings().spare().enabled();
        SmokePlan plan = SmokePlan.of(
                cluster.slices().stream()
                        .filter(slice -> node.equals(slice.getSpec().getNodeName()))
                        .flatMap(slice -> slice.getSpec().getDevices().stream())
                        .flatMap(device -> PublishedDevice.of(device).stream())
                        .toList(),
                report);
        if (plan.all().isEmpty()) {
            return Result.refused(node + " offers no device", "fix what the checks above found");
        }
        try (SmokeObjects objects = new SmokeObjects(cluster, warn)) {
            run(plan, objects);
        }
        Bytes processReserve = driver.settings().shares().processReserve();
        List<Finding> findings = new ArrayList<>(notStarted);
        findings.addAll(new Assumptions(logs, processReserve).judge());
        plan.all().stream()
                .filter(pod -> !names.containsKey(pod))
                .forEach(pod -> findings.add(
                        pod.labelled(Finding.skip(pod.check(), "an earlier pod did not start, or did not end"))));
        TYPES.stream()
                .filter(type ->
                        plan.all().stream().noneMatch(pod -> pod.device().type() == type))
                .forEach(type -> findings.add(Finding.skip("smoke " + type, "the node offers none")));
        return new Result(findings, SmokeReport.of(facts, node, report, processReserve, logs, findings));
    }

    private void run(SmokePlan plan, SmokeObjects objects) throws InterruptedException {
        plan.meanwhile().forEach(pod -> create(pod, objects));
        boolean chipIsFree = true;
        for (SmokeCase pod : plan.inTurn()) {
            if (chipIsFree) {
                create(pod, objects);
                chipIsFree = collect(pod);
            }
        }
        List<SmokeCase> last = chipIsFree ? plan.afterwards() : List.of();
        last.forEach(pod -> create(pod, objects));
        for (SmokeCase pod :
                Stream.concat(plan.meanwhile().stream(), last.stream()).toList()) {
            collect(pod);
        }
    }

    private void create(SmokeCase pod, SmokeObjects objects) {
        String name = prefix + names.size();
        names.put(pod, name);
        JsonNode manifests = new SmokePod(name, pod, lending).manifests(node, image, limit);
        objects.create(ResourceClaimTemplate.class, manifests.get(0));
        objects.create(Pod.class, manifests.get(1));
    }

    /** Waits for the pod, and returns whether it has ended. */
    private boolean collect(SmokeCase smoke) throws InterruptedException {
        String name = requireNonNull(names.get(smoke));
        Pod pod = await(name);
        if ("Pending".equals(pod.getStatus().getPhase())) {
            Answer why = new PodDiagnosis(cluster, pod).answer();
            notStarted.add(
                    smoke.labelled(Finding.fail(smoke.check(), "its pod did not start. " + why.cause(), why.remedy())));
        } else {
            logs.put(
                    smoke,
                    ProbeLog.parse(cluster.raw(cluster.path(Pod.class, name, Query.CURRENT_NAMESPACE)
                            + "/log?container=probe&tailLines=200")));
        }
        return Claims.hasEnded(pod);
    }

    private Pod await(String name) throws InterruptedException {
        while (true) {
            Pod pod = cluster.find(Pod.class, name)
                    .orElseThrow(() -> new RefusedException("something deleted the pod %s; try again".formatted(name)));
            boolean stuck = pod.getStatus().getContainerStatuses().stream()
                    .flatMap(status -> Stream.ofNullable(status.getState().getWaiting()))
                    .anyMatch(
                            waiting -> waiting.getReason() != null && PERMANENT_FAILURES.contains(waiting.getReason()));
            if (stuck || Claims.hasEnded(pod) || Instant.now().isAfter(deadline)) {
                return pod;
            }
            Thread.sleep(500);
        }
    }
}
