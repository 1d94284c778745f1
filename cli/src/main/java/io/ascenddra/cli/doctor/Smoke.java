package io.ascenddra.cli.doctor;

import static java.util.Comparator.comparing;

import io.ascenddra.allocation.why.Answer;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.PluginState;
import io.ascenddra.cli.cluster.Query;
import io.ascenddra.cli.why.PodDiagnosis;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Runs a card, a vNPU and a share on one node. Where chips are few, the pods run one after another. */
record Smoke(Cluster cluster, String node, String image, Duration limit, Consumer<String> warn) {
    private static final List<DeviceType> TYPES = List.of(DeviceType.CARD, DeviceType.PARTITION, DeviceType.SHARE);
    private static final Set<String> PERMANENT_FAILURES =
            Set.of("ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "CreateContainerError");

    List<Finding> run(Facts facts) throws InterruptedException {
        NodeReport report = Optional.ofNullable(facts.driver())
                .map(driver -> driver.plugins().get(node))
                .map(PluginState::report)
                .orElse(null);
        if (report == null || report.chips().isEmpty() || report.phase() != NodeReport.Phase.SERVING) {
            return List.of(Finding.fail(
                    "smoke",
                    "no plugin serves chips on a node '%s'".formatted(node),
                    "name one that kubectl get npunodes shows as Serving"));
        }
        List<Device> devices = cluster.slices().stream()
                .filter(slice -> node.equals(slice.getSpec().getNodeName()))
                .flatMap(slice -> slice.getSpec().getDevices().stream())
                .toList();
        String prefix = "npu-smoke-" + UUID.randomUUID().toString().substring(0, 8) + "-";
        List<SmokePod> pods = new ArrayList<>();
        List<Finding> skipped = new ArrayList<>();
        for (DeviceType kind : TYPES) {
            caseFor(kind, devices, report)
                    .ifPresentOrElse(
                            smokeCase -> pods.add(new SmokePod(prefix + kind, smokeCase)),
                            () -> skipped.add(
                                    new Finding(Finding.Result.SKIP, "smoke " + kind, "the node offers none", "")));
        }
        if (pods.isEmpty()) {
            return List.of(Finding.fail("smoke", node + " offers no device", "fix what the checks above found"));
        }
        return Stream.concat(runAndRemove(pods).stream(), skipped.stream()).toList();
    }

    private static Optional<SmokeCase> caseFor(DeviceType kind, List<Device> devices, NodeReport report) {
        Bytes chipMemory = report.chips().stream()
                .map(Chip::memory)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        return devices.stream()
                .flatMap(device -> PublishedDevice.of(device).stream())
                .filter(device -> device.name().type() == kind)
                .map(device -> SmokeCase.of(device, chipMemory))
                .min(comparing(smokeCase -> smokeCase.size().memory()));
    }

    private List<Finding> runAndRemove(List<SmokePod> pods) throws InterruptedException {
        try (SmokeObjects objects = new SmokeObjects(cluster, warn)) {
            for (SmokePod pod : pods) {
                JsonNode manifests = pod.manifests(node, image, limit);
                objects.create(ResourceClaimTemplate.class, manifests.get(0));
                objects.create(Pod.class, manifests.get(1));
            }
            return judge(pods, Instant.now().plus(limit));
        }
    }

    private List<Finding> judge(List<SmokePod> pods, Instant deadline) throws InterruptedException {
        List<Finding> findings = new ArrayList<>();
        Optional<SmokeCase.Run> onCard = Optional.empty();
        for (SmokePod smoke : pods) {
            String check = "smoke " + smoke.smokeCase().device().type();
            Pod pod = await(smoke.name(), deadline);
            if ("Pending".equals(pod.getStatus().getPhase())) {
                Answer why = new PodDiagnosis(cluster, pod).answer();
                findings.add(Finding.fail(check, "its pod did not start. " + why.cause(), why.remedy()));
                continue;
            }
            List<String> log = cluster.raw(
                            cluster.path(Pod.class, smoke.name(), Query.CURRENT_NAMESPACE) + "/log?tailLines=200")
                    .lines()
                    .toList();
            List<SmokeCase.Run> runs = log.stream()
                    .filter(line -> line.matches("\\{\"devices\":.*}"))
                    .map(line -> Cluster.parse(line, SmokeCase.Run.class))
                    .toList();
            if (runs.size() < 2) {
                String last = log.isEmpty() ? "nothing" : log.get(log.size() - 1);
                findings.add(Finding.fail(
                        check,
                        "the probe gave no result, and last said: " + last,
                        "use an image with sh, and torch_npu or npu-burn"));
                continue;
            }
            findings.addAll(smoke.smokeCase().judge(runs, onCard));
            if (smoke.smokeCase().device() instanceof DeviceName.Card) {
                onCard = Optional.of(runs.get(0)).filter(run -> run.busy() > 0);
            }
        }
        return findings;
    }

    private Pod await(String name, Instant deadline) throws InterruptedException {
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
            Thread.sleep(1000);
        }
    }
}
