package io.ascenddra.api.query;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A question about one namespace. It is created as a dry run, and the controller's webhook puts the answer into the status.
 * So RBAC decides who may ask, and nothing is stored. An aggregated API would do that too, but while its server is down
 * no namespace of the cluster can be deleted.
 */
@Group(Driver.NAME)
@Version(Driver.VERSION)
@Plural("npuqueries")
@JsonInclude(JsonInclude.Include.NON_NULL)
public final class NpuQuery extends CustomResource<NpuQuery.Spec, NpuQuery.Status> implements Namespaced {
    /** Each topic has its own type of answer. */
    public enum Topic {
        TOP,
        WHY,
        BILLING_TERMS,
        BILLING_RECORDS
    }

    /**
     * The question.
     *
     * @param pod for {@code WHY}
     * @param oldPods for {@code WHY}, the UIDs of the pods that it is to replace
     * @param selector for {@code BILLING_RECORDS}, on their labels
     * @param page for {@code BILLING_RECORDS}, the {@code next} of the last answer
     */
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Spec(
            Topic topic,
            @Nullable String pod,
            List<String> oldPods,
            @Nullable String selector,
            @Nullable String page) {
        public static Spec of(Topic topic) {
            return new Spec(topic, null, List.of(), null, null);
        }

        public static Spec why(String pod, List<String> oldPods) {
            return new Spec(Topic.WHY, pod, oldPods, null, null);
        }

        public static Spec records(String selector, String page) {
            return new Spec(Topic.BILLING_RECORDS, null, List.of(), selector, page);
        }
    }

    /** The answer is JSON in a string, since the API server would round the numbers of an object. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Status(String answer) {}

    public static NpuQuery of(Spec spec) {
        NpuQuery query = new NpuQuery();
        query.getMetadata().setName("query");
        query.setSpec(spec);
        return query;
    }
}
