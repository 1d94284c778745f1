package io.ascenddra.api.settings;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.input.Checks;
import io.ascenddra.api.node.Chip;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chips that are always split the same way: into the listed templates, or into equal shares.
 *
 * @param nodes empty for every node
 * @param chips physical ids; empty for every chip
 */
public record FixedChips(
        List<String> nodes,
        List<Integer> chips,
        List<String> templates,
        @Nullable Integer shares) {
    static final int MAX_CHIP_ID = 1023;

    public FixedChips {
        if (templates.isEmpty() == (shares == null)) {
            throw new RefusedException("give either templates or shares");
        }
        if (shares != null) {
            Checks.between("shares", shares, 1, Capacity.TENANTS_PER_CHIP);
        }
        chips.forEach(chip -> Checks.between("a chip", chip, 0, MAX_CHIP_ID));
    }

    boolean covers(String node, int chip) {
        return (nodes.isEmpty() || nodes.contains(node)) && (chips.isEmpty() || chips.contains(chip));
    }

    /** The size of each equal share of this chip. Empty if the entry lists templates. */
    public Optional<ShareSize> shareSizeOn(Chip chip) {
        return shareSizeOf(chip.memory());
    }

    public Optional<ShareSize> shareSizeOf(Bytes memory) {
        return Optional.ofNullable(shares)
                .map(count -> new ShareSize(100 / count, new Bytes(memory.count() / count).roundedDownTo(Bytes.MIB)));
    }
}
