package io.ascenddra.cdi;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;

/** CDI container edits. If two variables have the same name, or two entries the same path, the later one wins. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Edits(List<String> env, List<DeviceNode> deviceNodes, List<Mount> mounts) {
    public static final Edits NONE = new Edits(List.of(), List.of(), List.of());

    public Edits {
        env.forEach(variable ->
                SpecValidation.require(variable.indexOf('=') > 0, "a variable is not NAME=value", variable));
    }
}
