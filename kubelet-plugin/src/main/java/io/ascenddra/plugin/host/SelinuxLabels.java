package io.ascenddra.plugin.host;

import io.ascenddra.api.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Labels the files that containers mount. CDI relabels nothing, and glibc runs a program whose preloaded library it may
 * not read, so a share whose files are denied would have no limit.
 *
 * @param nextLabel the kernel's file that sets the label of whatever the calling thread creates
 */
public record SelinuxLabels(boolean enabled, Path nextLabel) {
    /** Without categories, so that all the tenants of a chip can use its slot files. */
    private static final String LABEL = "system_u:object_r:container_file_t:s0";

    public interface FileWork {
        void run() throws IOException;
    }

    /** A permissive node counts too, since it can be switched to enforcing under running pods. */
    public static SelinuxLabels of(HostRoot host) {
        return new SelinuxLabels(
                host.find("/sys/fs/selinux/enforce").isPresent(), Path.of("/proc/thread-self/attr/fscreate"));
    }

    /** What the work creates can be used by every container. */
    public void forContainers(FileWork work) throws IOException {
        boolean labelled = enabled && setLabel();
        try {
            work.run();
        } finally {
            if (labelled) {
                Files.writeString(nextLabel, "\n", StandardOpenOption.WRITE);
            }
        }
    }

    /** False if the policy has no such type. It then confines no container either. */
    private boolean setLabel() {
        try {
            Files.writeString(nextLabel, LABEL, StandardOpenOption.WRITE);
            return true;
        } catch (IOException e) {
            if ("Invalid argument".equals(e.getMessage())) {
                return false;
            }
            throw new RefusedException(
                    "cannot give the container's files the SELinux type container_file_t (%s); allow the plugin's domain setfscreate"
                            .formatted(e));
        }
    }
}
