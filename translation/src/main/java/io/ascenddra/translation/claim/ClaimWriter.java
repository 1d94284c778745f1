package io.ascenddra.translation.claim;

import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.translation.request.ClusterHardware;
import io.ascenddra.translation.request.NodeTopology;
import io.ascenddra.translation.request.VendorRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes the ResourceClaim spec for a {@link VendorRequest}. The spec's digest names its template, so its JSON must
 * stay the same.
 */
public record ClaimWriter(Settings settings, ClusterHardware hardware, Consumer<String> warn) {
    /** {@code field} is the resource name that gave the chip count, for messages. */
    public ObjectNode write(VendorRequest requested, String field) {
        VendorRequest vendorRequest =
                narrowToNodes(hardware.dynamic() ? requested : FixedLayout.cover(requested, settings, hardware), field);
        List<ClaimAlternative> alternatives =
                ClaimAlternative.of(vendorRequest, settings.catalog(), hardware.everyModel(settings.catalog()));
        List<Topology.Part> parts = parts(vendorRequest);
        ObjectNode spec = JsonMapper.shared().createObjectNode();
        ObjectNode devices = spec.putObject("devices");
        ArrayNode requests = devices.putArray("requests");
        Map<String, Policy> shares = new LinkedHashMap<>();
        for (Topology.Part part : parts) {
            String name = parts.size() == 1 ? "npu" : "npu-" + requests.size();
            writeRequest(requests.addObject().put("name", name), part, alternatives, vendorRequest.pins(), shares);
        }
        if (!shares.isEmpty()) {
            writePolicy(devices.putArray("config").addObject(), shares, requested.latencySensitive());
        }
        if (vendorRequest.count() > 1 && !vendorRequest.isForCards()) {
            devices.putArray("constraints").addObject().put("distinctAttribute", Driver.NAME + "/index");
        }
        return spec;
    }

    /**
     * Keeps the models that support this chip count. A request for several chips is narrowed to the models that the
     * cluster's nodes have, if any qualify.
     */
    private VendorRequest narrowToNodes(VendorRequest vendorRequest, String field) {
        List<String> supporting = vendorRequest.models().stream()
                .filter(model -> sizesOf(model).contains(vendorRequest.count()))
                .toList();
        if (supporting.isEmpty()) {
            Set<Integer> sizes = new TreeSet<>(vendorRequest.models().stream()
                    .flatMap(model -> sizesOf(model).stream())
                    .toList());
            throw new RefusedException(
                    "%s asks for %d chips, and no server has such a set that works together; give one of %s"
                            .formatted(field, vendorRequest.count(), sizes));
        }
        List<String> present = hardware.holding(vendorRequest.count(), supporting);
        if (present.isEmpty() && !hardware.topologies().isEmpty()) {
            warn.accept("no node can serve %s now, so the pod will stay Pending: it needs %d of %s"
                    .formatted(field, vendorRequest.count(), supporting));
        }
        return vendorRequest.on(present.isEmpty() || vendorRequest.count() == 1 ? supporting : present);
    }

    private List<Integer> sizesOf(String name) {
        Model model = settings.catalog().model(name);
        return model.setSizes().isEmpty()
                ? IntStream.rangeClosed(1, NodeTopology.largestOf(model).chips())
                        .boxed()
                        .toList()
                : model.setSizes();
    }

    private List<Topology.Part> parts(VendorRequest vendorRequest) {
        if (vendorRequest.count() == 1 || vendorRequest.pins().only().size() == vendorRequest.count()) {
            return vendorRequest.count() == 1
                    ? List.of(new Topology.Part(1, List.of(Cel.ANY)))
                    : vendorRequest.pins().only().stream()
                            .map(id -> new Topology.Part(1, List.of(Cel.oneOf("uuid", List.of(id)))))
                            .toList();
        }
        Map<String, NodeTopology> topologies = new TreeMap<>();
        for (String model : vendorRequest.models()) {
            NodeTopology known = hardware.topologies().get(model);
            topologies.put(
                    model,
                    known != null && known.chips() >= vendorRequest.count()
                            ? known
                            : NodeTopology.largestOf(settings.catalog().model(model)));
        }
        return new Topology(vendorRequest.count(), topologies, settings.catalog()).parts(vendorRequest.isForCards());
    }

    private void writeRequest(
            ObjectNode request,
            Topology.Part part,
            List<ClaimAlternative> alternatives,
            VendorRequest.Pins pins,
            Map<String, Policy> shares) {
        boolean one = alternatives.size() * part.selectors().size() == 1;
        String name = request.path("name").asString();
        for (ClaimAlternative alternative : alternatives) {
            for (String chipSelector : part.selectors()) {
                int nth = request.path("firstAvailable").size();
                if (nth == Topology.MAX_ALTERNATIVES) {
                    return;
                }
                ObjectNode target = one
                        ? request.putObject("exactly")
                        : request.withArrayProperty("firstAvailable")
                                .addObject()
                                .put("name", "choice-" + nth);
                writeDeviceRequest(target, alternative, part.count(), chipSelector, pins);
                if (alternative.policy() != null) {
                    shares.put(one ? name : name + "/choice-" + nth, alternative.policy());
                }
            }
        }
    }

    private void writeDeviceRequest(
            ObjectNode target, ClaimAlternative alternative, int count, String chipSelector, VendorRequest.Pins pins) {
        target.put("deviceClassName", alternative.deviceClass());
        if (count > 1) {
            target.put("count", count);
        }
        ShareSize shareSize = alternative.shareSize();
        if (shareSize != null) {
            ObjectNode capacity = target.putObject("capacity").putObject("requests");
            if (shareSize.cores() > 0) {
                capacity.put(Capacity.CORES, Integer.toString(shareSize.cores()));
            }
            capacity.put(Capacity.MEMORY, shareSize.memory().toString());
        }
        Stream.of(
                        alternative.selector(),
                        chipSelector,
                        pins.only().isEmpty() ? Cel.ANY : Cel.oneOf("uuid", pins.only()),
                        pins.never().isEmpty() ? Cel.ANY : "!(" + Cel.oneOf("uuid", pins.never()) + ")")
                .filter(test -> !test.isEmpty())
                .forEach(test -> target.withArrayProperty("selectors")
                        .addObject()
                        .putObject("cel")
                        .put("expression", test));
    }

    /**
     * All shares of a request have the same policy. The config names their requests, so that it does not apply to a
     * card alternative.
     */
    private static void writePolicy(ObjectNode config, Map<String, Policy> shares, boolean latencySensitive) {
        shares.keySet().forEach(config.putArray("requests")::add);
        ObjectNode parameters = config.putObject("opaque")
                .put("driver", Driver.NAME)
                .putObject("parameters")
                .put("apiVersion", Driver.API_VERSION)
                .put("kind", "ShareConfig")
                .put("policy", shares.values().iterator().next().toString());
        if (latencySensitive) {
            parameters.put("latencySensitive", true);
        }
    }
}
