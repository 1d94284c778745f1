package io.ascenddra.api.catalog;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.input.Checks;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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
        List<Template> templates,
        @Nullable String vnpusFromDriver,
        List<Mainboard> mainboards,
        @Nullable String vendorName,
        List<String> deviceFolders,
        List<String> hostFiles) {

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
            List.of(),
            null,
            List.of(),
            null,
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
        if (vnpusFromDriver != null && !vnpusFromDriver.matches("\\d{1,6}\\.\\d{1,6}")) {
            throw new RefusedException(
                    "vnpusFromDriver is '%.40s'; give a major and a minor version in quotes, like \"26.0\""
                            .formatted(vnpusFromDriver));
        }
        if (vendorName != null && !vendorName.matches("[A-Za-z][A-Za-z0-9]{0,30}")) {
            throw new RefusedException(
                    "vendorName is '%.40s'; give letters and digits, like Ascend910".formatted(vendorName));
        }
        Stream.concat(deviceFolders.stream(), hostFiles.stream()).forEach(path -> {
            if (!path.matches("/[^*]*[^*/]\\*?")) {
                throw new RefusedException(
                        "'%.80s' is no path for deviceFolders or hostFiles; give an absolute one, with * only after the start of its last name"
                                .formatted(path));
            }
        });
    }

    /** {@code reported} is the total that the HDK reports, if that is less than the nominal size. */
    public record Memory(Bytes nominal, @Nullable Bytes reported) {}

    /** A kind of server or card. */
    public record Mainboard(List<Integer> ids, int linkGroupSize, boolean shares) {
        public Mainboard {
            Checks.between("linkGroupSize", linkGroupSize, 1, 1024);
        }
    }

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
        FIXED_HCCL_PORTS,

        /** Its rank tables have version 2.0, which describes the UB network in another format. */
        @JsonProperty("rankTableV2")
        RANK_TABLE_V2,

        /** It comes in too many sizes to list. The catalogue has the largest, and the nodes' chips tell the others. */
        @JsonProperty("sizedByChip")
        SIZED_BY_CHIP
    }

    /** Unchanged if the other model has no templates, as when the settings no longer list it. */
    public Model withTemplatesOf(Model other) {
        return other.templates.isEmpty() ? this : with(aiCores, memory, partitions, shares, other);
    }

    public Model withSizes(List<Integer> coreCounts, List<Memory> sizes) {
        return with(
                coreCounts.stream().limit(MAX_LIST_LENGTH).toList(),
                sizes.stream().limit(MAX_LIST_LENGTH).toList(),
                partitions,
                shares,
                this);
    }

    public Model asWholeCards() {
        return with(aiCores, memory, false, false, this);
    }

    private Model with(
            List<Integer> coreCounts, List<Memory> sizes, boolean splits, boolean shared, Model templateSource) {
        return new Model(
                chipNames,
                coreCounts,
                aiCpus,
                aiCpusWhenSplit,
                media,
                sizes,
                reservedMemory,
                linkGroupSize,
                setSizes,
                splits,
                shared,
                traits,
                templateSource.boardIds,
                templateSource.templates,
                vnpusFromDriver,
                mainboards,
                vendorName,
                deviceFolders,
                hostFiles);
    }

    public Optional<Mainboard> mainboard(int id) {
        return mainboards.stream().filter(board -> board.ids().contains(id)).findFirst();
    }

    /** The name that this model has for a template of the same size, which another board may know by another name. */
    public String ownNameOf(Template template) {
        return templates.stream()
                .filter(own -> Stream.of(Unit.values()).allMatch(unit -> unit.takenBy(own) == unit.takenBy(template)))
                .min(comparing(own -> !own.name().equals(template.name())))
                .orElse(template)
                .name();
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }
}
