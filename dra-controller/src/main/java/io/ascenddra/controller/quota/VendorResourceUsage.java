package io.ascenddra.controller.quota;

import static java.util.stream.Collectors.toMap;

import com.google.common.math.LongMath;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.PodTotals;
import io.ascenddra.translation.pod.OriginalRequest;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** What a pod is charged under the names of other Ascend plugins, whether or not it was translated. */
public final class VendorResourceUsage {
    /** Kubernetes' own key. Kubernetes does not count translated pods against it. */
    static final String REQUESTS = "requests.";

    /** HAMi's key, which Kubernetes never enforced. */
    static final String LIMITS = "limits.";

    private static final Pattern PER_DEVICE = Pattern.compile("-(memory|core)$");

    private VendorResourceUsage() {}

    /** The resource that a legacy quota key limits. */
    static String resourceOf(String key) {
        return key.substring(key.indexOf('.') + 1);
    }

    /** By the resources' own names. */
    public static Map<String, Long> requested(Pod pod) {
        return of(pod).only(key -> key.startsWith(REQUESTS)).byKey().entrySet().stream()
                .collect(toMap(entry -> resourceOf(entry.getKey()), Map.Entry::getValue));
    }

    static QuotaAmounts of(Pod pod) {
        return of(pod, translated(pod), name -> true);
    }

    /** Leaves out what the pod gets through claims. Until it is scheduled, that is whatever a DeviceClass serves. */
    static QuotaAmounts fromDevicePlugins(Pod pod, Predicate<String> isServed) {
        boolean hasClaim = pod.getSpec().getNodeName() == null
                || (pod.getStatus() != null && pod.getStatus().getExtendedResourceClaimStatus() != null);
        return of(pod, Map.of(), name -> !hasClaim || !isServed.test(name));
    }

    private static QuotaAmounts of(Pod pod, Map<String, Map<String, Long>> translated, Predicate<String> counts) {
        if (Claims.hasEnded(pod)) {
            return QuotaAmounts.NONE;
        }
        return new QuotaAmounts(PodTotals.peak(pod.getSpec(), container -> {
            Map<String, Long> asked = new HashMap<>(translated.getOrDefault(container.getName(), Map.of()));
            if (container.getResources() != null) {
                container.getResources().getLimits().forEach((name, amount) -> {
                    if (name.contains("/") && counts.test(name)) {
                        asked.merge(name, Quantities.wholeNumber(amount), Math::max);
                    }
                });
            }
            return byKey(asked);
        }));
    }

    /** HAMi counts memory and cores once for each device. */
    static Map<String, Long> byKey(Map<String, Long> asked) {
        Map<String, Long> amounts = new HashMap<>();
        asked.forEach((name, amount) -> {
            String devices = PER_DEVICE.matcher(name).replaceFirst("");
            long count = devices.equals(name) ? 1 : Math.max(1, asked.getOrDefault(devices, 1L));
            amounts.put(REQUESTS + name, amount);
            amounts.put(LIMITS + name, LongMath.saturatedMultiply(amount, count));
        });
        return amounts;
    }

    /** One pod with a mangled annotation must not stop the whole namespace from being counted. */
    static Map<String, Map<String, Long>> translated(Pod pod) {
        try {
            return OriginalRequest.of(pod.getMetadata().getAnnotations())
                    .map(OriginalRequest::containers)
                    .orElse(Map.of());
        } catch (RefusedException e) {
            return Map.of();
        }
    }
}
