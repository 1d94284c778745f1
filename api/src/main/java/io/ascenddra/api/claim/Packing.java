package io.ascenddra.api.claim;

import io.ascenddra.api.Driver;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Whether a pod requests spreading across nodes and across chips. The default is binpacking. */
public record Packing(boolean spreadsNodes, boolean spreadsChips) {
    public static final Packing BINPACK = new Packing(false, false);

    /** The only one that takes a list. */
    private static final String HAMI_CHIPS = "hami.io/gpu-scheduler-policy";

    /** Annotation keys in order of precedence: this driver's, openFuyao's, HAMi's. */
    private static final List<String> NODES = List.of(
            Driver.NAME + "/node-packing",
            "huawei.com/vnpu-pod-node-scheduler-policy",
            "hami.io/node-scheduler-policy");

    private static final List<String> CHIPS =
            List.of(Driver.NAME + "/chip-packing", "huawei.com/vnpu-pod-device-scheduler-policy", HAMI_CHIPS);

    /** Reads a pod's annotations. In a list of policies, as HAMi takes, the first {@code binpack} or {@code spread} decides. */
    public static Packing of(Map<String, String> annotations) {
        return new Packing(spreads(NODES, annotations), spreads(CHIPS, annotations));
    }

    public boolean spreads() {
        return spreadsNodes || spreadsChips;
    }

    private static boolean spreads(List<String> names, Map<String, String> annotations) {
        return names.stream()
                .filter(annotations::containsKey)
                .limit(1)
                .flatMap(name ->
                        Stream.of(annotations.getOrDefault(name, "").split(",", name.equals(HAMI_CHIPS) ? 0 : 1)))
                .map(policy -> policy.strip().toLowerCase(Locale.ROOT))
                .filter(List.of("binpack", "spread")::contains)
                .limit(1)
                .anyMatch("spread"::equals);
    }
}
