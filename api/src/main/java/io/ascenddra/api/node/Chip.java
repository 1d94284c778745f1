package io.ascenddra.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.catalog.Splitting;
import io.ascenddra.api.claim.ShareSize;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One NPU.
 *
 * @param index the physical id
 * @param linkGroup chips of one link group can be used together
 * @param numaNode -1 where the machine has none
 * @param address the IP address of its own network port, if it has one
 * @param memory the memory that a workload can allocate
 * @param fault why the chip is unhealthy; null if it is healthy
 * @param brokenSince when the fault began to affect running workloads, in RFC 3339
 * @param cannotSplit why this node cannot create vNPUs on the chip, although its model supports them
 * @param cannotShare why this node cannot share the chip, although its model supports shares
 * @param templatesFrom the model whose vNPU templates the chip's board accepts, if that is not its own
 * @param superPod its place in a super-pod, if its server is in one
 * @param deviceNumber the N of {@code /dev/davinciN}, if that is not the index
 * @param brokenLink which link is broken, if one keeps the chip from work on several chips
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Chip(
        int index,
        String model,
        String uuid,
        int card,
        int linkGroup,
        int numaNode,
        String pciBusId,
        @Nullable String pcieRoot,
        @Nullable String address,
        int aiCores,
        Bytes memory,
        @Nullable String fault,
        @Nullable String brokenSince,
        @Nullable String cannotSplit,
        @Nullable String cannotShare,
        @Nullable String templatesFrom,
        @Nullable SuperPod superPod,
        @Nullable Integer deviceNumber,
        @Nullable String brokenLink) {

    public Chip withFault(@Nullable String newFault) {
        return withFault(newFault, null);
    }

    public Chip withFault(@Nullable String newFault, @Nullable String newBrokenSince) {
        return withProblems(newFault, newBrokenSince, cannotSplit, cannotShare, brokenLink);
    }

    public Chip withCannotShare(String why) {
        return withProblems(fault, brokenSince, cannotSplit, why, brokenLink);
    }

    public Chip withCannotSplit(String why) {
        return withProblems(fault, brokenSince, why, cannotShare, brokenLink);
    }

    public Chip withBrokenLink(@Nullable String why) {
        return withProblems(fault, brokenSince, cannotSplit, cannotShare, why);
    }

    /** The N of {@code /dev/davinciN}. A container's chips are numbered in this order. */
    public int nodeNumber() {
        return deviceNumber == null ? index : deviceNumber;
    }

    /** The cores and memory of a vNPU of this template. Both are 0 if the catalogue lacks the template. */
    public ShareSize sizeOf(String template, Catalog catalog) {
        return splitting(catalog)
                .template(template)
                .map(found -> new ShareSize(100 * found.aiCores() / aiCores, found.memoryOf(memory)))
                .orElse(new ShareSize(0, Bytes.ZERO));
    }

    public Splitting splitting(Catalog catalog) {
        Model own = catalog.model(model);
        return new Splitting(templatesFrom == null ? own : own.withTemplatesOf(catalog.model(templatesFrom)), aiCores);
    }

    /** The sibling chips on the same card if the model has the trait, and otherwise none. */
    public List<Chip> tiedBy(Model.Trait trait, List<Chip> chips, Catalog catalog) {
        return catalog.model(model).has(trait)
                ? chips.stream()
                        .filter(other -> other.card == card && other.index != index)
                        .toList()
                : List.of();
    }

    private Chip withProblems(
            @Nullable String newFault,
            @Nullable String newBrokenSince,
            @Nullable String newCannotSplit,
            @Nullable String newCannotShare,
            @Nullable String newBrokenLink) {
        return new Chip(
                index,
                model,
                uuid,
                card,
                linkGroup,
                numaNode,
                pciBusId,
                pcieRoot,
                address,
                aiCores,
                memory,
                newFault,
                newBrokenSince,
                newCannotSplit,
                newCannotShare,
                templatesFrom,
                superPod,
                deviceNumber,
                newBrokenLink);
    }
}
