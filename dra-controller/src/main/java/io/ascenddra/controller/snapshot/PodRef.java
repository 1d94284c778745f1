package io.ascenddra.controller.snapshot;

import io.ascenddra.service.Notice;
import io.fabric8.kubernetes.api.model.ObjectReference;

public record PodRef(String namespace, String name, String uid) {
    public ObjectReference reference() {
        return Notice.pod(namespace, name, uid);
    }
}
