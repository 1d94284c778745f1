package io.ascenddra.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.ascenddra.api.Driver;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.plugin.claims.AllocationResolver;
import io.ascenddra.plugin.claims.ClaimReader;
import io.ascenddra.plugin.claims.ClaimSource;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.prepare.Preparer;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Prepares a fake claim in a temporary folder during the image build, so that the JVM's class cache includes the classes
 * of a prepare. The claim requests admin access, which changes nothing on a chip.
 */
record WarmUp(KubernetesClient client, String node, Hardware hardware, Path shim) implements ClaimSource {
    private static final String NAME = "warm-up";

    void run() throws IOException {
        // Loads the client's classes for these kinds, without sending a request.
        client.resources(ResourceClaim.class).inNamespace(NAME).withName(NAME);
        client.pods().inNamespace(NAME).withName(NAME);
        Path folder = Files.createTempDirectory(NAME);
        Settings settings = SettingsFile.parse(
                "{stateDir: '%1$s', cdiDir: '%1$s'}".formatted(folder).getBytes(UTF_8));
        try (Ledger ledger = Ledger.lock(folder)) {
            Preparer preparer = new Preparer(hardware, ledger, settings, shim, InstantSource.system(), () -> {});
            ClaimReader reader = new ClaimReader(this, new AllocationResolver(node, hardware::chips, settings));
            preparer.prepare(reader.read(NAME, NAME, NAME).entry(), false, Optional.empty());
            preparer.unprepare(NAME);
        } finally {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    @Override
    public Optional<ResourceClaim> claim(String namespace, String name) {
        return Optional.of(client.getKubernetesSerialization()
                .unmarshal(
                        """
                {"metadata": {"namespace": "%1$s", "name": "%1$s", "uid": "%1$s"},
                 "spec": {"devices": {"requests": [{"name": "npu", "exactly": {"count": 1}}]}},
                 "status": {"reservedFor": [{"resource": "pods", "name": "%1$s", "uid": "%1$s"}], "allocation": {"devices": {"results": [
                   {"request": "npu", "driver": "%2$s", "pool": "%1$s", "device": "%3$s", "adminAccess": true}]}}}}
                """.formatted(
                                NAME,
                                Driver.NAME,
                                new DeviceName.Card(hardware.chips().get(0).index())),
                        ResourceClaim.class));
    }

    @Override
    public Optional<Pod> pod(String namespace, String name) {
        return Optional.of(client.getKubernetesSerialization().unmarshal("""
                {"metadata": {"namespace": "%1$s", "name": "%1$s", "uid": "%1$s"},
                 "spec": {"resourceClaims": [{"name": "npu", "resourceClaimName": "%1$s"}],
                          "containers": [{"name": "main", "resources": {"claims": [{"name": "npu"}]}}]}}
                """.formatted(NAME), Pod.class));
    }

    @Override
    public List<ResourceClaim> claims(Predicate<ResourceClaim> filter) {
        return List.of();
    }
}
