package io.ascenddra.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ascenddra.api.Driver;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.input.StrictReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The manifests of one smoke test case: a pod and its ResourceClaimTemplate, which have the same name.
 *
 * @param lending whether borrowers could join a share's chip, and distort what it measures
 */
record SmokePod(String name, SmokeCase smokeCase, boolean lending) {
    /** The template, then the pod. */
    JsonNode manifests(String node, String image, Duration limit) {
        JsonNode list = StrictReader.parse(resource("smoke.yaml").getBytes(UTF_8));
        ObjectNode template = (ObjectNode) list.at("/items/0");
        ObjectNode pod = (ObjectNode) list.at("/items/1");
        template.withObject("/metadata").put("name", name);
        addRequest(template.withObject("/spec/spec/devices"));
        pod.withObject("/metadata").put("name", name);
        pod.withObject("/spec").put("activeDeadlineSeconds", limit.toSeconds());
        pod.withObject("/spec/resourceClaims/0").put("resourceClaimTemplateName", name);
        pod.withArray(
                        "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/matchFields/0/values")
                .add(node);
        pod.withObject("/spec/containers/0").put("image", image);
        ObjectNode probe = pod.withObject("/spec/containers/0");
        if (smokeCase.role() == SmokeCase.Role.TENANT) {
            pod.withArray("/spec/resourceClaims")
                    .addObject()
                    .put("name", "neighbour")
                    .put("resourceClaimTemplateName", name);
            ObjectNode neighbour = probe.deepCopy().put("name", "neighbour");
            neighbour.withObject("/resources/claims/0").put("name", "neighbour");
            addCommand(neighbour, "neighbour");
            pod.withArray("/spec/containers").add(neighbour);
        }
        addCommand(probe, smokeCase.role().toString());
        return list.get("items");
    }

    private static void addCommand(ObjectNode container, String role) {
        container
                .withArray("/command")
                .add(resource("probe.sh"))
                .add("probe")
                .add(role)
                .add(resource("probe.py"))
                .add(container.at("/volumeMounts/0/mountPath"));
    }

    private void addRequest(ObjectNode devices) {
        ObjectNode exactly = devices.withObject("/requests/0/exactly");
        DeviceName device = smokeCase.device();
        if (!smokeCase.chips().isEmpty()) {
            select(exactly, "attributes", "index " + smokeCase.chips());
        }
        if (device instanceof DeviceName.Partition partition) {
            exactly.put("deviceClassName", "ascend-vnpu");
            select(exactly, "attributes", "template == " + StrictReader.tree(partition.template()));
        } else if (device instanceof DeviceName.Card) {
            exactly.put("deviceClassName", "ascend-npu");
        } else {
            exactly.put("deviceClassName", "ascend-share");
            exactly.withObject("/capacity/requests")
                    .put(Capacity.CORES, Integer.toString(smokeCase.size().cores()))
                    .put(Capacity.MEMORY, smokeCase.size().memory().toString());
            if (device instanceof DeviceName.FixedShare) {
                select(
                        exactly,
                        "capacity",
                        "cores == quantity('%d')".formatted(smokeCase.size().cores()));
            }
            ObjectNode config = devices.withArray("/config")
                    .addObject()
                    .putObject("opaque")
                    .put("driver", Driver.NAME)
                    .putObject("parameters")
                    .put("apiVersion", Driver.API_VERSION)
                    .put("kind", "ShareConfig")
                    .put("policy", Policy.FIXED_SHARE.toString());
            if (lending) {
                config.put("lend", false);
            }
        }
    }

    private static void select(ObjectNode exactly, String part, String condition) {
        exactly.withArray("/selectors")
                .addObject()
                .putObject("cel")
                .put("expression", "device.%s['%s'].%s".formatted(part, Driver.NAME, condition));
    }

    private static String resource(String file) {
        try (InputStream in = requireNonNull(SmokePod.class.getResourceAsStream(file), file)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
