package io.ascenddra.test.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.ExecConfig;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.utility.MountableFile;

/** Tests the shim as a workload gets it: loaded through /etc/ld.so.preload, with a quota of 8Gi on a 32 GB chip. */
class ShimIT {
    private static final String SHARE = "/run/ascend-dra/shares/3-claim";
    private static final String SEES_ITS_QUOTA = "\"totalBytes\":" + (8L << 30) + ",";
    private static final String SUCCEEDS = "\"error\":0,";
    private static final String OUT_OF_MEMORY = "\"error\":207001,";

    @AutoClose
    private final GenericContainer<?> workload = Images.containerWithSimulator("workload")
            .withCopyFileToContainer(Images.built("lib/libascend_dra_shim.so"), "/opt/shim.so")
            .withCopyFileToContainer(
                    MountableFile.forHostPath(Cluster.CHECKOUT.resolve("native/shim/test/samples/quota-v1"), 0444),
                    "/opt/quota");

    /** What the plugin's CDI spec would give the container. */
    @BeforeEach
    void giveItAShareOfChipThree() throws Exception {
        workload.start();
        asRoot("""
                /opt/sim/bin/ascend-sim install --root /host --chips 4x910B4
                cp -a /host/dev/davinci3 /host/dev/davinci_manager /host/dev/devmm_svm /host/dev/hisi_hdc /dev/
                cp -a /host/usr/local/Ascend/driver/lib64/*/*.so /usr/lib/
                cp -a /host/var/lib /var/
                install -D -m 444 /opt/quota "$0/quota"
                install -m 666 /dev/null "$0/account"
                mkdir "$0/slots"
                for slot in $(seq 0 19); do install -m 666 /dev/null "$0/slots/$slot"; done
                ln "$0/slots/1" "$0/slot"
                echo /opt/shim.so >/etc/ld.so.preload
                """);
    }

    @Test
    void aTenantSeesItsQuotaAndCanUseIt() throws Exception {
        assertThat(asTenant("npu-burn --alloc 7Gi --seconds 0.1").getStdout()).contains(SEES_ITS_QUOTA, SUCCEEDS);
    }

    @Test
    void memoryBeyondTheQuotaIsRefusedAlthoughTheChipHasIt() throws Exception {
        String beyond = "npu-burn --alloc 9Gi --seconds 0";
        assertThat(asTenant(beyond).getStdout()).contains(OUT_OF_MEMORY);

        asRoot("rm /etc/ld.so.preload");

        assertThat(asTenant(beyond).getStdout()).contains(SUCCEEDS);
    }

    @Test
    void anEmptyEnvironmentChangesNothing() throws Exception {
        ExecResult result = asTenant("env -i \"$(command -v npu-burn)\" --alloc 9Gi --seconds 0");

        assertThat(result.getStdout()).contains(SEES_ITS_QUOTA, OUT_OF_MEMORY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"truncate -s 40", "sed -i s/^memory=.*/memory=lots/", "chmod 400", "rm"})
    void aDamagedQuotaAllowsNothing(String damage) throws Exception {
        asRoot(damage + " \"$0/quota\"");

        ExecResult result = asTenant("npu-burn --alloc 1Gi --seconds 0");

        assertThat(result.getStderr()).contains(SHARE + "/quota", "no NPU may be used");
        assertThat(result.getStdout()).contains("\"error\":507000,");
    }

    /** The script has the share's folder as {@code $0}. */
    private void asRoot(String script) throws Exception {
        ExecResult result = workload.execInContainer("sh", "-ec", script, SHARE);
        assertThat(result.getExitCode()).as(result.getStderr()).isZero();
    }

    /** Runs as the user nobody, in the group that owns the device nodes. */
    private ExecResult asTenant(String script) throws Exception {
        return workload.execInContainer(ExecConfig.builder()
                .user("65534:1000")
                .command(new String[] {"sh", "-c", script})
                .build());
    }
}
