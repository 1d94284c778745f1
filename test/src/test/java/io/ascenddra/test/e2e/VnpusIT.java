package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.ascenddra.test.cluster.Burn;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

@OnCluster
class VnpusIT {
    @Test
    void aVnpuExistsOnlyWhileItsClaimIsPrepared(Cluster cluster, Namespace test) {
        assertThat(cluster.vnpuTemplates()).isEmpty();
        test.start("quarter", Claim.exactly("deviceClassName: ascend-vnpu"));

        assertThat(cluster.vnpuTemplates()).containsExactly("vir05_1c_8g");
        assertThat(test.sh("quarter", "ls /dev/davinci[0-9]*; npu-smi info").succeeded())
                .containsPattern(cluster.isRelease("1.35") ? "^/dev/davinci\\d{3}\n[+]" : "^/dev/davinci100\n[+]")
                .contains("vir");
        assertThat(test.burn("quarter", "--alloc 7164Mi"))
                .extracting("devices", "totalBytes", "error")
                .containsExactly(1, 7L << 30, 0);
        assertThat(test.burn("quarter", "--alloc 8Gi").error()).isEqualTo(Burn.OUT_OF_MEMORY);

        test.delete("quarter");
        eventually().untilAsserted(() -> assertThat(cluster.vnpuTemplates()).isEmpty());
    }

    @Test
    void theVnpuWithEveryMediaUnitFitsBesideOnlyOneTemplate(Namespace test) {
        assumeFalse(test.cluster().isRelease("1.35"), "its scheduler starts with any slice, and so with any chip");
        test.start("media", Claim.vnpu("vir10_4c_16g_m"));
        test.start("quarter", Claim.vnpu("vir05_1c_8g"));
        test.start("no-media", Claim.vnpu("vir10_3c_16g_nm"));

        assertThat(test.devicesOf("media").get(0)).startsWith("vnpu-0-");
        assertThat(test.devicesOf("quarter").get(0)).startsWith("vnpu-1-");
        assertThat(test.devicesOf("no-media").get(0)).startsWith("vnpu-0-");
    }
}
