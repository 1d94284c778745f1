package io.ascenddra.api.node;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import io.ascenddra.api.catalog.Catalog;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;

/** How Huawei's plugin names a pod's chips in its annotations: {@code Ascend910-0,Ascend910-7}. */
public final class VendorChipNames {
    /** Records the chips that a pod was given. */
    public static final String GIVEN = "huawei.com/AscendReal";

    private static final Pattern FIELD_PATH =
            Pattern.compile("metadata\\.annotations\\['huawei\\.com/(Ascend(Real|910|310P?)|npu)']");

    private VendorChipNames() {}

    /** Whether a {@code fieldRef} with this path reads such an annotation. */
    public static boolean isReadBy(String fieldPath) {
        return FIELD_PATH.matcher(fieldPath).matches();
    }

    /** The value of {@link #GIVEN}, which has physical ids. */
    public static String of(List<Chip> chips, Catalog catalog) {
        return names(chips, catalog, Chip::index);
    }

    /** The value of the annotation that has the resource's name. It has the numbers of the device nodes. */
    public static String byNode(List<Chip> chips, Catalog catalog) {
        return names(chips, catalog, Chip::nodeNumber);
    }

    private static String names(List<Chip> chips, Catalog catalog, ToIntFunction<Chip> id) {
        return chips.stream()
                .sorted(comparingInt(id))
                .map(chip -> family(chip, catalog) + "-" + id.applyAsInt(chip))
                .collect(joining(","));
    }

    /** Such as {@code Ascend910} or {@code npu}. */
    public static String family(Chip chip, Catalog catalog) {
        String listed = catalog.model(chip.model()).vendorName();
        if (listed != null) {
            return listed;
        }
        if (chip.model().startsWith("310")) {
            return chip.model().startsWith("310P") ? "Ascend310P" : "Ascend310";
        }
        return "Ascend910";
    }
}
