package io.ascenddra.daemon;

import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;

/** What an Event will say of an object. */
public record EventSpec(ObjectReference about, boolean warning, String reason, String message) {
    public static EventSpec warning(ObjectReference about, String reason, String message) {
        return new EventSpec(about, true, reason, message);
    }

    public static EventSpec normal(ObjectReference about, String reason, String message) {
        return new EventSpec(about, false, reason, message);
    }

    public static ObjectReference pod(String namespace, String name, String uid) {
        return new ObjectReferenceBuilder()
                .withApiVersion("v1")
                .withKind("Pod")
                .withNamespace(namespace)
                .withName(name)
                .withUid(uid)
                .build();
    }

    public static ObjectReference node(String name, String uid) {
        return new ObjectReferenceBuilder()
                .withApiVersion("v1")
                .withKind("Node")
                .withName(name)
                .withUid(uid)
                .build();
    }
}
