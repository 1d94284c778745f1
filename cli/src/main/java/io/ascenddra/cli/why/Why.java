package io.ascenddra.cli.why;

import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.output.Output;
import io.ascenddra.cli.output.Table;
import io.fabric8.kubernetes.api.model.Pod;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "why", description = "Says why a pod is waiting, and what would fix it.")
public final class Why implements Runnable {
    private final Cluster cluster;

    @Mixin
    private final Output output = new Output();

    @Parameters(paramLabel = "POD", description = "The pod's name.")
    private String name;

    public Why(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public void run() {
        Pod pod = cluster.find(Pod.class, name.replaceFirst("^(pods?|po)/", ""))
                .orElseThrow(() -> new RefusedException(
                        "there is no pod '%s' in this namespace; check the name and --namespace. If admission refused it, the Events of its owner say why"
                                .formatted(name)));
        Answer answer = new PodDiagnosis(cluster, pod).answer();
        output.print(answer, out -> {
            out.println(Table.plain(answer.cause()));
            if (!answer.remedy().isEmpty()) {
                out.println(Table.plain(answer.remedy()));
            }
        });
    }
}
