package io.ascenddra.daemon;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Map;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** Creates an object of the chart again after it has been deleted. */
public final class ReleaseObjects {
    private static final String OWNER = "ascend-dra-controller";

    /** What Helm needs to treat an object as part of the release. A version label would conflict with the next upgrade. */
    private static final Set<String> RELEASE_KEYS = Set.of(
            "app.kubernetes.io/name",
            "app.kubernetes.io/managed-by",
            "meta.helm.sh/release-name",
            "meta.helm.sh/release-namespace");

    private ReleaseObjects() {}

    /** Returns the stored object. The controller's ClusterRole owns a new one, so that none outlasts an uninstall. */
    public static <T extends HasMetadata> T getOrCreate(
            KubernetesClient client, T empty, String namespace, String name) {
        empty.setMetadata(
                new ObjectMetaBuilder().withNamespace(namespace).withName(name).build());
        T stored = client.resource(empty).get();
        if (stored != null) {
            return stored;
        }
        ClusterRole owner = ApiObjects.require(client.rbac().clusterRoles().withName(OWNER), "ClusterRole " + OWNER);
        empty.getMetadata().setLabels(releaseKeysOf(owner.getMetadata().getLabels()));
        empty.getMetadata().setAnnotations(releaseKeysOf(owner.getMetadata().getAnnotations()));
        empty.addOwnerReference(owner);
        LoggerFactory.getLogger(ReleaseObjects.class).warn("{} {} is missing; creating it", empty.getKind(), name);
        // RBAC can limit an apply to one name, but not a POST. The right to create any Secret would give away tokens.
        return client.resource(empty).serverSideApply();
    }

    private static Map<String, String> releaseKeysOf(Map<String, String> all) {
        return RELEASE_KEYS.stream().filter(all::containsKey).collect(toMap(key -> key, all::get));
    }
}
