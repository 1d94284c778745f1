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

/** Writes the spec of the claim that serves a {@link VendorRequest}. */
public record ClaimWriter(Settings settings, ClusterHardware fleet, Consumer<String> warn) {
    /** {@code field} is the resource that gave the count. */
    public ObjectNode write(VendorRequest asked, String field) {
        VendorRequest want = onServers(fleet.dynamic() ? asked : FixedLayout.cover(asked, settings, fleet), field);
        List<ClaimAlternative> alternatives =
                ClaimAlternative.of(want, settings.catalog(), fleet.everyModel(settings.catalog()));
        List<Topology.Part> parts = parts(want);
        ObjectNode spec = JsonMapper.shared().createObjectNode();
        ObjectNode devices = spec.putObject("devices");
        ArrayNode requests = devices.putArray("requests");
        Map<String, Policy> shares = new LinkedHashMap<>();
        for (Topology.Part part : parts) {
            String name = parts.size() == 1 ? "npu" : "npu-" + requests.size();
            writeRequest(requests.addObject().put("name", name), part, alternatives, want.pins(), shares);
        }
        if (!shares.isEmpty()) {
            writePolicy(devices.putArray("config").addObject(), shares);
        }
        if (want.count() > 1 && !want.isForCards()) {
            devices.putArray("constraints").addObject().put("distinctAttribute", Driver.NAME + "/index");
        }
        return spec;
    }

    /** Several chips are asked for in the shape of the servers that the cluster has, if it has any that will do. */
    private VendorRequest onServers(VendorRequest want, String field) {
        List<String> able = want.models().stream()
                .filter(model -> sizesOf(model).contains(want.count()))
                .toList();
        if (able.isEmpty()) {
            Set<Integer> sizes = new TreeSet<>(want.models().stream()
                    .flatMap(model -> sizesOf(model).stream())
                    .toList());
            throw new RefusedException(
                    "%s asks for %d chips, and no server has such a set that works together; give one of %s"
                            .formatted(field, want.count(), sizes));
        }
        List<String> present = fleet.holding(want.count(), able);
        if (present.isEmpty() && !fleet.servers().isEmpty()) {
            warn.accept("no node can serve %s now, so the pod will wait: it needs %d of %s"
                    .formatted(field, want.count(), able));
        }
        return want.on(present.isEmpty() || want.count() == 1 ? able : present);
    }

    private List<Integer> sizesOf(String name) {
        Model model = settings.catalog().model(name);
        return model.setSizes().isEmpty()
                ? IntStream.rangeClosed(1, NodeTopology.largestOf(model).chips())
                        .boxed()
                        .toList()
                : model.setSizes();
    }

    private List<Topology.Part> parts(VendorRequest want) {
        if (want.count() == 1 || want.pins().only().size() == want.count()) {
            return want.count() == 1
                    ? List.of(new Topology.Part(1, List.of(Cel.ANY)))
                    : want.pins().only().stream()
                            .map(id -> new Topology.Part(1, List.of(Cel.oneOf("uuid", List.of(id)))))
                            .toList();
        }
        Map<String, NodeTopology> servers = new TreeMap<>();
        for (String model : want.models()) {
            NodeTopology known = fleet.servers().get(model);
            servers.put(
                    model,
                    known != null && known.chips() >= want.count()
                            ? known
                            : NodeTopology.largestOf(settings.catalog().model(model)));
        }
        return new Topology(want.count(), servers, settings.catalog()).parts(want.isForCards());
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
            for (String place : part.selectors()) {
                int nth = request.path("firstAvailable").size();
                if (nth == Topology.MOST_ALTERNATIVES) {
                    return;
                }
                ObjectNode ask = one
                        ? request.putObject("exactly")
                        : request.withArrayProperty("firstAvailable")
                                .addObject()
                                .put("name", "choice-" + nth);
                writeAsk(ask, alternative, part.count(), place, pins);
                if (alternative.policy() != null) {
                    shares.put(one ? name : name + "/choice-" + nth, alternative.policy());
                }
            }
        }
    }

    private void writeAsk(
            ObjectNode ask, ClaimAlternative alternative, int count, String place, VendorRequest.Pins pins) {
        ask.put("deviceClassName", alternative.deviceClass());
        if (count > 1) {
            ask.put("count", count);
        }
        ShareSize quota = alternative.quota();
        if (quota != null) {
            ObjectNode capacity = ask.putObject("capacity").putObject("requests");
            if (quota.cores() > 0) {
                capacity.put(Capacity.CORES, Integer.toString(quota.cores()));
            }
            capacity.put(Capacity.MEMORY, quota.memory().toString());
        }
        Stream.of(
                        alternative.selector(),
                        place,
                        pins.only().isEmpty() ? Cel.ANY : Cel.oneOf("uuid", pins.only()),
                        pins.never().isEmpty() ? Cel.ANY : "!(" + Cel.oneOf("uuid", pins.never()) + ")")
                .filter(test -> !test.isEmpty())
                .forEach(test -> ask.withArrayProperty("selectors")
                        .addObject()
                        .putObject("cel")
                        .put("expression", test));
    }

    /** A want has one policy. Naming the requests keeps it off any card among the alternatives. */
    private static void writePolicy(ObjectNode config, Map<String, Policy> shares) {
        shares.keySet().forEach(config.putArray("requests")::add);
        config.putObject("opaque")
                .put("driver", Driver.NAME)
                .putObject("parameters")
                .put("apiVersion", Driver.API_VERSION)
                .put("kind", "ShareConfig")
                .put("policy", shares.values().iterator().next().toString());
    }
}
