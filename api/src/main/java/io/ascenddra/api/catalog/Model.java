package io.ascenddra.api.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.input.Checks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The facts about a chip model that the HDK does not report. {@code models.yaml} explains each key. */
public record Model(
        List<String> chipNames,
        List<Integer> aiCores,
        int aiCpus,
        @Nullable Integer aiCpusWhenSplit,
        Media media,
        List<Memory> memory,
        Bytes reservedMemory,
        @Nullable Integer linkGroupSize,
        List<Integer> setSizes,
        boolean partitions,
        boolean shares,
        List<Trait> traits,
        List<Integer> boardIds,
        List<Template> templates) {

    /** The most devices that Kubernetes allocates to one claim. */
    public static final int LARGEST_SET = 32;

    /** The catalogue enumerates every combination of core count, memory size and template. */
    private static final int MAX_LIST_LENGTH = 64;

    /** A model that is not in the catalogue. Its chips are allocatable only as whole cards. */
    static final Model UNKNOWN = new Model(
            List.of(),
            List.of(),
            0,
            null,
            Media.NONE,
            List.of(),
            Bytes.mib(4096),
            null,
            List.of(),
            false,
            false,
            List.of(),
            List.of(),
            List.of());

    public Model {
        if (Math.max(aiCores.size(), Math.max(memory.size(), templates.size())) > MAX_LIST_LENGTH) {
            throw new RefusedException(
                    "aiCores, memory and templates may each have %d entries; list fewer".formatted(MAX_LIST_LENGTH));
        }
        aiCores.forEach(count -> Checks.between("aiCores", count, 1, 1024));
        Checks.between("aiCpus", aiCpus, 0, 1024);
        setSizes.forEach(size -> Checks.between("setSizes", size, 1, LARGEST_SET));
        if (linkGroupSize != null) {
            Checks.between("linkGroupSize", linkGroupSize, 1, 1024);
        }
        if (partitions && (templates.isEmpty() || aiCores.isEmpty())) {
            throw new RefusedException("partitions needs templates and aiCores; add them, or set it to false");
        }
        if (templates.stream().map(Template::name).distinct().count() < templates.size()) {
            throw new RefusedException("two templates have one name; remove one");
        }
    }

    /** {@code reported} is the total that the HDK reports, if that is less than the nominal size. */
    public record Memory(Bytes nominal, @Nullable Bytes reported) {}

    public enum Trait {
        /** Only the sum of AI cores limits a mix of vNPUs. */
        @JsonProperty("splitByCoresAlone")
        SPLIT_BY_CORES_ALONE,
        /** AI cores are allocated in vGroups of two or more. Two one-core vNPUs may share a vGroup. */
        @JsonProperty("vGroups")
        V_GROUPS,
        /** The chips of a card are all split or all whole. */
        @JsonProperty("cardSplitsAsOne")
        CARD_SPLITS_AS_ONE,
        /**
         * The chips of a card share one share flag. Separate containers can use them only under the node's multi-die
         * policy.
         */
        @JsonProperty("pairedDies")
        PAIRED_DIES,
        /** HCCL has no variables that let it choose its ports. */
        @JsonProperty("fixedHcclPorts")
        FIXED_HCCL_PORTS
    }

    /** Unchanged if the other model has no templates, as when the settings no longer list it. */
    public Model withTemplatesOf(Model other) {
        return other.templates.isEmpty()
                ? this
                : new Model(
                        chipNames,
                        aiCores,
                        aiCpus,
                        aiCpusWhenSplit,
                        media,
                        memory,
                        reservedMemory,
                        linkGroupSize,
                        setSizes,
                        partitions,
                        shares,
                        traits,
                        other.boardIds,
                        other.templates);
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }
}
