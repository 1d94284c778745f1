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
import java.util.Collections;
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
 * stay the same for as long as its meaning does.
 *
 * @param forKueue whether Kueue has to count the claim, which it cannot do for {@code firstAvailable}
 */
public record ClaimWriter(Settings settings, ClusterHardware hardware, boolean forKueue, Consumer<String> warn) {
    /** Before Kubernetes 1.37, and so in Volcano, {@code distinctAttribute} fails within a request for more devices. */
    private static final int MOST_DISTINCT = 2;

    /** {@code field} is the resource name that gave the chip count, for messages. */
    public ObjectNode write(VendorRequest requested, String field) {
        VendorRequest vendorRequest =
                narrowToNodes(hardware.dynamic() ? requested : FixedLayout.cover(requested, settings, hardware), field);
        List<ClaimAlternative> alternatives = alternatives(vendorRequest, field);
        ObjectNode spec = JsonMapper.shared().createObjectNode();
        ObjectNode devices = spec.putObject("devices");
        ArrayNode requests = devices.putArray("requests");
        ArrayNode constraints = spec.arrayNode();
        Map<String, Policy> shares = new LinkedHashMap<>();
        List<Topology.Part> parts = parts(vendorRequest);
        for (Topology.Part part : parts) {
            List<Topology.Part> pieces = piecesOf(part, vendorRequest);
            ArrayNode names = spec.arrayNode();
            for (Topology.Part piece : pieces) {
                String name = parts.size() * pieces.size() == 1 ? "npu" : "npu-" + requests.size();
                writeRequest(requests.addObject().put("name", name), piece, alternatives, vendorRequest.pins(), shares);
                names.add(name);
            }
            // A selector that matches any chip makes the others a preference.
            if (pieces.get(0).selectors().size() < part.selectors().size()
                    && !part.selectors().contains(Cel.ANY)) {
                constraints
                        .addObject()
                        .put(
                                "matchAttribute",
                                Driver.NAME + "/" + topology(vendorRequest).commonAttribute(vendorRequest.isForCards()))
                        .set("requests", names);
            }
        }
        if (!shares.isEmpty()) {
            writePolicy(devices.putArray("config").addObject(), shares, requested.latencySensitive());
        }
        if (vendorRequest.count() > 1 && !vendorRequest.isForCards()) {
            constraints.addObject().put("distinctAttribute", Driver.NAME + "/index");
        }
        if (!constraints.isEmpty()) {
            devices.set("constraints", constraints);
        }
        return spec;
    }

    /** Separate requests could each take another of the selectors, so a constraint has to replace those. So it does for Kueue. */
    private List<Topology.Part> piecesOf(Topology.Part part, VendorRequest request) {
        boolean split = !request.isForCards() && part.count() > MOST_DISTINCT;
        List<String> selectors =
                part.selectors().size() > 1 && (split || forKueue) ? List.of(Cel.ANY) : part.selectors();
        return split
                ? Collections.nCopies(part.count(), new Topology.Part(1, selectors))
                : List.of(new Topology.Part(part.count(), selectors));
    }

    private List<ClaimAlternative> alternatives(VendorRequest request, String field) {
        List<ClaimAlternative> all = ClaimAlternative.of(request, settings.catalog(), hardware);
        if (!forKueue || all.size() == 1) {
            return all;
        }
        warn.accept("Kueue cannot count alternatives, so %s gets only the first of its %d, a device of class %s"
                .formatted(field, all.size(), all.get(0).deviceClass()));
        return all.subList(0, 1);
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
        return vendorRequest.on(present.isEmpty() || (vendorRequest.count() == 1 && !forKueue) ? supporting : present);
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
        return topology(vendorRequest).parts(vendorRequest.isForCards());
    }

    private Topology topology(VendorRequest vendorRequest) {
        Map<String, NodeTopology> topologies = new TreeMap<>();
        for (String model : vendorRequest.models()) {
            NodeTopology known = hardware.topologies().get(model);
            topologies.put(
                    model,
                    known != null && known.chips() >= vendorRequest.count()
                            ? known
                            : NodeTopology.largestOf(settings.catalog().model(model)));
        }
        return new Topology(vendorRequest.count(), topologies, settings.catalog());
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
