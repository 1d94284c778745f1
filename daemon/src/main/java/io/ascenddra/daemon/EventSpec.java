package io.ascenddra.daemon;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;

/** An Event that has yet to be recorded. */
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

    public static ObjectReference reference(HasMetadata object) {
        return new ObjectReferenceBuilder()
                .withApiVersion(object.getApiVersion())
                .withKind(object.getKind())
                .withNamespace(object.getMetadata().getNamespace())
                .withName(object.getMetadata().getName())
                .withUid(object.getMetadata().getUid())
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
