package io.ascenddra.plugin.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of damage to the ledger, together with each DCMI call failing as the plugin starts. */
class DamageAndFailureTest {
    /** Chip 3 stays free, so that the plugin starts when a call fails for the first three. */
    private static final List<TestClaim> CLAIMS = List.of(
            TestClaim.of("vnpu", "vnpu-0-vir05-1c-8g-0"),
            TestClaim.share("share", 1, "cores: 60, memory: 20Gi"),
            TestClaim.of("card", "card-2"));

    private static final List<TestClaim> NEWCOMERS = List.of(
            TestClaim.of("over-vnpu", "card-0"),
            TestClaim.share("over-share", 1, "cores: 60, memory: 20Gi"),
            TestClaim.of("over-card", "card-2"));

    private final List<String> vnpuChanges = new ArrayList<>();
    private TestNode node;

    enum Damage {
        TRUNCATED,
        ZEROED,
        ANOTHER_CLAIMS,
        DIRECTORY,
        UNREADABLE,
        DELETED,
        DELETED_WITH_ITS_SPEC
    }

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        node = new TestNode(
                folder, SimulatedHost.install(folder.resolve("host"), "4x910B4"), "", this::recordVnpuChanges);
        node.withPod("containers: [{name: main}]", "phase: Running");
        CLAIMS.forEach(node::prepare);
        node.report();
        vnpuChanges.clear();
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    @ParameterizedTest
    @EnumSource(Damage.class)
    void noLiveClaimLosesItsDevices(Damage damage) throws IOException {
        List<List<Entry.Item>> before = items();
        for (String call : dcmiCalls()) {
            for (String failure : List.of("--code -8005 --times 3", "--code -8002 --times 9999")) {
                String description = call + " " + failure;
                for (TestClaim claim : CLAIMS) {
                    apply(damage, claim.name());
                }
                node.host.run("fail --call " + description);
                if (tryStart()) {
                    assertThat(node.report().prepared())
                            .as(description)
                            .extracting(PreparedDevice::claimUid, PreparedDevice::vnpuId)
                            .containsExactly(tuple("card", null), tuple("share", null), tuple("vnpu", 100));
                    NEWCOMERS.forEach(claim ->
                            assertThat(node.tryPrepare(claim)).as(description).isNotEmpty());
                }
                assertThat(node.state.resolve("shares/share/0/quota"))
                        .as(description)
                        .exists();
                assertThat(node.state.resolve("shares/chip-1/0"))
                        .as(description)
                        .exists();

                node.host.run("fail --call " + call + " --code 0 --times 0");
                if (damage == Damage.UNREADABLE) {
                    endReadErrors();
                }
                assertThat(tryStart()).as(description).isTrue();
                assertThat(items()).as(description).isEqualTo(before);
                assertThat(vnpuChanges).as(description).isEmpty();
            }
        }
        CLAIMS.forEach(claim -> Invariants.assertUsable(node, claim.name()));
    }

    @Test
    void anUnreadableEntryWithholdsItsChipAndIsReadAgainUnchanged() throws IOException {
        Entry before = node.ledger.find("share").orElseThrow();
        apply(Damage.UNREADABLE, "share");
        node.recover();

        assertThat(node.report().chips().get(1).fault()).contains("claim ml/share", "cannot read its file");
        assertThat(node.tryPrepare(TestClaim.share("small", 1, "memory: 1Gi"))).contains("cannot be rebuilt yet");
        assertThat(node.tryPrepare(CLAIMS.get(1))).contains("cannot be rebuilt yet");
        Invariants.assertUsable(node, "share");
        assertThat(node.ledger.hasReadErrorEnded()).isFalse();

        endReadErrors();
        assertThat(node.ledger.hasReadErrorEnded()).isTrue();
        node.recover();
        assertThat(node.ledger.find("share")).contains(before);
    }

