package io.ascenddra.allocation.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.node.Chip;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class NodeAllocationsTest {
    private static NodeAllocations on(List<Chip> chips, ChipAllocation... held) {
        return new NodeAllocations(Fixtures.DEFAULTS.catalog(), chips, List.of(held));
    }

    private static ChipAllocation share(int cores, String memory) {
        return new ChipAllocation.Share(0, "x", new ShareSize(cores, Bytes.parse(memory)));
    }

    private static ChipAllocation vnpu(int chip, String template, Integer group) {
        return new ChipAllocation.Partition(chip, "x", template, group);
    }

    @Test
    void aChipIsNeverUsedInTwoWays() {
        List<ChipAllocation> ways =
                List.of(new ChipAllocation.Whole(0, "x"), vnpu(0, "vir05_1c_8g", null), share(10, "1Gi"));
        for (ChipAllocation first : ways) {
            for (ChipAllocation second : ways) {
                boolean fits = first.equals(second) && !(first instanceof ChipAllocation.Whole);
                assertThat(on(Fixtures.chips(1, "910B4"), first)
                                .obstacleTo(second)
                                .isEmpty())
                        .as("%s, then %s", first, second)
                        .isEqualTo(fits);
            }
        }
    }

    @Test
    void coresMemoryAndTenantsAreNeverOvercommitted() {
        NodeAllocations some = on(Fixtures.chips(1, "910B4"), share(60, "20Gi"));
        assertThat(some.obstacleTo(share(40, "8Gi"))).isEmpty();
        assertThat(some.obstacleTo(share(41, "1Gi"))).hasValue("chip 0 has only 40 cores and 8Gi left");
        assertThat(some.obstacleTo(share(0, "9Gi"))).isPresent();
        NodeAllocations full = on(
                Fixtures.chips(1, "910B4"),
                Collections.nCopies(20, share(0, "1Gi")).toArray(ChipAllocation[]::new));
        assertThat(full.obstacleTo(share(0, "1Gi"))).hasValue("chip 0 has its 20 tenants");
    }

    @Test
    void theChipsOfADuoCardAreBothSplitOrBothWhole() {
        NodeAllocations duo = on(Fixtures.chips(4, "310P3", 2), vnpu(0, "vir02", 0));
        assertThat(duo.obstacleTo(new ChipAllocation.Whole(1, "x"))).isPresent();
        assertThat(duo.obstacleTo(vnpu(1, "vir04", null))).isEmpty();
        assertThat(duo.obstacleTo(new ChipAllocation.Whole(2, "x"))).isEmpty();
    }

    @Test
    void halfEmptyVGroupsStrandCoresThatOnlyAOneCoreVnpuCanUse() {
        NodeAllocations stranded =
                on(Fixtures.chips(1, "310P3"), vnpu(0, "vir01", 0), vnpu(0, "vir01", 1), vnpu(0, "vir04_3c", 2));
        assertThat(stranded.obstacleTo(vnpu(0, "vir02_1c", null)))
                .hasValue("the free cores of chip 0 are in half-empty vGroups");
        assertThat(stranded.obstacleTo(vnpu(0, "vir01", null))).isEmpty();
        assertThat(stranded.groupFor(0, "vir01")).hasValue(0);
        assertThat(stranded.groupFor(0, "vir02")).isEmpty();
    }

    @Test
    void nothingFitsBesideAVnpuOfUnknownSize() {
        assertThat(on(Fixtures.chips(1, "910B2"), vnpu(0, "vir03_1c_8g", null))
                        .obstacleTo(vnpu(0, "vir06_1c_16g", null)))
                .isPresent();
    }
}
