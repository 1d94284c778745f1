package io.ascenddra.cli.cluster;

import static java.net.URLEncoder.encode;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.api.RefusedException;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import org.jspecify.annotations.Nullable;

/**
 * Which objects of a kind a request concerns. A cluster-scoped kind ignores the namespace.
 *
 * @param namespace null for the user's namespace, and empty for all
 */
public record Query(@Nullable String namespace, String labels, String fields) {
    public static final Query CURRENT_NAMESPACE = new Query(null, "", "");
    public static final Query ALL_NAMESPACES = in("");

    public static Query in(String namespace) {
        return new Query(namespace, "", "");
    }

    public Query withLabels(String selector) {
        return new Query(namespace, selector, fields);
    }

    public Query withFields(String selector) {
        return new Query(namespace, labels, selector);
    }

    /** A name as one segment of a path, so that it cannot address another object or a subresource. */
    public static String segment(String name) {
        if (name.matches("[.]{0,2}") || name.contains("/") || name.contains("%")) {
            throw new RefusedException("'%s' is not the name of a Kubernetes object; check it".formatted(name));
        }
        return encode(name, UTF_8).replace("+", "%20");
    }

    String path(Class<? extends HasMetadata> type, ApiServer server) {
        String root = (HasMetadata.getGroup(type).isEmpty() ? "/api/" : "/apis/") + HasMetadata.getApiVersion(type);
        String scope = "";
        if (Namespaced.class.isAssignableFrom(type) && !"".equals(namespace)) {
            scope = "/namespaces/" + segment(namespace == null ? server.namespace() : namespace);
        }
        return root + scope + "/" + HasMetadata.getPlural(type);
    }

    /** Each starts with an ampersand. */
    String parameters() {
        return parameter("labelSelector", labels) + parameter("fieldSelector", fields);
    }

    static String parameter(String name, String value) {
        return value.isEmpty() ? "" : "&" + name + "=" + encode(value, UTF_8);
    }
}
