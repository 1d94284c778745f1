package io.ascenddra.allocation.match;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.ascenddra.allocation.device.CatalogDevices;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.allocation.selector.Match;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.settings.SettingsFile;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The one rule for whether a device satisfies a request, apart from what is allocated already. It is safe to use from
 * many threads. Each method throws a {@link RefusedException} if its budget runs out.
 */
public final class DeviceMatcher {
    private static final int CACHE_BYTES = 16 << 20;
    private static final int CACHE_ENTRY_BYTES = 200;

    private final SelectorEvaluator evaluator = new SelectorEvaluator();
    private final Map<DeviceType, NodeDevice> samples = new EnumMap<>(DeviceType.class);
    private final Cache<Key, Match> results = CacheBuilder.newBuilder()
            .maximumWeight(CACHE_BYTES)
            .<Key, Match>weigher((key, match) -> CACHE_ENTRY_BYTES + key.expression.length())
            .build();

    private record Key(String expression, DeviceKnowledge knowledge, Object device) {}

    public DeviceMatcher() {
        // The built-in catalogue has a device of each type, whatever the settings turn off.
        CatalogDevices.of(SettingsFile.parse(new byte[0]).catalog())
                .forEach(device -> samples.putIfAbsent(device.type(), device));
        // The first evaluation loads the CEL library, which must not count against a user's budget.
        evaluator.evaluate(
                "device.attributes['a'].b == quantity('1')",
                DeviceKnowledge.TYPE.inputs(sample(DeviceType.CARD)).get(0),
                CostBudget.untimed());
    }

    /** Whether the device passes the selectors and is large enough. */
    public Match match(Alternative wanted, NodeDevice device, DeviceKnowledge knowledge, CostBudget budget) {
        Match selected = select(wanted.selectors(), device, knowledge, budget);
        return selected.isPossible() && !isLargeEnough(device, wanted.capacity()) ? Match.NO : selected;
    }

    /** The selectors are evaluated in order until one is false or fails, as by the scheduler. */
    public Match select(List<String> selectors, NodeDevice device, DeviceKnowledge knowledge, CostBudget budget) {
        Match all = Match.YES;
        for (String selector : selectors) {
            Match next = evaluate(selector, device, knowledge, budget);
            if (!next.isPossible()) {
                return all == Match.YES ? next : Match.NO;
            }
            all = weaker(all, next);
        }
        return all;
    }

    /** For all devices of one type at once. */
    public Match select(List<String> selectors, DeviceType type, CostBudget budget) {
        return select(selectors, sample(type), DeviceKnowledge.TYPE, budget);
    }

    /**
     * The types of this driver's devices that the selectors do not rule out. Spare is among them only if it is the only
     * one: such devices exist only while lending is on, and admission then refuses selectors that allow both.
     */
    public Set<DeviceType> typesSelectedBy(List<String> selectors, CostBudget budget) {
        List<DeviceType> types = Alternative.ALL_TYPES.stream()
                .filter(type -> select(selectors, type, budget).isPossible())
                .toList();
        return types.stream()
                .filter(type -> type != DeviceType.SPARE || types.size() == 1)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** False for a device that lacks one of the capacities. */
    public static boolean isLargeEnough(NodeDevice device, Map<String, Long> wanted) {
        if (wanted.isEmpty()) {
            return true;
        }
        Map<String, Long> most = device.capacities();
        if (device.isDivisible()) {
            most.put(Capacity.TENANTS, 1L);
        }
        return wanted.entrySet().stream()
                .allMatch(amount -> amount.getValue() <= most.getOrDefault(amount.getKey(), Long.MIN_VALUE));
    }

    /** Most selectors, those of classes above all, give one result for every device of a type. */
    private Match evaluate(String selector, NodeDevice device, DeviceKnowledge knowledge, CostBudget budget) {
        Match ofType = cached(new Key(selector, DeviceKnowledge.TYPE, device.type()), sample(device.type()), budget);
        return ofType == Match.MAYBE && knowledge != DeviceKnowledge.TYPE
                ? cached(new Key(selector, knowledge, device.identity()), device, budget)
                : ofType;
    }

    private Match cached(Key key, NodeDevice device, CostBudget budget) {
        budget.spend(1);
        Match match = results.getIfPresent(key);
        if (match == null) {
            match = key.knowledge.inputs(device).stream()
                    .map(input -> evaluator.evaluate(key.expression, input, budget))
                    .reduce((one, other) -> one == other ? one : weaker(Match.MAYBE, weaker(one, other)))
                    .orElseThrow();
            results.put(key, match);
        }
        return match;
    }

    /** Returns the less definite result. */
    private static Match weaker(Match one, Match other) {
        return one.compareTo(other) > 0 ? one : other;
    }

    private NodeDevice sample(DeviceType type) {
        return requireNonNull(samples.get(type));
    }
}
