package io.ascenddra.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.Main;
import org.junit.jupiter.api.Test;

class KubectlFlagsTest {
    @Test
    void flagsBeforeAndAfterTheCommandArePassedOnAsOneWordEach() {
        KubectlFlags flags = new KubectlFlags();

        Main.commandLine(flags, new FakeCluster())
                .parseArgs(
                        "--context",
                        "a b",
                        "top",
                        "-n",
                        "ml",
                        "--as-group=x",
                        "--as-group=y",
                        "--insecure-skip-tls-verify");

        assertThat(flags.arguments())
                .containsExactly(
                        "--namespace=ml",
                        "--context=a b",
                        "--as-group=x",
                        "--as-group=y",
                        "--request-timeout=1m",
                        "--insecure-skip-tls-verify=true");
    }
}
