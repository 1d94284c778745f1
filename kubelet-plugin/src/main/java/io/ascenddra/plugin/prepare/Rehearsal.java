package io.ascenddra.plugin.prepare;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.api.Driver;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.plugin.claims.AllocationResolver;
import io.ascenddra.plugin.claims.ClaimReader;
import io.ascenddra.plugin.claims.ClaimSource;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Ledger;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prepares a made-up claim in a scratch folder, so that the first real one does not wait for classes to load and for a
 * connection to open. The claim asks for admin access, which changes nothing on a chip.
 */
public record Rehearsal(KubernetesClient client, String node, String pod, Hardware hardware, Path shim)
        implements ClaimSource {
    private static final Logger LOG = LoggerFactory.getLogger(Rehearsal.class);
    private static final String NAME = "rehearsal";
    private static final int ROUNDS = 30;

    /** Returns whether it worked. Without it, the first prepare is only slower. */
    public boolean run() {
        // Apart, so that an API server that is away holds up nothing.
        new Thread(this::connect, NAME).start();
        try {
            Path scratch = Files.createTempDirectory(NAME);
            Settings settings = SettingsFile.parse(
                    "{stateDir: '%1$s', cdiDir: '%1$s'}".formatted(scratch).getBytes(UTF_8));
            try (Ledger ledger = Ledger.lock(scratch)) {
                Preparer preparer = new Preparer(hardware, ledger, settings, shim);
                ClaimReader reader = new ClaimReader(this, new AllocationResolver(node, hardware::chips, settings));
                for (int round = 0; round < ROUNDS; round++) {
                    preparer.prepare(
                            reader.read(NAME, NAME + "-npu-00000", NAME).entry(), false, Optional.empty());
                    preparer.unprepare(NAME);
                }
            } finally {
                MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
            }
            return true;
        } catch (IOException | RuntimeException e) {
            LOG.info("could not warm up: {}", e.toString());
            return false;
        }
    }

    private void connect() {
        try {
            for (int round = 0; round < ROUNDS; round++) {
                client.resources(ResourceClaim.class).withName(NAME).get();
                client.pods().withName(pod).get();
            }
        } catch (RuntimeException e) {
            LOG.debug("cannot warm up the connection: {}", e.getMessage());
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
                {"metadata": {"namespace": "%1$s", "name": "%1$s"},
                 "spec": {"resourceClaims": [{"name": "npu", "resourceClaimName": "%1$s"}],
                          "containers": [{"name": "main", "resources": {"claims": [{"name": "npu"}]}}]}}
                """.formatted(NAME), Pod.class));
    }

    @Override
    public List<ResourceClaim> claims(Set<String> uids) {
        return List.of();
    }
}
