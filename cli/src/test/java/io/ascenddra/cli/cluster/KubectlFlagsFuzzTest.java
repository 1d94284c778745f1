package io.ascenddra.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fuzz;
import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.Main;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class KubectlFlagsFuzzTest {
    private static final FakeCluster CLUSTER = new FakeCluster();

    @Provide
    Arbitrary<String> values() {
        return Fuzz.mutatedText(
                "ml", "a=b c", "@file", "-server", "\"quoted\"", "${sys:user.home}", "https://example.com:6443");
    }

    @Property(seed = "1", tries = 100)
    void aValueIsTakenLiterally(@ForAll("values") String value) {
        KubectlFlags flags = new KubectlFlags();
        Main.commandLine(flags, CLUSTER, "top").parseArgs("--context=" + value, "top", "--as-group=" + value);
        assertThat(flags.context().orElse("")).isEqualTo(value);
        assertThat(flags.userFields().at("/as-groups/0").asString()).isEqualTo(value);
    }
}
