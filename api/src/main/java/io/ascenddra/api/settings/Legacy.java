package io.ascenddra.api.settings;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.input.Spelling;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How manifests for other device plugins are read. {@code legacy.yaml} explains each key. */
public record Legacy(List<String> schedulers, Map<String, Name> names) {
    private static final Pattern RESOURCE = Pattern.compile("[a-z0-9]+([.-][a-z0-9]+)+/[A-Za-z0-9][\\w.-]{0,55}");

    /** A DNS subdomain, a slash and a name. Checked first, because the pattern recurses for each label. */
    private static final int MAX_RESOURCE_LENGTH = 253 + 1 + 63;

    public record Name(List<String> models, @Nullable String template, Map<String, Integer> rounding) {
        public Name {
            if (template != null && !rounding.isEmpty()) {
                throw new RefusedException("give template or rounding, not both");
            }
        }
    }

    /** Whether the resource is a Huawei NPU resource, a name in {@code names}, or such a name's -memory or -core. */
    public boolean mayName(String resource) {
        return resource.matches("huawei[.]com/([Aa]scend|npu|vnpu).*")
                || names.containsKey(resource.replaceFirst("-(memory|core)$", ""))
                || names.containsKey(resource);
    }

    void check(Catalog catalog) {
        names.forEach((name, meaning) -> {
            if (name.length() > MAX_RESOURCE_LENGTH || !RESOURCE.matcher(name).matches()) {
                throw new RefusedException(
                        "legacy.names.%s: not a resource name; write it in full, like huawei.com/Ascend910"
                                .formatted(name));
            }
            // A model outside the catalogue is allocatable as whole cards, so only a vNPU name needs a known model.
            boolean splits = meaning.template() != null || !meaning.rounding().isEmpty();
            for (String model : meaning.models()) {
                if (splits && !catalog.models().containsKey(model)) {
                    throw new RefusedException("legacy.names.%s.models: %s is not in the catalogue; the nearest is %s"
                            .formatted(
                                    name,
                                    model,
                                    Spelling.nearest(model, catalog.models().keySet())));
                }
            }
        });
    }
}
