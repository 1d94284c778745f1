package io.ascenddra.test.image;

import com.github.dockerjava.api.model.Capability;
import io.ascenddra.test.cluster.Cluster;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.MountableFile;

/** This checkout's images as last built, loaded into whichever engine Testcontainers finds. */
public final class Images {
    private static boolean loaded;

    private Images() {}

    /** A container of {@code driver} or {@code workload} with no network, which idles unless it is given a command. */
    static GenericContainer<?> container(String target) {
        load();
        GenericContainer<?> container = new GenericContainer<>("ascend-dra/" + target + ":dev");
        return container
                .withImagePullPolicy(image -> false)
                .withNetworkMode("none")
                .withCommand("sleep", "infinity");
    }

    /** The same, and able to run {@code /opt/sim/bin/ascend-sim install}. */
    static GenericContainer<?> containerWithSimulator(String target) {
        return container(target)
                .withCopyFileToContainer(built("simulator"), "/opt/sim")
                .withCreateContainerCmdModifier(
                        command -> command.getHostConfig().withCapAdd(Capability.MKNOD));
    }

    /** Returns an archive of the driver's image under another tag, whose shim differs by a byte at its end. */
    public static Path saveWithAnotherShim(String tag, Path folder) throws IOException {
        String shim = "/opt/ascend-dra/native/libascend_dra_shim.so";
        Path archive = folder.resolve("image.tar");
        try (GenericContainer<?> container = container("driver")
                .withCommand("sh", "-c", "echo >>" + shim + " && echo done && sleep infinity")
                .waitingFor(Wait.forLogMessage("done\\s*", 1))) {
            container.start();
            container
                    .getDockerClient()
                    .commitCmd(container.getContainerId())
                    .withRepository("docker.io/ascend-dra/driver")
                    .withTag(tag)
                    .exec();
            try (InputStream image = container
                    .getDockerClient()
                    .saveImageCmd("docker.io/ascend-dra/driver")
                    .withTag(tag)
                    .exec()) {
                Files.copy(image, archive);
            }
        }
        return archive;
    }

    static MountableFile built(String nativeFile) {
        return MountableFile.forHostPath(Path.of(System.getProperty("native.dir"), nativeFile));
    }

    private static synchronized void load() {
        if (loaded) {
            return;
        }
        Path archive = Cluster.CHECKOUT.resolve("deploy/target/images.tar");
        try (InputStream images = Files.newInputStream(archive)) {
            DockerClientFactory.instance().client().loadImageCmd(images).exec();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot load the images; test/run builds them", e);
        }
        loaded = true;
    }
}
