package io.ascenddra.hdk;

import static io.ascenddra.hdk.HdkException.ifSupported;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/** Works out which chips an in-band reset takes down. DCMI has no call for that. Runs on the DCMI thread. */
record ResetGroups(long library, Addresses addresses) {
    private static final int RING_OF_910A = 4;

    List<Integer> of(int chip) {
        IntPredicate goesDown = goesDownWith(chip, addresses.of(chip));
        return addresses.byChip().keySet().stream().filter(goesDown::test).toList();
    }

    private IntPredicate goesDownWith(int chip, Address at) {
        if (at.isV2()) {
            return other -> other == chip;
        }
        IntPredicate sameCard = other -> addresses.of(other).card() == at.card();
        Optional<Integer> brother = ifSupported(() -> Dcmi.brotherCard(library, at.card(), at.device()));
        if (brother.isPresent()) {
            return sameCard.or(other -> addresses.of(other).card() == brother.get());
        }
        List<Integer> links = addresses.byChip().values().stream()
                .flatMap(other ->
                        ifSupported(() -> Dcmi.topology(library, at.card(), at.device(), other.card(), other.device()))
                                .stream())
                .toList();
        if (links.stream().anyMatch(Dcmi.HCCS_LINKS::contains)) {
            return other -> true;
        }
        // Of the 910 families, only the first does not report its topology.
        boolean is910a = links.isEmpty()
                && new String(Dcmi.chipInfo(library, at.card(), at.device(), new int[1]), UTF_8).startsWith("910");
        return is910a ? other -> other / RING_OF_910A == chip / RING_OF_910A : sameCard;
    }
}
