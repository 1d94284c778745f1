package io.ascenddra.daemon;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;

/** Owner references, by which Kubernetes deletes the driver's objects along with their node. */
public final class Owners {
    private Owners() {}

    public static OwnerReference node(String name, String uid) {
        return new OwnerReferenceBuilder()
                .withApiVersion("v1")
                .withKind("Node")
                .withName(name)
                .withUid(uid)
                .withController(true)
                .build();
    }
}
