package io.ascenddra.allocation.selector;

import com.github.zafarkhaja.semver.Version;
import com.google.common.collect.ForwardingMap;
import com.google.common.collect.Maps;
import io.ascenddra.api.Driver;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The variable {@code device} of a selector. Any value in it may be unknown. */
public final class SelectorInput {
    /** Stands for a value that exists but is not known. {@link EvaluationMonitor} stops whatever would depend on it. */
    public static final Object UNKNOWN = new Object();

    final Map<String, Object> variables;

    /** An attribute is a String, a Long, a {@link Version} or {@link #UNKNOWN}; a capacity a Long or unknown. */
    public SelectorInput(Map<String, Object> attributes, Map<String, Object> capacities, Object multipleAllocations) {
        variables = Map.of(
                "device",
                Map.of(
                        "driver",
                        Driver.NAME,
                        "allowMultipleAllocations",
                        multipleAllocations,
                        "attributes",
                        Domains.of(attributes),
                        "capacity",
                        Domains.of(Maps.transformValues(
                                capacities,
                                amount -> amount instanceof Long known
                                        ? new CelEnvironment.Amount(BigDecimal.valueOf(known))
                                        : amount))));
    }

    /** Values by domain and then by name. As in Kubernetes, a domain that the device lacks is an empty map. */
    static final class Domains extends ForwardingMap<String, Object> {
        private final Map<String, Object> domains;

        private Domains(Map<String, Object> domains) {
            this.domains = domains;
        }

        static Domains of(Map<String, Object> byQualifiedName) {
            Map<String, Map<String, Object>> domains = new HashMap<>();
            byQualifiedName.forEach((name, value) -> {
                int slash = name.indexOf('/');
                domains.computeIfAbsent(slash < 0 ? Driver.NAME : name.substring(0, slash), domain -> new HashMap<>())
                        .put(name.substring(slash + 1), value);
            });
            return new Domains(Map.copyOf(domains));
        }

        @Override
        protected Map<String, Object> delegate() {
            return domains;
        }

        @Override
        public Object get(@Nullable Object domain) {
            return domains.getOrDefault(domain, Map.of());
        }

        @Override
        public boolean containsKey(@Nullable Object domain) {
            return true;
        }
    }
}
