package io.ascenddra.api.claim;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.input.Checks;
import io.ascenddra.api.input.StrictReader;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An administrator's limits on the claims for one DeviceClass. It is a separate kind from {@link Parameters}, so that a
 * claim's parameters cannot override it.
 *
 * @param policies the allowed policies; empty allows all
 */
public record ClassRules(
        String apiVersion,
        String kind,
        @Nullable Bound min,
        @Nullable Bound max,
        List<Policy> policies) {
    static final String KIND = "ClassRules";

    /**
     * A minimum or a maximum for a claim's requests.
     *
     * @param devices the number of devices of the class in one claim
     * @param cores of one share
     * @param memory of one share
     * @param processes of one share. A share that requests none gets the minimum
     */
    public record Bound(
            @Nullable Integer devices,
            @Nullable Integer cores,
            @Nullable Bytes memory,
            @Nullable Integer processes) {
        private static final Bound NONE = new Bound(null, null, null, null);

        public Bound {
            if (devices != null) {
                Checks.between("devices", devices, 1, 32);
            }
            if (cores != null) {
                Checks.between("cores", cores, 0, 100);
            }
            if (processes != null) {
                Checks.between("processes", processes, Capacity.PROCESSES_PER_TENANT, Capacity.PROCESSES_PER_CHIP);
            }
        }
    }

    public ClassRules {
        if (!Driver.API_VERSION.equals(apiVersion)) {
            throw new RefusedException("apiVersion must be " + Driver.API_VERSION);
        }
        Bound least = requireNonNullElse(min, Bound.NONE);
        Bound most = requireNonNullElse(max, Bound.NONE);
        requireOrder("devices", least.devices(), most.devices());
        requireOrder("cores", least.cores(), most.cores());
        requireOrder("memory", least.memory(), most.memory());
        requireOrder("processes", least.processes(), most.processes());
        requireOrder("memory", Bytes.MIB, most.memory());
        if (requireNonNullElse(least.cores(), 0) > 0 && policies.contains(Policy.BEST_EFFORT)) {
            throw new RefusedException(
                    "best-effort takes no cores, so it can never meet min.cores; remove one of the two");
        }
        if (Objects.equals(most.cores(), 0) && policies.stream().anyMatch(policy -> policy != Policy.BEST_EFFORT)) {
            throw new RefusedException(
                    "max.cores is 0, which only best-effort can meet; raise it, or remove the other policies");
        }
    }

    public static boolean is(Object parameters) {
        return KIND.equals(StrictReader.tree(parameters).path("kind").stringValue(""));
    }

    /** Finds the rules among a DeviceClass's opaque parameters for this driver. */
    public static Optional<ClassRules> among(List<Object> parameters) {
        try {
            List<ClassRules> found = parameters.stream()
                    .filter(ClassRules::is)
                    .map(raw -> StrictReader.read(StrictReader.tree(raw), ClassRules.class))
                    .distinct()
                    .toList();
            if (found.size() > 1) {
                throw new RefusedException(
                        "two apply; give each class at most one, and use a separate claim for each class that has rules");
            }
            return found.stream().findFirst();
        } catch (RefusedException e) {
            throw e.in(KIND);
        }
    }

    public boolean concernShares() {
        return !policies.isEmpty()
                || bounds().anyMatch(
                                bound -> bound.cores() != null || bound.memory() != null || bound.processes() != null);
    }

    public Optional<Integer> leastProcesses() {
        return Optional.ofNullable(min).map(Bound::processes);
    }

    public boolean limitDevices() {
        return bounds().anyMatch(bound -> bound.devices() != null);
    }

    public void checkDevices(long count) {
        checkWithin("devices", (int) Math.min(count, Integer.MAX_VALUE), Bound::devices);
    }

    /** For a class of spare capacity. */
    public void checkAllowsSpare() {
        if (requireNonNullElse(requireNonNullElse(min, Bound.NONE).cores(), 0) > 0
                || !(policies.isEmpty() || policies.contains(Policy.BEST_EFFORT))) {
            throw new RefusedException(
                    "spare capacity is best-effort and has no cores, so no claim could meet these rules; remove min.cores and policies");
        }
    }

    public void checkAllowed(Policy policy) {
        if (!policies.isEmpty() && !policies.contains(policy)) {
            throw new RefusedException("the class does not allow policy %s; use one of %s".formatted(policy, policies));
        }
    }

    /**
     * Resolves a share's policy, and refuses a size or a policy that the class does not allow. A share without a policy
     * gets the default, or else one that the class allows.
     */
    public Policy policyFor(@Nullable Policy chosen, ShareSize size) {
        checkWithin("cores", size.cores(), Bound::cores);
        checkWithin("memory", size.memory(), Bound::memory);
        checkWithin("processes", size.processes(), Bound::processes);
        Policy policy = Policy.resolve(chosen, size.cores());
        if (chosen == null && !policies.isEmpty() && !policies.contains(policy)) {
            Policy suited = policies.stream()
                    .filter(allowed -> allowed != Policy.BEST_EFFORT)
                    .findFirst()
                    .orElse(Policy.BEST_EFFORT);
            policy = Policy.resolve(suited, size.cores());
        }
        checkAllowed(policy);
        return policy;
    }

    private <T extends Comparable<T>> void checkWithin(String what, T requested, Function<Bound, @Nullable T> part) {
        T least = part.apply(requireNonNullElse(min, Bound.NONE));
        T most = part.apply(requireNonNullElse(max, Bound.NONE));
        if (least != null && requested.compareTo(least) < 0) {
            throw new RefusedException("%s is %s, and the class's minimum is %s; ask for more, or use another class"
                    .formatted(what, requested, least));
        }
        if (most != null && requested.compareTo(most) > 0) {
            throw new RefusedException("%s is %s, and the class's maximum is %s; ask for less, or use another class"
                    .formatted(what, requested, most));
        }
    }

    private Stream<Bound> bounds() {
        return Stream.concat(Stream.ofNullable(min), Stream.ofNullable(max));
    }

    private static <T extends Comparable<T>> void requireOrder(String what, @Nullable T least, @Nullable T most) {
        if (least != null && most != null && least.compareTo(most) > 0) {
            throw new RefusedException(
                    "max.%s is %s, and no claim can have less than %s; raise it".formatted(what, most, least));
        }
    }
}
