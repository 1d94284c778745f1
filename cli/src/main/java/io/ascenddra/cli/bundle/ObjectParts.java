package io.ascenddra.cli.bundle;

import io.ascenddra.allocation.priority.ReservationsFormat;
import io.ascenddra.api.Driver;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Query;
import io.ascenddra.cli.output.Output;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Adds the driver's objects, and those of tenants that concern NPUs. It asks for no Secret and no tenant's ConfigMap. */
final class ObjectParts {
    private static final String CORE = "/api/v1/";
    private static final String DRA = "/apis/resource.k8s.io/v1/";
    private static final String ADMISSION = "/apis/admissionregistration.k8s.io/v1/";
    private static final Query ALL = Query.ALL_NAMESPACES;
    private static final Query OF_THE_CHART = ALL.withLabels(Cluster.CHART_LABEL);
    private static final Pattern NPU_NAME = Pattern.compile("(?i)ascend|huawei[.]com/");

    private final Cluster cluster;
    private final Archive archive;
    private final Set<String> classes = new HashSet<>();
    private final Set<String> users = new HashSet<>();
    private final Set<String> collected = new HashSet<>();
    private final Set<String> ofTenants = new HashSet<>();

    ObjectParts(Cluster cluster, Archive archive) {
        this.cluster = cluster;
        this.archive = archive;
    }

    /** Each step selects by what the earlier ones found. */
    void collect() {
        add(CORE + "nodes", ALL);
        add("/apis/" + Driver.API_VERSION + "/npunodes", ALL);
        add(DRA + "resourceslices", ALL.withFields("spec.driver=" + Driver.NAME));
        add(
                DRA + "deviceclasses",
                ALL,
                found -> found.path("spec").toString().contains(Driver.NAME),
                found -> classes.add(name(found)));
        archive.add("objects/devicetaintrules.json", () -> json(cluster.taintRules(JsonNode.class)));
        for (String kind : List.of(
                "mutatingwebhookconfigurations",
                "validatingwebhookconfigurations",
                "validatingadmissionpolicies",
                "validatingadmissionpolicybindings")) {
            add(ADMISSION + kind, OF_THE_CHART);
        }
        archive.read("objects/driver", cluster::driverNamespace).ifPresent(this::addDriver);
        addTenants();
        add(CORE + "events", ALL, this::isOfCollected, event -> {
            if (ofTenants.contains(event.at("/involvedObject/uid").asString(""))) {
                Redaction.ofTenantsEvent(event);
            }
        });
    }

    private void addDriver(String namespace) {
        Set<String> configMaps = Set.of("ascend-dra-settings", "ascend-dra-cluster", ReservationsFormat.CONFIG_MAP);
        String in = "namespaces/" + namespace + "/";
        for (String collection : List.of(
                CORE + in + "pods",
                CORE + in + "services",
                "/apis/apps/v1/" + in + "daemonsets",
                "/apis/apps/v1/" + in + "deployments",
                "/apis/batch/v1/" + in + "jobs",
                "/apis/networking.k8s.io/v1/" + in + "networkpolicies")) {
            add(collection, OF_THE_CHART);
        }
        add(CORE + in + "configmaps", ALL, found -> configMaps.contains(name(found)), found -> {});
        add("/apis/coordination.k8s.io/v1/" + in + "leases", ALL);
    }

    private void addTenants() {
        Consumer<JsonNode> ofTenant = object -> {
            ofTenants.add(object.at("/metadata/uid").asString(""));
            users.add(object.at("/metadata/namespace").asString("") + "/" + name(object));
        };
        add(DRA + "resourceclaims", ALL, this::asksForNpus, ofTenant);
        add(DRA + "resourceclaimtemplates", ALL, this::asksForNpus, ofTenant);
        add(
                CORE + "resourcequotas",
                ALL,
                quota -> NPU_NAME.matcher(quota.path("spec").toString()).find(),
                quota -> {});
        add(CORE + "pods", ALL, this::usesNpus, pod -> {
            ofTenants.add(pod.at("/metadata/uid").asString(""));
            Redaction.ofTenantsPod(pod);
        });
    }

    private boolean asksForNpus(JsonNode claim) {
        return claim.findValuesAsString("deviceClassName").stream().anyMatch(classes::contains)
                || claim.findValuesAsString("driver").contains(Driver.NAME);
    }

    /** By a claim or a template, or by the name of an extended or a legacy resource. */
    private boolean usesNpus(JsonNode pod) {
        String namespace = pod.at("/metadata/namespace").asString("") + "/";
        return List.of("resourceClaimName", "resourceClaimTemplateName").stream()
                        .flatMap(field -> pod.findValuesAsString(field).stream())
                        .anyMatch(name -> users.contains(namespace + name))
                || NPU_NAME.matcher(pod.path("spec").findValues("limits").toString())
                        .find();
    }

    /** The kubelet gives a Node's name as its uid. */
    private boolean isOfCollected(JsonNode event) {
        return collected.contains(event.at("/involvedObject/uid").asString(""))
                || event.at("/involvedObject/kind").asString("").equals("Node");
    }

    private void add(String collection, Query selectors) {
        add(collection, selectors, object -> true, object -> {});
    }

    private void add(String collection, Query selectors, Predicate<JsonNode> wanted, Consumer<JsonNode> then) {
        String folder = collection.contains("/namespaces/") ? "objects/driver" : "objects";
        archive.add(folder + collection.substring(collection.lastIndexOf('/')) + ".json", () -> {
            List<JsonNode> items = new ArrayList<>();
            cluster.visit(collection, selectors, JsonNode.class, object -> {
                if (wanted.test(object)) {
                    collected.add(object.at("/metadata/uid").asString("none"));
                    then.accept(object);
                    items.add(object);
                }
            });
            return json(items);
        });
    }

    private static String json(List<JsonNode> items) {
        items.forEach(Redaction::ofObject);
        return Output.json(Map.of("items", items));
    }

    private static String name(JsonNode object) {
        return object.at("/metadata/name").asString("");
    }
}
