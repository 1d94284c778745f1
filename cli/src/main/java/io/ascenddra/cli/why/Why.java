package io.ascenddra.cli.why;

import io.ascenddra.allocation.why.Answer;
import io.ascenddra.allocation.why.Finding;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.query.NpuQuery;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.output.Output;
import io.ascenddra.cli.output.Table;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "why", description = "Says why a pod has not started or not ended, and what would fix it.")
public final class Why implements Runnable {
    private final Cluster cluster;

    @Mixin
    private final Output output = new Output();

    @Parameters(paramLabel = "NAME", description = "A pod's name, or deployment/NAME, statefulset/NAME or job/NAME.")
    private String name;

    public Why(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public void run() {
        Cluster.expect(
                Pod.class,
                ObjectMeta.class,
                PodSpec.class,
                Container.class,
                PodStatus.class,
                ResourceClaim.class,
                NpuQuery.class,
                Finding.class);
        String[] parts = name.replaceFirst("^(pods?|po)/", "").split("/", 2);
        Answer answer = parts.length == 2
                ? new WorkloadDiagnosis(cluster).answer(parts[0], parts[1])
                : new PodDiagnosis(cluster, pod(parts[0])).answer();
        output.print(answer, out -> {
            out.println(Table.plain(answer.cause()));
            if (!answer.remedy().isEmpty()) {
                out.println(Table.plain(answer.remedy()));
            }
        });
    }

    private Pod pod(String podName) {
        return cluster.find(Pod.class, podName)
                .orElseThrow(() -> new RefusedException(
                        "there is no pod '%s' in this namespace; check the name and --namespace. If admission refused it, ask about its owner, as deployment/NAME"
                                .formatted(name)));
    }
}
