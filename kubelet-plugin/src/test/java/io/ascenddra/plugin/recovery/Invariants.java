package io.ascenddra.plugin.recovery;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Asserts that the ledger, the simulated hardware and the files are consistent. */
final class Invariants {
    private static final Map<String, Integer> AI_CORES = Map.of("vir05_1c_8g", 5, "vir10_3c_16g", 10);

    private Invariants() {}

    /** {@link #assertNoOrphan} and {@link #assertUsable}, with one run of the simulator's program. */
    static void assertConsistent(TestNode node, Set<Integer> foreign, Set<String> usable) throws IOException {
        JsonNode status = status(node);
        assertNoOrphan(node, foreign, status);
        usable.forEach(claim -> assertUsable(node, claim, status));
    }

    /** The ledger accounts for every CDI spec and every vNPU that is not foreign, and no chip is overbooked. */
    static void assertNoOrphan(TestNode node, Set<Integer> foreign) throws IOException {
        assertNoOrphan(node, foreign, status(node));
    }

    private static void assertNoOrphan(TestNode node, Set<Integer> foreign, JsonNode status) throws IOException {
        assertThat(existing(status))
                .containsAll(foreign)
                .allMatch(id -> foreign.contains(id) || named(node).contains(id));
        assertThat(Files.createDirectories(node.cdi).toFile().list())
                .allMatch(file -> node.ledger.entries().stream()
                        .anyMatch(entry -> file.startsWith("npu.ascend-dra.io-" + entry.uid() + ".")));
        assertThat(named(node)).doesNotHaveDuplicates();
        assertThat(node.ledger.entries())
                .filteredOn(entry -> entry.recall().isPresent())
                .noneMatch(entry -> Files.exists(node.cdi.resolve("npu.ascend-dra.io-" + entry.uid() + ".json")));
        assertThat(node.ledger.entries().stream()
                        .flatMap(entry -> entry.grants(Grant.Share.class).stream())
                        .map(share -> List.of(share.chip(), share.slot())))
                .doesNotHaveDuplicates();
        node.ledger.entries().stream()
                .flatMap(entry -> entry.grants().stream())
                .filter(grant -> !(grant instanceof Grant.AdminAccess))
                .collect(groupingBy(Grant::chip))
                .forEach(Invariants::assertFitsA910B4);
    }

    /** The limits are written out here, so that a bug in the product's capacity rule cannot hide itself. */
    private static void assertFitsA910B4(int chip, List<Grant> grants) {
        String description = "chip " + chip + " with " + grants;
        int aiCores = 0;
        int corePercent = 0;
        long memory = 0;
        for (Grant grant : grants) {
            assertThat(grant).as(description).hasSameClassAs(grants.get(0));
            if (grant instanceof Grant.Partition partition) {
                aiCores += AI_CORES.get(partition.template());
            } else if (grant instanceof Grant.Share share && !share.borrows()) {
                corePercent += share.size().cores();
                memory += share.size().memory().count();
            }
        }
        assertThat(grants).as(description).hasSizeLessThanOrEqualTo(grants.get(0) instanceof Grant.Card ? 1 : 20);
        assertThat(aiCores).as(description).isLessThanOrEqualTo(20);
        assertThat(corePercent).as(description).isLessThanOrEqualTo(100);
        assertThat(memory).as(description).isLessThanOrEqualTo(28L << 30);
    }

    /** The claim has its entry, its vNPUs, its share flags, its listed loan and every file that its spec mounts from the state folder. */
    static void assertUsable(TestNode node, String claim) {
        assertUsable(node, claim, status(node));
    }

    private static void assertUsable(TestNode node, String claim, JsonNode status) {
        Entry entry = node.ledger.find(claim).orElseThrow(() -> new AssertionError(claim + " is lost"));
        entry.grants(Grant.Share.class).stream()
                .filter(Grant::borrows)
                .forEach(share -> assertThat(node.state.resolve("shares/chip-" + share.chip() + "/loans"))
                        .content()
                        .containsPattern("loan=%d %d [0-9]+ 0"
                                .formatted(share.slot(), entry.loan().id())));
        JsonNode chips = status.get("chips");
        assertThat(entry.grants(Grant.Partition.class))
                .allMatch(partition -> existing(status).contains(partition.vnpuId()));
        assertThat(entry.grants())
                .allMatch(grant -> chips.get(grant.chip()).get("shareFlag").asBoolean()
                        == (grant instanceof Grant.Share || (grant instanceof Grant.Card card && card.shared())));
        assertThat(node.spec(claim).findValuesAsString("hostPath"))
                .filteredOn(path -> path.startsWith(node.state.toString()))
                .allMatch(path -> Files.exists(Path.of(path)));
    }

    private static List<Integer> existing(JsonNode status) {
        return status.findValues("id").stream().map(JsonNode::asInt).toList();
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
