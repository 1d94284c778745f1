package io.ascenddra.controller.slices;

import io.ascenddra.daemon.Informers;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;

/**
 * The owner of every slice: an object of the chart, so that Kubernetes deletes the slices with the release. The
 * controller loses its permissions during the uninstall, and a kubelet deletes slices only while it is running.
 */
final class SliceOwner implements Informers.Listener<ClusterRole> {
    private static final String ROLE = "ascend-dra-controller";

    private volatile List<OwnerReference> owners = List.of();

    SliceOwner(KubernetesClient client) {
        Informers.start(client.rbac().clusterRoles().withName(ROLE), this);
    }

    List<OwnerReference> owners() {
        return owners;
    }

    @Override
    public void stored(String key, ClusterRole role) {
        owners = List.of(new OwnerReferenceBuilder()
                .withApiVersion(role.getApiVersion())
                .withKind(role.getKind())
                .withName(ROLE)
                .withUid(role.getMetadata().getUid())
                .build());
    }

    /** The owner is kept, so that a slice written during an uninstall is removed too. */
    @Override
    public void deleted(String key, ClusterRole role) {}
}
