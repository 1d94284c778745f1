package io.ascenddra.allocation.device;

import com.github.zafarkhaja.semver.Version;
import java.util.Optional;

/** The version of a Kubernetes program, as it reports it: {@code v1.35.2}, or {@code v1.35.2-eks-1} from a vendor. */
public record KubernetesVersion(String gitVersion) {
    /** The range is like {@code >=1.34.0 && <1.36.2}. A vendor's suffix is no pre-release, so it is ignored. */
    public boolean satisfies(String range) {
        return parsed().filter(version -> version.satisfies(range)).isPresent();
    }

    /** False if either is not a version. */
    public boolean isOlderThan(KubernetesVersion other) {
        return other.parsed().filter(version -> satisfies("<" + version)).isPresent();
    }

    private Optional<Version> parsed() {
        return Version.tryParse(gitVersion.replaceFirst("^v", "").split("[-+]", 2)[0], false);
    }

    @Override
    public String toString() {
        return gitVersion;
    }
}
