package io.ascenddra.plugin.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.cdi.SpecDirectory;
import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.cdi.ClaimSpecs;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.NodeHoldings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What must hold between the ledger, the simulated hardware and the files. */
final class Invariants {
    private Invariants() {}

    /** At any moment: the ledger names every vNPU but the foreign ones and every spec, and overbooks no chip. */
    static void assertNoOrphan(TestNode node, Set<Integer> foreign) throws IOException {
        assertThat(existing(node))
                .containsAll(foreign)
                .allMatch(id -> foreign.contains(id) || named(node).contains(id));
        assertThat(ClaimSpecs.claimsIn(new SpecDirectory(node.cdi)))
                .allMatch(uid -> node.ledger.find(uid).isPresent());
        assertThat(named(node)).doesNotHaveDuplicates();
        assertThat(node.ledger.entries().stream()
                        .flatMap(entry -> entry.grants(Grant.Share.class).stream())
                        .map(share -> List.of(share.chip(), share.slot())))
                .doesNotHaveDuplicates();
        NodeAllocations held = node.hardware.allocations(List.of());
        for (ChipAllocation booking : new NodeHoldings(node.ledger.entries(), Map.of()).allocations()) {
            assertThat(held.obstacleTo(booking)).isEmpty();
            held = held.with(booking);
        }
    }

    /** The claim has its entry, its vNPUs, its share flags and every file that its spec mounts from the state folder. */
    static void assertUsable(TestNode node, String claim) {
        Entry entry = node.ledger.find(claim).orElseThrow(() -> new AssertionError(claim + " is lost"));
        JsonNode chips = status(node).get("chips");
        assertThat(entry.grants(Grant.Partition.class))
                .allMatch(partition -> existing(node).contains(partition.vnpuId()));
        assertThat(entry.grants())
                .allMatch(grant -> chips.get(grant.chip()).get("shareFlag").asBoolean() == grant.needsShareFlag());
        assertThat(node.spec(claim).findValuesAsString("hostPath"))
                .filteredOn(path -> path.startsWith(node.state.toString()))
                .allMatch(path -> Files.exists(Path.of(path)));
    }

    private static List<Integer> existing(TestNode node) {
        return status(node).findValues("id").stream().map(JsonNode::asInt).toList();
    }

    private static List<Integer> named(TestNode node) {
        return node.ledger.entries().stream()
                .flatMap(entry -> entry.grants(Grant.Partition.class).stream())
                .map(Grant.Partition::vnpuId)
                .toList();
    }

    private static JsonNode status(TestNode node) {
        return JsonMapper.shared().readTree(node.host.run("status"));
    }
}
