package io.ascenddra.api.node;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;

/** How Huawei's plugin names a pod's chips in its annotations: {@code Ascend910-0,Ascend910-7}. */
public final class VendorChipNames {
    /** Records the chips that a pod was given. */
    public static final String GIVEN = "huawei.com/AscendReal";

    private static final Pattern FIELD_PATH =
            Pattern.compile("metadata\\.annotations\\['huawei\\.com/Ascend(Real|910|310P?)']");

    private VendorChipNames() {}

    /** Whether a {@code fieldRef} with this path reads such an annotation. */
    public static boolean isReadBy(String fieldPath) {
        return FIELD_PATH.matcher(fieldPath).matches();
    }

    public static String of(List<Chip> chips) {
        return chips.stream()
                .map(chip -> "Ascend" + family(chip) + "-" + chip.index())
                .collect(joining(","));
    }

    public static String family(Chip chip) {
        if (chip.model().startsWith("310")) {
            return chip.model().startsWith("310P") ? "310P" : "310";
        }
        return "910";
    }
}