    @Test
    void claimsThatCannotBeRebuiltAreStillUnprepared() throws IOException {
        for (TestClaim claim : CLAIMS) {
            apply(Damage.DELETED, claim.name());
        }
        node.host.run("fail --call dcmi_get_device_pcie_info_v2 --code -8005 --times 3");
        assertThat(tryStart()).isTrue();
        assertThat(node.report().message()).contains("claim ml/vnpu cannot be rebuilt yet");

        CLAIMS.forEach(claim -> node.unprepare(claim.name()));

        assertThat(node.report().message()).doesNotContain("rebuilt");
        assertThat(node.cdi).isEmptyDirectory();
        assertThat(node.state.resolve("ledger")).isEmptyDirectory();
        assertThat(vnpuChanges).containsExactly("destroyVnpu");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOutdatedNpuNodeNeverTakesAVnpuFromItsPresentClaim(boolean presentEntryIsLost) throws IOException {
        node.unprepare("vnpu");
        node.deleteClaim("vnpu");
        node.prepare(TestClaim.of("later", "vnpu-0-vir05-1c-8g-0"));
        Files.writeString(file("vnpu"), "remains");
        if (presentEntryIsLost) {
            apply(Damage.TRUNCATED, "later");
        }
        vnpuChanges.clear();

        node.recover();

        assertThat(vnpuChanges).isEmpty();
        assertThat(node.ledger.find("later").orElseThrow().grants())
                .containsExactly(new Grant.Partition(0, "vir05_1c_8g", 100));
    }

    private boolean tryStart() throws IOException {
        try {
            node.discover();
        } catch (RefusedException e) {
            return false;
        }
        node.recover();
        return true;
    }

    private void apply(Damage damage, String claim) throws IOException {
        Path file = file(claim);
        String content = Files.readString(file);
        Files.move(file, intact(claim), StandardCopyOption.REPLACE_EXISTING);
        switch (damage) {
            case TRUNCATED -> Files.writeString(file, content.substring(0, content.length() / 2));
            case ZEROED -> Files.write(file, new byte[content.length()]);
            case ANOTHER_CLAIMS -> Files.writeString(file, content.replaceFirst("\"uid\":\"", "$0x"));
            case DIRECTORY -> Files.createDirectory(file);
            // A link to itself fails every read, even root's.
            case UNREADABLE -> Files.createSymbolicLink(file, file);
            case DELETED -> {}
            case DELETED_WITH_ITS_SPEC -> Files.delete(node.cdi.resolve("npu.ascend-dra.io-" + claim + ".json"));
        }
    }

    private void endReadErrors() throws IOException {
        for (TestClaim claim : CLAIMS) {
            if (Files.isSymbolicLink(file(claim.name()))) {
                Files.move(intact(claim.name()), file(claim.name()), StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    private Path file(String claim) {
        return node.state.resolve("ledger/" + claim + ".json");
    }

    private Path intact(String claim) {
        return node.state.resolveSibling(claim);
    }

    private List<List<Entry.Item>> items() {
        return node.ledger.entries().stream().map(Entry::items).toList();
    }

    /** Every function that the JNI library calls. */
    private static List<String> dcmiCalls() throws IOException {
        List<String> calls = Pattern.compile("\\((dcmi_\\w+),")
                .matcher(Files.readString(Path.of("../native/hdk/src/main/c/dcmi_jni.c")))
                .results()
                .map(call -> call.group(1))
                .distinct()
                .toList();
        assertThat(calls).contains("dcmi_init", "dcmi_get_device_pcie_info_v2", "dcmi_get_device_info");
        return calls;
    }

    /** Records the calls that succeed. */
    private Hdk recordVnpuChanges(Hdk hdk) {
        return (Hdk) Proxy.newProxyInstance(
                Hdk.class.getClassLoader(), new Class<?>[] {Hdk.class}, (proxy, method, arguments) -> {
                    try {
                        Object result = method.invoke(hdk, arguments);
                        if (method.getName().matches("(create|destroy)Vnpu")) {
                            vnpuChanges.add(method.getName());
                        }
                        return result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
