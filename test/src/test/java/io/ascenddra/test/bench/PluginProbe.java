package io.ascenddra.test.bench;

import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Runs on the node, so that the baseline has the same network and disk as the plugin. */
final class PluginProbe {
    private static final Path STATE = Path.of("/var/lib/ascend-dra");
    private static final int WARM_UP = 200;
    private static final int ROUNDS = 200;
    private static final int STARTS = 5;

    private final KubernetesClient client = new KubernetesClientBuilder().build();
    private final PluginProcess plugin = new PluginProcess();

    public static void main(String[] arguments) throws Exception {
        new PluginProbe().run(arguments[0]);
        System.exit(0);
    }

    private void run(String namespace) throws Exception {
        Map<Boolean, List<ResourceClaim>> claims =
                client.resources(ResourceClaim.class).inNamespace(namespace).list().getItems().stream()
                        .collect(Collectors.partitioningBy(claim ->
                                Claims.results(claim).get(0).getDevice().startsWith("card")));
        double warm = prepare(
                "a card", Collections.nCopies(WARM_UP + ROUNDS, claims.get(true).get(0)), WARM_UP, true);
        starts(claims.get(true).get(0), warm);

        double idle = plugin.residentMib();
        for (ResourceClaim share : claims.get(false)) {
            plugin.prepare(share);
            plugin.unprepare(share);
        }
        prepare("a share", claims.get(false), 0, false);
        System.out.printf("resident with nothing prepared (baseline): %.0f MiB%n", idle);
        Samples.judge("MiB with " + claims.get(false).size() + " shares", plugin.residentMib(), 150);
        claims.get(false).forEach(plugin::unprepare);
    }

    private double prepare(String what, List<ResourceClaim> claims, int uncounted, boolean undo) throws Exception {
        Samples baseline = new Samples();
        Samples prepare = new Samples();
        Samples call = new Samples();
        for (int i = 0; i < claims.size(); i++) {
            ResourceClaim claim = claims.get(i);
            settle();
            (i < uncounted ? new Samples() : baseline).time(() -> getAndWriteTwice(claim));
            settle();
            (i < uncounted ? new Samples() : call).time(plugin::prepareNothing);
            settle();
            (i < uncounted ? new Samples() : prepare).time(() -> plugin.prepare(claim));
            if (undo) {
                plugin.unprepare(claim);
            }
        }
        baseline.print("a GET and two synced writes (baseline)");
        prepare.print("prepare " + what);
        call.print("  of which an empty gRPC call");
        Samples.judge("ratio", prepare.median() / baseline.median(), 1.5);
        return prepare.median();
    }

    private void starts(ResourceClaim claim, double warm) throws Exception {
        Samples bare = new Samples();
        Samples start = new Samples();
        Samples first = new Samples();
        for (int i = 0; i < STARTS; i++) {
            bare.time(plugin::startBareJvm);
            start.add(plugin.restart());
            // Models the earliest real prepare: after the plugin is ready and the controller has published its slices.
            Thread.sleep(2000);
            first.time(() -> plugin.prepare(claim));
            plugin.unprepare(claim);
        }
        bare.print("a JVM that does nothing (baseline)");
        start.print("start to serving");
        Samples.judge("ms", start.median(), 1500);
        first.print("the first prepare after a start");
        Samples.judge("ratio to the warm median", first.median() / warm, 3);
    }

    /** The baseline. Each write is atomic and durable, as any checkpoint must be. */
    private void getAndWriteTwice(ResourceClaim claim) throws IOException {
        client.resources(ResourceClaim.class)
                .inNamespace(claim.getMetadata().getNamespace())
                .withName(claim.getMetadata().getName())
                .require();
        for (int write = 0; write < 2; write++) {
            Path draft = Files.write(
                    STATE.resolveSibling("baseline.draft"),
                    new byte[300],
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DSYNC);
            Files.move(draft, STATE.resolveSibling("baseline"), StandardCopyOption.ATOMIC_MOVE);
            try (FileChannel folder = FileChannel.open(STATE.getParent())) {
                folder.force(true);
            }
        }
    }

    /** Waits for the previous NpuNode update, so that it does not disturb the next measurement. */
    private static void settle() throws InterruptedException {
        Thread.sleep(80);
    }
}
