package io.ascenddra.hdk;

import static io.ascenddra.hdk.HdkException.ifSuccessful;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The chips that the library found, by physical id. Only the DCMI thread may call the methods that take the library.
 *
 * @param v2 whether the node has the {@code dcmiv2_} interface of Ascend 950, which lists each chip as a card
 */
record Addresses(boolean v2, Map<Integer, Address> byChip, List<Integer> unresponsiveCards) {
    private static final System.Logger LOG = System.getLogger(Hdk.class.getName());

    static Addresses enumerate(long library) {
        Addresses found = new Addresses(Dcmi.init(library), new TreeMap<>(), new ArrayList<>());
        int[] cards = Dcmi.cards(library, found.v2);
        if (cards.length == 0) {
            throw new HdkException(
                    "libdcmi.so lists no card; it finds PCIe cards only if the plugin's image has sh, /usr/bin/find, grep, awk and cut");
        }
        for (int card : cards) {
            try {
                found.byChip.putAll(found.chipsOf(library, card));
            } catch (HdkException e) {
                LOG.log(System.Logger.Level.WARNING, "skipping card " + card + " until it responds: " + e.getMessage());
                found.unresponsiveCards.add(card);
            }
        }
        return found;
    }

    private Map<Integer, Address> chipsOf(long library, int card) {
        if (v2) {
            return Map.of(Dcmi.physicalId(library, card, true), Address.v2(card));
        }
        Map<Integer, Address> found = new TreeMap<>();
        int count = Dcmi.chipsInCard(library, card);
        for (int device = 0; device < count; device++) {
            int logicId = Dcmi.logicId(library, card, device);
            found.put(Dcmi.physicalId(library, logicId, false), new Address(card, device, logicId));
        }
        return found;
    }

    boolean hasLateCard(long library) {
        return unresponsiveCards.stream()
                .anyMatch(card -> ifSuccessful(() -> chipsOf(library, card)).isPresent());
    }

    Address of(int chip) {
        Address address = byChip.get(chip);
        if (address == null) {
            throw new HdkException("the driver does not list chip " + chip);
        }
        return address;
    }
}
