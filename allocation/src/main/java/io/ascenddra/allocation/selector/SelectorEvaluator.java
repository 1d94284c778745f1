package io.ascenddra.allocation.selector;

import static java.util.stream.Collectors.toSet;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.cel.bundle.Cel;
import dev.cel.common.CelValidationException;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import io.ascenddra.api.Driver;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttributeBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceSelector;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Runs claims' CEL selectors as the scheduler will, to open a chip that the claim can take. Where it cannot tell, it
 * says that the device may match; a wrong guess costs one attempt, since the scheduler has the last word.
 */
public final class SelectorEvaluator {
    private static final int CACHED = 1000;

    private final Cel cel = DeviceCel.environment();
    private final LoadingCache<String, Optional<CelRuntime.Program>> programs =
            CacheBuilder.newBuilder().maximumSize(CACHED).build(CacheLoader.from(this::compile));
    private final LoadingCache<List<String>, Set<DeviceType>> types =
            CacheBuilder.newBuilder().maximumSize(CACHED).build(CacheLoader.from(this::findTypes));

    /** Runs one selector, so that the first claim does not wait for the library to load. */
    public SelectorEvaluator() {
        findTypes(List.of("device.attributes['%s'].type == 'share'".formatted(Driver.NAME)));
    }

    public static List<String> expressions(List<DeviceSelector> selectors) {
        return selectors.stream()
                .flatMap(selector -> Stream.ofNullable(selector.getCel()))
                .map(cel -> cel.getExpression())
                .toList();
    }

    public boolean mayAccept(List<String> expressions, Device device) {
        Map<String, Object> variables = DeviceCel.variables(device);
        return expressions.stream().allMatch(expression -> mayAccept(expression, variables));
    }

    /** The types of this driver's devices that the selectors do not rule out. */
    public Set<DeviceType> typesAcceptedBy(List<String> expressions) {
        return types.getUnchecked(expressions);
    }

    /** Asks about a device of which only the type is known: a test of anything else fails, and so decides nothing. */
    private Set<DeviceType> findTypes(List<String> expressions) {
        return Stream.of(DeviceType.CARD, DeviceType.PARTITION, DeviceType.SHARE)
                .filter(type -> mayAccept(
                        expressions,
                        new DeviceBuilder()
                                .addToAttributes(
                                        "type",
                                        new DeviceAttributeBuilder()
                                                .withString(type.toString())
                                                .build())
                                .withAllowMultipleAllocations(type == DeviceType.SHARE)
                                .build()))
                .collect(toSet());
    }

    private boolean mayAccept(String expression, Map<String, Object> variables) {
        Optional<CelRuntime.Program> program = programs.getUnchecked(expression);
        try {
            return program.isEmpty() || !Boolean.FALSE.equals(program.get().eval(variables));
        } catch (CelEvaluationException e) {
            return true;
        }
    }

    private Optional<CelRuntime.Program> compile(String expression) {
        try {
            return Optional.of(cel.createProgram(cel.compile(expression).getAst()));
        } catch (CelValidationException | CelEvaluationException e) {
            return Optional.empty();
        }
    }
}
