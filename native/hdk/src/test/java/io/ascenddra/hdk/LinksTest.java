package io.ascenddra.hdk;

import static io.ascenddra.hdk.Links.Kind.HCCS;
import static io.ascenddra.hdk.Links.Kind.ROCE;
import static io.ascenddra.hdk.Links.Kind.UB;
import static io.ascenddra.hdk.Links.State.DEGRADED;
import static io.ascenddra.hdk.Links.State.DOWN;
import static io.ascenddra.hdk.Links.State.UP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.hdk.Links.Status;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinksTest {
    @TempDir
    Path root;

    @Test
    void eachLinkOfEachChipBreaksAlone() {
        SimulatedHost host = SimulatedHost.install(root, "2x910B4");
        Links links = host.open().links();
        host.run("link --chip 0 --kind hccs --state down");
        host.run("link --chip 1 --kind roce --state down");
        assertThat(links.status(0)).containsExactly(new Status(HCCS, DOWN), new Status(ROCE, UP));
        assertThat(links.status(1)).containsExactly(new Status(HCCS, UP), new Status(ROCE, DOWN));
    }

    @Test
    void a950HasUbLinks() {
        SimulatedHost host = SimulatedHost.install(root, "4x950-four", "--logic-shift 1");
        Links links = host.open().links();
        host.run("link --chip 1 --kind ub --state degraded");
        host.run("link --chip 2 --kind ub --state down");
        assertThat(List.of(0, 1, 2))
                .flatMap(links::status)
                .containsExactly(new Status(UB, UP), new Status(UB, DEGRADED), new Status(UB, DOWN));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1x310P3", "1x910B4-card", "1x950-single"})
    void aLoneCardHasNoLinks(String chips) {
        Links links = SimulatedHost.install(root, chips).open().links();
        assertThat(links.status(0)).isEmpty();
        assertThat(links.hccsCounters(0)).isEmpty();
        assertThat(links.sampleBandwidth()).isEmpty();
    }

    @Test
    void countersUse64BitsWhereTheDriverHasThem() {
        SimulatedHost host = SimulatedHost.install(root, "2xA3");
        Links links = host.open().links();
        List.of(
                        "hccs-sent --add 4294967297",
                        "hccs-crc-errors --add 3",
                        "roce-received --add 7",
                        "roce-retries --add 5")
                .forEach(count -> host.run("count --chip 1 --counter " + count));
        assertThat(links.hccsCounters(1)).contains(new Links.HccsCounters(4294967297L, 0, 3, 0));
        assertThat(links.roceCounters(1)).contains(new Links.RoceCounters(0, 7, 0, 0, 0, 5, 0, 0, 0));
        host.run("fail --call dcmi_get_device_info --code -8255");
        assertThat(links.hccsCounters(1)).contains(new Links.HccsCounters(1, 0, 3, 0));
    }

    @Test
    void bandwidthIsInBytesASecond() {
        SimulatedHost host = SimulatedHost.install(root, "1x910B4");
        host.run("link --chip 0 --kind hccs --state up --mb-per-second 2500");
        host.run("link --chip 0 --kind roce --state up --mb-per-second 40");
        assertThat(host.open().links().sampleBandwidth())
                .containsExactly(
                        new Links.Bandwidth(0, HCCS, 2_500_000_000L, 2_500_000_000L),
                        new Links.Bandwidth(0, ROCE, 40_000_000, 40_000_000));
    }

    @Test
    void aSampleThatHangsHoldsUpNoOtherCall() {
        SimulatedHost host = SimulatedHost.install(root, "1x910B4");
        Hdk hdk = host.open();
        host.run("delay --call dcmi_get_hccs_link_bandwidth_info --ms 3600000");
        CompletableFuture<?> sample =
                CompletableFuture.supplyAsync(hdk.links()::sampleBandwidth, work -> new Thread(work).start());
        List<ProcessHandle> children = List.of();
        while (children.isEmpty() && !sample.isDone()) {
            assertThat(hdk.health(0)).isEqualTo(Hdk.Health.NORMAL);
            children = ProcessHandle.current()
                    .children()
                    .filter(child -> child.info().commandLine().orElse("").contains(root.toString()))
                    .toList();
        }
        assertThat(hdk.health(0)).isEqualTo(Hdk.Health.NORMAL);
        assertThat(sample).isNotDone();
        children.forEach(ProcessHandle::destroyForcibly);
        assertThatThrownBy(sample::join).hasMessageContaining("cannot sample");
    }
}
